"""The whole job on a project, and its dead ends, in a real browser against the real server."""

import re
import threading

import pytest
from playwright.sync_api import expect

from portfolio_optimiser._web.rendering import CATALOGUE
from tests.model_server import ModelServer, Reply, sensible
from tests.web.servers import NEEDS_INVESTMENT, ROAD, SMALL, TENDER, idea, scan, serving, unpriced
from tests.web.test_documents import downloaded, words_in
from tests.web.test_journeys import file, send

PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}
NO_TABLE_IS_CUT_OFF = "[...document.querySelectorAll('.scroll')].every(e => e.scrollWidth <= e.clientWidth)"
EARLIER = ROAD / "tidligere-tilbud.csv"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("journeys")) as client:
        yield client


def press(page, name):
    within = page.locator("main")
    within.get_by_role("button", name=name, exact=True).or_(within.get_by_role("link", name=name)).first.click()


def settle(page):
    expect(page.locator("[data-live]")).to_have_count(0)


def amount(number):
    """However its digits are grouped."""
    return re.compile(r"[,\s]".join(f"{number:,}".split(",")))


def page_of(server, name):
    return server.project(name).removeprefix("/api")


@pytest.mark.parametrize(("language", "screen"), [("en", {}), ("nb", PHONE)])
def test_from_an_unpriced_schedule_through_bids_and_verdicts_to_a_revision(tmp_path, visit, look, language, screen):
    def t(key, **values):
        return CATALOGUE.word(key, language, **values)

    def see(name):
        settle(page)
        look(page, f"{language}-{name}")

    with serving(tmp_path) as server:
        page = visit(server, locale={"en": "en-GB", "nb": "nb-NO"}[language], **screen)
        press(page, t("new_project"))
        send(page, file("Mengder.csv", unpriced(TENDER / "Granli.csv")))
        page.get_by_label(t("currency")).fill("NOK")
        page.get_by_label(t("project_name")).fill("Lia–Moen")
        page.get_by_label(t("goal")).fill("5 %")
        see("unpriced")
        press(page, t("open_project"))
        expect(page.get_by_role("heading", name=t("needs_prices"))).to_be_visible()
        see("no-prices")
        press(page, t("overview"))
        see("unstudied")
        press(page, t("see_estimate"))
        press(page, t("add_prices"))
        page.locator("#prices").set_input_files(EARLIER)
        press(page, t("add_to_library"))
        expect(page.locator(".embedded .tile").first).to_contain_text("NOK")
        see("estimate")

        press(page, t("bids"))
        see("send-bids")
        page.locator("#bids").set_input_files(sorted(TENDER.glob("*.csv")))
        press(page, t("evaluate_bids"))
        expect(page.locator(".conclusions li").first).to_contain_text(re.compile(r"^Granli.*8.205.015"))
        assert page.evaluate(NO_TABLE_IS_CUT_OFF)
        page.get_by_text(t("choose_quantities")).click()
        page.get_by_label("22.1 Sprengning").fill("+10 %")
        press(page, t("try_them"))
        expect(page.locator("tr.first")).to_contain_text("Lien")
        see("trial")
        page.go_back()
        expect(page.locator("tr.first")).to_contain_text("Granli")
        press(page, t("study_this_bid"))

        press(page, "Rigg og drift")
        page.locator("[name=decision][value=approved]").check()
        page.locator("#agreed_rate").fill("1 200 000")
        page.locator("#rationale").fill("Avtalt i møte.")
        page.locator("#reviewer").fill("Veg")
        page.locator(".verdict button.primary").click()
        expect(page.get_by_role("status")).to_be_visible()
        press(page, "Lia–Moen")
        expect(page.locator(".caveats")).to_contain_text(amount(620_000))
        expect(page.locator(".goal")).to_contain_text(amount(410_251))

        press(page, t("documents_to_send"))
        see("documents")
        letter, copy = (downloaded(page, button) for button in ("#letter", "#export"))
        assert amount(1_200_000).search(words_in(letter))
        assert b"1 200 000,00" in copy and b"7 585 015,00" in copy
        press(page, "Lia–Moen")

        press(page, t("new_revision"))
        bid = (TENDER / "Granli.csv").read_bytes()
        revised = bid.replace(b"1 820 000,00", b"1 200 000,00").replace(b"8 205 015,00", b"7 585 015,00")
        send(page, file("Granli 2.csv", revised))
        see("revision")
        press(page, t("start_study"))
        expect(page.locator("#findings")).to_be_visible()
        press(page, "Lia–Moen")
        expect(page.locator("#revisions li").first).to_contain_text(
            re.compile(r"2\. Granli 2\.csv.*7.585.015", re.DOTALL)
        )
        see("project")
        press(page, t("compare_with", number=1))
        expect(page.locator(".embedded .tile").nth(2)).to_contain_text(amount(620_000))
        expect(page.locator(".embedded tbody tr").first.locator("td").last).to_have_text(amount(620_000))
        see("comparison")

        press(page, t("bids"))
        page.get_by_label(t("bid_date")).fill("2026-10-01")
        press(page, t("add_bids_to_library"))
        settle(page)
        expect(page.locator("#library-prices li").last).to_contain_text(t("prices_read", projects=1, bids=3, prices=43))
        see("library")


