"""The difference between two revisions, and money that comes back on other lines."""

from dataclasses import replace

import pytest

from portfolio_optimiser._account import Succession, compare, with_approved
from portfolio_optimiser._domain.comparison import ComparedSchedule
from portfolio_optimiser._domain.proposal import Addition
from portfolio_optimiser._domain.text import Text
from tests.account.drawing import account_of, drawn, ruling
from tests.account.samples import CHEAPER, ROAD, SHORTER, STONE, TENDER, exact, kerb, measure, per
from tests.proposals import figure, finding, quantity, rate
from tests.samples import schedule

SHORT_KERB = "75.11  Granite kerb  1500 m  900"


def compared(old, new, *, old_total=None, complete=True):
    sides = ComparedSchedule(name="old", total=old_total or old.total), ComparedSchedule(name="new", total=new.total)
    return compare(Succession(old, new, complete=complete), *sides)


def with_savings(first, old, new, *ruled):
    """The verdicts were given on the first revision."""
    before, now = (account_of([], *ruled, revised=(first, each)) for each in (old, new))
    way = Succession(old, new)
    return with_approved(compared(old, new), way, now.result.findings, now.entries.values(), before.result.findings)


def notes(comparison):
    return [note.en for note in comparison.notes]


@pytest.mark.parametrize("units", [1, 100])
def test_a_difference_is_split_into_quantity_at_the_old_rate_and_the_rest_with_the_largest_first(units):
    new = schedule("53.22  Crushed stone  110 m3  400", "75.11  Granite kerb  2000 m  850")
    found = compared(per(units, TENDER), per(units, new))
    assert [(line.quantity_effect, line.rate_effect) for line in found.lines] == [(-90_000, -100_000), (4000, 0)]
    assert (found.difference, found.notes) == (-186_000, ())


def test_a_line_that_becomes_a_lump_sum_has_no_effect_of_quantity():
    lump = replace(TENDER.lines[0], quantity=None, unit_cost=None, amount=50_000)
    (line,) = compared(TENDER, replace(TENDER, lines=(lump, TENDER.lines[1]))).lines
    assert (line.quantity_effect, line.rate_effect) == (0, 10_000)


def test_a_currency_that_one_side_states_holds_for_both_and_a_wrong_total_is_named():
    found = compared(replace(TENDER, currency="NOK"), replace(TENDER, check="differs"))
    assert (found.currency, [note.startswith("The lines of new do not") for note in notes(found)]) == ("NOK", [True])


def test_where_only_some_old_lines_are_known_the_others_are_not_called_new():
    found = compared(schedule(STONE), schedule("53.22  Crushed stone  110 m3  400", SHORT_KERB), old_total=1_000_000)
    assert [line.difference for line in found.lines] == [4000]
    assert "The other lines account for 390,000 of the difference." in notes(found)[0]


def test_a_lapsed_saving_is_listed_at_what_was_approved():
    (lapsed,) = with_savings(TENDER, TENDER, schedule(STONE), ruling(CHEAPER)).savings
    assert (lapsed.standing, lapsed.amount, lapsed.delivered) == ("lapsed", 210_000, 0)


def test_a_rise_is_set_against_a_saving_only_in_the_revision_that_delivers_it():
    both, dearer = (ruling(SHORTER), ruling(CHEAPER)), schedule("53.22  Crushed stone  100 m3  500", SHORT_KERB)
    assert notes(with_savings(TENDER, TENDER, dearer, *both)) == [
        "Delivered, but 10,000 was added to 53.22 Crushed stone."
    ]
    assert notes(with_savings(TENDER, kerb("1500 m  900"), dearer, *both)) == []
    assert notes(with_savings(TENDER, TENDER, kerb("1500 m  900"), *both)) == []


def test_a_saving_that_a_later_revision_undoes_is_named():
    assert notes(with_savings(TENDER, kerb("1500 m  900"), TENDER, ruling(SHORTER))) == [
        "“Shorter” was delivered in the earlier revision, and 540,000 of it has come back."
    ]


def test_savings_beside_annual_costs_are_said_to_be_present_values():
    assert "present values" in notes(with_savings(ROAD, ROAD, ROAD, ruling(measure("hours", 80_000))))[0]
    assert notes(with_savings(ROAD, ROAD, ROAD)) == []


