"""Secrets that follow a name which gives them away: that of a variable, setting, header or option, or a word in prose."""

import functools
import re
import string
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from axiom_daemon.secrets import likeness
from axiom_daemon.secrets.values import QUOTE, SEPARATOR, Value, end_of_value, read_value

_Kind = Literal["password", "token", "key", "bare key", "harmless"]

_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"
_LONGEST_NAME = 80
# As in `SECRET_KEY_BASE`.
_SUFFIXES = r"[_-]?(?:\d{1,2}|v\d|base|value|b64|base64|hex|live|prod|production|staging|dev|test|old|new)"
_NAME_ENDING = re.compile(
    rf"(?:pass(?:word|wd|phrase|code)?|pwd?|secret|token|key|credentials?|creds|auth|pat)(?:{_SUFFIXES})?(?![\w-])"
)
_SUFFIX = re.compile(rf"(?i)(?:{_SUFFIXES})$")
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])")
_PASSWORD = re.compile(r"pass(?:word|wd|phrase|code)$|(?:^|_|db)pwd?$|(?:_|db|ssh|store|key|user|admin|root)pass$")
_TOKEN = re.compile(
    r"secret$|token$|^pass$|credentials?$|creds$"
    r"|(?:api|app|access|account|admin|auth|client|encryption|license|master|private|secret|signing|subscription)_?key$"
)
_KEY = re.compile(r"_key$|(?:^|_)(?:auth|pat)$")
_CONNECTION_STRING = re.compile(r"(?:^|_)(?:(?:DATABASE|DB|POSTGRES|MYSQL|MONGO|MONGODB)_UR[LI]|CONNECTION_STRING)$")
_NAMES_NO_SECRET = re.compile(r"^(?:OLD)?PWD$|^(?:HAS|IS|USE)_|PUBLIC_|APPLICATION_CREDENTIALS$|SSH_KEY$|_AUTH$")
_HARMLESS = re.compile(
    r"(?:^|_)(?:cache|dedupe?|foreign|gpg|hash|host|idempotency|lock|lookup|object|partition|pgp|pub|public|publishable"
    r"|query|range|routing|row|s3|shard|site|sort|storage|translation|unique|websocket|socket)_key$"
    r"|(?:^|_)(?:cancel|cancellation|change|continuation|design|idempotency|lock|next|page|pagination|public_key"
    r"|resumption|starting|sync)_token$"
    r"|(?:^|_)(?:existing|image_pull)_secret$|with_credentials$"
)
_INSIDE_A_QUALIFIED_NAME = re.compile(r"\w::$|:\d{12}:$")  # The second is in an ARN.
_AFTER_LIBPQ_SETTING = re.compile(r"\b(?:host|port|user|dbname|sslmode)=[\w.-]+ $")
# As in `rotate-token:9f86d081884c7d65`, which names a revision of the record `rotate-token`.
_RECORD_KEY = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}:[0-9a-f]{16}")
_LINKING_WORDS = r"(?:is now|is set to|is still|is|was|are|to|will be|should be|of|->?|\||—)"


class _Name(NamedTuple):
    text: str
    kind: _Kind
    before: str
    """The few characters that come before the name."""


def names_a_secret(variable: str) -> bool:
    """Say whether an environment variable's name shows that its value is a credential."""
    if not variable.isupper() or len(variable) > _LONGEST_NAME or _NAMES_NO_SECRET.search(variable):
        return False
    return _kind_of(variable) in ("password", "token", "key") or _CONNECTION_STRING.search(variable) is not None


def _kind_of(name: str) -> _Kind:
    words = "_".join(_WORD.findall(_SUFFIX.sub("", name))).lower()
    if _HARMLESS.search(words):
        return "harmless"
    if _PASSWORD.search(words) or name == "--pass":
        return "password"
    if _TOKEN.search(words):
        return "token"
    if _KEY.search(words):
        return "key"
    return "bare key" if words == "key" else "harmless"


def _is_secret(name: _Name, value: Value, *, is_literal: bool) -> bool:
    """Judge a value by its name. `is_literal` says that the value cannot be code, as in a shell or a connection string."""
    if name.kind == "password" and (is_literal or value.is_quoted):
        return likeness.could_be_password(value)
    if name.kind == "password":
        return likeness.looks_like_setting_password(value)
    if name.kind == "token":
        return _is_token(name.text, value, is_literal=is_literal)
    if name.kind == "key":
        is_mixed_case = value.text not in (value.text.lower(), value.text.upper())
        is_made_up = is_literal and is_mixed_case and "/" not in value.text and likeness.looks_like_token(value)
        return is_made_up or likeness.looks_generated(value)
    return likeness.looks_generated_and_is_no_id(value)


