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
_INPUT_TOKEN_FIELDS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def _ask_api(question: Question) -> Outcome:
    import anthropic

    if not question.key:
        cause = "there is no API key; save one with `axiomctl config key`"
        return Outcome(error=cause, pause_seconds=_MISCONFIGURED_SECONDS)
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
        return _api_refusal(error.status_code, error.message, error.response.headers.get("retry-after", ""))
    except anthropic.APIConnectionError as error:
        return Outcome(error=f"the API could not be reached ({error.message})", pause_seconds=_BUSY_SECONDS)
    text = "".join(block.text for block in message.content if block.type == "text")
    failure = "" if message.stop_reason == "end_turn" else f"the model did not finish ({message.stop_reason})"
    usage = message.usage
    return Outcome(answer=text, error=failure, input_tokens=usage.input_tokens, output_tokens=usage.output_tokens)


def _api_refusal(status: int, message: str, retry_after: str) -> Outcome:
    is_rate_limit = status == 429
    if retry_after.isdecimal():
        pause_seconds = max(float(retry_after), 1)
    elif is_rate_limit or status >= 500:
        pause_seconds = _BUSY_SECONDS
    else:
        pause_seconds = _MISCONFIGURED_SECONDS
    cause = "is rate-limiting the judge" if is_rate_limit else f"answered {status} ({message[:200]})"
    return Outcome(error=f"the API {cause}", pause_seconds=pause_seconds)


def _ask_claude(question: Question) -> Outcome:
    try:
        process = _run_claude(question)
    except OSError as error:
        cause = f"`{question.command}` could not be run ({error.strerror}); set `judge_command` to its full path"
        return Outcome(error=cause, pause_seconds=_MISCONFIGURED_SECONDS)
    try:
        result = json.loads(process.stdout)
    except ValueError:
        return _claude_failure(process.stderr.strip() or f"exit status {process.returncode}")
    if result.get("is_error"):
        return _claude_failure(str(result.get("result")))
    usage = result.get("usage", {})
    return Outcome(
        answer=json.dumps(result.get("structured_output")),
        input_tokens=sum(usage.get(field, 0) for field in _INPUT_TOKEN_FIELDS),
        output_tokens=usage.get("output_tokens", 0),
    )


def _run_claude(question: Question) -> subprocess.CompletedProcess[str]:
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


def _claude_failure(cause: str) -> Outcome:
    return Outcome(error=f"claude failed ({cause[:200]})", pause_seconds=_BUSY_SECONDS)


def _die_with_the_daemon() -> None:
    os.read(0, 1)  # This returns when the daemon's end of the pipe closes.
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    """Read a question from standard input, and write its outcome to standard output."""
    question = msgspec.json.decode(sys.stdin.buffer.readline(), type=Question)
    threading.Thread(target=_die_with_the_daemon, daemon=True).start()
    outcome = _ask_api(question) if question.route == "api" else _ask_claude(question)
    sys.stdout.buffer.write(msgspec.json.encode(outcome))


if __name__ == "__main__":
    main()
