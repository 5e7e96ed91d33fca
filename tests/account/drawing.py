"""Draws up an account from findings and verdicts that are made in memory."""

from dataclasses import replace
from decimal import Decimal

from portfolio_optimiser._account import FindingIndex, ProjectHistory, Succession, draw_up
from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._domain.result import GoalOutlook
from portfolio_optimiser._domain.verdict import RuledFinding, Verdict
from portfolio_optimiser._gate import vouched_for
from portfolio_optimiser._learning import Precedents
from tests.evidence_and_verdicts import verdict_on
from tests.proposals import NOW
from tests.store.records import result


def ruling(found, decision="approved", *more, revision=1, **fields):
    """`fields` are those of `verdict_on`, or else the verdict's own."""
    own = {name: fields.pop(name) for name in fields.keys() & Verdict.model_fields.keys() - {"rationale"}}
    verdict = verdict_on(vouched_for(found), decision, *more, **fields)
    return RuledFinding(verdict.model_copy(update=own), found, revision)


def account_of(findings, *ruled, revised=None, ways=None, policy=None, goal=None, **history):
    """`revised` is the schedule that the verdicts were given on, and the one that the findings are on.

    For verdicts on several revisions, `ways` has such a pair for each.
    """
    successions = {number: Succession(*pair) for number, pair in (ways or {1: revised}).items() if pair}
    run = result("run", goal=goal and GoalOutlook(**dict.fromkeys(GoalOutlook.model_fields, 0) | {"target": goal}))
    run = run.model_copy(update={"provenance": run.provenance.model_copy(update={"policy": policy or Policy()})})
    return draw_up(run, FindingIndex(findings), ProjectHistory(NOW, ruled, successions.get, **history), Precedents())


def drawn(findings, *ruled, **settings):
    return account_of(findings, *ruled, **settings).result


def counted(account):
    return [finding.saving.mean for finding in account.findings if finding.counted]


def with_amount(schedule, amount):
    """The schedule with another amount on its first line than quantity times rate."""
    return replace(schedule, lines=(replace(schedule.lines[0], amount=Decimal(amount)), *schedule.lines[1:]))
