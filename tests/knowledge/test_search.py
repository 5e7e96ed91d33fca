import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.knowledge.conftest import clause, paths

FILLER = {f"other/{n}": clause(f"The work of item{n} shall be done with care.") for n in range(20)}


def test_a_norwegian_word_is_found_inside_a_compound(opened):
    library = opened({"a": clause("Det skal være brurekkverk på begge sider."), "b": clause("Det skal være sluk.")})
    assert (library.bundles[0].language, paths(library.search("rekkverket"))) == ("nb", ["a"])


def test_english_words_meet_by_stem_and_count_more_side_by_side(opened):
    library = opened({"apart": clause("Steel posts hold the pipe."), "near": clause("Posts hold the steel pipe.")})
    assert paths(library.search("steel pipes")) == paths(library.search("PIPE, STEEL")) == ["near", "apart"]


def test_a_word_written_apart_finds_the_whole(opened):
    assert paths(opened({"a": clause("The handrail shall be smooth.")}).search("HAND RAIL")) == ["a"]


def test_a_clause_is_found_by_the_headings_above_it(opened):
    files = {"p": clause(title="Culverts"), "a": clause("Use gravel.", parent="p.md"), "b": clause("Use gravel.")}
    found = paths(opened(files | FILLER).search("gravel for culverts"))
    assert found.index("a") < found.index("b")


def test_a_title_outranks_a_mention(opened):
    files = {"a": clause("See the kerb."), "b": clause("Stone shall be set true to line and level.", title="Kerb")}
    assert paths(opened(files | FILLER).search("kerb")) == ["b", "a"]


def test_a_long_concept_is_found_by_its_best_stretch(opened):
    long = "Other matters are settled here. " * 600 + "Frost protection needs insulation."
    files = {"long": clause(long), "short": clause("Protection of the works is needed.")}
    assert paths(opened(files | FILLER).search("frost protection"))[0] == "long"


def test_a_code_gives_its_clause_first(opened):
    library = opened({"a": clause("See Krav 1.1—1 and Krav 1.1—1."), "b": clause("Text", code="Krav 1.1—1")})
    assert paths(library.search("krav 1.1-1"))[0] == "b"


def test_a_small_bundle_is_scored_like_a_large_one(opened, write):
    small = write({"kerb": clause("The granite kerb shall be set."), "post": clause("Granite posts.")}, "small")
    large = write(FILLER | {"slab": clause("The granite slab shall be laid.")}, "large")
    assert paths(opened(large, small).search("granite kerb"))[0] == "kerb"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text() | st.sampled_from(['title:"', "a AND (", "* -x^9 ~", "_", "\ud800", "x" * 10_000]))
def test_a_query_is_only_ever_words(opened, query):
    assert paths(opened({"a": clause("Kerb")}).search(f"kerb {query}")) == ["a"]


def test_answers_keep_the_order_of_a_queries_file(cli, write, tmp_path):
    bundle = write({"d/a": clause("Kerb"), "b": clause("Pipe")})
    rows = '\ufeff{"id": "z", "text": "pipe"}\r\n\r\n{"id": "y", "text": "kerb"}\r\n{"id": "x", "text": ""}'
    (tmp_path / "q.jsonl").write_text(rows, encoding="utf-8")
    answers = cli("search", "--bundle-dir", bundle, "--queries", "q.jsonl", "--json").json["queries"]
    found = [(answer["id"], [hit["concept"] for hit in answer["results"]]) for answer in answers]
    assert found == [("z", ["b"]), ("y", ["d/a"]), ("x", [])]


@pytest.mark.parametrize("row", ["kerb", '{"id": "b"}', "[1]"])
def test_a_bad_query_is_refused_with_its_line(cli, write, tmp_path, row):
    (tmp_path / "q.jsonl").write_text(f'{{"id": "a", "text": "x"}}\n{row}')
    done = cli("search", "--bundle-dir", write({}), "--queries", "q.jsonl")
    assert (done.code, "line 2" in done.err) == (2, True)


def test_search_shows_the_passage_as_harmless_text(cli, write):
    done = cli(
        "search", "kerb", "--bundle-dir", write({"a": clause("Filler here. " * 99 + "The kerb \x1b[2J is low.")})
    )
    assert "The kerb \ufffd[2J is low." in done.out
