"""A pack's copy: `.axiom/packs/NAME/`, laid out as `.axiom/` is, with a `pack.toml` that pins it."""

import re
from collections.abc import Mapping

import msgspec
from msgspec import Struct

from axiom_client.errors import UsageError
from axiom_client.protocol.packs import PackSource
from axiom_client.text import one_line
from axiom_daemon.records import memory
from axiom_daemon.records.ids import file_digest
from axiom_daemon.records.reading import Unreadable, parse_toml

FOLDER = "packs"
PIN = "pack.toml"
_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,39}")
_HEADING = "# Written by `axiomctl packs`. Change neither this file nor any other in its folder.\n"


class Pin(Struct, frozen=True):
    """Where a copy came from, and what its files held."""

    source: PackSource
    digests: dict[str, str]
    """By each file's name in the pack."""


def is_pack_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text))


def check_name(text: str) -> str:
    """Return a pack's name in lower case. Raises UsageError if no folder should be called so."""
    name = text.strip().lower()
    if not is_pack_name(name):
        raise UsageError(f"`{one_line(text, 70)}` cannot name a pack. Give --name up to 40 letters, digits and dashes.")
    return name


def split(name: str) -> tuple[str, str]:
    """Return the pack that a file under `.axiom/` is in, or nothing, and the file's name within that."""
    if not name.startswith(f"{FOLDER}/"):
        return "", name
    pack, _, inner_name = name.removeprefix(f"{FOLDER}/").partition("/")
    return pack, inner_name


def pack_of(name: str) -> str:
    """Return the pack that a file under `.axiom/` is in, or nothing."""
    return split(name)[0]


def name_in(pack: str, inner_name: str = "") -> str:
    """Return the name under `.axiom/` of one of a pack's files, or of its folder with a slash at the end."""
    return f"{FOLDER}/{pack}/{inner_name}"


def refuse_change(name: str, what: str = "") -> None:
    """Raise UsageError if a file is a pack's. `what` is what to call its record."""
    pack, inner_name = split(name)
    if not pack:
        return
    advice = (
        "A person can depart from a pack's decision with `axiomctl waive ID PATH`, or "
        "`axiomctl resolve CONFLICT --exception ID`."
    )
    if inner_name.startswith(f"{memory.FOLDER}/"):
        what = what or "That memory"
        advice = f"Change it there, then run `axiomctl packs update {pack}`."
    raise UsageError(f"{what or 'That'} comes from the pack {pack}, which only its source can change. {advice}")


def pin_for(pack: str, source: PackSource, texts: Mapping[str, str]) -> Pin:
    """Return the pin of a pack whose files have these texts, by their names in the pack."""
    return Pin(source, {name: file_digest(name_in(pack, name), text) for name, text in sorted(texts.items())})


def render(pin: Pin) -> str:
    """Return the text of `pack.toml`."""
    import tomlkit  # Slow to import, and rarely needed.

    # Not a table, since secret scanners take `"api-key.md" = "3fa9…"` for a credential.
    files = tomlkit.array().multiline(True)
    files.extend(f"{digest} {name}" for name, digest in pin.digests.items())
    return _HEADING + tomlkit.dumps(msgspec.to_builtins(pin.source) | {"files": files})


def parse(text: str) -> Pin:
    """Read `pack.toml`. Raises Unreadable."""
    fields = parse_toml(text)
    try:
        source = msgspec.convert(fields, PackSource)
        lines = msgspec.convert(fields.get("files"), list[str])
    except msgspec.ValidationError as error:
        raise Unreadable(f"this is not as `axiomctl packs` wrote it ({error}). Restore it with git.") from error
    digests = {}
    for line in lines:
        digest, _, name = line.partition(" ")
        digests[name] = digest
    return Pin(source, digests)


def check_unedited(pin: Pin | None, name: str, digest: str | None) -> None:
    """Raise Unreadable unless one of a pack's files is as its pin says. None stands for no pin, or no such file."""
    pack, inner_name = split(name)
    if pin is None:
        if digest is not None:
            raise Unreadable(f"the pack {pack} has no readable {PIN}. Restore that with git, or remove the pack.")
        return
    pinned = pin.digests.get(inner_name)
    if pinned == digest:
        return
    deed = "edited"
    if pinned is None:
        deed = "added"
    elif digest is None:
        deed = "deleted"
    raise Unreadable(
        f"it was {deed} by hand, in the copy of the pack {pack}. Undo that with git, or replace the whole copy "
        f"with the source's latest by `axiomctl packs update {pack}`."
    )
