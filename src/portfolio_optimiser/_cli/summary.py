"""A run's result at the terminal, in the project's language."""

from collections import Counter
from pathlib import Path

from portfolio_optimiser._cli.output import show, show_table, warn
from portfolio_optimiser._domain.finding import Finding, Range
from portfolio_optimiser._domain.result import Result
from portfolio_optimiser._domain.text import shorten
from portfolio_optimiser._reports import Words, caveats, rounded

MOST_FINDINGS = 12
MOST_WARNINGS = 10
LONGEST_TITLE = 110
SHORT_ID = 8


def show_result(result: Result, folder: Path) -> None:
    say, baseline = Words(result.language), result.baseline
    for warning in result.warnings[:MOST_WARNINGS]:
        warn(shorten(warning, 500))
    if (more := len(result.warnings) - MOST_WARNINGS) > 0:
        warn(say("more_findings", count=more))
    show(f"{shorten(baseline.name, 100)}: {say.count('lines', baseline.lines)}, {say.baseline(baseline)}")
    if baseline.invented:
        show(say("invented"))
    if result.status != "completed":
        show(f"{say(f'run_{result.status}')} {shorten(result.stop_reason or '', 500)}")
    show()
    if counted := [finding for finding in result.findings if finding.counted]:
        _show_findings(counted, say)
    elif result.status == "completed":
        show(say("nothing_found"))
    _show_totals(result, say)
    show()
    show(f"{say('run')}: {result.run_id}")
    show(f"{say('report')}: {folder / 'report.html'}")
    show(f"{say('workbook')}: {folder / 'findings.xlsx'}")


def _show_findings(counted: list[Finding], say: Words) -> None:
    largest = {finding.id for finding in sorted(counted, key=lambda f: -f.saving.mean)[:MOST_FINDINGS]}
    rows = [
        (
            finding.id[:SHORT_ID],
            shorten(say.text(finding.heading), LONGEST_TITLE),
            say(f"status_{finding.status}"),
            say.expected(finding.saving),
            say.whole(rounded(finding.saving).p10),
        )
        for finding in counted
        if finding.id in largest
    ]
    headings = ["Id", say("finding"), say("status"), say("expected"), say("p10")]
    show_table(headings, rows, numeric=headings[3:])
    if len(counted) > len(rows):
        show(say("more_findings", count=len(counted) - len(rows)))
    show()


def _show_totals(result: Result, say: Words) -> None:
    totals, currency = result.totals, result.baseline.currency
    for status, total in (("validated", totals.validated), ("conditional", totals.conditional)):
        if total.findings:
            show(f"{say(f'total_{status}')}: {_with_range(total.saving, currency, say)}")
    if goal := result.goal:
        target = say("goal_of", target=say.money(goal.target, currency))
        chances = say("goal_chances", firm=say.chance(goal.chance), hoped=say.chance(goal.chance_with_conditional))
        show(f"{target}. {chances}")
    for caveat in caveats.of_run(result, say):
        show(caveat)
    statuses = Counter(finding.status for finding in result.findings)
    show(say("tally", questions=statuses["question"], rejected=statuses["rejected"]))
    if (usage := result.usage).requests:
        spent = say("usage", requests=usage.requests, input=usage.input_tokens, output=usage.output_tokens)
        show(f"{say('models')}: {spent}" + (f", USD {say.rate(usage.cost)}" if usage.cost else ""))


def _with_range(saving: Range, currency: str, say: Words) -> str:
    likely = f" ({say('likely', span=say.span(saving.p10, saving.p90)).lower()})" if saving.p10 != saving.p90 else ""
    return say.expected(saving, currency) + likely
