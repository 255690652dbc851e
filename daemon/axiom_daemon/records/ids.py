"""Short ids that people can read out and type, and the hashes that name revisions."""

import hashlib
import os
import re
from collections.abc import Collection

import msgspec
from msgspec import Struct

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.loose import FieldError
from axiom_client.text import one_line

# No vowels, so an id spells no word; it opens with a letter, so nothing reads it as a number.
_LETTERS = "bcdfghjkmnpqrstvwxyz"
_SYMBOLS = _LETTERS + "0123456789"
_VALID = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")


def _spell(entropy: bytes) -> str:
    number, first = divmod(int.from_bytes(entropy), len(_LETTERS))
    return _LETTERS[first] + "".join(_SYMBOLS[number // len(_SYMBOLS) ** place % len(_SYMBOLS)] for place in range(7))


def random_id() -> str:
    return _spell(os.urandom(16))


def derived_id(source: str) -> str:
    return _spell(hashlib.sha256(source.encode()).digest())


def revision(record: Struct, fields: tuple[str, ...]) -> str:
    return hashlib.sha256(msgspec.json.encode([getattr(record, name) for name in fields])).hexdigest()[:16]


def check_id(field: str, text: str) -> str:
    if not _VALID.fullmatch(tidy := text.strip().lower()):
        raise FieldError(field, f"`{field}` must be up to 64 letters, digits, dots and dashes, not `{text[:70]}`.")
    return tidy


def complete(prefix: str, ids: Collection[str], noun: str, listing: str) -> str:
    """The one id that starts with `prefix`. The error for none names `listing` as the place to look."""
    typed = prefix.strip().strip("[]`")
    prefix = typed.lower()
    if not prefix:
        raise UsageError(f"The {noun} id is empty. {listing}")
    matches = [each for each in (typed, prefix) if each in ids][:1] or sorted(
        each for each in ids if each.lower().startswith(prefix)
    )
    if not matches:
        raise AxiomError(f"There is no {noun} `{one_line(prefix, 70)}`. {listing}")
    if len(matches) > 1:
        raise AxiomError(f"`{prefix}` starts {len(matches)} {noun} ids ({', '.join(matches[:5])}). Type more of it.")
    return matches[0]
