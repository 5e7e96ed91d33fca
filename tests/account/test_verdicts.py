from portfolio_optimiser._domain.proposal import Question
from portfolio_optimiser._domain.text import Text
from portfolio_optimiser._gate import as_lead, pose
from tests.account.drawing import counted, drawn, ruling
from tests.proposals import added, case, finding, quantity, rate, substitute
from tests.samples import schedule

ROAD = schedule("53.22  Stone  1000 m3  400", "53.33  Wedging  1000 m2  400", "75.11  Kerb  1000 m  400")


def cheaper(line="L1", to=300, lines=ROAD, **fields):
    """Saves 100,000 for certain, unless told otherwise."""
    return finding(lines, rate(line, to, band=(to, to)), **{"origin": "analyser", "kind": "rate"} | fields)


def after(found, *ruled):
    return next(each for each in drawn([found], *ruled).findings if each.id == found.id)


def test_a_rejected_finding_is_not_counted_again_and_shows_the_reason():
    again = after(cheaper(), verdict := ruling(cheaper(), "rejected", "The quarry is closed"))
    assert (again.status, [(p.stage, p.rule) for p in again.problems]) == (
        "rejected",
        [("expert", "rejected_by_expert")],
    )
    assert again.problems[0].message == "Rejected by reviewer-1 on 2026-06-01: The quarry is closed"
    assert [dict(ruling) for ruling in again.rulings] == [
        {
            "verdict_id": verdict.verdict.id,
            "decision": "rejected",
            "rationale": "The quarry is closed",
            "reviewer": "reviewer-1",
            "project": "here",
            "same_finding": True,
        }
    ]


def test_a_rejected_finding_has_nothing_left_to_confirm():
    found = cheaper(conditions=(Text(en="Ask"),))
    assert after(found, ruling(found, "rejected")).conditions == ()


def test_a_model_cannot_bring_a_rejected_idea_back_with_a_new_figure_but_a_person_can():
    refusal = ruling(cheaper(), "rejected")
    assert after(cheaper(to=310, origin="model"), refusal).status == "rejected"
    assert after(cheaper(to=310, origin="person"), refusal).status == "validated"


def test_a_rejection_holds_when_lines_are_added_to_the_idea_or_taken_from_it():
    both = finding(ROAD, rate("L1", 300), rate("L2", 300), origin="analyser", kind="rate")
    assert after(both, ruling(cheaper(), "rejected")).status == "rejected"
    assert after(cheaper(), ruling(both, "rejected")).status == "rejected"
    assert after(cheaper("L3"), ruling(both, "rejected")).status == "validated"


def test_a_rejection_leaves_other_ideas_on_the_line_open():
    def swap(code):
        return finding(ROAD, substitute("L1", 300, code=code), origin="analyser", kind="substitute")

    less = finding(ROAD, quantity("L1", 900), origin="analyser", kind="rate")
    assert after(swap("53.21"), ruling(swap("53.61"), "rejected")).passed
    assert after(less, ruling(cheaper(), "rejected")).passed
    assert after(cheaper(kind="other"), ruling(cheaper(), "rejected")).passed


def test_an_approval_of_another_figure_does_not_carry_over():
    other = cheaper(to=310, origin="model")
    assert after(other, ruling(cheaper(), "approved")).status == "conditional"


def test_a_findings_own_approval_outweighs_the_rejection_of_a_variant():
    found = cheaper(to=310, origin="model")
    assert after(found, ruling(cheaper(), "rejected"), ruling(found, "approved")).status == "validated"


def test_an_approval_validates_a_conditional_finding_and_keeps_what_was_open():
    found = cheaper(conditions=(Text(en="Ask the quarry"),))
    approved = after(found, ruling(found, "approved"))
    assert (approved.status, approved.conditions, approved.saving) == ("validated", (), found.saving)
    assert [note.en for note in approved.notes] == ["Settled by the approval: Ask the quarry"]


def test_no_verdict_lifts_what_the_gate_refused_or_counts_a_question():
    refused = cheaper(to=500)
    words = Text(en="Twice?")
    asked = Question(title=words, kind="duplicate", reason=words, category="error", lines=("L1",), at_stake=5)
    question = pose(asked, None, case(ROAD))
    assert after(refused, ruling(refused, "approved")).status == "rejected"
    assert after(question, ruling(question, "approved")).status == "question"
    assert after(question, ruling(question, "rejected")).status == "rejected"


