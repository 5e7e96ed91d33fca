from decimal import Decimal

import pytest

from portfolio_optimiser._domain.proposal import Correction, Question
from portfolio_optimiser._domain.text import Text
from portfolio_optimiser._domain.verdict import Features
from portfolio_optimiser._gate import pose
from portfolio_optimiser._learning import learn, lessons
from portfolio_optimiser._learning.likeness import likeness
from tests.projects import verdict_on
from tests.proposals import added, case, figure, finding, quantity, rate, substitute
from tests.samples import schedule

ROAD = schedule("53.22  Stone  1000 m3  400", "53.33  Wedging  1000 m2  400", "75.11  Kerb  1000 m  400")


def cheaper(line="L1", to=300, lines=ROAD, **fields):
    """Saves 100,000 for certain, unless told otherwise."""
    return finding(lines, rate(line, to, band=(to, to)), **{"origin": "analyser", "kind": "rate"} | fields)


def after(found, *verdicts):
    return learn([found], verdicts, "here")[0]


def elsewhere(found, decision, count=1, **fields):
    return [verdict_on(found, decision, project=f"other-{n}", **fields) for n in range(count)]


def test_a_finding_with_no_verdicts_is_left_alone():
    assert after(cheaper()) == cheaper()


def test_a_rejected_finding_is_not_counted_again_and_shows_the_reason():
    again = after(cheaper(), verdict := verdict_on(cheaper(), "rejected", "The quarry is closed"))
    assert (again.status, [(p.stage, p.rule) for p in again.problems]) == (
        "rejected",
        [("expert", "rejected_by_expert")],
    )
    assert again.problems[0].message == "Rejected by reviewer-1 on 2026-06-01: The quarry is closed"
    assert [dict(ruling) for ruling in again.rulings] == [
        {
            "verdict_id": verdict.id,
            "decision": "rejected",
            "rationale": "The quarry is closed",
            "reviewer": "reviewer-1",
            "project": "here",
            "same_finding": True,
        }
    ]


def test_a_rejected_finding_has_nothing_left_to_confirm():
    found = cheaper(conditions=(Text(en="Ask"),))
    assert after(found, verdict_on(found, "rejected")).conditions == ()


def test_a_rejection_lapses_when_its_line_changes():
    changed = cheaper(lines=schedule("53.22  Stone  1200 m3  400"))
    assert after(changed, verdict_on(cheaper(), "rejected")).status == "validated"


def test_a_model_cannot_bring_a_rejected_idea_back_with_a_new_figure_but_a_person_can():
    refusal = verdict_on(cheaper(), "rejected")
    assert after(cheaper(to=310, origin="model"), refusal).status == "rejected"
    assert after(cheaper(to=310, origin="person"), refusal).status == "validated"


def test_a_rejection_holds_when_lines_are_added_to_the_idea_or_taken_from_it():
    both = finding(ROAD, rate("L1", 300), rate("L2", 300), origin="analyser", kind="rate")
    assert after(both, verdict_on(cheaper(), "rejected")).status == "rejected"
    assert after(cheaper(), verdict_on(both, "rejected")).status == "rejected"
    assert after(cheaper("L3"), verdict_on(both, "rejected")).status == "validated"


def test_a_rejection_leaves_other_ideas_on_the_line_open():
    def swap(code):
        return finding(ROAD, substitute("L1", 300, code=code), origin="analyser", kind="substitute")

    less = finding(ROAD, quantity("L1", 900), origin="analyser", kind="rate")
    assert after(swap("53.21"), verdict_on(swap("53.61"), "rejected")).passed
    assert after(less, verdict_on(cheaper(), "rejected")).passed
    assert after(cheaper(kind="other"), verdict_on(cheaper(), "rejected")).passed


def test_an_approval_of_another_figure_does_not_carry_over():
    other = cheaper(to=310, origin="model")
    assert after(other, verdict_on(cheaper(), "approved")).status == "conditional"


def test_a_findings_own_approval_outweighs_the_rejection_of_a_variant():
    found = cheaper(to=310, origin="model")
    assert after(found, verdict_on(cheaper(), "rejected"), verdict_on(found, "approved")).status == "validated"


def test_an_approval_validates_a_conditional_finding_and_keeps_what_was_open():
    found = cheaper(conditions=(Text(en="Ask the quarry"),))
    approved = after(found, verdict_on(found, "approved"))
    assert (approved.status, approved.conditions, approved.saving) == ("validated", (), found.saving)
    assert [note.en for note in approved.notes] == ["Settled by the approval: Ask the quarry"]


def test_no_verdict_lifts_what_the_gate_refused_or_counts_a_question():
    refused = cheaper(to=500)
    words = Text(en="Twice?")
    asked = Question(title=words, kind="duplicate", reason=words, category="error", lines=("L1",), at_stake=5)
    question = pose(asked, None, case(ROAD))
    assert after(refused, verdict_on(refused, "approved")) == refused
    assert after(question, verdict_on(question, "approved")).status == "question"
    assert after(question, verdict_on(question, "rejected")).status == "rejected"


