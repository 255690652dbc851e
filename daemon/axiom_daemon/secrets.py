"""Recognising credentials in text, both to stop them being written and to redact them."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

import msgspec
import re2

Record = TypeVar("Record", bound=msgspec.Struct)

_URL_PASSWORD = "password in a URL"
_PRIVATE_KEY = "private key"
# A pattern's group, where it has one, is the secret itself. Earlier patterns win, so specific prefixes come first.
_PATTERNS = {
    "Anthropic key": r"\bsk-ant-[a-z]{2,8}\d{0,2}-[\w-]{20,}|\bsk-ant-[\w-]{32,}",
    "OpenRouter key": r"\bsk-or-v\d-[0-9A-Za-z]{32,}",
    "OpenAI key": r"\bsk-(?:proj|svcacct|admin)-[\w-]{32,}|\bsk-[0-9A-Za-z]{32,}",
    "Google key": r"\bAIza[\w-]{35,}|\bGOCSPX-[\w-]{24,}|\bya29\.[\w.-]{40,}",
    "AWS access key": r"\b(?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{16}\b",
    "AWS secret key": r"""(?i:(?:aws_?secret_?(?:access_?)?|secret_?access_?)key)["' \t:=]{1,8}([0-9A-Za-z/+]{40})""",
    "Azure storage key": r"\bAccountKey=([0-9A-Za-z/+]{80,}={0,2})",
    "Stripe key": r"\b[sr]k_(?:live|test)_[0-9A-Za-z]{20,}|\bwhsec_[0-9A-Za-z+/]{28,}",
    "GitHub token": r"\bgh[pousr]_[0-9A-Za-z]{30,}|\bgithub_pat_\w{50,}",
    "GitLab token": r"\bgl(?:pat|rt|dt|ptt)-[\w-]{20,}",
    "Slack token": r"\bxox[abeoprs]-\d+-[0-9A-Za-z-]{16,}|\bxapp-\d-[0-9A-Za-z-]{24,}",
    "Slack webhook": r"hooks\.slack\.com/services/(T[0-9A-Z]{6,}/B[0-9A-Z]{6,}/[0-9A-Za-z]{20,})",
    "Discord webhook": r"discord(?:app)?\.com/api/webhooks/\d{16,}/([\w-]{50,})",
    "Telegram token": r"\b\d{8,10}:AA[\w-]{33}",
    "Tavily key": r"\btvly-(?:dev-|prod-)?[0-9A-Za-z]{24,}",
    "Firecrawl key": r"\bfc-[0-9a-f]{32}\b",
    "Hugging Face token": r"\bhf_[0-9A-Za-z]{34,}",
    "Groq key": r"\bgsk_[0-9A-Za-z]{48,}",
    "xAI key": r"\bxai-[0-9A-Za-z]{60,}",
    "Perplexity key": r"\bpplx-[0-9A-Za-z]{44,}",
    "Replicate token": r"\br8_[0-9A-Za-z]{36,}",
    "LangSmith key": r"\blsv2_(?:pt|sk)_[0-9a-f]{32}_[0-9a-f]{10}",
    "Pinecone key": r"\bpcsk_\w{50,}",
    "npm token": r"\bnpm_[0-9A-Za-z]{36,}",
    "PyPI token": r"\bpypi-Ag[\w-]{50,}",
    "Docker token": r"\bdckr_pat_[\w-]{24,}",
    "SendGrid key": r"\bSG\.[\w-]{20,24}\.[\w-]{40,}",
    "Twilio key": r"\bSK[0-9a-f]{32}\b",
    "DigitalOcean token": r"\bdo[opr]_v1_[0-9a-f]{64}",
    "Databricks token": r"\bdapi[0-9a-f]{32}\b",
    "Shopify token": r"\bshp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}",
    "Linear key": r"\blin_api_[0-9A-Za-z]{36,}",
    "Notion token": r"\bntn_[0-9A-Za-z]{40,}",
    "Supabase key": r"\bsbp_[0-9a-f]{40}|\bsb_secret_[\w-]{24,}",
    "Vault token": r"\bhvs\.[\w-]{24,}",
    "age key": r"\bAGE-SECRET-KEY-1[0-9A-Z]{58}",
    # The body may sit in a string literal, with its line breaks escaped.
    _PRIVATE_KEY: r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[nr]|[\w-]+: [^\n\\]*|[\"'+,])*"
    r"([0-9A-Za-z+/=]{20,}(?:(?:\s|\\[nr]|[\"'+,])+[0-9A-Za-z+/=]{16,})*(?:(?:\s|\\[nr])+[0-9A-Za-z+/]*=+)?)",
    _URL_PASSWORD: r"""\b[a-z][a-z0-9+.-]*://[^\s:/@?"'`]*:((?:\d*[^\s/?#"'`\d][^\s/"'`]*|\d+))@[\w\[][\w.-]*""",
}
_EACH = {kind: re2.compile(pattern) for kind, pattern in _PATTERNS.items()}
_ANY = re2.compile("|".join(_PATTERNS.values()))

_PLACEHOLDER = re2.compile(
    r"(?i)xxxxx|example|placeholder|redacted|changeme|change[-_]me|replace|dummy|sample|"
    r"your[-_]?(?:api|key|token|secret|pass|own)|[-_](?:your|fake|here)(?:[-_]|$)|fakekey|0000000|1234567|abcdefg"
)
_NOT_A_VALUE = re2.compile(r"^[$%<\[{(:#*]|[{<].*[}>]|\$[({]|\.\.\.|…|^[A-Z]+(?:_[A-Z]+)*$")
_STOCK_PASSWORD = re2.compile(
    r"(?i)^(?:(?:my|your|the|db|app|user|dev|test|root|admin|some|super|secret)[-_]?)*"
    r"(?:pass(?:word|wd)?|pwd?|secret|token|key|test|dev|root|admin|guest|postgres|mysql|x+|p|foo|bar|baz)(?:123)?$"
)


class Secret(NamedTuple):
    kind: str
    start: int
    end: int
    is_placeholder: bool


def find_secrets(text: str) -> Iterator[Secret]:
    """Everything in `text` that has the shape of a credential, in order."""
    for found in _ANY.finditer(text):
        whole = found.group()
        kind, match = next((kind, match) for kind, each in _EACH.items() if (match := each.match(whole)))
        start, end = match.span(1 if match.re.groups else 0)
        value = whole[start:end]
        if kind != _URL_PASSWORD:
            made_up = len(set(value[-16:])) < 5 or (kind != _PRIVATE_KEY and bool(_PLACEHOLDER.search(value)))
            yield Secret(kind, found.start() + start, found.start() + end, made_up)
        elif not _NOT_A_VALUE.search(value) and not _STOCK_PASSWORD.match(value):
            user, host = whole[: start - 1].partition("://")[2], whole[end + 1 :]
            is_local = "." not in host or host in ("127.0.0.1", "0.0.0.0", "host.docker.internal")
            looks_random = len(value) >= 12 and any(map(str.isdigit, value))
            made_up = value == user or bool(_PLACEHOLDER.search(value)) or (is_local and not looks_random)
            made_up |= "example." in host and len(value) < 8
            yield Secret(kind, found.start() + start, found.start() + end, made_up)


def redact(text: str) -> str:
    """Replace each credential by a marker. Likely placeholders go too: a wrong guess here would be a leak."""
    parts, position = [], 0
    for secret in find_secrets(text):
        parts += [text[position : secret.start], "[redacted]"]
        position = secret.end
    return "".join([*parts, text[position:]])


def redact_all(value: Any) -> Any:
    """`redact` over every string in JSON-like data. It returns `value` itself if there is nothing to redact."""
    return _redact_each(value) if _ANY.search("\n".join(strings_in(value))) else value


def strings_in(value: Any) -> Iterator[str]:
    """Every string value in JSON-like data, however deep."""
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict | list | tuple):
            waiting.extend(reversed(item.values() if isinstance(item, dict) else item))


def _redact_each(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redact_each(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_redact_each(item) for item in value]
    return redact(value) if isinstance(value, str) else value


def without_secrets(record: Record) -> Record:
    plain = msgspec.to_builtins(record)
    return record if (clean := redact_all(plain)) is plain else msgspec.convert(clean, type(record))
