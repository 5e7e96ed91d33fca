"""What stands beside the totals, in the report, the workbook and the terminal."""

from decimal import Decimal
from pathlib import Path

import pytest

from portfolio_optimiser._cli.commands.portfolio import _show_outlook
from portfolio_optimiser._cli.summary import show_result
from portfolio_optimiser._domain.finding import Range
from portfolio_optimiser._domain.result import Total, Totals
from portfolio_optimiser._reports import Words, caveats, portfolio_report, run_report, run_summary
from tests.reports import studies
from tests.reports.test_pages import text_of
from tests.reports.test_workbook import opened, summary


def outlook(**fields):
    whole = studies.outlook()
    return whole.model_copy(update={"ledgers": (whole.ledgers[0].model_copy(update=fields),)})


def test_rates_that_may_lose_money_are_neither_green_nor_settled(capsys):
    saving = Range(mean=26_900, p10=-15_900, p90=62_600)
    result = studies.result(totals=Totals(validated=Total(saving=saving, findings=3, by_category={"price": saving})))
    page = run_summary(result, "en")
    assert "3 rates to clarify or negotiate" in page and "May save nothing, or cost more" in page
    assert "nothing left open" not in page and "tile validated" not in page
    show_result(result, Path())
    assert "points to clarify or negotiate" in capsys.readouterr().out


@pytest.mark.parametrize(("standing", "said"), [("validated", True), ("approved", True), ("realised", False)])
def test_a_portfolio_says_how_much_of_what_is_found_is_still_to_negotiate(capsys, standing, said):
    cut = studies.outlook().ledgers[0].cuts[1].model_copy(update={"category": "price", "standing": standing})
    _show_outlook(drawn := outlook(cuts=(cut,)), Path())
    for shown in (portfolio_report(drawn, "en"), capsys.readouterr().out):
        assert ("Of what is found, NOK\u00a060,000 is high rates" in shown) == said


def test_an_understated_amount_is_set_against_the_saving(cli, tmp_path):
    lines = "A1,Kerb,m,1000,500,682000\nA2,Posts,m,100,1054,10540\nA3,Sand,t,10,0,700\nA4,Pipe,m,10,90,900\n"
    (tmp_path / "bid.csv").write_text("Code,Description,Unit,Quantity,Unit price,Amount\n" + lines)
    done = cli("run", "bid.csv", "--run-id", "r")
    for shown in (done.out, (tmp_path / "outbox/r/report.html").read_text(encoding="utf-8")):
        assert "Pointing the other way, and not deducted: 94,860 in understated amounts (see" in shown


def test_low_rates_point_the_other_way_until_an_expert_rejects_them():
    question = studies.findings()[-2]
    low = question.model_copy(update={"kind": "low-rate", "at_stake": Decimal("68946.50")})
    found = (question, low, low, low.model_copy(update={"status": "rejected"}))
    assert "om lag 138\u00a0000\u00a0NOK i uvanlig lave" in run_summary(studies.result(findings=found), "nb")
    assert any("about NOK\u00a0138,000 in unusually low" in str(row) for row in summary(opened(findings=found)))
    assert "other way" not in run_report(studies.result())


def test_the_summary_says_what_was_not_examined_and_what_is_not_counted():
    shown = run_summary(studies.result(), "en")
    assert "Not examined: Lump sums were not compared." in shown and "and 1 alternative, not counted" in shown


def test_the_terminal_rounds_a_portfolio_as_its_report_does(capsys):
    drawn = outlook(conditional=Range(mean=15_972_122, p10=12_000_000, p90=19_000_000))
    _show_outlook(drawn, Path())
    for shown in (capsys.readouterr().out, text_of(portfolio_report(drawn, "en"))):
        assert "Conditional 15,970,000" in shown and "under 1%" in shown


def test_what_is_found_is_never_rounded_below_what_is_approved():
    (ledger,) = outlook(found=Range(mean=1_446_300, p10=1_200_000, p90=1_700_000), approved=1_446_088).ledgers
    assert Words("en").whole(caveats.found(ledger)) == "1,446,088"
