"""A person approves, revises or rejects a plan before it is paid for, at once or days later."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from portfolio_optimiser._domain.base import digest
from portfolio_optimiser._domain.errors import InputError, the_run
from portfolio_optimiser._domain.files import read_record, write_whole
from portfolio_optimiser._domain.mandate import Mandate, Review
from portfolio_optimiser._domain.text import Text
from portfolio_optimiser._runs.wording import say
from portfolio_optimiser._store import PendingReview, RunRecord, Store

__all__ = ["AnsweredAlready", "Ask", "PendingReview", "Reviewing", "answer", "pending", "read_answer"]

MOST_REVISIONS = 3
MOST_REFUSALS_SHOWN = 10
QUESTION_FILE = "review-request.json"

Ask = Callable[[PendingReview], Review | None]
"""Puts the question to someone who is there. None parks the run."""


class AnsweredAlready(InputError):
    def __init__(self, place: object, first: Review) -> None:
        words = say("in_words", text=first.text) if first.text else ""
        said = {"who": first.reviewer or say("someone"), "did": say(f"did_{first.decision}"), "words": words}
        super().__init__(place, *say.problem("answered_already", **said))


def pending(store: Store) -> list[PendingReview]:
    return store.questions()


def answer(store: Store, run_id: str, review: Review) -> None:
    """Record the answer to a parked run's question. The run goes on when it is resumed."""
    questions = store.questions(run_id)
    if review.request_id not in (each.request_id for each in questions) and (first := store.review(review.request_id)):
        raise AnsweredAlready(the_run(run_id), first)
    if not questions:
        raise InputError(the_run(run_id), *say.problem("no_review", state=store.run(run_id).state))
    _record(store, questions[0], review, the_run(run_id))


def read_answer(store: Store, question: PendingReview, inbox: Path) -> None:
    """Runs can share an inbox, so files that answer other requests are passed over, and so are old answers.

    A file that answers nothing is refused only if none answers this question.
    """
    answers, refusals = {}, []
    asked = {each.request_id for each in store.questions()}
    for path in sorted(inbox.iterdir()) if inbox.exists() else ():
        if path.suffix.lower() != ".json" or path.name.startswith("."):
            continue
        try:
            review = read_record(path, Review, f"Write it as shown in {QUESTION_FILE}.")
            known = review.request_id in asked or store.review(review.request_id)
            if review.request_id == question.request_id or not known:
                _require_a_fit(question, review, path)
                answers[path] = review
        except InputError as refusal:
            refusals.append(str(refusal))
    if len({(review.decision, review.text) for review in answers.values()}) > 1:
        said = ", ".join(f"{path.name} ({review.decision})" for path, review in answers.items())
        raise InputError(inbox, f"the answers differ: {said}.", "Remove all but one.")
    if answers:
        path = min(answers)
        _record(store, question, answers[path], path)
    elif refusals:
        raise InputError("", "\n".join(refusals[:MOST_REFUSALS_SHOWN]))


@dataclass
class Reviewing:
    """Answers one attempt's requests for review: from the store, else by asking, else not at all."""

    store: Store
    run: RunRecord
    ask: Ask | None
    unanswered: PendingReview | None = None

    def __call__(self, mandate: Mandate, number: int, revised: int, failure: Text | None) -> Review | None:
        # The id covers the plan, so an answer never approves a plan that its author did not see.
        request_id = digest(self.run.id, number, mandate.model_dump_json())
        question = PendingReview(
            run_id=self.run.id,
            project_name=self.run.project.name,
            request_id=request_id,
            mandate=mandate,
            asked_at=datetime.now(UTC),
            revisions_left=MOST_REVISIONS - revised,
            failure=failure,
        )
        if self.store.review(request_id) is None:
            if self.ask is None or (given := self.ask(question)) is None:
                self.unanswered = next((q for q in pending(self.store) if q.request_id == request_id), question)
                return None
            _record(self.store, question, given, the_run(self.run.id))
        return self.store.review(request_id)

    def publish(self) -> None:
        path = self.run.options.outbox_dir / self.run.id / QUESTION_FILE
        if self.unanswered is None:
            if path.exists():
                path.unlink(missing_ok=True)
            return
        form = {"request_id": self.unanswered.request_id, "decision": "approve, revise or reject", "text": ""}
        question = self.unanswered.model_dump(mode="json") | {"answer": form | {"reviewer": ""}}
        write_whole(path, json.dumps(question, indent=1, ensure_ascii=False))


def _require_a_fit(question: PendingReview, review: Review, place: object) -> None:
    if review.request_id != question.request_id:
        raise InputError(
            place,
            *say.problem("not_open", given=repr(review.request_id[:80]), run=question.run_id, open=question.request_id),
        )
    if review.decision == "revise" and not review.text.strip():
        raise InputError(place, *say.problem("no_text"))
    if review.decision == "revise" and question.revisions_left <= 0:
        raise InputError(place, *say.problem("no_revisions_left", most=MOST_REVISIONS))


def _record(store: Store, question: PendingReview, review: Review, place: object) -> None:
    _require_a_fit(question, review, place)
    if not store.add_review(question.run_id, review.model_copy(update={"at": review.at or datetime.now(UTC)})):
        raise AnsweredAlready(place, store.review(question.request_id) or review)
