"""The one function that turns a project's findings, verdicts and revisions into its savings."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property

from portfolio_optimiser import _gate as gate
from portfolio_optimiser._account import standing
from portfolio_optimiser._account.agreed_rates import at_agreed_rate
from portfolio_optimiser._account.binding import FindingIndex, Successions, from_its_start, keys_now, other_bid
from portfolio_optimiser._account.choosing import Limits, choose
from portfolio_optimiser._account.comparison import delivered_but, other_rises
from portfolio_optimiser._account.delivery import Followed, delivered_fields, follow, name_when_gone, progress_of
from portfolio_optimiser._account.stacking import Saving, on_its_lines
from portfolio_optimiser._account.standing import AccountEntry, say
from portfolio_optimiser._account.totals import add_up
from portfolio_optimiser._domain.base import cents
from portfolio_optimiser._domain.finding import Finding
from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._domain.proposal import NewQuantity
from portfolio_optimiser._domain.result import Conflict, Departure, Result, Statement
from portfolio_optimiser._domain.schedule import Schedule
from portfolio_optimiser._domain.text import Text, money
from portfolio_optimiser._domain.verdict import RuledFinding, Verdict
from portfolio_optimiser._learning import Precedents
from portfolio_optimiser._valuation import audited, value

_ORDER = ("validated", "conditional", "question", "rejected")
_OVER_TIME = ("annual_saving", "savings_to_investment", "payback_year", "discounted_payback_year", "energy")


@dataclass(frozen=True)
class ProjectHistory:
    """What has happened to a project, apart from the run whose findings the account is drawn up on."""

    as_of: datetime
    ruled: Sequence[RuledFinding] = ()
    """Oldest first."""
    successions: Successions = lambda _: None
    deleted_ideas: Mapping[str, datetime] = field(default_factory=dict)
    """When each was last deleted, by its title."""
    revision: int = 1
    """The number of the revision that the run studied."""
    current_revision: int = 1


@dataclass(frozen=True)
class Account:
    result: Result
    entries: Mapping[str, AccountEntry]
    verdicts: Mapping[str, Sequence[RuledFinding]]
    """Every verdict on each finding, oldest first."""

    @property
    def savings(self) -> list[Saving]:
        """Each as if it were the only one, for a portfolio to choose among."""
        return [entry.saving for entry in self.entries.values() if entry.saving]

    def history(self, name: str) -> list[Verdict]:
        return [ruled.verdict for ruled in self.verdicts.get(name, ())]

    @cached_property
    def by_id(self) -> dict[str, Finding]:
        return {finding.id: finding for finding in self.result.findings}


def draw_up(run: Result, findings: FindingIndex, history: ProjectHistory, precedents: Precedents) -> Account:
    """`run` gives the baseline, the policy and the goal. Its own findings and totals are not read."""
    policy, currency = run.provenance.policy, run.baseline.currency
    bound = findings.bind(history.ruled, history.successions)
    ruling = {
        name: ruled for name, verdicts in bound.items() if (ruled := from_its_start(verdicts, history.successions))
    }
    taught = {
        name: standing.remembering(finding, precedents.teach(finding, [r.verdict.id for r in bound.get(name, ())]))
        for name, finding in findings.by_id.items()
        if finding.origin != "person" or not _deleted_since(finding, run.provenance.started_at, history)
    }
    departures = list(_void(ruling, taught, history, currency))
    entries = {name: standing.unruled(finding) for name, finding in taught.items()}
    entries |= _rejections(ruling, taught, findings, history) | _approvals(ruling, taught, history, policy)
    entries = {name: _named(entry, name, bound[name]) if name in bound else entry for name, entry in entries.items()}
    entries = _without_echoes(entries)
    shown = sorted(_stacked(entries, policy), key=rank)
    departures += [entry.departure for entry in entries.values() if entry.departure]
    departures += [_displaced(finding, entries) for finding in shown if finding.is_approved and not finding.counted]
    totals, goal = add_up(shown, run.goal.target if run.goal else None, policy)
    agreed = [finding for finding in shown if finding.counted and finding.is_approved]
    statement = Statement(
        as_of=history.as_of,
        verdicts=len(ruling),
        last_verdict_at=max((ruled.verdict.at for ruled in ruling.values()), default=None),
        revision=history.revision,
        current_revision=history.current_revision,
        approved=_sum(finding.saving.mean for finding in agreed),
        delivered=_sum(finding.delivered or Decimal(0) for finding in agreed),
        realised=_sum(finding.saving.mean for finding in agreed if finding.standing == "realised"),
        departures=tuple(sorted(departures, key=lambda each: (-each.amount, each.finding_id))),
        conflicts=tuple(_conflicts(bound)),
        warning=_added_elsewhere(entries.values(), history),
    )
    figures: dict[str, object] = {"findings": tuple(shown), "totals": totals, "goal": goal, "account": statement}
    if audit := run.overview.audit:
        figures["overview"] = run.overview.model_copy(update={"audit": audited(audit, shown)})
    return Account(run.model_copy(update=figures), entries, bound)


def _sum(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, Decimal(0))


def rank(finding: Finding) -> tuple[bool, int, float, str]:
    size = float(finding.saving.mean or finding.at_stake or 0)
    return not finding.counted, _ORDER.index(finding.status), -size * finding.rank_weight, finding.id


def _deleted_since(idea: Finding, moment: datetime, history: ProjectHistory) -> bool:
    return idea.title in history.deleted_ideas and history.deleted_ideas[idea.title] >= moment


def _void(
    ruling: dict[str, RuledFinding], taught: Mapping[str, Finding], history: ProjectHistory, currency: str
) -> Iterator[Departure]:
    """Takes out the verdicts whose subject is no more, and names the approved money that goes with them."""
    ideas = {finding.title for finding in taught.values() if finding.origin == "person" and finding.passed}
    on_ideas = sorted(
        (ruled for ruled in ruling.values() if ruled.finding.origin == "person"), key=lambda r: r.verdict.at
    )
    last_ruled_in = {ruled.finding.title: ruled.verdict.run_id for ruled in on_ideas}
    for name, ruled in list(ruling.items()):
        verdict, finding = ruled.verdict, ruled.finding
        idea_is_gone = finding.origin == "person" and name not in taught and verdict.realised_saving is None
        if currency and verdict.currency not in ("", currency):
            reason = say("left_currency", currency=verdict.currency)
        elif bidder := other_bid(ruled, history.successions):
            reason = say("left_other_bid", bidder=bidder)
        elif idea_is_gone and (finding.title in ideas or last_ruled_in[finding.title] != verdict.run_id):
            reason = say("left_changed")
        elif idea_is_gone and _deleted_since(finding, verdict.at, history):
            reason = say("left_deleted")
        else:
            continue
        del ruling[name]
        if verdict.approves and finding.valuation:
            yield standing.departure(finding, verdict.outcome, reason, was_approved=True)


def _rejections(
    ruling: Mapping[str, RuledFinding], taught: Mapping[str, Finding], findings: FindingIndex, history: ProjectHistory
) -> dict[str, AccountEntry]:
    entries = {}
    for name, ruled in ruling.items():
        if not ruled.verdict.approves:
            again = findings.brought_back(ruled, keys_now(ruled, history.successions))
            for each in {name, *(finding.id for finding in again if finding.id not in ruling)} & taught.keys():
                entries[each] = standing.rejected(taught[each], ruled)
    return entries


def _approvals(
    ruling: Mapping[str, RuledFinding], taught: Mapping[str, Finding], history: ProjectHistory, policy: Policy
) -> dict[str, AccountEntry]:
    """An approved saving stays in the account even where the run no longer finds it."""
    entries, savings = {}, {}
    for name, ruled in ruling.items():
        if ruled.verdict.approves and ruled.finding.valuation:
            savings[name] = replace(ruled, finding=gate.vouched_for(ruled.finding))
        elif ruled.verdict.approves and name in taught:
            entries[name] = standing.approved_question(taught[name], ruled.verdict)
    progress = {
        name: progress_of(at_agreed_rate(ruled.finding, ruled.verdict.agreed_rate, policy), succession)
        for name, ruled in savings.items()
        if (succession := history.successions(ruled.revision))
    }
    undone = delivered_fields(step for steps in progress.values() for step in steps)
    for name, ruled in savings.items():
        steps = progress.get(name, [])
        followed = follow(ruled.finding, steps, undone, policy) if steps else Followed(ruled.finding, Decimal(0), ())
        entries[name] = standing.approved(ruled, followed, steps, taught.get(name), policy)
    return entries


def _without_echoes(entries: Mapping[str, AccountEntry]) -> dict[str, AccountEntry]:
    """An approved idea whose line is gone is delivered or lapsed. The gate's refusal of it says nothing more."""
    gone = {
        (entry.finding.title, name_when_gone(step.old))
        for entry in entries.values()
        for step in entry.progress
        if step.new is None and entry.finding.origin != "analyser"
    }

    def is_echo(finding: Finding) -> bool:
        return any((finding.title, problem.line) in gone for problem in finding.problems)

    return {name: entry for name, entry in entries.items() if entry.ruled or not is_echo(entry.finding)}


