"""Recognising secrets in text, both to redact them and to stop an agent from writing them."""

from axiom_daemon.secrets.redaction import (
    MARKER,
    has_secret,
    lines_with_secrets,
    redact,
    redact_all,
    redact_keeping_lines,
    redacted_opening,
    secrets_in,
    strings_in,
    without_keys,
    without_secrets,
)

__all__ = [
    "MARKER",
    "has_secret",
    "lines_with_secrets",
    "redact",
    "redact_all",
    "redact_keeping_lines",
    "redacted_opening",
    "secrets_in",
    "strings_in",
    "without_keys",
    "without_secrets",
]
