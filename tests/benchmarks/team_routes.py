"""Each route of the team server, at two sizes: `python -m tests.benchmarks.team_routes [tenfold]`."""

import contextlib
import secrets
import statistics
import sys
import tempfile
from functools import partial

import msgspec

from axiom_client.protocol.decisions import Decision
from axiom_daemon import clock
from axiom_daemon.conflicts.teammates import MOST_UNMERGED
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records import layout
from axiom_daemon.team import knowledge
from axiom_daemon.team.messages import MOST_EVENTS, Push, SendEvents, ShareDecisions, SharedEvent
from axiom_shims.location import find_repository
from tests.benchmarks import corpus
from tests.benchmarks.measuring import ms, seconds
from tests.benchmarks.team import AGENT, fill_board
from tests.support import postgres as scratch_postgres
from tests.support.sandbox import Sandbox
from tests.support.team import PROJECT, Team, mcp_headers
from tests.team.test_access import TABLE

DECISIONS = (50, 5000)
TENFOLD_DECISIONS = (5000, 50_000)
EVENTS_A_DECISION = 10
DECISIONS_A_JOB = 25
# They would undo the setting, or need what it lacks: an OpenID provider, a check or a file's name.
LEFT_OUT = ("/v1/push", "/v1/leave", "SignIn", "ReadCheck", "/static/", "/.well-known/oauth-protected-resource/mcp")


def committed_records(box, decisions):
    """No daemon adds them, since its conflict rules would compare each pair that fills one role, which no route does."""
    for number, fields in enumerate(corpus.decisions(decisions)):
        decision = Decision(**fields, id=f"d{number:07}", author="Ada", branch="main", created=clock.now())
        box.write(layout.shown(decision_file.file_name(decision)), decision_file.render(decision))
    box.commit()
    return knowledge.of_default_branch(find_repository(str(box.project)))


def fill(server, box, decisions):
    """Returns the id of a decision."""
    records = committed_records(box, decisions)
    token = server.token("ada")
    server.ask(token, Push(records))
    server.ask(token, ShareDecisions(records.decisions[:MOST_UNMERGED]))
    payload = {"action": "deny", "rules": ["discard-work"]}
    for _ in range(decisions * EVENTS_A_DECISION // MOST_EVENTS):
        keys = [secrets.token_hex(16) for _ in range(MOST_EVENTS)]
        events = [SharedEvent(key, clock.now(), "guard.blocked", AGENT, "", payload) for key in keys]
        server.ask(token, SendEvents(events))
    fill_board(server, PROJECT, decisions // DECISIONS_A_JOB)
    return records.decisions[0].id


def time_routes(server, decision_id):
    headers = mcp_headers(server.token("root", "admin")) | {"content-type": "application/json"}

    def send(method, path, body):
        content = None if body is None else msgspec.json.encode(body)
        response = server.http.request(method, path, params={"project": PROJECT}, headers=headers, content=content)
        assert response.status_code == 200, (path, response.text)

    times = {}
    for (method, path), (request, _) in TABLE.items():
        if path.endswith(LEFT_OUT):
            continue
        body = request("root") if callable(request) else request
        if body == {"id": "nothing"}:
            body = {"id": decision_id}
        rounds = 1 if path.endswith(("revoke-tokens", "remove-member")) else 5
        times[path] = statistics.median(seconds(partial(send, method, path, body)) for _ in range(rounds))
    return times


def main():
    if sys.argv[1:] not in ([], ["tenfold"]):
        sys.exit(__doc__)
    sizes = TENFOLD_DECISIONS if sys.argv[1:] else DECISIONS
    columns = []
    for decisions in sizes:
        with contextlib.ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="axiom-bench-"))
            box = stack.enter_context(Sandbox(folder).entered())
            postgres = stack.enter_context(scratch_postgres.running(is_durable=True))
            team = stack.enter_context(contextlib.closing(Team(box, postgres.new_database())))
            server = team.server("--rate-limit", "100000").with_project()
            server.http.timeout = 600
            columns.append(time_routes(server, fill(server, box, decisions)))
    print("| Route | " + " | ".join(f"{decisions:,} decisions" for decisions in sizes) + " |\n|---|---|---|")
    for path in sorted(columns[0], key=columns[1].get, reverse=True):
        print(f"| `{path}` | " + " | ".join(ms(column[path]) for column in columns) + " |")


if __name__ == "__main__":
    main()
