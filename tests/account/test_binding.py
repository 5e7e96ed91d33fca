"""Which saving a verdict is about, when ideas are changed and findings get other ids."""

from datetime import timedelta

import pytest

from portfolio_optimiser._domain.text import Text
from tests.account.drawing import counted, drawn, ruling
from tests.account.samples import CHEAPER, ROAD, SHORTER, STONE, TENDER, exact, kerb, question
from tests.proposals import NOW, added, finding, quantity, rate
from tests.samples import schedule
from tests.store.records import MORNING


def idea(to, title="Haggle", basis="estimate", **fields):
    return finding(ROAD, rate("A", to, basis, band=(to, to)), title=title, **fields)


def left(account):
    return [(gone.amount, gone.reason.en.split(",")[0]) for gone in account.account.departures]


def test_an_idea_with_a_new_figure_needs_a_new_verdict():
    account = drawn([idea(250)], ruling(idea(200)))
    assert (account.account.approved, left(account)) == (
        0,
        [(100_000, "The idea has been changed since it was approved")],
    )


def test_a_later_verdict_on_an_idea_replaces_the_one_on_its_earlier_version():
    verdicts = ruling(idea(200), run_id="first"), ruling(idea(250), run_id="second", day=1)
    assert [counted(drawn([], *order)) for order in (verdicts, verdicts[::-1])] == [[50_000], [50_000]]


def test_a_realised_idea_outlasts_a_change_and_a_deletion():
    realised = ruling(idea(200), realised=90_000)
    assert drawn([idea(250)], realised).account.realised == 90_000
    assert drawn([], realised, deleted_ideas={"Haggle": NOW}).account.realised == 90_000


def test_a_deleted_idea_takes_its_approval_with_it_unless_that_came_later():
    assert left(drawn([], ruling(idea(200)), deleted_ideas={"Haggle": NOW})) == [
        (100_000, "The idea has been deleted.")
    ]
    assert counted(drawn([], ruling(idea(200), day=1), deleted_ideas={"Haggle": NOW})) == [100_000]


def test_deleting_an_idea_takes_it_out_of_earlier_runs_and_leaves_what_code_found():
    later, earlier = ({"Haggle": MORNING + timedelta(days=days)} for days in (1, -1))
    assert counted(drawn([idea(200)], deleted_ideas=later)) == []
    assert counted(drawn([idea(200)], deleted_ideas=earlier)) == [100_000]
    assert counted(drawn([idea(200, origin="analyser")], deleted_ideas=later)) == [100_000]


def test_a_verdict_follows_an_idea_to_its_revised_line_and_not_its_twin():
    revised = kerb("2100 m  1000")
    same, twin = (
        finding(revised, quantity("L2", 1500, band=(1500, 1500)), title=title).model_copy(update={"id": title})
        for title in ("Shorter", "Also shorter")
    )
    shown = drawn([twin, same], ruling(SHORTER), revised=(TENDER, revised)).findings
    assert [each.id for each in shown if each.is_approved] == ["Shorter"]


def test_code_may_change_its_own_figure_and_keep_the_approval():
    then, now = (idea(to, basis="assumption", origin="analyser") for to in (270, 260))
    (shown,) = drawn([now], ruling(then)).findings
    assert (shown.id, shown.standing, shown.saving.mean) == (now.id, "approved", 30_000)


def test_a_verdict_stays_with_a_finding_that_code_has_renamed():
    then = exact(rate, "A", 200, kind="old name")
    now = exact(rate, "A", 200).model_copy(update={"former_ids": (then.id,)})
    assert [(each.id, each.standing) for each in drawn([now], ruling(then)).findings] == [(now.id, "approved")]


def test_a_rejection_holds_on_a_group_that_has_taken_the_finding_in():
    alone = exact(rate, "A", 200, kind="old name")
    group = exact(rate, "A", 200, rate("B", 200)).model_copy(update={"former_ids": (alone.id,)})
    assert [each.status for each in drawn([group], ruling(alone, "rejected")).findings] == ["rejected"]


def test_an_approval_of_one_line_is_not_stretched_over_a_group_that_has_taken_it_in():
    alone = exact(rate, "A", 200)
    group = exact(rate, "A", 200, rate("B", 200)).model_copy(update={"former_ids": (alone.id,)})
    assert drawn([group], ruling(alone)).account.approved == 100_000


def test_a_lapsed_approval_is_kept_apart_from_the_same_finding_on_a_line_that_only_looks_the_same():
    stranger = exact(rate, "A", 200).model_copy(update={"id": CHEAPER.id})
    shown = drawn([stranger], ruling(CHEAPER), revised=(TENDER, schedule(STONE))).findings
    assert sorted(each.standing for each in shown) == ["lapsed", "validated"]


def test_an_approved_question_shows_its_verdict_and_is_forgotten_once_it_is_not_asked():
    asked = question("duplicate", 5)
    assert [each.rulings[0].decision for each in drawn([asked], ruling(asked)).findings] == ["approved"]
    assert drawn([], ruling(asked)).findings == ()


@pytest.mark.parametrize(
    ("third", "more", "approved"),
    [("1500 m  900", {}, 540_000), ("1500 m  900", {"realised": 200_000}, 200_000), ("2100 m  900", {}, 0)],
)
def test_approving_the_rest_of_a_delivered_saving_keeps_the_whole(third, more, approved):
    half = kerb("1800 m  900")
    rest = ruling(finding(half, quantity("L2", 1500, band=(1500, 1500)), title="The rest"), revision=2, **more)
    account = drawn([], ruling(SHORTER), rest, ways={1: (TENDER, kerb(third)), 2: (half, kerb(third))}).account
    assert account.approved == approved


def test_two_approvals_under_one_id_on_different_lines_are_both_kept():
    on_b = exact(rate, "B", 250).model_copy(update={"id": (on_a := exact(rate, "A", 200)).id})
    assert counted(drawn([], ruling(on_a), ruling(on_b))) == [100_000, 50_000]


def test_a_verdict_under_a_released_id_is_about_the_idea_with_its_words():
    def outside(words):
        saved = added("add_saving", 500, "estimate", (500, 500)).model_copy(update={"description": Text(en=words)})
        return finding(ROAD, saved, title=words)

    permit, storage = outside("No permit fee"), outside("No winter storage")
    released = ruling(permit.model_copy(update={"id": permit.former_ids[0]}))
    assert [each.title for each in drawn([storage, permit], released).findings if each.is_approved] == ["No permit fee"]


def test_a_verdict_stays_with_a_persons_idea_that_has_been_given_another_kind():
    then = idea(200, kind="old name")
    now = idea(200).model_copy(update={"former_ids": (then.id,)})
    assert [(each.id, each.standing) for each in drawn([now], ruling(then)).findings] == [(now.id, "approved")]


def test_questions_on_no_lines_are_told_apart_by_their_titles():
    first = question("sum", 5).model_copy(update={"lines": (), "line_keys": (), "id": "first"})
    second = first.model_copy(update={"heading": Text(en="Another sum"), "id": "second"})
    assert [each.status for each in drawn([second], ruling(first, "rejected")).findings] == ["question"]
