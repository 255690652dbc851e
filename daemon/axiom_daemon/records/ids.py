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
_ID_CHARACTERS = 8
_VALID = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")


def _spell(entropy: bytes) -> str:
    number, index = divmod(int.from_bytes(entropy), len(_LETTERS))
    spelled = _LETTERS[index]
    while len(spelled) < _ID_CHARACTERS:
        number, index = divmod(number, len(_SYMBOLS))
        spelled += _SYMBOLS[index]
    return spelled


def random_id() -> str:
    """Return a new id. None has `pw`, since the word after such a name may be redacted as a password."""
    while True:
        new_id = _spell(os.urandom(16))
        if "pw" not in new_id:
            return new_id


def derived_id(source: str) -> str:
    """Return the id that `source` has on every machine. It may be a file's name that is not UTF-8."""
    return id_of_content(source.encode(errors="surrogatepass"))


def id_of_content(content: bytes) -> str:
    return _spell(hashlib.sha256(content).digest())


def revision(record: Struct, fields: tuple[str, ...]) -> str:
    """Hash these fields of the record, in this order."""
    values = [getattr(record, name) for name in fields]
    return hashlib.sha256(msgspec.json.encode(values)).hexdigest()[:16]


def check_id(field: str, text: str) -> str:
    """Return the id that a file gives in `field`, in lower case. Raises FieldError if it is no valid id."""
    tidy_id = text.strip().lower()
    if not _VALID.fullmatch(tidy_id):
        raise FieldError(field, f"`{field}` must be up to 64 letters, digits, dots and dashes, not `{text[:70]}`.")
    return tidy_id


def _as_typed(prefix: str) -> str:
    return prefix.strip().strip("[]`")


def starting_with(prefix: str, ids: Collection[str]) -> list[str]:
    """List, in order, the ids that start with `prefix`, in any letter case. An empty one starts none."""
    start = _as_typed(prefix).lower()
    return sorted(known_id for known_id in ids if start and known_id.lower().startswith(start))


def complete(prefix: str, ids: Collection[str], noun: str, listing: str) -> str:
    """Return the one id that is `prefix` or starts with it.

    Raises AxiomError if several do, or none. The message for none ends with `listing`, which says where to look.
    """
    typed = _as_typed(prefix)
    prefix = typed.lower()
    if not prefix:
        raise UsageError(f"The {noun} id is empty. {listing}")
    if typed in ids:
        return typed
    if prefix in ids:
        return prefix
    matches = starting_with(prefix, ids)
    if not matches:
        raise AxiomError(f"There is no {noun} `{one_line(prefix, 70)}`. {listing}")
    if len(matches) > 1:
        raise AxiomError(f"`{prefix}` starts {len(matches)} {noun} ids ({', '.join(matches[:5])}). Type more of it.")
    return matches[0]


def file_digest(name: str, text: str) -> str:
    """Hash a record file's name and text."""
    return hashlib.sha256(f"{name}\0{text}".encode()).hexdigest()[:24]
