import socket

import pytest

from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._web import access_for, create_app, guard
from portfolio_optimiser._web.app import PAGES
from tests.web.servers import SMALL, TOKENS, tokens_file

TOKEN = TOKENS["Roads unit"]
FILES = {"schedule": ("bill.csv", SMALL)}


def every_route():
    api = [(method.upper(), path) for path, methods in create_app().openapi()["paths"].items() for method in methods]
    pages = [(method, route.path) for router in PAGES for route in router.routes for method in route.methods]
    return [*api, *pages, ("GET", "/openapi.json")]


def test_making_the_app_touches_nothing(home):
    assert ("POST", "/api/runs") in every_route()
    assert not home.exists()


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "127.0.0.1@other.example", "", "[::1"])
def test_a_foreign_host_header_is_refused(unqueued, host):
    for path in ("/", "/api/runs"):
        answer = unqueued().get(path, headers={"Host": host})
        assert (answer.status_code, "--allowed-host" in answer.text) == (400, True)


@pytest.mark.parametrize("host", ["localhost:8000", "LOCALHOST", "[::1]:8000", "savings.example:443"])
def test_loopback_and_allowed_names_are_answered(unqueued, host):
    assert unqueued(hosts=("savings.example",)).get("/health", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Origin": "http://127.0.0.1:8000"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:8001"},
        {"Origin": "null"},
    ],
)
def test_no_route_takes_a_cross_site_post(unqueued, headers, home):
    client = unqueued()
    assert {client.post(path, headers=headers).status_code for m, path in every_route() if m == "POST"} == {403}
    assert not home.exists()


@pytest.mark.parametrize("headers", [{}, {"Origin": "http://127.0.0.1:8000"}, {"Sec-Fetch-Site": "same-origin"}])
def test_programs_and_the_apps_own_pages_may_post(unqueued, headers):
    assert unqueued().post("/api/uploads", files=FILES, headers=headers).status_code == 201


@pytest.mark.parametrize(
    "headers", [{}, {"Authorization": f"Bearer {TOKEN}x"}, {"Cookie": f"portfolio_session={TOKEN}"}]
)
def test_without_a_token_only_probes_and_signing_in_are_open(unqueued, headers):
    client = unqueued(TOKENS)

    def is_shut(answer):
        return answer.status_code == 401 or answer.headers.get("location", "").startswith("/sign-in")

    opened = {path for method, path in every_route() if not is_shut(client.request(method, path, headers=headers))}
    assert opened == {"/health", "/readiness", "/sign-in", "/language"}


def test_a_session_is_hidden_from_scripts_and_ends_with_its_token(unqueued):
    client = unqueued(TOKENS)
    cookie = client.post("/sign-in", data={"token": f" {TOKEN} "}).headers["set-cookie"]
    assert ("HttpOnly" in cookie, "SameSite=lax" in cookie, TOKEN in cookie) == (True, True, False)
    assert client.get("/").status_code == 200
    withdrawn = unqueued({"Roads unit": "a-new-token-for-this-unit"}, cookies=client.cookies)
    assert withdrawn.get("/").status_code == 303


@pytest.mark.parametrize(
    "target", ["//other.example", "/\\other.example", "http://other.example", "/\t/x", "/\r\nA: b"]
)
def test_a_redirect_never_leaves_the_server(unqueued, target):
    assert unqueued().post("/language", data={"next": target + "x"}).headers["location"] == "/"


def test_every_answer_forbids_frames_and_foreign_scripts(unqueued):
    for path in ("/", "/nowhere", "/api/runs", "/static/app.js"):
        headers = unqueued().get(path).headers
        assert "script-src 'self';" in headers["content-security-policy"]
        assert "frame-ancestors 'none'" in headers["content-security-policy"]
        assert headers["x-content-type-options"] == "nosniff"


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("path", ["/api/uploads", "/uploads", "/workbook", "/api/runs", "/sign-in"])
def test_a_body_over_the_limit_is_refused_and_not_kept(unqueued, monkeypatch, home, path, chunked):
    monkeypatch.setattr(guard, "LARGEST_UPLOAD", guard.LARGEST_BODY)
    body = b'--b\r\nContent-Disposition: form-data; name="schedule"; filename="a.csv"\r\n\r\n' + b"1" * 2**20
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    answer = unqueued().post(path, content=iter([body]) if chunked else body, headers=headers)
    assert (answer.status_code, "1 MB" in answer.text) == (413, True)
    assert not (home / "uploads").exists()


@pytest.mark.parametrize(("address", "names"), [("0.0.0.0", []), ("", []), ("::", []), ("127.0.0.1", ["a.example"])])
def test_being_reachable_from_elsewhere_needs_tokens(tmp_path, address, names):
    with pytest.raises(InputError, match="--access-tokens"):
        access_for(address, names, None)
    assert access_for(address, names, tokens_file(tmp_path)).holder(TOKEN) == "Roads unit"


@pytest.mark.parametrize(
    ("tokens", "said"),
    [
        ({}, "no reviewer"),
        ({"A": "secret"}, "20 to 500"),
        ({"A": TOKEN, "B": TOKEN}, "same token"),
        ({" ": TOKEN}, "name"),
    ],
)
def test_a_weak_tokens_file_is_refused_without_showing_a_token(cli, tmp_path, tokens, said):
    done = cli("serve", "--access-tokens", tokens_file(tmp_path, tokens))
    assert (done.code, said in done.err) == (2, True)
    assert not any(f"{token}\n" in done.err or f"'{token}'" in done.err for token in tokens.values())


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--allowed-host", "a.example"), "--access-tokens"),
        (("--bundle-dir", "gone"), "no such folder"),
        (("--reference-prices", "gone.csv"), "no such file"),
        (("--language", "de"), "en or nb"),
        (("--max-tokens", "0"), "max_tokens"),
        (("--profile", "absent"), "absent"),
        ((), "cannot be listened on"),
    ],
)
def test_a_wrong_setting_is_refused_at_the_start(cli, options, said):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("serve", "--port", taken.getsockname()[1], *options)
    assert (done.code, said in done.err) == (2, True), done.err


def test_a_server_with_no_queue_is_alive_but_not_ready(unqueued):
    client = unqueued()
    assert client.get("/health").status_code == 200
    ready = client.get("/readiness")
    assert (ready.status_code, ready.json()["checks"]) == (503, {"database": True, "queue": False})
    upload = client.post("/api/uploads", files=FILES).json()["upload"]
    assert client.post("/api/runs", json={"upload": upload, "project": "A"}).status_code == 503


def test_a_broken_database_is_the_servers_fault_and_its_place_is_not_shown(unqueued, home):
    home.mkdir()
    (home / "store.sqlite").write_bytes(b"not a database" * 100)
    for path in ("/readiness", "/", "/api/runs/any"):
        answer = unqueued().get(path)
        assert (answer.status_code, str(home) in answer.text) == (503, False)
