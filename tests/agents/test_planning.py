from tests.model_server import ModelServer, Reply, answer, sensible


def planning(*plans):
    left = list(plans)
    return lambda request: (
        (left.pop(0) if len(left) > 1 else left[0]) if request.role == "planner" else sensible(request)
    )


def plan(*titles, lines=("L4",)):
    return answer(
        objective="Save.", approaches=[{"title": title, "description": "", "lines": lines} for title in titles]
    )


def titles(run):
    return [approach["title"] for approach in run.result["mandate"]["approaches"]]


def test_with_only_a_model_the_approaches_are_the_costliest_groups_and_its_own(job):
    run = job.run(approaches=())
    approaches = run.result["mandate"]["approaches"]
    assert (approaches[0]["lines"], approaches[-1]["id"], run.server.of("planner")) == (["L1"], "own", [])
    assert list(run.outcomes) == [approach["id"] for approach in approaches]


def test_the_models_own_approach_starts_from_lines_that_no_other_is_about(job):
    own = job.run(approaches=["Thinner slab"]).asked("proposer", "own")[0]
    assert own.lines[0] == "L2"
    assert "Thinner slab" in own.text


def test_exploration_keeps_the_users_approaches_and_adds_its_own(job):
    run = job.run(planning(plan("Less geotextile", "cheaper kerb than granite")), "--explore", "What can go?")
    assert titles(run) == ["Cheaper kerb than granite", "Less geotextile", "The model's own proposal"]
    assert run.result["usage_by_role"]["planner"]["requests"] == 1


def test_the_planner_reads_a_digest_and_no_concepts_text(job):
    (request,) = job.run(sensible, "--explore", "What can go?").server.of("planner")
    assert all(words in request.text for words in ("What can go?", "Concrete slab 200 mm", "rules | 4 concepts"))
    assert "160 mm" not in request.text


def test_a_plan_on_invented_lines_is_asked_for_once_more(job):
    run = job.run(planning(plan("Gold", lines=["X1"]), plan("Less geotextile")), "--explore", "Q", approaches=())
    assert (titles(run)[0], len(run.server.of("planner"))) == ("Less geotextile", 2)


def test_a_planner_that_never_gives_a_plan_is_reported_and_the_run_goes_on(job):
    run = job.run(planning(Reply("Hmm.")), "--explore", "Q", approaches=())
    assert (run.code, len(run.server.of("planner"))) == (0, 2)
    assert any("without its plan" in warning for warning in run.result["warnings"])
    assert run.findings


def test_a_planner_that_cannot_be_reached_stops_the_run(job):
    run = job.run(planning(Reply(status=401)), "--explore", "Q")
    assert (run.code, len(run.server.requests)) == (3, 1)
    assert "401" in run.result["stop_reason"]


def test_a_plan_is_cut_to_six_approaches(job):
    run = job.run(planning(plan(*(f"Idea {number}" for number in range(90)))), "--explore", "Q", approaches=())
    assert len(titles(run)) == 6 + 1


def test_an_approach_on_lines_that_the_schedule_lacks_is_rejected_for_nothing(job):
    run = job.run(approaches=[{"title": "Kerb", "lines": ["20.9"]}])
    assert (run.outcomes["a1"]["stage"], run.asked("proposer")) == ("baseline", [])
    assert "20.1 Granite kerb" in run.outcomes["a1"]["reason"]


def test_two_approaches_cannot_share_an_id(job):
    run = job.run(approaches=[{"id": "x", "title": "One"}, {"id": "x", "title": "Two"}])
    assert (run.code, run.server.requests) == (2, [])
    assert "'x'" in run.err


def test_an_empty_mandate_is_refused(job):
    (job.folder / "mandate.toml").write_text("")
    run = job.run(sensible, "--mandate", "mandate.toml", approaches=())
    assert (run.code, run.server.requests) == (2, [])
    assert "empty" in run.err


def test_only_a_reviewer_can_have_one_of_the_users_approaches_dropped(job):
    dropping = answer(approaches=[{"title": "Fewer lamps", "lines": ["L5"]}], dropped=["thinner  slab"])
    with ModelServer(planning(dropping)) as server:
        options = *job.profile(model="scripted", base_url=server.url), *job.mandate("Thinner slab", "Cheaper kerb")
        first = job.command(server, "run", "project.toml", *options, "--explore", "Q", "--review-plan")
        revised = job.command(server, "resume", first.result["run_id"], "--decision", "revise", "--text", "No slab")
    assert titles(first)[:3] == ["Thinner slab", "Cheaper kerb", "Fewer lamps"]
    assert titles(revised)[:2] == ["Cheaper kerb", "Fewer lamps"]
    assert '"dropped"' in server.of("planner")[1].text