@pytest.mark.parametrize(("count", "ending"), [(3, "3 Sod; 2 Sod; 1 Sod."), (4, "4 Sod; 3 Sod; 2 Sod; and 1 more.")])
def test_the_three_largest_rises_are_named(count, ending):
    old = schedule(STONE, "75.11  Granite kerb  2100 m  900", *(f"{n + 1}  Sod  {n + 1} m2  10" for n in range(count)))
    new = schedule(STONE, SHORT_KERB, *(f"{n + 1}  Sod  {n + 1} m2  20" for n in range(count)))
    assert drawn([], ruling(SHORTER), revised=(old, new)).account.warning.en.endswith(f"was added to {ending}")


def test_a_rise_counts_from_the_last_revision_on_which_a_delivered_saving_was_approved():
    second = schedule("53.22  Crushed stone  100 m3  500", "75.11  Granite kerb  2100 m  900")
    third = schedule("53.22  Crushed stone  100 m3  700", "75.11  Granite kerb  1500 m  800")
    cheaper = ruling(exact(rate, "L2", 800, on=second), revision=2)
    account = drawn([], ruling(SHORTER), cheaper, ways={1: (TENDER, third), 2: (second, third)}).account
    assert account.warning.en == "Delivered, but 20,000 was added to 53.22 Crushed stone."


def test_nothing_is_set_against_a_saving_that_is_not_delivered():
    dearer = schedule("53.22  Crushed stone  100 m3  500", "75.11  Granite kerb  2100 m  900")
    assert drawn([], ruling(SHORTER), revised=(TENDER, dearer)).account.warning is None


def test_one_allowed_cost_is_shared_among_the_new_lines_that_answer_to_it():
    crusher = Addition(action="add_cost", description=Text(en="Mobile crusher"), figure=figure(50_000))
    reuse = finding(TENDER, quantity("L2", 1500, band=(1500, 1500)), crusher, title="Reuse")
    revised = schedule(STONE, SHORT_KERB, "8  Mobile crusher  1 LS  30000", "9  Mobile crusher  1 LS  30000")
    warning = drawn([], ruling(reuse), revised=(TENDER, revised)).account.warning
    assert warning.en == "Delivered, but 10,000 was added to 9 Mobile crusher."


def test_money_that_comes_back_on_another_line_is_said():
    revised = schedule("53.22  Crushed stone  100 m3  5800", "75.11  Granite kerb  1500 m  900")
    warning = drawn([], ruling(SHORTER), revised=(TENDER, revised)).account.warning
    assert warning.en == "Delivered, but 540,000 was added to 53.22 Crushed stone."


@pytest.mark.parametrize(
    ("price", "warning"), [(50_000, None), (200_000, "Delivered, but 150,000 was added to 9 Mobile crusher.")]
)
def test_a_cost_that_a_saving_allowed_for_is_no_rise(price, warning):
    crusher = Addition(action="add_cost", description=Text(en="Mobile crusher"), figure=figure(50_000))
    reuse = finding(TENDER, quantity("L2", 1500, band=(1500, 1500)), crusher, title="Reuse")
    revised = schedule(STONE, "75.11  Granite kerb  1500 m  900", f"9  Mobile crusher  1 LS  {price}")
    said = drawn([], ruling(reuse), revised=(TENDER, revised)).account.warning
    assert (said and said.en) == warning


def test_a_dearer_rate_on_a_savings_own_line_is_no_rise_elsewhere():
    assert drawn([], ruling(SHORTER), revised=(TENDER, kerb("2000 m  1000"))).account.warning is None


def test_a_saving_that_is_delivered_on_one_of_its_lines_has_its_rises_named():
    both = finding(ROAD, rate("A", 200, band=(200, 200)), rate("B", 200, band=(200, 200)))
    revised = schedule("A  1000 m  200", "B  1000 m  300", "C  100000 kWh  1/year", "D  1000 kWh  10/year")
    dearer = replace(revised, lines=(*revised.lines, replace(schedule(STONE).lines[0], id="L5")))
    assert "40,000 was added" in drawn([], ruling(both), revised=(ROAD, dearer)).account.warning.en
    dearer_stone = schedule("53.22  Crushed stone  100 m3  450", SHORT_KERB)
    two = finding(TENDER, quantity("L1", 50, band=(50, 50)), quantity("L2", 1500, band=(1500, 1500)))
    assert "5,000 was added" in drawn([], ruling(two), revised=(TENDER, dearer_stone)).account.warning.en