def test_an_adjusted_finding_counts_at_the_experts_amount_and_then_at_the_realised_one():
    adjusted = after(cheaper(), verdict_on(cheaper(), "approved_with_adjustment", adjusted=60000))
    assert (adjusted.saving.mean, adjusted.valuation.nominal) == (60000, 100000)
    assert adjusted.notes[0].en == "The expected saving follows the verdict: 60,000 in place of 100,000."
    realised = verdict_on(cheaper(), "approved_with_adjustment", adjusted=60000, realised=0)
    assert after(cheaper(), realised).saving.mean == 0


def test_an_adjusted_range_stays_within_the_affected_cost():
    found = finding(ROAD, rate("L1", 300, band=(200, 400)))
    adjusted = after(found, verdict_on(found, "approved_with_adjustment", adjusted=390000))
    assert (adjusted.saving.mean, adjusted.saving.p90, adjusted.valuation.spread.values[-1]) == (390000, 400000, 400000)


def test_a_similar_finding_elsewhere_carries_the_reason_and_ranks_lower():
    similar = after(cheaper("L2"), *elsewhere(cheaper(), "rejected", rationale="Hard rock"))
    assert (similar.status, similar.saving) == ("validated", cheaper("L2").saving)
    assert [(ruling.rationale, ruling.same_finding) for ruling in similar.rulings] == [("Hard rock", False)]
    assert similar.rank_weight == pytest.approx(1 / (1 + 0.86**2))


def test_a_verdict_on_other_work_weighs_little_and_one_on_another_kind_nothing():
    refusals = elsewhere(cheaper(), "rejected")
    assert (after(cheaper("L3"), *refusals).rulings, after(cheaper("L3"), *refusals).rank_weight) == ((), 0.909091)
    assert after(cheaper(kind="other"), *refusals).rank_weight == 1


def test_approvals_raise_the_rank():
    assert after(cheaper(), *elsewhere(cheaper(), "approved")).rank_weight == pytest.approx(1.75 / 2 / 0.75)


def test_at_most_three_rulings_are_shown_with_rejections_and_the_closest_first():
    verdicts = [
        *elsewhere(cheaper(), "approved", 4),
        verdict_on(cheaper("L2"), "rejected", "Near", "a"),
        verdict_on(cheaper(), "rejected", "Same", "b"),
    ]
    assert [ruling.rationale for ruling in after(cheaper(), *verdicts).rulings] == ["Same", "Near", "Because"]


@pytest.mark.parametrize(("count", "expected"), [(1, 88000), (3, 75000), (30, 55000)])
def test_adjustments_move_later_estimates_cautiously_while_they_are_few(count, expected):
    moved = after(cheaper(), *elsewhere(cheaper(), "approved_with_adjustment", count, adjusted=50000))
    assert (moved.saving.mean, moved.valuation.nominal) == (expected, 100000)
    assert f"{expected // 1000}% of the calculated 100,000" in moved.notes[0].en
    assert moved.notes[0].en.endswith(f"({count}).")


def test_a_realised_amount_weighs_more_than_an_adjustment_and_a_plain_approval_less():
    assert after(cheaper(), *elsewhere(cheaper(), "approved", realised=50000)).saving.mean == 80000
    halved = elsewhere(cheaper(), "approved_with_adjustment", adjusted=50000)
    assert after(cheaper(), *halved, *elsewhere(cheaper(), "approved", 2)).saving.mean == 90000
    assert after(cheaper(), *halved, *elsewhere(cheaper(), "rejected", 2)).saving.mean == 88000


def test_a_verdict_on_less_similar_work_moves_an_estimate_less():
    halved = elsewhere(cheaper(), "approved_with_adjustment", adjusted=50000)
    assert after(cheaper("L3"), *halved).saving.mean == 91000


def test_plain_approvals_and_confirmed_amounts_move_nothing():
    larger = cheaper(to=200)
    assert after(larger, *elsewhere(cheaper(), "approved", 5)).notes == ()
    assert after(larger, *elsewhere(cheaper(), "approved", realised=100000)).notes == ()


def test_an_estimate_rises_by_a_quarter_at_most_and_never_past_the_affected_cost():
    doubled = elsewhere(cheaper(), "approved", 30, realised=400000)
    assert after(cheaper(), *doubled).saving.mean == 125000
    assert 390000 < after(cheaper(to=20), *doubled).saving.mean <= 400000
    assert (
        after(cheaper(), *elsewhere(cheaper("L3"), "approved_with_adjustment", adjusted=400000)).saving.mean == 118000
    )


def test_a_correction_is_exact_whatever_other_corrections_came_to():
    found = finding(ROAD, Correction(line="L1", figure=figure(300000, "schedule")), origin="analyser")
    assert after(found, *elsewhere(found, "approved", 5, realised=1000)).saving.mean == 100000


