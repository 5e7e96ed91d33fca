"""What a run takes over from its project: people's ideas, and the findings that models made in earlier runs."""

from portfolio_optimiser._account import Succession, name_when_gone, rebased
from portfolio_optimiser._domain.draft import EstimatedChange, Idea
from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._domain.finding import Finding
from portfolio_optimiser._domain.proposal import Addition, Change, Removal
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._domain.text import shorten
from portfolio_optimiser._projects.accounts import standing_findings
from portfolio_optimiser._projects.revisions import succession
from portfolio_optimiser._projects.wording import say
from portfolio_optimiser._store import ProjectRecord, Store
from portfolio_optimiser._valuation import rate_of

MOST_IDEAS = 200


def title_of(idea: Idea) -> str:
    """An idea is known by its title, as its finding shows it."""
    return shorten(idea.title, 200)


def kept_ideas(store: Store, project: str, revision: int) -> list[Idea]:
    """With their lines named as in that revision."""
    return [moved(store, kept.idea, kept.revision, revision) for kept in store.ideas(project) if kept.idea]


def delete_idea(store: Store, record: ProjectRecord, title: str) -> None:
    if not store.delete_idea(record.id, shorten(title, 200)):
        raise InputError(
            say("the_project", name=record.name),
            *say.problem("no_idea", title=repr(shorten(title, 80)), key=record.key),
        )


def moved(store: Store, idea: Idea, written_for: int, revision: int) -> Idea:
    if written_for == revision:
        return idea
    way, doubts = succession(store, written_for, revision), list[str]()

    def name_now(name: str) -> str:
        if len(lines := way.old.matching(name)) != 1:
            return name
        line, _, doubtful = way.became(lines[0], way.old.keys[lines[0].id])
        if line and doubtful:
            doubts.append(f"Check that “{line.label}” is the line that was “{lines[0].label}”.")
        return line.id if line else name_when_gone(lines[0])

    def change_now(change: EstimatedChange) -> EstimatedChange:
        source = name_now(change.source) if change.basis == "schedule" else change.source
        return change.model_copy(
            update={"line": name_now(change.line), "lines": tuple(map(name_now, change.lines)), "source": source}
        )

    changes = tuple(map(change_now, idea.changes))
    return idea.model_copy(update={"changes": changes, "conditions": (*idea.conditions, *dict.fromkeys(doubts))})


def from_models(store: Store, record: ProjectRecord, revision: int) -> tuple[list[Finding], dict[str, Finding]]:
    """What models have added to the project's account.

    Their own findings come with their changes moved to that revision, and are not judged yet. Those of code's that
    the checker has passed or refused come by id.
    """
    source = revision if store.finished_runs(revision) else record.revision
    own, checked = [], {}
    for finding in standing_findings(store, store.finished_runs(source)) if source else ():
        assert source
        if finding.origin == "model" and finding.valuation:
            own.append(finding if source == revision else _carried(finding, succession(store, source, revision)))
        elif finding.origin == "analyser" and (finding.checked or any(x.stage == "checker" for x in finding.problems)):
            checked[finding.id] = finding
    return own, checked


def _carried(finding: Finding, way: Succession) -> Finding:
    own = {line.id: (line, key) for line, key in zip(finding.lines, finding.line_keys, strict=True)}

    def line_now(name: str) -> Line | None:
        if name in own:
            return way.became(*own[name])[0]
        return way.became(way.old.by_id[name], way.old.keys[name])[0] if name in way.old.by_id else None

    def change_now(change: Change) -> Change:
        if isinstance(change, Addition):
            return change
        old = own[change.line][0]
        if (line := line_now(old.id)) is None:
            return change.model_copy(update={"line": name_when_gone(old)})
        change = rebased(change, old, line)
        if isinstance(change, Removal) or change.figure.basis != "schedule" or change.action == "correct_amount":
            return change
        if (other := line_now(change.figure.source)) is None:
            return change.model_copy(update={"line": f"“{change.figure.source}”"})
        figure = change.figure.model_copy(update={"source": other.id, "value": rate_of(other) * line.per / other.per})
        return change.model_copy(update={"figure": figure})

    lines = tuple(filter(None, map(line_now, own)))
    return finding.model_copy(update={"changes": tuple(map(change_now, finding.changes)), "lines": lines})