def _named(entry: AccountEntry, name: str, verdicts: Sequence[RuledFinding]) -> AccountEntry:
    """Under one id, with every other id that a verdict has known it by."""
    others = {entry.finding.id, *entry.finding.former_ids, *(ruled.verdict.finding_id for ruled in verdicts)} - {name}
    latest = next((ruled.verdict.id for ruled in reversed(verdicts) if not ruled.verdict.conflict), "")
    finding = entry.finding.model_copy(update={"id": name, "former_ids": tuple(sorted(others)), "verdict_id": latest})
    return replace(
        entry,
        finding=finding,
        saving=entry.saving and replace(entry.saving, finding=finding),
        departure=entry.departure and entry.departure.model_copy(update={"finding_id": name}),
    )


def _stacked(entries: Mapping[str, AccountEntry], policy: Policy) -> Iterator[Finding]:
    chosen = choose([entry.saving for entry in entries.values() if entry.saving], Limits())
    for saving in chosen.counted:
        finding = saving.finding
        if finding.alone is not None:
            finding = _after_the_others(finding, entries, policy)
        own = {"counted": True, "money": finding.kind_of_money, "standing": finding.standing or finding.status}
        yield finding.model_copy(update=own)
    for saving, _, others in chosen.left_out:
        finding = saving.finding
        yield finding.model_copy(update={"overlaps": others, "standing": finding.standing or finding.status})
    yield from (entry.finding for entry in entries.values() if entry.saving is None)


