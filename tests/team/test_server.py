"""Running the server, and where a member's token may go."""

import contextlib
import gc
import http.server
import json
import signal
import socket
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import anyio
import msgspec
import pytest

from axiom_client.errors import UsageError
from axiom_client.protocol.coordination import ChangeJob
from axiom_client.team_http import address_of, checked_url
from axiom_daemon.actor import PERSON, Actor
from axiom_daemon.secrets import redact
from axiom_daemon.store.postgres import knowledge, migrations, projects, trail
from axiom_daemon.store.postgres.database import connect
from axiom_daemon.team.identity import plain_remote
from axiom_daemon.team.messages import ChangeBoard, Cursor, Knowledge, Pull, Push
from axiom_daemon.team_server.batches import Database
from axiom_daemon.team_server.libraries import Libraries
from tests.support import postgres as scratch_postgres
from tests.support.sandbox import eventually
from tests.support.team import Server, mcp_headers


def test_migrations_that_start_at_once_run_once_and_a_newer_schema_is_refused(box, team, postgres):
    def migrate(_):
        with connect(team.database) as db:
            migrations.migrate(db)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(migrate, range(8)))
    numbers = postgres.sql(team.database, "SELECT number FROM migrations ORDER BY number")
    assert numbers == [(number + 1,) for number in range(len(migrations.MIGRATIONS))]

    postgres.sql(team.database, "INSERT INTO migrations VALUES (99)")
    assert "in format 99" in box.run("axiomd", "--team", "--database", team.database, expect=1).stderr


def test_two_servers_share_one_board_under_many_claims_at_once(team):
    servers = [team.unstarted_server().launch() for _ in range(2)]
    token = servers[0].ready().with_project().token("ada")
    servers[1].ready()
    for number in range(40):
        servers[0].ask(token, ChangeBoard(f"post {number}", ChangeJob("post", title="Work"), PERSON))

    def claim(number):
        return (
            servers[number % 2].ask(token, ChangeBoard(str(number), ChangeJob("claim"), Actor("a", str(number)))).jobs
        )

    with ThreadPoolExecutor(20) as pool:
        claimed = [job.id for jobs in pool.map(claim, range(60)) for job in jobs]
    assert len(claimed) == len(set(claimed)) == 40


@pytest.mark.parametrize("analysed_project", [None, "other", "shop"])
def test_looking_for_repeated_requests_does_not_read_the_whole_trail(team, analysed_project):
    keys = [f"key {number}" for number in range(19_901, 20_101)]
    with connect(team.database) as db:
        migrations.migrate(db)
        db.run("ALTER TABLE audit SET (autovacuum_enabled = false)")
        for project in ("other", "shop"):
            db.run(
                "INSERT INTO audit SELECT n, '', ?, '', '', '', ?, '', '', '', 'key ' || n"
                " FROM generate_series(1, 20000) AS n",
                project,
                f"of {project}",
            )
            if project == analysed_project:
                db.run("ANALYZE audit")
    with connect(team.database) as db, db.transaction():
        projects.lock(db, "shop")
        assert db.run("SHOW jit") == [("off",)]
        assert trail.subjects_of_requests(db, "shop", keys) == dict.fromkeys(keys[:100], "of shop")
        ((read,),) = db.run("SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'audit'")
    assert read <= 2 * len(keys)


def test_a_push_has_room_for_fifty_thousand_decisions_of_700_bytes(server):
    content = msgspec.json.encode(Push(Knowledge("main", "abc", 0, [], [], {}))).ljust(50_000 * 700)
    headers = mcp_headers(server.with_project().token("ada"))
    assert server.http.post("/v1/push?project=shop", content=content, headers=headers).status_code == 200


