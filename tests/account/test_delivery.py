from dataclasses import replace
from decimal import Decimal

import pytest

from portfolio_optimiser._account import (
    Succession,
    rebased,
)
from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._domain.proposal import Correction, Removal
from portfolio_optimiser._domain.schedule import RivalBid
from portfolio_optimiser._gate import check_proposal
from tests.account.drawing import counted, drawn, ruling, with_amount
from tests.account.samples import CHEAPER, CONCRETE, SHORTER, STONE, TENDER, cost, kerb, per
from tests.proposals import case, figure, finding, proposal, quantity, rate, substitute
from tests.samples import schedule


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


HALF_CONCRETE = finding(
    TENDER, substitute("L2", 500, share=0.5, description="Concrete kerb", code="75.12", band=(500, 500))
)
BOTH = finding(TENDER, quantity("L2", 1500, band=(1500, 1500)), rate("L2", 800, band=(800, 800)))
HALF_GRANITE = "75.11  Granite kerb  1050 m  900"


@pytest.mark.parametrize("units", [1, 100])
@pytest.mark.parametrize(
    ("saving", "revised", "expected"),
    [
        (SHORTER, kerb("1512 m  900"), ("delivered", 540_000, 540_000)),
        (SHORTER, kerb("1800 m  1000"), ("delivered", 600_000, 300_000)),
        (CHEAPER, kerb("300 m  850"), ("delivered", 30_000, 15_000)),
        (BOTH, kerb("1500 m  900"), ("delivered", 690_000, 345_000)),
        (HALF_CONCRETE, schedule(HALF_GRANITE, "9  Concrete kerb  1050 m  500"), ("delivered", 420_000, 420_000)),
        (HALF_CONCRETE, kerb("2100 m  700"), ("delivered", 420_000, 420_000)),
        (CONCRETE, schedule(HALF_GRANITE, "9  Concrete kerb  1050 m  700"), ("delivered", 840_000, 210_000)),
        (CONCRETE, schedule(HALF_GRANITE, "9  Concrete kerb  525 each  1400"), ("delivered", 840_000, 210_000)),
        (CONCRETE, schedule(HALF_GRANITE, "75.12  Edging  1050 m  500"), ("delivered", 840_000, 420_000)),
        (CONCRETE, schedule(HALF_GRANITE, "9  Concrete kerb  1050 m  950"), ("to_review", 0, 0)),
        (CONCRETE, schedule(HALF_GRANITE, "9  Timber fence  1050 m  500"), ("approved", 420_000, 0)),
        (CONCRETE, schedule(HALF_GRANITE, "9  Concrete pipe  1050 m  500"), ("approved", 420_000, 0)),
        (CONCRETE, kerb("2100 m  400"), ("delivered", 840_000, 840_000)),
    ],
)
def test_partial_delivery_is_the_same_whatever_quantity_the_rates_are_for(saving, revised, expected, units):
    old = per(units, TENDER)
    changes = [
        change if change.action == "quantity" else change.model_copy(update={"figure": times(units, change.figure)})
        for change in saving.changes
    ]
    assert after(per(units, revised), ruling(finding(old, *changes)), old=old) == expected


def times(count, exact):
    return figure(exact.value * count, band=(exact.value * count,) * 2)


def test_only_what_a_substitutes_line_has_gained_is_delivered():
    old = schedule(STONE, "75.11  Granite kerb  2100 m  900", "75.12  Concrete kerb  1000 m  500")
    revised = schedule(STONE, HALF_GRANITE, "75.12  Concrete kerb  1210 m  500")
    assert after(revised, ruling(CONCRETE), old=old) == ("delivered", 840_000, 84_000)


def test_a_note_says_how_much_is_delivered():
    whole, half = (drawn([], ruling(SHORTER), revised=(TENDER, kerb(f"{n} m  900"))).findings[0] for n in (1500, 1800))
    assert whole.notes[-1].en.startswith("Delivered: ")
    assert half.notes[-1].en.startswith("Delivered in part: the revised schedule has 50% ")