def test_likeness_is_of_structure():
    def features(**fields):
        return Features.of(cheaper()).model_copy(update={"line_keys": ()} | fields)

    one = Features.of(cheaper())
    assert likeness(one, features()) == pytest.approx(1)
    assert likeness(one, features(kind="other")) == 0
    assert likeness(one, features(actions=("quantity",))) == pytest.approx(0.9)
    assert likeness(one, features(codes=("53.9",))) == pytest.approx(0.86)
    assert likeness(one, features(codes=())) == pytest.approx(0.65)
    assert likeness(one, features(codes=(), line_keys=one.line_keys)) == pytest.approx(1)
    assert likeness(one, features(affected_cost=Decimal(100000))) == pytest.approx(0.925)
    assert likeness(features(kind="measure:led"), features(kind="measure:led", codes=())) == pytest.approx(1)
    assert likeness(features(affected_cost=0), features(affected_cost=0)) == pytest.approx(1)


def test_lessons_are_chosen_by_structure_and_never_by_wording():
    verdicts = [
        verdict_on(cheaper("L3"), "rejected", "Stone stone 53.22 stone", "a"),
        verdict_on(cheaper("L2"), "rejected", "Chapter", "b"),
        verdict_on(cheaper(), "approved", "Code", "c"),
        verdict_on(cheaper(), "rejected", "Line"),
    ]
    chosen = lessons(verdicts, "here", ROAD.lines[:1])
    assert [(lesson.rationale, lesson.same_project) for lesson in chosen] == [
        ("Line", True),
        ("Code", False),
        ("Chapter", False),
    ]
    assert (chosen[0].verdict_id, chosen[0].kind, chosen[0].codes) == (verdicts[3].id, "rate", ("53.22",))


def test_lessons_are_few_and_short_and_the_largest_come_first():
    large = verdict_on(cheaper(lines=schedule("53.22  Stone  9000 m3  400")), "rejected", "Large", "z")
    chosen = lessons([*elsewhere(cheaper(), "rejected", 50, rationale="x" * 2000), large], "here", ROAD.lines)
    assert [len(lesson.rationale) for lesson in chosen] == [5, 240, 240, 240, 240]


def test_a_finding_that_is_carried_over_is_taught_afresh():
    found, halved = cheaper(origin="model"), elsewhere(cheaper(), "approved_with_adjustment", 3, adjusted=50000)
    assert after(after(found, *halved), *halved) == after(found, *halved)
    assert after(found, *halved).before_verdicts.saving == found.saving
    for decision in ("approved", "rejected"):
        assert after(after(found, verdict_on(found, decision))) == found


def test_a_carried_finding_loses_the_rank_that_verdicts_gave_it():
    assert after(after(cheaper(), *elsewhere(cheaper(), "rejected"))) == cheaper()


def test_savings_on_no_lines_are_not_taken_for_one_another():
    one, other = (finding(ROAD, added("add_saving", amount), origin="analyser") for amount in (500, 900))
    assert after(other, verdict_on(one, "rejected")).passed


def test_outcomes_are_blended_with_an_expectation_that_is_below_the_arithmetic():
    hopeful = finding(ROAD, rate("L1", 300, "assumption"), origin="analyser", kind="rate")
    moved = after(hopeful, *elsewhere(cheaper(), "approved_with_adjustment", 3, adjusted=15000))
    assert (hopeful.saving.mean, moved.saving.mean) == (75000, 45000)


def test_an_estimate_stops_at_the_affected_cost_and_says_the_true_share():
    moved = after(cheaper(to=20), *elsewhere(cheaper(), "approved", 30, realised=400000))
    assert (moved.saving.mean, "105%" in moved.notes[0].en) == (399000, True)


def test_an_approved_question_moves_no_estimate_and_a_question_has_none_to_move():
    words = Text(en="Cheaper?")
    asked = Question(title=words, kind="rate", reason=words, category="price", lines=("L1",), at_stake=5)
    question, halved = pose(asked, None, case(ROAD)), elsewhere(cheaper(), "approved_with_adjustment", adjusted=50000)
    assert after(cheaper(), *halved, *elsewhere(question, "approved")).saving.mean == 88000
    assert after(question, *halved).notes == ()


def test_codes_that_start_with_a_sign_are_not_one_chapter():
    one, other = (Features.of(cheaper(lines=schedule(f"{code}  Stone  1000 m3  400"))) for code in ("#1", "#2"))
    assert likeness(one, other) == pytest.approx(0.65)


def test_a_rejection_on_a_line_says_nothing_of_a_saving_that_names_none():
    outside = finding(ROAD, added("add_saving", 1000), origin="analyser", kind="rate")
    verdict = verdict_on(outside, "rejected")
    on_a_line = {"finding_id": "other", "features": verdict.features.model_copy(update={"line_keys": ("line",)})}
    assert after(outside, verdict.model_copy(update=on_a_line)).status == "conditional"