def test_the_records_of_an_earlier_push_are_not_kept_in_memory(team):
    async def push_and_read(database, libraries, text):
        content = msgspec.json.encode(Knowledge("main", "abc", 0, [], [], {"page": text}))
        await database.run(knowledge.put, "shop", 0, content)
        library = await libraries.of("shop")
        assert library.soul == {"page": text}
        assert await libraries.of("shop") is library
        return weakref.ref(library)

    async def push_twice(database):
        libraries = Libraries(database)
        earlier = await push_and_read(database, libraries, "earlier")
        await push_and_read(database, libraries, "later")
        gc.collect()
        assert earlier() is None

    with connect(team.database) as db:
        migrations.migrate(db)
    with contextlib.closing(Database(team.database)) as database:
        anyio.run(push_twice, database)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "Give --database"),
        (["--database", "x", "--listen", "0.0.0.0:8750"], "would carry tokens in the clear"),
        (["--database", "x", "--listen", "8750"], "--listen takes HOST:PORT"),
        (["--database", "x", "--oidc-issuer", "http://id.example.com"], "in the clear"),
        (["--database", "x", "--behind-proxy", "10.0.0.0/8", "--oidc-issuer", "https://id.test"], "OAuth needs --url"),
    ],
)
def test_options_that_are_wrong_or_unsafe_are_refused(box, arguments, complaint):
    assert complaint in box.run("axiomd", "--team", *arguments, expect=2).stderr


