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
from axiom_client.cli.records import print_conflicts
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
    model_cache = current_folders().models
    saved_environment = os.environ.copy()
    with tempfile.TemporaryDirectory(prefix="axiom-demo-") as home:
        project = Path(home, "pingwatch")
        project.mkdir()
        for name in saved_environment:
            if name.startswith(("XDG_", "GIT_", "CLAUDE")):
                del os.environ[name]
        os.environ.update(HOME=home, HF_HUB_CACHE=model_cache)
        try:
            with contextlib.chdir(project):
                _run("git", "init", "--quiet")
                call(Register())
                write_launcher()
                yield
        finally:
            stop_daemon()
            os.environ.clear()
            os.environ.update(saved_environment)


def _run(*command: str, stdin: str = "") -> str:
    try:
        process = subprocess.run(command, input=stdin, capture_output=True, text=True, check=True, timeout=60)
    except (OSError, subprocess.SubprocessError) as error:
        raise AxiomError(f"The demo could not run {command[0]}: {error}") from error
    return process.stdout


def _run_hook(hook: str, event: str, session: str, **fields: str) -> str:
    """Run a hook as Claude Code would, and return the context that the agent would be given."""
    payload = json.dumps({"hook_event_name": event, "session_id": session, "cwd": os.getcwd(), **fields})
    output = _run("sh", "-c", hook_command("claude", hook), stdin=payload)
    reply = json.loads(output).get("hookSpecificOutput", {})
    return str(reply.get("additionalContext", ""))


def _start_session(session: str) -> str:
    """Start a session, and return its briefing."""
    return _run_hook("session-start", "SessionStart", session)


def _record_decision(session: str, decision: AddDecision) -> None:
    _run_hook("pre-tool", "PreToolUse", session, tool_name="mcp__axiom__add_decision", tool_use_id=session)
    say(f"   add_decision({decision.title!r})", colour="cyan")
    reply = call(decision, agent=AgentCall("demo", session, session, ()))
    _print_quoted(reply.text)


def _settle_conflict() -> None:
    (conflict,) = call(ListConflicts()).conflicts
    say(f"   $ axiomctl resolve {conflict.id} --keep {conflict.a}", colour="cyan")
    settled = call(Resolve(conflict.id, "keep", conflict.a, "One process can do the pings with asyncio."))
    print_conflicts([settled])


def _search_by_meaning() -> None:
    say(f"   $ axiomctl search {_QUESTION!r}", colour="cyan")
    report = call_showing_queue(Check())
    if report.incomplete:
        warn(report.incomplete)
        return
    for decision in call(Search(_QUESTION)).decisions:
        _print_quoted(f"{decision.id}  {decision.title}")


def _print_step(text: str) -> None:
    say(f"\n{text}", bold=True)


def _print_quoted(text: str) -> None:
    for line in text.splitlines():
        is_conflict = line.lower().startswith(("conflict", "- conflict"))
        say(f"   │ {line}", colour="red" if is_conflict else None)


@click.command("demo")
def command() -> None:
    """Watch Axiom catch a contradiction, in a scratch repository.

    It runs a daemon of its own and touches none of your configuration. The last step needs the embedding model,
    a 90 MB download the first time.
    """
    with _scratch_project():
        _print_step("1. On Monday an agent chooses a database for an uptime monitor.")
        _start_session("monday")
        _record_decision("monday", SQLITE)

        _print_step("2. On Thursday a new session starts, and is briefed.")
        _print_quoted(_start_session("thursday"))

        _print_step("3. It makes a choice that is sound on its own. Axiom flags the pair, with no model call.")
        _record_decision("thursday", CELERY)

        _print_step("4. A person settles it.")
        _settle_conflict()

        # The settled conflict has already printed the blank line between the steps.
        say("5. Friday's session is briefed with the winner alone.", bold=True)
        _print_quoted(_start_session("friday"))

        _print_step("6. Search goes by meaning as well as by keyword.")
        _search_by_meaning()
    say("\nTo use it in a project of yours, run `axiomctl init` there.", colour="green")