def _after_the_others(finding: Finding, entries: Mapping[str, AccountEntry], policy: Policy) -> Finding:
    """Says why it is smaller, and brings what follows from its amount into line."""
    alone = entries[finding.id].finding
    assert finding.valuation and finding.alone is not None
    titles = (entries[name].finding.heading for name in finding.stacked_on)
    note = say("stacked", alone=money(finding.alone), first=next(titles), more=say("and_others") if any(titles) else "")
    changed: dict[str, object] = {"notes": (*finding.notes, note)}
    if finding.delivered:
        changed["delivered"] = cents(finding.delivered * finding.saving.mean / finding.alone)
    if finding.valuation.years:
        kept = on_its_lines(finding) / on_its_lines(alone)
        lines = {
            line.id: replace(line, quantity=line.quantity and line.quantity * kept, amount=(line.amount or 0) * kept)
            for line in finding.lines
        }
        changes = [
            change.model_copy(update={"figure": change.figure.model_copy(update={"value": change.figure.value * kept})})
            if isinstance(change, NewQuantity)
            else change
            for change in finding.changes
        ]
        smaller, _ = value(changes, Schedule(tuple(lines.values())), policy, redesigned=finding.valuation.redesign > 0)
        changed["valuation"] = finding.valuation.model_copy(
            update={name: getattr(smaller, name) for name in _OVER_TIME}
        )
    return finding.model_copy(update=changed)


def _displaced(finding: Finding, entries: Mapping[str, AccountEntry]) -> Departure:
    others = [entries[name].finding.heading for name in finding.overlaps]
    reason = say("left_overlap", other=others[0]) if others else say("nothing_left")
    return standing.departure(finding, finding.saving.mean, reason, was_approved=True)


def _added_elsewhere(entries: Collection[AccountEntry], history: ProjectHistory) -> Text | None:
    """Since the last revision on which a delivered saving was approved."""
    since = [entry.ruled.revision for entry in entries if entry.ruled and entry.finding.delivered]
    succession = history.successions(max(since)) if since else None
    rises = other_rises(succession, entries) if succession else []
    return delivered_but(rises) if rises else None


def _conflicts(bound: Mapping[str, Sequence[RuledFinding]]) -> Iterator[Conflict]:
    for name, verdicts in bound.items():
        settled = max((place for place, ruled in enumerate(verdicts) if not ruled.verdict.conflict), default=None)
        for ruled in verdicts[settled + 1 :] if settled is not None else ():
            given, latest = ruled.verdict.as_ruling(), verdicts[settled or 0].verdict.as_ruling()
            yield Conflict(finding_id=name, title=ruled.finding.heading, given=given, in_force=latest)
