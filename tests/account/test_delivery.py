from dataclasses import replace
from decimal import Decimal

import pytest

from portfolio_optimiser._account import FindingIndex, Limits, ProjectHistory, Saving, Succession, choose, draw_up
from portfolio_optimiser._account.stacking import APPROVED
from portfolio_optimiser._domain.proposal import Addition, Correction, Removal
from portfolio_optimiser._domain.schedule import RivalBid
from portfolio_optimiser._domain.text import Text
from portfolio_optimiser._learning import Precedents
from tests.account.drawing import counted, drawn, ruling, with_amount
from tests.proposals import NOW, figure, finding, quantity, rate, substitute
from tests.samples import schedule
from tests.store.records import result

STONE = "53.22  Crushed stone  100 m3  400"


def kerb(measured="2100 m  900", item="75.11  Granite kerb"):
    return schedule(STONE, f"{item}  {measured}")


TENDER = kerb()
SHORTER = finding(TENDER, quantity("L2", 1500, band=(1500, 1500)), title="Shorter")
CHEAPER = finding(TENDER, rate("L2", 800, band=(800, 800)), origin="analyser", kind="rate")
CONCRETE = finding(TENDER, substitute("L2", 500, description="Concrete kerb", code="75.12", band=(500, 500)))


def after(revised, *ruled, findings=(), old=TENDER):
    account = drawn(findings, *ruled, revised=(old, revised))
    first = account.findings[0]
    return first.standing, account.account.approved, account.account.delivered


@pytest.mark.parametrize(
    ("saving", "revised", "expected"),
    [
        (SHORTER, schedule("75.11  Granite kerb  2100 m  900"), ("approved", 540_000, 0)),
        (SHORTER, kerb("1500 m  900"), ("delivered", 540_000, 540_000)),
        (SHORTER, kerb("1800 m  900"), ("delivered", 540_000, 270_000)),
        (SHORTER, kerb("1000 m  900"), ("delivered", 540_000, 540_000)),
        (SHORTER, kerb("2100 m  1000"), ("approved", 600_000, 0)),
        (SHORTER, kerb("1500 m  1000"), ("delivered", 600_000, 600_000)),
        (SHORTER, kerb("2200 m  900"), ("to_review", 0, 0)),
        (SHORTER, kerb("2 km  900000"), ("to_review", 0, 0)),
        (SHORTER, schedule(STONE), ("lapsed", 0, 0)),
        (CHEAPER, kerb("300 m  900"), ("approved", 30_000, 0)),
        (CHEAPER, kerb("300 m  850"), ("delivered", 30_000, 15_000)),
        (CHEAPER, kerb("2100 m  950"), ("to_review", 0, 0)),
        (CHEAPER, kerb("2100 m  900", "75.110  Granite kerbs"), ("approved", 210_000, 0)),
        (CONCRETE, kerb("300 m  900"), ("approved", 120_000, 0)),
        (CONCRETE, kerb("2100 m  800"), ("approved", 630_000, 0)),
        (CONCRETE, kerb("2100 m  500"), ("delivered", 840_000, 840_000)),
        (CONCRETE, kerb("2100 m  600", "75.12  Concrete kerb"), ("delivered", 840_000, 630_000)),
        (
            CONCRETE,
            schedule("75.11  Granite kerb  1050 m  900", "9  Concrete kerb  1050 m  500"),
            ("delivered", 840_000, 420_000),
        ),
        (CONCRETE, schedule("9  Kerb, concrete  2000 m  500"), ("delivered", 840_000, 800_000)),
        (
            CONCRETE,
            schedule("75.11  Granite kerb  1050 m  900", "9  Concrete kerb  525 each  1000"),
            ("delivered", 840_000, 420_000),
        ),
        (CONCRETE, kerb("2100 m  950", "75.12  Concrete kerb"), ("to_review", 0, 0)),
        # A removal that has something to confirm is expected to save 80 to 100% of its line, and was approved at that.
        (finding(TENDER, Removal(line="L2")), schedule(STONE), ("delivered", 1_701_000, 1_701_000)),
    ],
)
def test_delivery_is_judged_on_the_field_that_the_saving_changes(saving, revised, expected):
    assert after(revised, ruling(saving)) == expected