def test_the_examples_open_in_one_click(tmp_path, visit, look):
    with serving(tmp_path) as server:
        page = visit(server)
        press(page, "Open the examples")
        expect(page.locator("tbody tr")).to_have_count(4)
        settle(page)
        expect(page.get_by_role("row", name="tilbud.csv")).to_contain_text("1,008,000")
        look(page, "projects")
        press(page, "Gang- og sykkelveg")
        press(page, "Bids")
        expect(page.locator(".conclusions")).to_contain_text("Granli is lowest")


def test_a_refused_file_is_replaced_and_the_rest_stay_by_name(server, visit, look):
    page = visit(server, "/uploads", **PHONE)
    send(page, file("bill.csv", b""), [file("spec.md", b"# Kerbs\n\nGranite."), file("plan.dwg", b"lines")])
    expect(page.get_by_role("alert")).to_contain_text(
        re.compile("bill.csv is empty.*plan.dwg is not a kind", re.DOTALL)
    )
    expect(page.locator(".held b")).to_have_text(["spec.md"])
    look(page, "phone-refused-file")
    page.locator("#schedule").set_input_files(file("bill.csv", SMALL))
    press(page, "Read the schedule")
    expect(page.locator("#total")).to_have_text("680,000.00")
    expect(page.locator(".held b")).to_have_text(["spec.md"])


def test_prices_sent_as_documents_are_used_as_prices_and_a_scan_is_left_out(server, visit, look):
    page = visit(server, "/uploads")
    documents = [file(path.name, path.read_bytes()) for path in (EARLIER, TENDER / "Lien.csv")]
    send(page, TENDER / "Granli.csv", [*documents, file("spec.pdf", scan())])
    expect(page.locator(".held .tag")).to_have_text(["bid", "earlier prices", "document"])
    page.get_by_label("Project name").fill("Sorted")
    look(page, "sorted-files")
    press(page, "Start the study")
    expect(page.locator(".notes")).to_contain_text(re.compile("spec.pdf.*left out"))
    expect(page.locator("main")).not_to_contain_text("no reference prices")
    inputs = server.get(f"/api/runs/{page.url.rpartition('/')[2]}/result").json()["provenance"]["inputs"]
    assert {"Lien.csv", EARLIER.name} <= {re.split(r"[/\\]", name)[-1] for name in inputs}


def test_an_unpriced_bid_is_replaced_before_the_bids_are_evaluated(server, visit, look):
    server.study("Replaced bid")
    page = visit(server, f"{page_of(server, 'Replaced bid')}/bids")
    granli = file("Granli.csv", (TENDER / "Granli.csv").read_bytes())
    page.locator("#bids").set_input_files([granli, file("Lien.csv", unpriced(TENDER / "Lien.csv"))])
    press(page, "Evaluate the bids")
    expect(page.locator(".held li").last).to_contain_text(re.compile("Lien.csv.*has no prices", re.DOTALL))
    look(page, "unpriced-bid")
    page.locator("#bids").set_input_files([file("Lien.csv", (TENDER / "Lien.csv").read_bytes()), file("x.csv", SMALL)])
    press(page, "Evaluate the bids")
    expect(page.get_by_role("alert")).to_contain_text(re.compile("^x.csv"))
    page.get_by_label("Remove x.csv").check()
    press(page, "Evaluate the bids")
    expect(page.locator(".conclusions li").first).to_contain_text("12,585 (0.2%) below Lien")


def test_a_second_person_renames_merges_and_archives_while_the_first_looks_on(server, visit, look):
    server.study("Bridge", ideas=[idea()])
    server.study("Brigde", SMALL.replace(b"200,900,180000", b"100,900,90000"))
    first, second = (visit(server, f"{page_of(server, name)}/settings") for name in ("Bridge", "Brigde"))
    second.get_by_label("Project name").fill("Bridge")
    press(second, "Rename")
    expect(second.get_by_role("alert")).to_contain_text("another project has this name")
    look(second, "settings")
    second.get_by_label("The other project").select_option(label="Bridge")
    second.get_by_label("cannot be undone").check()
    press(second, "Merge")
    expect(second.locator("#revisions li")).to_have_count(2)
    late = visit(server, f"{page_of(server, 'Bridge')}/settings")
    first.get_by_label("Savings goal").fill("59,000")
    press(first, "Save")
    late.locator("#stage").select_option("awarded")
    press(late, "Save")
    expect(late.locator(".goal")).to_contain_text("59,000")
    expect(first.locator(".goal")).to_contain_text("59,000")
    expect(first.locator("#ideas")).to_contain_text(re.compile("Cheaper kerb.*50,000", re.DOTALL))
    expect(first.locator(".lead")).to_contain_text("590,000")
    press(second, "Make current")
    expect(second.locator(".lead")).to_contain_text("680,000")
    press(second, "Settings")
    press(second, "Archive")
    first.goto("/")
    expect(first.get_by_role("link", name="Bridge")).to_have_count(0)
    press(first, "Archived projects")
    press(first, "Bridge")
    press(first, "Bring it back")
    expect(first.get_by_text("is archived")).to_have_count(0)


