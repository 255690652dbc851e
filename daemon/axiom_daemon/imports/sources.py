"""Recognising what a path holds, and handing each part to its reader."""

import os
from collections.abc import Callable, Iterator

from axiom_client.errors import AxiomError
from axiom_client.protocol.exchange import Progress, Source
from axiom_daemon.checks import tree
from axiom_daemon.imports import axis, axme, memrefs, own, rulefiles, smm
from axiom_daemon.imports.adr import collection
from axiom_daemon.imports.batch import ImportBatch
from axiom_daemon.records import layout
from axiom_daemon.records.reading import is_inside
from axiom_shims.location import Location, checkout_at, first_line

_ADRS, _RULE_FILE = "ADRs", "rule file"
_TOOL_FOLDERS = {".smm": "Axiom Hub", ".axme-code": "AXME Code", ".axis": "Axis"}
_READERS: dict[str, Callable[[ImportBatch, str], None]] = {
    "Axiom Hub": smm.read,
    "AXME Code": axme.read,
    "Axis": axis.read,
    "mem-refs": memrefs.read,
    "mem-refs file": memrefs.read_file,
    "JSON": own.read_json,
    "JSON lines": own.read_lines,
    _RULE_FILE: rulefiles.read,
}
_NOT_THE_PROJECTS = {"test", "tests", "testdata", "fixtures", "__fixtures__", "examples", "samples", "templates"}
_MOST_FILES = 500_000


def _tool_at(folder: str) -> str | None:
    """By its name or, for a copy under another, by what is in it."""
    signs = {
        "Axiom Hub": ["decisions.jsonl"],
        "AXME Code": ["safety/rules.yaml", "oracle"],
        "Axis": ["axis.json"],
        "mem-refs": memrefs.FILES,
    }
    found = (tool for tool, names in signs.items() if any(os.path.exists(f"{folder}/{name}") for name in names))
    return _TOOL_FOLDERS.get(os.path.basename(folder)) or next(found, None)


def _of_file(path: str) -> Source:
    name = os.path.basename(path).lower()
    if rulefiles.NAME.fullmatch(path):
        return Source(path, _RULE_FILE)
    if name.endswith(collection.SUFFIXES):
        return Source(path, _ADRS)
    if name.endswith(".jsonl"):
        folder, opening = os.path.dirname(path), first_line(path).lower()
        if name == "decisions.jsonl" and (folder.endswith("/.smm") or '"uuid"' in opening):
            return Source(folder, "Axiom Hub")
        return Source(path, "mem-refs file" if name in memrefs.FILES or '"ref_type"' in opening else "JSON lines")
    if name.endswith(".json"):
        return Source(path, "JSON")
    raise AxiomError(f"{path} is in no format that Axiom imports. `axiomctl import --help` lists them.")


def _in_folder(folder: str, *, is_project: bool) -> Iterator[Source]:
    """A whole project is searched only in the usual places, and not in its tests' data."""
    if not is_project and (tool := _tool_at(folder)):
        yield Source(folder, tool)
        return
    names = tree.files_of(checkout_at(folder) or Location(folder, folder))
    if len(names) > _MOST_FILES:
        raise AxiomError(f"{folder} holds over {_MOST_FILES:,} files. Name the folder that has the records.")
    tools = {
        name: tool for name, tool in _TOOL_FOLDERS.items() if os.path.isdir(f"{folder}/{name}")
    }  # Git may ignore them.
    stated = first_line(f"{folder}/.adr-dir").strip().removeprefix("./").strip("/")
    for name in names:
        *parents, file = name.split("/")
        inside = next((count for count, each in enumerate(parents, start=1) if each in _TOOL_FOLDERS), 0)
        if is_project and _NOT_THE_PROJECTS.intersection(parents):
            continue
        if inside or (file in memrefs.FILES and not is_project):
            tools["/".join(parents[: inside or None])] = _TOOL_FOLDERS[parents[inside - 1]] if inside else "mem-refs"
        elif rulefiles.NAME.fullmatch(f"{folder}/{name}"):
            yield Source(f"{folder}/{name}", _RULE_FILE)
        elif file.lower().endswith(collection.SUFFIXES) and (
            not is_project
            or any(map(collection.FOLDER_NAME.fullmatch, parents))
            or file.lower().startswith("adr-")
            or (stated and name.startswith(f"{stated}/"))
        ):
            yield Source(f"{folder}/{name}", _ADRS)
    yield from (Source(f"{folder}/{name}", tool) for name, tool in tools.items())


def _parts_of(path: str, root: str) -> list[Source]:
    if is_inside(layout.path_of(root).rstrip("/"), path):
        raise AxiomError(f"{path} is this project's own records, which need no import.")
    if not os.path.exists(path):
        raise AxiomError(f"There is no {path}.")
    if not os.path.isdir(path):
        return [_of_file(path)]
    parts = list(_in_folder(path, is_project=path == root or checkout_at(path) is not None))
    # Another tool's notes lie beside its store, and are not ADRs.
    beside = tuple(f"{os.path.dirname(each.path)}/" for each in parts if each.format == "mem-refs")
    beside += tuple(
        f"{os.path.dirname(e.path)}/{name}/"
        for e in parts
        if e.format == "Axis"
        for name in ("history", "agent-instructions")
    )
    return [each for each in parts if not (each.format == _ADRS and each.path.startswith(beside))]


def _summed_up(haul: ImportBatch, parts: list[Source]) -> list[Source]:
    """ADRs by their folder."""
    places = (
        Source(haul.shown(os.path.dirname(each.path) if each.format == _ADRS else each.path), each.format)
        for each in parts
    )
    return list(dict.fromkeys(places))


def find(root: str) -> list[Source]:
    """Leaves out a rule file that states nothing."""
    haul, parts = ImportBatch(root), _parts_of(root, root)
    for part in (each for each in parts if each.format == _RULE_FILE):
        rulefiles.read(haul, part.path)
    return _summed_up(
        haul, [each for each in parts if each.format != _RULE_FILE or haul.proposals.get(haul.origin(each.path))]
    )


def read(root: str, paths: list[str], report: Callable[[Progress], None]) -> ImportBatch:
    """It only reads. `paths` are absolute."""
    haul, done = ImportBatch(root), 0
    given = {path: _parts_of(path, root) for path in map(os.path.realpath, paths)}
    total = sum(map(len, given.values()))

    def advance() -> None:
        nonlocal done
        report(Progress("Reading", done := done + 1, total))

    for path, parts in given.items():
        is_tool_or_file = os.path.isfile(path) or os.path.basename(path) in _TOOL_FOLDERS
        haul.boundary = root if is_inside(root, path) else os.path.dirname(path) if is_tool_or_file else path
        haul.sources += _summed_up(haul, parts)
        if records := [each.path for each in parts if each.format == _ADRS]:
            collection.read(haul, records, advance)
        for part in (each for each in parts if each.format != _ADRS):
            advance()
            _READERS[part.format](haul, part.path)
    return haul
