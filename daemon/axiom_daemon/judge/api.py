"""Asking through Anthropic's API. Only the judge's own process imports this."""

import anthropic
import httpx2
import msgspec
from anthropic.types import OutputConfigParam
from msgspec import Struct

from axiom_daemon.judge.question import BUSY_SECONDS, MISCONFIGURED_SECONDS, Outcome, Question

# Thinking counts towards the limit, and some models cannot be told to do none. So each try thinks less, with more room.
_MAX_TOKENS_BY_TRY = (16_000, 24_000, 32_000)
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)


class _Block(Struct):
    type: str
    text: str = ""


class _Usage(Struct):
    input_tokens: int = 0
    output_tokens: int = 0


class _Message(Struct):
    """What is needed of a reply. The library validates none of it, and a proxy may answer with anything."""

    content: list[_Block]
    stop_reason: str | None = None
    usage: _Usage | None = None


def ask(question: Question) -> Outcome:
    if not question.key:
        cause = "there is no API key; save one with `axiomctl config key`, or set ANTHROPIC_API_KEY"
        return Outcome(error=cause, pause_seconds=MISCONFIGURED_SECONDS)
    try:
        message = msgspec.json.decode(_send(question), type=_Message)
    except msgspec.DecodeError:
        cause = "the address in `judge_url` does not answer as Anthropic's API does"
        return Outcome(error=cause, pause_seconds=MISCONFIGURED_SECONDS)
    except anthropic.APIStatusError as error:
        return _refusal(error.status_code, error.message, error.response.headers.get("retry-after", ""))
    except anthropic.APIConnectionError as error:
        if isinstance(error.__cause__, _NEVER_SENT):
            return Outcome(error=f"the API could not be reached ({error.message})", pause_seconds=BUSY_SECONDS)
        return Outcome(error=f"the API did not answer ({error.message})")
    text = "".join(block.text for block in message.content if block.type == "text")
    failure = "" if message.stop_reason == "end_turn" else f"the model did not finish ({message.stop_reason})"
    usage = message.usage or _Usage()
    return Outcome(answer=text, error=failure, input_tokens=usage.input_tokens, output_tokens=usage.output_tokens)


def _send(question: Question) -> bytes:
    # The queue does the retrying, where it can be seen and counts towards the daily cap.
    client = anthropic.Anthropic(api_key=question.key, base_url=question.url, timeout=question.seconds, max_retries=0)

    def create(output_config: OutputConfigParam) -> bytes:
        response = client.messages.with_raw_response.create(
            model=question.model,
            max_tokens=_MAX_TOKENS_BY_TRY[min(question.failed_tries, len(_MAX_TOKENS_BY_TRY) - 1)],
            system=question.instructions,
            messages=[{"role": "user", "content": question.prompt}],
            output_config=output_config,
        )
        return response.http_response.content

    with_schema: OutputConfigParam = {"format": {"type": "json_schema", "schema": question.schema}}
    try:
        return create({**with_schema, "effort": "low" if question.failed_tries else "medium"})
    except anthropic.BadRequestError as error:
        if "effort" not in error.message:
            raise
    return create(with_schema)  # An older model takes no effort, and its refusal cost nothing.


def _refusal(status: int, message: str, retry_after: str) -> Outcome:
    is_rate_limit = status == 429
    if retry_after.isdecimal():
        pause_seconds = max(float(retry_after), 1)
    elif is_rate_limit or status >= 500:
        pause_seconds = BUSY_SECONDS
    else:
        pause_seconds = MISCONFIGURED_SECONDS
    cause = "is rate-limiting the judge" if is_rate_limit else f"answered {status} ({message[:200]})"
    return Outcome(error=f"the API {cause}", pause_seconds=pause_seconds)