def test_an_adjusted_finding_counts_at_the_experts_amount_and_then_at_the_realised_one():
    adjusted = after(cheaper(), ruling(cheaper(), "approved_with_adjustment", adjusted=60000))
    assert (adjusted.saving.mean, adjusted.valuation.nominal) == (60000, 100000)
    assert adjusted.notes[0].en == "The expected saving follows the verdict: 60,000 in place of 100,000."
    realised = ruling(cheaper(), "approved_with_adjustment", adjusted=60000, realised=0)
    assert after(cheaper(), realised).saving.mean == 0


def test_an_adjusted_range_stays_within_the_affected_cost():
    found = finding(ROAD, rate("L1", 300, band=(200, 400)))
    adjusted = after(found, ruling(found, "approved_with_adjustment", adjusted=390000))
    assert (adjusted.saving.mean, adjusted.saving.p90, adjusted.valuation.spread.values[-1]) == (390000, 400000, 400000)


def test_savings_on_no_lines_are_not_taken_for_one_another():
    one, other = (finding(ROAD, added("add_saving", amount), origin="analyser") for amount in (500, 900))
    assert after(other, ruling(one, "rejected")).passed


def test_rejecting_a_persons_idea_leaves_what_code_found_on_the_line():
    at_one_krone = cheaper(to=1, origin="person")
    assert after(cheaper(), ruling(at_one_krone, "rejected")).counted


def test_a_withdrawn_verdict_leaves_the_finding_as_if_never_ruled_on():
    for decision in ("approved", "rejected"):
        again = after(cheaper(), ruling(cheaper(), decision), withdrawal := ruling(cheaper(), "withdrawn"))
        assert again == after(cheaper()).model_copy(update={"verdict_id": withdrawal.verdict.id})


def test_a_realised_amount_outlasts_an_approval_that_rewords_the_reason_and_not_a_withdrawal():
    realised, reworded = ruling(cheaper(), realised=90000), ruling(cheaper(), rationale="In better words")
    assert (after(cheaper(), realised, reworded).standing, after(cheaper(), realised, reworded).saving.mean) == (
        "realised",
        90000,
    )
    assert after(cheaper(), realised, ruling(cheaper(), "withdrawn"), reworded).saving.mean == 100000


def test_an_approved_lead_counts_at_its_arithmetic():
    lead = as_lead(cheaper(), Text(en="Does it do the same job?"))
    assert (counted(drawn([lead])), counted(drawn([lead], ruling(lead)))) == ([], [100000])


def test_two_ideas_that_add_different_savings_of_one_amount_are_two_findings():
    def idea(words):
        return finding(
            ROAD,
            added("add_saving", 50000, "estimate", (50000, 50000)).model_copy(update={"description": Text(en=words)}),
        )

    permit, storage = idea("No permit fee"), idea("No winter storage")
    assert (counted(drawn([permit, storage])), permit.former_ids) == ([50000, 50000], storage.former_ids)
    as_released = ruling(permit.model_copy(update={"id": permit.former_ids[0]}), "rejected")
    assert [each.id for each in drawn([storage, permit], as_released).findings if each.counted] == [storage.id]


def test_an_approved_finding_is_shown_with_the_newest_evidence_at_the_approved_amount():
    newer = cheaper(title="With this year's prices")
    assert after(newer, ruling(cheaper())).title == "With this year's prices"


def test_a_realised_amount_has_no_range_and_may_pass_the_cost_of_its_lines():
    found = finding(ROAD, rate("L1", 300, band=(200, 400)))
    assert set(dict(after(found, ruling(found, realised=450_000)).saving).values()) == {450_000}


def test_a_realised_saving_keeps_its_line_from_an_approved_alternative():
    small, large = cheaper(to=390, origin="person", title="Small"), cheaper(origin="person", title="Large")
    assert counted(drawn([small, large], ruling(large), ruling(small, realised=10_000))) == [10_000]


def test_a_ruled_finding_remembers_how_the_gate_left_it():
    found = cheaper(conditions=(Text(en="Ask"),))
    before = after(found, ruling(found, "approved_with_adjustment", adjusted=60000)).before_verdicts
    assert (before.status, before.saving.mean) == ("conditional", 100_000)
    assert after(found).before_verdicts is None


def test_a_rejection_on_unchanged_lines_says_nothing_of_a_revision():
    assert after(cheaper(), ruling(cheaper(), "rejected")).notes == ()