def test_an_approved_idea_that_no_longer_pays_for_itself_becomes_a_question():
    plant = finding(TENDER, rate("L2", 800, band=(800, 800)), cost(100_000))
    (shown,) = drawn([], ruling(plant), revised=(TENDER, kerb("1000 m  900"))).findings
    assert (shown.standing, shown.status, shown.at_stake, shown.if_approved) == ("to_review", "question", 110_000, None)


def test_an_idea_that_waits_for_a_new_verdict_shows_what_that_would_count():
    (shown,) = drawn([], ruling(SHORTER), revised=(TENDER, kerb("2200 m  900"))).findings
    assert (shown.standing, shown.counted, shown.if_approved.mean) == ("to_review", False, 630_000)


def test_what_code_finds_on_a_line_that_has_moved_another_way_counts_without_the_approval():
    revised = kerb("2100 m  950")
    again = finding(revised, rate("L2", 790, band=(790, 790)), origin="analyser", kind="rate")
    account = drawn([again], ruling(CHEAPER), revised=(TENDER, revised))
    assert (counted(account), account.account.approved) == ([336_000], 0)


def test_a_revised_design_saving_still_pays_for_its_redesign():
    policy = Policy(redesign_share=Decimal("0.1"))
    swap, query = (
        check_proposal(proposal(*found.changes, kind=found.kind), case(TENDER, policy=policy))
        for found in (CONCRETE, CHEAPER)
    )
    revised = {"revised": (TENDER, kerb("1000 m  900")), "policy": policy}
    assert [counted(drawn([], ruling(each), **revised)) for each in (swap, query)] == [[360_000], [100_000]]
    agreed = (ruling(each, agreed_rate=Decimal(700)) for each in (swap, query))
    assert [counted(drawn([], each, **revised)) for each in agreed] == [[180_000], [200_000]]


def test_the_owners_share_follows_an_agreed_rate():
    policy = Policy(owner_share=Decimal("0.5"))
    swap = check_proposal(proposal(*CONCRETE.changes), case(TENDER, stage="awarded", policy=policy))
    shares = [
        drawn([each], ruling(each, agreed_rate=Decimal(700)), policy=policy).findings[0].valuation.owner_share
        for each in (swap, CHEAPER)
    ]
    assert shares == [210_000, None]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"basis": "measure"}, 750),
        ({"basis": "estimate", "share": Decimal("0.25")}, 750),
        ({"basis": "estimate"}, 1500),
    ],
)
def test_a_figure_that_is_a_share_of_its_line_follows_the_line_with_its_range(given, expected):
    old, new = (kerb(f"{metres} m  900").lines[1] for metres in (2000, 1000))
    moved = rebased(quantity("L2", 1500, band=(1200, 1800), **given), old, new).figure
    assert (moved.value, moved.spread.values[0], moved.spread.values[-1]) == (expected, 0.8 * expected, 1.2 * expected)


def test_a_rate_from_another_line_is_not_taken_for_a_correction():
    change = rate("L2", 800, "schedule", source="L1")
    assert rebased(change, TENDER.lines[1], kerb("1000 m  950").lines[1]) == change


def test_no_line_is_gone_from_a_revision_that_is_only_partly_known():
    line = TENDER.lines[1]
    key = TENDER.keys[line.id]
    assert Succession(TENDER, schedule(STONE), complete=False).became(line, key) == (line, key, False)
    assert Succession(TENDER, schedule(STONE)).became(line, key) == (None, "", False)


def test_a_rival_is_known_from_either_bids_list_and_the_estimate_is_none():
    def former(rival):
        return Succession(replace(TENDER, bidder="Nordvei"), replace(TENDER, bidder="Berg", rivals=(rival,)))

    assert former(RivalBid("Nordvei", {})).former_bidder == "Nordvei"
    assert former(RivalBid("Nordvei", {}, is_estimate=True)).former_bidder == ""


