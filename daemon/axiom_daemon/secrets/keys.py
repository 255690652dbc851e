"""Credentials that their own shape gives away: vendors' keys, private keys and passwords in URLs.

The guard denies these. A revision is also hashed with these redacted, so a pattern that matched more or less here would
change the revisions of existing records. A new kind of secret belongs in `forms.py` or `names.py`. Those are
redacted and never denied, since test fixtures and local settings look the same.
"""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import re2

_URL_PASSWORD = "password in a URL"
PRIVATE_KEY = "private key"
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
    # The body may sit in a string literal, with its line breaks escaped. A header ends before five dashes, and a URL's
    # scheme has a limit, or a text could make the search for each of many keys read on to its end.
    PRIVATE_KEY: r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----"
    r"(?:\s|\\[nr]|[\w-]+: (?:-{0,4}[^\n\\-])*|[\"'+,])*"
    r"([0-9A-Za-z+/=]{20,}(?:(?:\s|\\[nr]|[\"'+,])+[0-9A-Za-z+/=]{16,})*(?:(?:\s|\\[nr])+[0-9A-Za-z+/]*=+)?)",
    _URL_PASSWORD: r"""\b[a-z][a-z0-9+.-]{0,31}://[^\s:/@?"'`]*:((?:\d*[^\s/?#"'`\d][^\s/"'`]*|\d+))@[\w\[][\w.-]*""",
}
_KINDS = tuple(_PATTERNS)
_ANY_KIND = re2.compile("|".join(_PATTERNS.values()))

_PLACEHOLDER = re2.compile(
    r"(?i)xxxxx|example|placeholder|redacted|changeme|change[-_]me|replace|dummy|sample|"
    r"your[-_]?(?:api|key|token|secret|pass|own)|[-_](?:your|fake|here)(?:[-_]|$)|fakekey|0000000|1234567|abcdefg"
)
_NOT_A_VALUE = re2.compile(r"^[$%<\[{(:#*]|[{<].*[}>]|\$[({]|\.\.\.|…|^[A-Z]+(?:_[A-Z]+)*$")
_STOCK_PASSWORD = re2.compile(
    r"(?i)^(?:(?:my|your|the|db|app|user|dev|test|root|admin|some|super|secret)[-_]?)*"
    r"(?:pass(?:word|wd)?|pwd?|secret|token|key|test|dev|root|admin|guest|postgres|mysql|x+|p|foo|bar|baz)(?:123)?$"
)
_LOCAL_HOSTS = ("127.0.0.1", "0.0.0.0", "host.docker.internal")


class Key(NamedTuple):
    """A span of a text that has the shape of a credential."""

    kind: str
    start: int
    end: int
    is_placeholder: bool


def find_keys(text: str) -> Iterator[Key]:
    """Yield everything in `text` that has the shape of a credential, in order."""
    if not text.isascii():
        text = text.encode(errors="replace").decode()  # RE2 refuses a name that is not UTF-8. No position moves.
    for candidate in _ANY_KIND.finditer(text):
        if key := _key_in(candidate.group(), candidate.start()):
            yield key


def _key_in(candidate: str, offset: int) -> Key | None:
    """Pick the secret itself out of one pattern's match, which starts at `offset` in its text."""
    kind = _KINDS[min(_pattern_set().Match(candidate))]
    match = _regex_for(kind).match(candidate)
    start, end = match.span(1 if match.re.groups else 0)
    value = candidate[start:end]
    if kind != _URL_PASSWORD:
        is_placeholder = _is_placeholder_key(kind, value)
    elif _NOT_A_VALUE.search(value) or _STOCK_PASSWORD.match(value):
        return None
    else:
        user = candidate[: start - 1].partition("://")[2]
        host = candidate[end + 1 :]
        is_placeholder = _is_placeholder_password(value, user, host)
    return Key(kind, offset + start, offset + end, is_placeholder)


@functools.cache
def _pattern_set() -> Any:
    """Return the set that says, in one pass, which of the patterns match at the start of a text."""
    patterns = re2.Set.MatchSet()
    for pattern in _PATTERNS.values():
        patterns.Add(pattern)
    patterns.Compile()
    return patterns


@functools.cache
def _regex_for(kind: str) -> Any:
    return re2.compile(_PATTERNS[kind])


def _is_placeholder_key(kind: str, value: str) -> bool:
    if len(set(value[-16:])) < 5:  # A real key does not end in so few different characters.
        return True
    # A private key is long enough to spell a placeholder's word by chance.
    return kind != PRIVATE_KEY and _PLACEHOLDER.search(value) is not None


def _is_placeholder_password(password: str, user: str, host: str) -> bool:
    if password == user or _PLACEHOLDER.search(password):
        return True
    if "example." in host and len(password) < 8:
        return True
    is_local = "." not in host or host in _LOCAL_HOSTS
    looks_random = len(password) >= 12 and any(character.isdigit() for character in password)
    return is_local and not looks_random