def _is_token(name: str, value: Value, *, is_literal: bool) -> bool:
    if name == "PASS" and not is_literal:  # A test runner's verdict, before the name of a test.
        return False
    if is_literal and not value.is_quoted and len(value.text) >= 12:
        return likeness.could_be_password(value)
    if is_literal or value.is_quoted or "-" in value.text or name.lower() != "token":
        return likeness.looks_like_token(value)
    return likeness.looks_generated(value)  # In a parser's code, `token` is given all manner of names.


def _is_assigned_secret(name: _Name, link: str, value: Value) -> bool:
    is_variable = name.text.isupper() and (link == "=" or (link == ": " and "_" in name.text))
    is_in_list = name.before.endswith(("?", "&", ";")) or _AFTER_LIBPQ_SETTING.search(name.before) is not None
    is_parameter = link == "=" and (is_in_list or name.text.startswith("-"))
    if is_parameter and name.kind == "bare key":
        return likeness.looks_long_and_generated(value)
    return _is_secret(name, value, is_literal=is_variable or is_parameter)


def _is_secret_setting(name: _Name, link: str, value: Value) -> bool:
    return _is_secret(name, value, is_literal=False)


def _is_secret_element(name: _Name, link: str, value: Value) -> bool:
    return name.before.endswith("<") and _is_secret(name, value, is_literal=False)


def _is_secret_option(name: _Name, link: str, value: Value) -> bool:
    if not name.text.startswith("-"):
        return False
    return _is_secret(name, value, is_literal=name.kind == "password" and len(value.text) >= 6)


def _is_secret_argument(name: _Name, link: str, value: Value) -> bool:
    return value.is_quoted and _is_secret_in_prose(name, link, value)


def _is_secret_in_prose(name: _Name, link: str, value: Value) -> bool:
    if name.kind == "password":
        # Backticks would as likely hold a name from the code.
        is_spelt_out = link.endswith(" is ") and value.quote in ('"', "'")
        return likeness.could_be_password(value) if is_spelt_out else likeness.looks_like_password(value)
    if name.kind == "token":
        is_login = name.text.lower().startswith("cred") and ":" in value.text and likeness.looks_like_password(value)
        return is_login or (len(value.text) >= 12 and likeness.looks_generated(value))
    return likeness.looks_generated_and_is_no_id(value)


class _Link(NamedTuple):
    """What may stand between a name and its value."""

    pattern: str
    is_secret: Callable[[_Name, str, Value], bool]


_LINKS = (
    # Assignments, settings, query strings, connection strings and most headers.
    _Link(SEPARATOR, _is_assigned_secret),
    # A YAML block, and the `name` and `value` of Kubernetes or .NET.
    _Link(r": [|>]-?\s{1,40}", _is_secret_setting),
    _Link(rf"(?:{QUOTE})?,?\s{{1,40}}(?:{QUOTE})?(?i:value){SEPARATOR}", _is_secret_setting),
    _Link(">", _is_secret_element),
    _Link(r"[ \t]{1,40}(?!-)", _is_secret_option),
    # `setPassword("…")`, `getenv("DB_PASSWORD", "…")` and `env.API_KEY || "…"`.
    _Link(rf"\(|{QUOTE},[ ]?|(?:{QUOTE}[)\]])? (?:\|\||\?\?|or) ", _is_secret_argument),
    _Link(rf"(?:'s)?[ \t]{{1,40}}(?:{_LINKING_WORDS}:?[ \t]{{1,40}})?", _is_secret_in_prose),
    _Link(rf" (?:for|of|on|to|in)(?: \S{{1,40}}){{1,5}}?(?: {_LINKING_WORDS}:?|:) ", _is_secret_in_prose),
)

# Compiling the links would slow each start.
_compiled = functools.cache(re.compile)


def find_after_names(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each secret that follows a name. They may overlap."""
    if _RECORD_KEY.fullmatch(text):
        return
    # A search that ignores case is many times slower, and `str.lower` alone can move positions.
    lower_text = text.encode("ascii", errors="replace").lower().decode()
    end = 0
    for ending in _NAME_ENDING.finditer(lower_text):
        if ending.end() < end:
            continue
        name = _name_ending_at(text, ending.end())
        if name.kind == "harmless":
            continue
        for link in _LINKS:
            match = _compiled(link.pattern).match(text, ending.end())
            if match is None:
                continue
            value = read_value(text, match.end())
            if link.is_secret(name, match[0], value) and not likeness.continues_sentence(text, value):
                end = end_of_value(text, match.end())
                yield value.start, end


def _name_ending_at(text: str, position: int) -> _Name:
    window = text[max(position - _LONGEST_NAME, 0) : position]
    before = window.rstrip(_NAME_CHARACTERS)
    name = window[len(before) :]
    if _INSIDE_A_QUALIFIED_NAME.search(before):
        return _Name(name, "harmless", before)
    return _Name(name, _kind_of(name), before)
