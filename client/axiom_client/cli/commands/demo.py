import contextlib
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from axiom_client.cli.output import say, warn
from axiom_client.cli.progress import call_showing_queue
from axiom_client.cli.tables import print_conflicts
from axiom_client.connection import call, stop_daemon
from axiom_client.errors import AxiomError
from axiom_client.folders import current_folders
from axiom_client.install.launcher import hook_command, write_launcher
from axiom_client.protocol.daemon import Register
from axiom_client.protocol.decision_requests import Check, ListConflicts, Resolve, Search
from axiom_client.protocol.envelope import AgentCall
from axiom_client.protocol.tools import AddDecision

SQLITE = AddDecision(
    "SQLite single-file database",
    rationale="Nothing to operate, and a backup is a file copy.",
    alternatives=("PostgreSQL: a server to run for a few thousand rows",),
    type="architectural",
)
CELERY = AddDecision(
    "Celery with 3 workers for parallel pings",
    rationale="Each worker pings its share of the targets and saves the results.",
    paths=("app/workers/**",),
)
_QUESTION = "where is the data kept?"


@contextlib.contextmanager
def _scratch_project() -> Iterator[None]:
    """Work in a new repository under a new home, with a daemon of its own. Only the model cache is shared."""
    models, environment = current_folders().models, os.environ.copy()
    with tempfile.TemporaryDirectory(prefix="axiom-demo-") as home:
        project = Path(home, "pingwatch")
        project.mkdir()
        for name in [name for name in os.environ if name.startswith(("XDG_", "GIT_", "CLAUDE"))]:
            del os.environ[name]
        os.environ.update(HOME=home, HF_HUB_CACHE=models)
        try:
            with contextlib.chdir(project):
                _run("git", "init", "--quiet")
                call(Register())
                write_launcher()
                yield
        finally:
            stop_daemon()
            os.environ.clear()
            os.environ.update(environment)


def _run(*command: str, stdin: str = "") -> str:
    try:
        return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True, timeout=60).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise AxiomError(f"The demo could not run {command[0]}: {error}") from error


def _hook(moment: str, event: str, session: str, **fields: str) -> str:
    payload = json.dumps({"hook_event_name": event, "session_id": session, "cwd": os.getcwd(), **fields})
    reply = json.loads(_run("sh", "-c", hook_command("claude", moment), stdin=payload))
    return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))


def _record(session: str, decision: AddDecision) -> None:
    _hook("pre-tool", "PreToolUse", session, tool_name="mcp__axiom__add_decision", tool_use_id=session)
    say(f"   add_decision({decision.title!r})", colour="cyan")
    _quote(call(decision, agent=AgentCall("demo", session, session, ())).text)


def _step(text: str) -> None:
    say(f"\n{text}", bold=True)


def _quote(text: str) -> None:
    for line in text.splitlines():
        say(f"   │ {line}", colour="red" if line.lower().startswith(("conflict", "- conflict")) else None)


@click.command("demo")
def command() -> None:
    """Watch Axiom catch a contradiction, in a scratch repository.

    It runs a daemon of its own and touches none of your configuration. The last step needs the embedding model,
    a 90 MB download the first time.
    """
    with _scratch_project():
        _step("1. On Monday an agent chooses a database for an uptime monitor.")
        _hook("session-start", "SessionStart", "monday")
        _record("monday", SQLITE)

        _step("2. On Thursday a new session starts, and is briefed.")
        _quote(_hook("session-start", "SessionStart", "thursday"))

        _step("3. It makes a choice that is sound on its own. Axiom flags the pair, with no model call.")
        _record("thursday", CELERY)

        (conflict,) = call(ListConflicts()).conflicts
        _step("4. A person settles it.")
        say(f"   $ axiomctl resolve {conflict.id} --keep {conflict.a}", colour="cyan")
        print_conflicts([call(Resolve(conflict.id, "keep", conflict.a, "One process can do the pings with asyncio."))])

        say("5. Friday's session is briefed with the winner alone.", bold=True)
        _quote(_hook("session-start", "SessionStart", "friday"))

        _step("6. Search goes by meaning as well as by keyword.")
        say(f"   $ axiomctl search {_QUESTION!r}", colour="cyan")
        if incomplete := call_showing_queue(Check()).incomplete:
            warn(incomplete)
        else:
            _quote("\n".join(f"{each.id}  {each.title}" for each in call(Search(_QUESTION)).decisions))
    say("\nTo use it in a project of yours, run `axiomctl init` there.", colour="green")
