"""Loads what a proposal cites and hands it to the gate."""

from collections.abc import Iterable, Sequence, Set

from pydantic import ValidationError

from portfolio_optimiser import _gate as gate
from portfolio_optimiser._domain.concept import Citation, Requirement
from portfolio_optimiser._domain.errors import faults
from portfolio_optimiser._domain.finding import Finding, Problem
from portfolio_optimiser._domain.proposal import Addition, Claim, Proposal, Question
from portfolio_optimiser._evidence.evidence import Evidence
from portfolio_optimiser._evidence.governing import governing

Shown = Set[tuple[str, str]]

MOST_NEIGHBOUR_LOOKUPS = 20


def judge(
    proposal: Proposal, evidence: Evidence, shown: Shown | None = None, unfetched: Sequence[Problem] = ()
) -> Finding:
    """A model must declare its own governing requirement; for anyone else, code looks it up."""
    if proposal.origin != "model" and proposal.requirement is None:
        named = [change.line for change in proposal.changes if not isinstance(change, Addition)]
        proposal = proposal.model_copy(update={"requirement": _governing(named, evidence)})
    return gate.check_proposal(proposal, case_for(evidence, gate.citations_of(proposal), shown), unfetched)


def ask(question: Question, evidence: Evidence) -> Finding:
    clause = _governing(question.lines, evidence)
    cited = [*question.citations, *([clause.citation] if clause else [])]
    return gate.pose(question, clause, case_for(evidence, cited))


def judge_claim(written: object, evidence: Evidence) -> gate.ClaimRuling:
    """`written` is the claim as parsed from JSON; what is wrong with its types is a refusal like any other."""
    try:
        claim = Claim.model_validate(written)
    except ValidationError as error:
        problems = tuple(gate.refuse("shape", "wrong_type", fault=fault) for fault in faults(error)[:10])
        return gate.ClaimRuling(status="rejected", problems=problems)
    return gate.check_claim(claim, case_for(evidence, claim.citations))


def case_for(evidence: Evidence, citations: Iterable[Citation] = (), shown: Shown | None = None) -> gate.Case:
    library, project = evidence.library, evidence.project
    found = {name: library.get(name) for name in map(gate.cited_name, citations)}
    missing = [name for name, concept in found.items() if concept is None][:MOST_NEIGHBOUR_LOOKUPS]
    return gate.Case(
        schedule=evidence.schedule,
        now=evidence.now,
        project=project.id,
        stage=project.stage,
        policy=project.policy,
        scope=project.scope,
        concepts={name: concept for name, concept in found.items() if concept},
        neighbours={name: tuple(library.nearest(name)) for name in missing},
        shown=shown,
    )


def _governing(names: Iterable[str], evidence: Evidence) -> Requirement | None:
    """The clause of the costliest line."""
    lines = [line for name in names for line in evidence.schedule.matching(name)]
    costliest = max(lines, key=lambda line: (line.amount or 0, line.label), default=None)
    return governing(costliest, evidence.library) if costliest else None