def test_the_same_file_a_second_time_is_no_new_revision(server, visit):
    server.study("Twice", documents=[("spec.md", b"# A1 Kerb\n\nGranite.\n")])
    page = visit(server, page_of(server, "Twice"))
    press(page, "New revision")
    send(page, file("again.csv", SMALL), [file("addendum.md", b"# A2 Fence\n\nSteel.\n")])
    press(page, "Start the study")
    expect(page.locator("#findings")).to_be_visible()
    page.go_back()
    expect(page.locator("#total")).to_have_text("680,000.00")
    press(page, "Twice")
    expect(page.locator("#revisions li")).to_have_count(1)
    expect(page.locator("#studies a")).to_have_text(["again.csv", "bill.csv"])
    expect(page.locator("#sources")).to_contain_text(re.compile("spec.md.*addendum.md", re.DOTALL))


def test_the_portfolio_is_set_up_and_tried_on_a_phone(tmp_path, visit, look):
    with serving(tmp_path) as server:
        server.study("Kroner", ideas=[NEEDS_INVESTMENT, idea()], reading={"currency": "NOK"})
        server.study("Euros", ideas=[idea("Cheaper fence", "A2", "800")], reading={"currency": "EUR"})
        server.study("Apart", reading={"currency": "NOK"})
        page = visit(server, "/portfolio", **PHONE)
        settle(page)
        press(page, "Set up the portfolio")
        page.get_by_label("Savings goal").fill("5 %")
        page.get_by_label("1 EUR is worth").fill("11,5")
        page.get_by_label("Apart").uncheck()
        press(page, "Save")
        expect(page.get_by_role("alert")).to_contain_text("Choose the portfolio's currency")
        page.get_by_label("The portfolio's currency").fill("nok")
        look(page, "phone-portfolio-setup")
        press(page, "Save")
        expect(page.locator(".goal")).to_contain_text("NOK 425,000")
        expect(page.locator("#outside")).to_contain_text("Apart")
        expect(page.locator(".cuts tbody tr").first).to_contain_text(re.compile("Cheaper fence.*230,000", re.DOTALL))
        page.get_by_label("Try another investment budget").fill("5,000")
        press(page, "Try it")
        left_out = page.locator("section", has=page.get_by_role("heading", name="Left out")).last
        expect(left_out).to_contain_text("Sweep by machine")
        look(page, "phone-portfolio-trial")
        assert page.evaluate(NO_TABLE_IS_CUT_OFF)
        assert page.locator("svg.budget text").first.bounding_box()["height"] >= 10
        press(page, "Keep this budget")
        settle(page)
        left_out.get_by_role("link").click()
        expect(page.locator("h1")).to_have_text("Sweep by machine")
        assert server.get("/api/portfolio/setup").json()["setup"]["investment_budget"] == "5000"


def test_a_study_whose_model_fails_or_hangs_is_tried_again_and_outlives_a_restart(tmp_path, visit, look):
    free, failing = threading.Event(), threading.Event()

    def script(request):
        return Reply(status=500) if failing.is_set() else free.wait() and sensible(request)

    with ModelServer(script) as model:
        options = "--model", "scripted", "--base-url", model.url
        try:
            with serving(tmp_path, *options) as server:
                failing.set()
                page = visit(server, f"/runs/{server.start('Patience').json()['run_id']}")
                expect(page.get_by_role("button", name="Study it without the model")).to_be_visible()
                look(page, "model-failed")
                failing.clear()
                press(page, "Try again")
                expect(page.locator("#live h2")).to_have_text("Running")
                press(page, "Stop the study")
                press(page, "Try again")
                expect(page.locator("#live h2")).to_have_text("Running")
            expect(page.get_by_role("alert")).to_contain_text("The server is not answering")
            expect(page.get_by_text("Running")).to_be_hidden()
            look(page, "server-down")
        finally:
            free.set()
        with serving(tmp_path, *options, "--port", server.url.rpartition(":")[2]):
            expect(page.locator(".findings")).to_contain_text("Proposed by a model")