def test_a_saving_that_is_valued_again_shows_the_old_amount_and_an_adjusted_one_keeps_its_share():
    halved = ruling(CONCRETE, "approved_with_adjustment", adjusted=420_000)
    (shown,) = drawn([], halved, revised=(TENDER, kerb("300 m  900"))).findings
    assert (shown.saving.mean, shown.approved_before, shown.lines[0].quantity) == (60_000, 420_000, 300)
    assert "420,000 was approved. The same change is now worth 60,000" in shown.notes[-1].en


def test_what_leaves_approved_is_named_with_its_amount_and_the_reason():
    adjusted = ruling(CHEAPER, "approved_with_adjustment", adjusted=150_000)
    for revised, words in ((schedule(STONE), "Lapsed"), (kerb("2100 m  950"), "75.11 Granite kerb in another way")):
        (gone,) = drawn([], adjusted, revised=(TENDER, revised)).account.departures
        assert (gone.amount, gone.was_approved, words in gone.reason.en) == (150_000, True, True)


def test_a_saving_that_is_found_again_on_its_revised_line_counts_once_under_its_new_id():
    revised = kerb("300 m  900")
    again = finding(revised, rate("L2", 790, band=(790, 790)), origin="analyser", kind="rate")
    (shown,) = drawn([again], ruling(CHEAPER), revised=(TENDER, revised)).findings
    assert (shown.id, shown.former_ids, shown.saving.mean) == (again.id, (CHEAPER.id,), 30_000)


def test_a_rejection_is_shown_on_the_revised_line_and_holds():
    revised = kerb("2110 m  900")
    again = finding(revised, rate("L2", 800), origin="analyser", kind="rate")
    (shown,) = drawn([again], ruling(CHEAPER, "rejected"), revised=(TENDER, revised)).findings
    assert (shown.status, shown.counted, "revised since it was rejected" in shown.notes[-1].en) == (
        "rejected",
        False,
        True,
    )


def test_two_savings_that_are_delivered_together_are_worth_what_the_line_fell_by():
    both = ruling(SHORTER), ruling(CHEAPER)
    assert counted(drawn([SHORTER, CHEAPER], *both)) == [540_000, 150_000]
    assert after(kerb("1500 m  800"), *both) == ("delivered", 690_000, 690_000)
    assert after(kerb("1500 m  900"), *both) == ("delivered", 690_000, 540_000)


def test_a_new_finding_stacks_on_what_is_still_to_be_delivered_and_not_on_what_is():
    def with_a_lower_rate(revised):
        return counted(
            drawn([finding(revised, rate("L2", 800, band=(800, 800)))], ruling(SHORTER), revised=(TENDER, revised))
        )

    assert with_a_lower_rate(kerb("1500 m  900")) == with_a_lower_rate(kerb("1800 m  900")) == [540_000, 150_000]


def test_a_realised_saving_has_no_range_and_outlasts_its_line():
    (shown,) = drawn([], ruling(CHEAPER, realised=15_000), revised=(TENDER, schedule(STONE))).findings
    assert (shown.standing, shown.counted, set(dict(shown.saving).values())) == ("realised", True, {15_000})


@pytest.mark.parametrize(
    ("revised", "expected"),
    [
        (schedule(STONE), ("delivered", 360_000, 360_000)),
        (schedule("53.22  Crushed stone  100 m3  4000"), ("to_review", 0, 0)),
        (with_amount(schedule("53.22  Crushed stone  200 m3  400"), 400_000), ("approved", 320_000, 0)),
    ],
)
def test_a_correction_is_delivered_when_the_slip_is_gone(revised, expected):
    slip = with_amount(schedule(STONE), 400_000)
    correction = finding(slip, Correction(line="L1", figure=figure(40_000, "schedule")), origin="analyser")
    assert after(revised, ruling(correction), old=slip) == expected


def test_money_that_comes_back_on_another_line_is_said():
    revised = schedule("53.22  Crushed stone  100 m3  5800", "75.11  Granite kerb  1500 m  900")
    warning = drawn([], ruling(SHORTER), revised=(TENDER, revised)).account.warning
    assert warning.en == "Delivered, but 540,000 was added to 53.22 Crushed stone."


def test_a_doubtful_match_is_shown_as_such():
    (shown,) = drawn([], ruling(CHEAPER), revised=(TENDER, kerb(item="75.11  Edging of timber"))).findings
    assert "Check that “75.11 Edging of timber”" in shown.notes[-1].en


