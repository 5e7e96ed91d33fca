"""Applies verdicts to findings: a finding's own decides its status, and others move its rank and its estimate."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from portfolio_optimiser._domain.finding import Finding, Judged, Problem, Ruling
from portfolio_optimiser._domain.text import Catalogue, money, percent
from portfolio_optimiser._domain.verdict import Features, Verdict
from portfolio_optimiser._learning.likeness import SIMILAR, likeness
from portfolio_optimiser._valuation import rescale

say = Catalogue(Path(__file__).with_name("messages.toml"))

MOST_RULINGS = 3
USUAL_APPROVAL = 0.75
"""The chance of approval before any verdict. It weighs as much as one verdict on a like finding."""
SAME_KIND_ONLY = 0.1
"""The weight, in ranking, of a verdict that shares the kind and not the work."""
CAUTION = 3
"""An estimate moves half of the way once the verdicts on its kind weigh this much."""
LARGEST_RISE = 1.25
LARGEST_OUTCOME = 2
"""One outcome counts as at most this many times its arithmetic, so that a typing slip cannot rule."""

Scored = list[tuple[float, Verdict]]


def learn(findings: Sequence[Finding], verdicts: Sequence[Verdict], project: str) -> list[Finding]:
    """`verdicts` are those in force: the latest on each finding."""
    by_kind = defaultdict(list)
    for verdict in verdicts:
        by_kind[verdict.features.kind].append(verdict)
    here = {verdict.finding_id: verdict for verdict in verdicts if verdict.project == project}
    refusals = [verdict for verdict in here.values() if verdict.decision == "rejected"]

    def taught(finding: Finding) -> Finding:
        if finding.status == "rejected":
            return finding
        features = Features.of(finding)
        again = (verdict for verdict in refusals if _is_again(finding, features, verdict.features))
        if own := here.get(finding.id) or next(again, None):
            return _ruled(finding, own)
        scored = [(likeness(features, verdict.features), verdict) for verdict in by_kind[finding.kind]]
        return _ranked(_estimated(finding, scored), scored) if scored else finding

    return [_remembering(judged, taught(judged)) for judged in map(_as_judged, findings)]


def _as_judged(finding: Finding) -> Finding:
    """A finding carried over from an earlier run is taught afresh, and not twice."""
    before = {"problems": (), **dict(finding.before_verdicts)} if finding.before_verdicts else {}
    return finding.model_copy(update={"rulings": (), "rank_weight": 1.0, "before_verdicts": None, **before})


def _remembering(judged: Finding, taught: Finding) -> Finding:
    if (judged.status, judged.saving) == (taught.status, taught.saving):
        return taught
    before = Judged(**{name: getattr(judged, name) for name in Judged.model_fields})
    return taught.model_copy(update={"before_verdicts": before})


def _is_again(finding: Finding, features: Features, refused: Features) -> bool:
    """A model's new figure or a longer list of lines makes no new idea. A person's new figure does."""
    now, then = set(features.line_keys), set(refused.line_keys)
    if finding.origin == "person" or not now or not then or not (now <= then or then <= now):
        return False
    same_change = (features.actions, features.substitutes) == (refused.actions, refused.substitutes)
    return same_change and features.kind == refused.kind and finding.passed


def _ruled(finding: Finding, verdict: Verdict) -> Finding:
    finding = finding.model_copy(update={"rulings": (_ruling(verdict, same_finding=True),)})
    if verdict.decision == "rejected":
        text = say("rejected", reviewer=verdict.reviewer, day=verdict.at.date(), rationale=verdict.rationale)
        problem = Problem(stage="expert", rule="rejected_by_expert", text=text)
        return finding.model_copy(update={"status": "rejected", "problems": (problem,), "conditions": ()})
    if not finding.passed:
        return finding
    notes = [*finding.notes, *(say("was_open", condition=condition) for condition in finding.conditions)]
    if verdict.outcome != finding.saving.mean and finding.valuation:
        notes.append(say("as_ruled", found=money(finding.saving.mean), ruled=money(verdict.outcome)))
        finding = rescale(finding, min(verdict.outcome, finding.valuation.affected_cost) / finding.saving.mean)
    return finding.model_copy(update={"status": "validated", "conditions": (), "notes": tuple(notes)})


def _ranked(finding: Finding, scored: Scored) -> Finding:
    """Verdicts that share only the kind set the starting point, so that many of them cannot drown a like one."""
    similar = [pair for pair in scored if pair[0] >= SIMILAR]
    of_the_kind = _chance(USUAL_APPROVAL, [(SAME_KIND_ONLY, verdict) for score, verdict in scored if score < SIMILAR])
    chance = _chance(of_the_kind, [(score**2, verdict) for score, verdict in similar])
    similar.sort(key=lambda pair: (pair[1].decision != "rejected", -pair[0], pair[1].finding_id))
    rulings = tuple(_ruling(verdict, same_finding=False) for _, verdict in similar[:MOST_RULINGS])
    return finding.model_copy(update={"rulings": rulings, "rank_weight": round(chance / USUAL_APPROVAL, 6)})


def _chance(before: float, weighted: Scored) -> float:
    approved = sum(weight for weight, verdict in weighted if verdict.decision != "rejected")
    return (before + approved) / (1 + sum(weight for weight, _ in weighted))


def _estimated(finding: Finding, scored: Scored) -> Finding:
    """Outcomes are compared with the arithmetic, which learning never moves, so a correction is not made twice."""
    known = [(score, v) for score, v in scored if v.decision != "rejected" and v.features.nominal > 0]
    amended = sum(v.adjusted_saving is not None or v.realised_saving is not None for _, v in known)
    if not amended or finding.valuation is None or finding.category == "error":
        return finding
    expected = float(finding.saving.mean / finding.valuation.nominal)
    weights = [score * _trust(verdict) for score, verdict in known]
    shares = [min(float(verdict.outcome / verdict.features.nominal), LARGEST_OUTCOME) for _, verdict in known]
    blended = (CAUTION * expected + sum(map(float.__mul__, weights, shares))) / (CAUTION + sum(weights))
    room = float(finding.valuation.affected_cost / finding.saving.mean)
    factor = Decimal(f"{max(min(blended / expected, LARGEST_RISE, room - 0.005), 0.01):.2f}")
    if factor == 1:
        return finding
    note = say("moved", share=percent(factor), found=money(finding.saving.mean), count=amended)
    return rescale(finding, factor).model_copy(update={"notes": (*finding.notes, note)})


def _trust(verdict: Verdict) -> float:
    """What was saved in the end says most about an amount, and letting it stand says least."""
    if verdict.realised_saving is not None:
        return 2.0
    return 0.5 if verdict.adjusted_saving is None else 1.0


def _ruling(verdict: Verdict, *, same_finding: bool) -> Ruling:
    return Ruling(
        verdict_id=verdict.id,
        decision=verdict.decision,
        rationale=verdict.rationale,
        reviewer=verdict.reviewer,
        project=verdict.project,
        same_finding=same_finding,
    )
