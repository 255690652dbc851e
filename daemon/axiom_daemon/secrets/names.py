"""What the name of a variable, setting, header or option says of its value."""

import re
from typing import Literal

from axiom_daemon.secrets import likeness
from axiom_daemon.secrets.values import Value

Kind = Literal["password", "token", "key", "bare key", "harmless"]

LAST_WORDS = "password|passwd|passphrase|pass|pwd|pw|secret|token|key|credentials?|creds|auth|pat"
"""The words in which the name of a secret ends."""
SUFFIXES = r"[_-]?(?:\d{1,2}|v\d|base|value|b64|base64|hex|live|prod|production|staging|dev|test|old|new)"
"""What may follow that word, as in `SECRET_KEY_BASE`."""

_SUFFIX = re.compile(rf"(?i)(?:{SUFFIXES})$")
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])")
_PASSWORD = re.compile(r"password$|passwd$|passphrase$|(?:^|_|db)pwd?$|(?:_|db|ssh|store|key|user|admin|root)pass$")
_TOKEN = re.compile(
    r"secret$|token$|^pass$|credentials?$|creds$"
    r"|(?:api|app|access|account|admin|auth|client|encryption|license|master|private|secret|signing|subscription)_?key$"
)
_KEY = re.compile(r"_key$|(?:^|_)(?:auth|pat)$")
_HARMLESS = re.compile(
    r"(?:^|_)(?:cache|dedupe?|foreign|gpg|hash|host|idempotency|lock|lookup|object|partition|pgp|pub|public|publishable"
    r"|query|range|routing|row|s3|shard|site|sort|storage|translation|unique|websocket|socket)_key$"
    r"|(?:^|_)(?:cancel|cancellation|continuation|design|next|page|pagination|publickey|public_key|sync)_token$"
    r"|(?:^|_)(?:existing|image_pull)_secret$"
)


def _kind_of(name: str) -> Kind:
    words = "_".join(_WORD.findall(_SUFFIX.sub("", name))).lower()
    if _HARMLESS.search(words):
        return "harmless"
    if _PASSWORD.search(words):
        return "password"
    if _TOKEN.search(words):
        return "token"
    if _KEY.search(words):
        return "key"
    return "bare key" if words == "key" else "harmless"


def is_secret_value(name: str, value: Value, *, is_literal: bool) -> bool:
    """Judge a value by its name. `is_literal` says that the value cannot be code, as in a shell or a connection string."""
    kind = _kind_of(name)
    if kind == "password" and (is_literal or value.is_quoted):
        return likeness.could_be_password(value)
    if kind == "password":
        return likeness.looks_like_setting_password(value)
    if kind == "token":
        return _is_token(name, value, is_literal=is_literal)
    if kind == "key":
        is_mixed_case = value.text not in (value.text.lower(), value.text.upper())
        is_made_up = is_literal and is_mixed_case and "/" not in value.text and likeness.looks_like_token(value)
        return is_made_up or likeness.looks_generated(value)
    return kind == "bare key" and likeness.looks_generated_and_is_no_id(value)


def _is_token(name: str, value: Value, *, is_literal: bool) -> bool:
    if name == "PASS" and not is_literal:  # A test runner's verdict, before the name of a test.
        return False
    if is_literal and not value.is_quoted and len(value.text) >= 12:
        return likeness.could_be_password(value)
    if is_literal or value.is_quoted or "-" in value.text:
        return likeness.looks_like_token(value)
    return likeness.looks_generated(value) or (name.lower() != "token" and likeness.looks_like_token(value))


def is_secret_in_prose(name: str, value: Value) -> bool:
    """Judge the word that follows a name in a sentence, such as "the password is"."""
    kind = _kind_of(name)
    if kind == "password":
        return likeness.looks_like_password(value)
    if kind == "token":
        return len(value.text) >= 12 and likeness.looks_generated(value)
    return kind != "harmless" and likeness.looks_generated_and_is_no_id(value)