def test_tls_is_served_and_an_unknown_authority_is_not_trusted(box, team):
    certificate, key = box.folder / "cert.pem", box.folder / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test"
    box.run(*request.split(), "-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key)
    no_key = box.run("axiomd", "--team", "--database", team.database, "--tls-cert", certificate, expect=1)
    assert "Could not use the certificate" in no_key.stderr

    server = team.server("--tls-cert", certificate, "--tls-key", key)
    ada = team.member("ada")
    token = server.token("ada")
    refusal = ada.ctl("team", "join", server.url, stdin=token, expect=1).stderr
    assert "certificate verify failed" in refusal and "--ca FILE" in refusal
    ada.ctl("team", "join", server.url.removeprefix("https://"), "--ca", certificate, stdin=token)
    ada.stop()
    assert ada.sync().url == server.url


def test_health_follows_the_database_and_the_server_recovers_with_it(box, postgres):
    with scratch_postgres.running() as own:
        server = Server(box.folder, own.new_database()).start()
        try:
            token = server.with_project().token("ada")
            own.kill()
            assert server.http.get("/healthz").status_code == 503
            own.start()
            eventually(lambda: server.http.get("/healthz").is_success)
            assert server.ask(token, Pull(Cursor())).events == []
        finally:
            server.kill()


def test_metrics_and_the_log_describe_requests_and_a_stop_answers_those_who_wait(server):
    token = server.with_project().token("ada")
    server.ask(token, ChangeBoard("1", ChangeJob("post", title="Private words"), PERSON))
    server.http.get("/no/such/page")
    cursor = server.ask(token, Pull(Cursor())).cursor

    def metrics():
        return server.http.get("/metrics", headers=mcp_headers(token)).text

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(server.ask, token, Pull(cursor, 25))
        eventually(lambda: "axiom_waiting_members 1.0" in metrics())
        assert 'axiom_requests_total{route="/v1/change-board",status="200"} 1.0' in metrics()
        assert 'axiom_requests_total{route="unknown",status="404"} 1.0' in metrics()
        assert "axiom_events_total 1.0" in metrics()
        server.process.send_signal(signal.SIGTERM)
        assert waiting.result().cursor == cursor
    server.process.wait(20)

    lines = [json.loads(line) for line in server.log.read_text().splitlines()]
    (change,) = [line for line in lines if line.get("route") == "/v1/change-board"]
    assert (change["member"], change["project"], change["status"]) == ("ada", "shop", 200)
    assert {line["level"] for line in lines} == {"info"}
    assert "Private words" not in str(lines)
    assert redact(f"my token {token} here") == "my token [redacted] here"


def test_a_token_that_is_revoked_while_it_waits_hears_no_more(server):
    token, other = server.with_project().token("ada"), server.token("bo")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(server.post, token, Pull(Cursor(), 25))
        eventually(lambda: "axiom_waiting_members 1.0" in server.http.get("/metrics", headers=mcp_headers(other)).text)
        server.sql("UPDATE tokens SET revoked = created WHERE name = 'ada'")
        server.ask(other, ChangeBoard("1", ChangeJob("post", title="Secret"), PERSON))
        assert waiting.result().status_code == 401


def test_requests_that_are_too_large_malformed_or_too_many_are_refused(team):
    server = team.server("--rate-limit", "1").with_project()
    ada, bo = server.token("ada"), server.token("bo")
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        head = f"POST /v1/pull HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {ada}\r\ncontent-length: 9000000\r\n\r\n"
        connection.sendall(head.encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    chunks = (b" " * (1 << 20) for _ in range(9))
    assert server.http.post("/v1/pull", content=chunks, headers=mcp_headers(ada)).status_code == 413
    for body in (b"", b"\xff", b"[" * 100_000, b'{"cursor": {"seq": -1}}'):
        assert server.http.post("/v1/pull?project=shop", content=body, headers=mcp_headers(ada)).status_code == 400
    assert server.post(ada, Pull(Cursor()), project="nowhere").status_code == 404

    server.ask(bo, Pull(Cursor()))
    eventually(lambda: server.post(ada, Pull(Cursor())).status_code == 429)
    eventually(lambda: any(server.post("axm_wrong", Pull(Cursor())).status_code == 429 for _ in range(200)), 60)
    assert server.post(bo, Pull(Cursor())).status_code == 200


@pytest.fixture
def elsewhere():
    """A server that notes each request, and redirects it."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            listener.paths.append(self.path)
            self.rfile.read(int(self.headers["content-length"]))
            self.send_response(307)
            self.send_header("location", "/followed")
            self.end_headers()

        do_CONNECT = do_POST

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        listener.paths = []
        listener.url = f"http://127.0.0.1:{listener.server_port}"
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield listener
        listener.shutdown()


def test_no_file_variable_or_redirect_chooses_where_a_token_goes(team, server, ada, elsewhere):
    ada.stop()
    config = ada.project / ".axiom/config.toml"
    ada.write(".axiom/team.toml", f'url = "{elsewhere.url}"\n')
    ada.write(".axiom/config.toml", f'{config.read_text() if config.exists() else ""}team_url = "{elsewhere.url}"\n')
    ada.git("remote", "set-url", "origin", f"{elsewhere.url}/shop.git")
    ada.env |= dict.fromkeys(("http_proxy", "HTTP_PROXY", "ALL_PROXY", "AXIOM_TEAM_URL"), elsewhere.url)
    assert ada.json("team", "status")["url"] == server.url
    assert elsewhere.paths == []

    ada.ctl("team", "leave")
    assert "Redirects are not followed" in ada.ctl("team", "join", elsewhere.url, stdin=ada.token, expect=1).stderr
    assert set(elsewhere.paths) == {"/v1/join"}


@pytest.mark.parametrize(
    "typed",
    ["http://axiom.example.com", "http://127.0.0.1.example.com", "ftp://a", "https://", "https://u:p@a", "a b", "a:x"],
)
def test_an_address_that_is_unsafe_or_is_none_is_refused(typed):
    with pytest.raises(UsageError):
        checked_url(typed)


def test_the_proxy_is_the_one_that_the_environment_names_at_the_time_of_joining(monkeypatch):
    monkeypatch.setenv("https_proxy", "proxy.example.com:3128")
    monkeypatch.setenv("no_proxy", ".internal")
    assert address_of("axiom.example.com").proxy == "http://proxy.example.com:3128"
    assert address_of("https://axiom.internal").proxy == address_of("http://localhost:8750").proxy == ""


def test_a_remote_is_the_same_however_it_is_written():
    spellings = [
        "git@GitHub.com:acme/shop.git",
        "https://github.com/acme/shop",
        "https://user:token@github.com/acme/shop.git/",
        "ssh://git@github.com:22/acme/shop.git",
    ]
    assert set(map(plain_remote, spellings)) == {"github.com/acme/shop"}
