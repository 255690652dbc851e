"""The daemon's side of a call to the judge."""

import contextlib
import os
import signal
import subprocess
import sys
from typing import Any, TypeVar

import anyio
import msgspec

from axiom_daemon.judge.question import Outcome, Question
from axiom_daemon.secrets import without_secrets
from axiom_daemon.settings import Settings

# Importing the SDK, or starting the CLI, on a busy machine.
_START_SECONDS = 10
_KEPT_VARIABLES = ("ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR")

Answer = TypeVar("Answer", bound=msgspec.Struct)


class JudgeFailed(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


def question_for(
    settings: Settings, instructions: str, schema: dict[str, Any], prompt: str, model: str | None
) -> Question:
    """Put a prompt together with the judge's settings and key. `model` overrides the configured model."""
    values = settings.values
    saved_key = settings.key_path.read_text().strip() if settings.key_path.exists() else ""
    return Question(
        route="claude" if values.judge == "claude" else "api",
        model=model or values.judge_model,
        instructions=instructions,
        schema=schema,
        prompt=prompt,
        url=values.judge_url,
        command=os.path.expanduser(values.judge_command),
        key=saved_key or os.environ.get("ANTHROPIC_API_KEY", ""),
        seconds=values.judge_seconds,
    )


async def ask(question: Question) -> Outcome:
    """Ask the judge in a child process, which is killed afterwards. A timeout or a crash is the outcome's error."""
    command = [sys.executable, "-E", "-P", "-Xutf8", "-m", "axiom_daemon.judge"]
    process = await anyio.open_process(command, stderr=subprocess.DEVNULL, env=_environment(), start_new_session=True)
    async with process:
        assert process.stdin and process.stdout
        try:
            with anyio.fail_after(question.seconds + _START_SECONDS):
                await process.stdin.send(msgspec.json.encode(question) + b"\n")
                chunks = [chunk async for chunk in process.stdout]
            return msgspec.json.decode(b"".join(chunks), type=Outcome)
        except TimeoutError:
            return Outcome(error=f"the judge did not answer within {question.seconds} s")
        except (msgspec.DecodeError, anyio.BrokenResourceError):
            return Outcome(error="the judge's process ended without an answer")
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


def answer_in(outcome: Outcome, form: type[Answer]) -> Answer:
    """Return a call's answer in the given form, without secrets. Raises JudgeFailed."""
    if outcome.error:
        raise JudgeFailed(outcome)
    try:
        return without_secrets(msgspec.json.decode(outcome.answer, type=form))
    except msgspec.DecodeError as error:
        raise JudgeFailed(Outcome(error="the model gave no verdict in the form asked for")) from error


def _environment() -> dict[str, str]:
    # The daemon inherits the variables of whichever agent started it, and a repository can set those.
    return {
        name: value
        for name, value in os.environ.items()
        if name in _KEPT_VARIABLES or not name.startswith(("ANTHROPIC_", "CLAUDE"))
    }