def test_a_correction_that_is_half_made_is_half_delivered():
    slip = with_amount(schedule(STONE), 400_000)
    correction = finding(slip, Correction(line="L1", figure=figure(40_000, "schedule")), origin="analyser")
    assert after(with_amount(slip, 220_000), ruling(correction), old=slip) == ("delivered", 360_000, 180_000)


@pytest.mark.parametrize("units", [1, 100])
@pytest.mark.parametrize(
    ("change", "revised", "expected"),
    [
        (lambda _: quantity("L2", 1500), "1500 m  1000", (2100, 1000, 2_100_000)),
        (lambda units: rate("L2", 800 * units), "300 m  800", (300, 900, 270_000)),
    ],
)
def test_a_delivered_line_is_shown_as_it_would_be_without_the_saving(change, revised, expected, units):
    old, new = per(units, TENDER), per(units, kerb(revised, "75.11  Granite kerbs"))
    (line,) = drawn([], ruling(finding(old, change(units))), revised=(old, new)).findings[0].lines
    assert (line.description, (line.quantity, line.unit_cost / units, line.amount)) == ("Granite kerbs", expected)


def test_a_saving_on_two_lines_is_valued_on_both_as_they_now_stand():
    both = finding(TENDER, rate("L1", 300, band=(300, 300)), rate("L2", 800, band=(800, 800)))
    assert after(kerb("300 m  900"), ruling(both)) == ("approved", 40_000, 0)
    assert after(schedule(STONE), ruling(both)) == ("approved", 10_000, 0)


@pytest.mark.parametrize(
    ("saving", "expected"),
    [
        (CHEAPER, ("delivered", 210_000, 210_000)),
        (finding(TENDER, Removal(line="L2")), ("delivered", 1_701_000, 1_701_000)),
    ],
)
def test_a_line_that_is_priced_at_nothing_has_delivered(saving, expected):
    assert after(kerb("2100 m  0"), ruling(saving)) == expected


def test_a_line_that_is_gone_is_not_taken_over_by_one_that_was_there_at_the_same_amount():
    north = "75.12  Granite kerb on the north side  1000 m  900"
    old = schedule(STONE, "75.11  Granite kerb  2100 m  900", north)
    assert after(schedule(STONE, north), ruling(SHORTER), old=old) == ("lapsed", 0, 0)


def test_a_note_on_an_agreed_rate_speaks_of_a_revision_only_where_the_amount_has_changed():
    agreed = ruling(CHEAPER, agreed_rate=Decimal(850), agreed_saving=Decimal(105_000))
    same, less = (drawn([], agreed, revised=(TENDER, kerb(f"{n} m  880"))).findings[0] for n in (2100, 1000))
    assert (same.approved_before, less.approved_before) == (None, 105_000)


@pytest.mark.parametrize(
    ("revised", "expected"),
    [
        (schedule("53.22  Crushed stone  90 m3  400"), ("delivered", 360_000, 360_000)),
        (with_amount(schedule("53.22  Crushed stone  100 m3  400"), 30_000), ("delivered", 360_000, 360_000)),
        (schedule("53.22  Crushed stone  200 m3  400"), ("delivered", 360_000, 360_000)),
    ],
)
def test_a_slip_that_is_gone_is_delivered_whatever_else_has_changed_on_the_line(revised, expected):
    slip = with_amount(schedule(STONE), 400_000)
    correction = finding(slip, Correction(line="L1", figure=figure(40_000, "schedule")), origin="analyser")
    assert after(revised, ruling(correction), old=slip) == expected


def test_an_amount_that_a_person_has_lowered_is_delivered_by_its_share():
    lower = finding(schedule(STONE), Correction(line="L1", figure=figure(30_000, band=(30_000, 30_000))))
    revised = schedule("53.22  Crushed stone  100 m3  350")
    assert after(revised, ruling(lower), old=schedule(STONE)) == ("delivered", 10_000, 5000)
