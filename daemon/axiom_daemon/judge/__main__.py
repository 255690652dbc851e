"""One question to the judge, in a process of its own: the SDK is slow to import, and a call that hangs can be killed."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading

import msgspec

from axiom_daemon.judge.question import Outcome, Question

_MAX_ANSWER_TOKENS = 4000
_BUSY_SECONDS = 60.0
_MISCONFIGURED_SECONDS = 3600.0


def _ask_api(question: Question) -> Outcome:
    import anthropic

    if not question.key:
        return Outcome(
            error="there is no API key; save one with `axiomctl config key`", pause_seconds=_MISCONFIGURED_SECONDS
        )
    # The queue does the retrying, where it can be seen and counts towards the daily cap.
    client = anthropic.Anthropic(api_key=question.key, base_url=question.url, timeout=question.seconds, max_retries=0)
    try:
        message = client.messages.create(
            model=question.model,
            max_tokens=_MAX_ANSWER_TOKENS,
            system=question.instructions,
            messages=[{"role": "user", "content": question.prompt}],
            output_config={"format": {"type": "json_schema", "schema": question.schema}},
        )
    except anthropic.APIStatusError as error:
        asked = error.response.headers.get("retry-after", "")
        is_passing = error.status_code == 429 or error.status_code >= 500
        pause = float(asked) if asked.isdecimal() else _BUSY_SECONDS if is_passing else _MISCONFIGURED_SECONDS
        cause = (
            "is rate-limiting the judge"
            if error.status_code == 429
            else f"answered {error.status_code} ({error.message[:200]})"
        )
        return Outcome(error=f"the API {cause}", pause_seconds=max(pause, 1))
    except anthropic.APIConnectionError as error:
        return Outcome(error=f"the API could not be reached ({error.message})", pause_seconds=_BUSY_SECONDS)
    text = "".join(block.text for block in message.content if block.type == "text")
    failure = "" if message.stop_reason == "end_turn" else f"the model did not finish ({message.stop_reason})"
    return Outcome(
        answer=text, error=failure, input_tokens=message.usage.input_tokens, output_tokens=message.usage.output_tokens
    )


def _ask_claude(question: Question) -> Outcome:
    # --safe-mode keeps the user's hooks, servers and CLAUDE.md out, so the judge cannot set Axiom off again.
    command = [
        question.command,
        "-p",
        "--safe-mode",
        "--tools",
        "",
        "--no-session-persistence",
        "--model",
        question.model,
    ]
    command += [
        "--system-prompt",
        question.instructions,
        "--output-format",
        "json",
        "--json-schema",
        json.dumps(question.schema),
    ]
    environment = os.environ | {"ANTHROPIC_BASE_URL": question.url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    try:
        with tempfile.TemporaryDirectory(prefix="axiom-judge-") as empty:
            run = subprocess.run(
                command, input=question.prompt, capture_output=True, text=True, cwd=empty, env=environment, check=False
            )
    except OSError as error:
        cause = f"`{question.command}` could not be run ({error.strerror}); set `judge_command` to its full path"
        return Outcome(error=cause, pause_seconds=_MISCONFIGURED_SECONDS)
    try:
        result = json.loads(run.stdout)
    except ValueError:
        result = {"is_error": True, "result": run.stderr.strip() or f"exit status {run.returncode}"}
    if result.get("is_error"):
        return Outcome(error=f"claude failed ({str(result.get('result'))[:200]})", pause_seconds=_BUSY_SECONDS)
    usage = result.get("usage", {})
    read = sum(
        usage.get(name, 0) for name in ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    )
    return Outcome(
        answer=json.dumps(result.get("structured_output")),
        input_tokens=read,
        output_tokens=usage.get("output_tokens", 0),
    )


def _die_with_the_daemon() -> None:
    os.read(0, 1)
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    question = msgspec.json.decode(sys.stdin.buffer.readline(), type=Question)
    threading.Thread(target=_die_with_the_daemon, daemon=True).start()
    outcome = _ask_api(question) if question.route == "api" else _ask_claude(question)
    sys.stdout.buffer.write(msgspec.json.encode(outcome))


if __name__ == "__main__":
    main()