def test_a_line_that_is_split_asks_for_a_new_verdict_and_is_no_rise():
    halves = (
        "1  Granite kerb on the north side of the street  1100 m  900",
        "2  Granite kerb on the south side of the street  1000 m  900",
    )
    fewer = finding(TENDER, quantity("L1", 50, band=(50, 50)), title="Less stone")
    split = schedule("53.22  Crushed stone  50 m3  400", *halves)
    account = drawn([], ruling(SHORTER), ruling(fewer), revised=(TENDER, split)).account
    assert (account.delivered, account.warning) == (20_000, None)
    assert [(gone.amount, "seems to be split" in gone.reason.en) for gone in account.departures] == [(540_000, True)]


@pytest.mark.parametrize(
    ("price", "warning"), [(50_000, None), (200_000, "Delivered, but 150,000 was added to 9 Mobile crusher.")]
)
def test_a_cost_that_a_saving_allowed_for_is_no_rise(price, warning):
    crusher = Addition(action="add_cost", description=Text(en="Mobile crusher"), figure=figure(50_000))
    reuse = finding(TENDER, quantity("L2", 1500, band=(1500, 1500)), crusher, title="Reuse")
    revised = schedule(STONE, "75.11  Granite kerb  1500 m  900", f"9  Mobile crusher  1 LS  {price}")
    said = drawn([], ruling(reuse), revised=(TENDER, revised)).account.warning
    assert (said and said.en) == warning


def test_an_idea_whose_rate_has_risen_waits_for_a_verdict_and_does_not_grow():
    dearer = kerb("2100 m  1000")
    then, now = (finding(lines, rate("L2", 800, band=(800, 800)), title="Haggle") for lines in (TENDER, dearer))
    shown = drawn([now], ruling(then), revised=(TENDER, dearer))
    assert (counted(shown), shown.findings[0].standing) == ([], "to_review")


def test_a_rate_agreed_with_one_bidder_is_not_delivered_by_another_s_bid():
    ours = replace(TENDER, bidder="Nordvei", rivals=(RivalBid("Berg", {}),))
    rival, revised = (
        drawn([], ruling(CHEAPER), revised=(ours, replace(kerb("2100 m  800"), bidder=bidder))).account
        for bidder in ("Berg AS", "Nordvei rev 2")
    )
    assert (rival.approved, rival.departures[0].reason.en) == (0, "It was approved on another bid: Nordvei.")
    assert (revised.delivered, revised.departures) == (210_000, ())


def test_approving_the_rest_of_a_delivered_saving_keeps_the_whole():
    half, whole = kerb("1800 m  900"), kerb("1500 m  900")
    rest = finding(half, quantity("L2", 1500, band=(1500, 1500)), title="The rest")
    ways = {1: Succession(TENDER, whole), 2: Succession(half, whole)}
    history = ProjectHistory(NOW, [ruling(SHORTER), replace(ruling(rest, day=1), revision=2)], ways.get)
    assert draw_up(result("run"), FindingIndex([]), history, Precedents()).result.account.delivered == 540_000


@pytest.mark.parametrize("words", ["Granite kerb", "Granite kerb" + ", bedded in concrete and pointed" * 4])
def test_a_delivered_removal_is_not_listed_as_refused_because_its_line_is_gone(words):
    tender, revised = kerb(item=f"75.11  {words}"), schedule(STONE)
    omit = finding(tender, Removal(line="L2"), title="Omit the kerb")
    echo = finding(revised, Removal(line=f"“75.11 {words}”"), title="Omit the kerb")
    other = finding(revised, Removal(line="99"), title="Another idea")
    shown = drawn([echo, other], ruling(omit), revised=(tender, revised)).findings
    assert [(each.title, each.standing or each.status) for each in shown] == [
        ("Omit the kerb", "delivered"),
        ("Another idea", "rejected"),
    ]


def test_a_delivered_saving_is_taken_whatever_the_budget_and_its_investment_is_converted():
    plant = Addition(action="add_cost", description=Text(en="Plant"), figure=figure(600_000))
    yearly = Addition(action="add_saving", description=Text(en="Upkeep"), figure=figure(90_000), timing="annual")
    found = finding(TENDER, quantity("L2", 1500, band=(1500, 1500)), plant, yearly, title="Machine")
    planned = Saving(found, APPROVED, rate=Decimal(10))
    done = replace(planned, finding=found.model_copy(update={"delivered": found.saving.mean}))
    assert planned.investment == 600_000
    assert [len(choose([each], Limits(budget=Decimal(0))).counted) for each in (planned, done)] == [0, 1]
