"""Asking through the user's own `claude -p`."""

import json
import os
import subprocess
import tempfile
from typing import Any

from axiom_daemon.judge.question import BUSY_SECONDS, MISCONFIGURED_SECONDS, Outcome, Question

_INPUT_TOKEN_FIELDS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def ask(question: Question) -> Outcome:
    try:
        process = _run(question)
    except OSError as error:
        cause = f"`{question.command}` could not be run ({error.strerror}); set `judge_command` to its full path"
        return Outcome(error=cause, pause_seconds=MISCONFIGURED_SECONDS)
    result = _result_in(process.stdout)
    if result is None:
        if process.returncode == 0:
            return Outcome(error="claude printed no result")
        cause = process.stderr.strip() or f"exit status {process.returncode}"
        return Outcome(error=f"claude failed ({cause[:200]})", pause_seconds=BUSY_SECONDS)

    usage = result.get("usage", {})
    input_tokens = sum(usage.get(field, 0) for field in _INPUT_TOKEN_FIELDS)
    output_tokens = usage.get("output_tokens", 0)
    if not result.get("is_error"):
        answer = json.dumps(result.get("structured_output"))
        return Outcome(answer=answer, input_tokens=input_tokens, output_tokens=output_tokens)
    cause = str(result.get("result") or result.get("subtype"))
    was_paid_for = input_tokens or output_tokens
    return Outcome(
        error=f"claude failed ({cause[:200]})",
        pause_seconds=0 if was_paid_for else BUSY_SECONDS,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
    )


def _result_in(output: str) -> dict[str, Any] | None:
    """Return the result message. It is printed alone or, if the user's settings say `verbose`, in a list of them all."""
    try:
        printed = json.loads(output)
    except ValueError:
        return None
    messages = printed if isinstance(printed, list) else [printed]
    for message in reversed(messages):
        if isinstance(message, dict) and message.get("type") == "result":
            return message
    return None


def _run(question: Question) -> subprocess.CompletedProcess[str]:
    # --safe-mode keeps the user's hooks, servers and CLAUDE.md out, so the judge cannot set Axiom off again.
    command = [question.command, "-p", "--safe-mode", "--tools", "", "--no-session-persistence"]
    command += ["--model", question.model, "--system-prompt", question.instructions]
    command += ["--output-format", "json", "--json-schema", json.dumps(question.schema)]
    environment = os.environ | {"ANTHROPIC_BASE_URL": question.url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    with tempfile.TemporaryDirectory(prefix="axiom-judge-") as empty_folder:
        return subprocess.run(
            command,
            input=question.prompt,
            capture_output=True,
            text=True,
            cwd=empty_folder,
            env=environment,
            check=False,
        )
