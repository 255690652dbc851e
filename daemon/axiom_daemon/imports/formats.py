"""Recognising which formats a file or a folder holds."""

import os

from axiom_client.errors import AxiomError
from axiom_client.protocol.exchange import Source
from axiom_daemon.checks import listing
from axiom_daemon.imports import memrefs
from axiom_daemon.imports.adr import collection
from axiom_daemon.imports.rules import documents
from axiom_daemon.records import layout, reading
from axiom_daemon.records.reading import is_inside
from axiom_daemon.rulefiles import places
from axiom_shims.location import Location, checkout_at, first_line

ADRS = "ADRs"
AXIOM_HUB = "Axiom Hub"
AXIS = "Axis"
AXME = "AXME Code"
JSON = "JSON"
JSON_LINES = "JSON lines"
MEM_REFS = "mem-refs"
MEM_REFS_FILE = "mem-refs file"
RULE_FILE = "rule file"

TOOL_FOLDERS = {".smm": AXIOM_HUB, ".axme-code": AXME, ".axis": AXIS}
_TELLTALE_FILES = {
    AXIOM_HUB: ("decisions.jsonl",),
    AXME: ("safety/rules.yaml", "oracle"),
    AXIS: ("axis.json",),
    MEM_REFS: memrefs.FILES,
}
_SAMPLE_FOLDERS = {"test", "tests", "testdata", "fixtures", "__fixtures__", "examples", "samples", "templates"}
_MOST_FILES = 500_000


def sources_at(path: str, root: str) -> list[Source]:
    """List what can be imported from `path` into the checkout `root`. Each ADR is a source of its own.

    Raises AxiomError if the path is missing, is in `.axiom/`, holds too many files, or is a file in no known format.
    """
    if is_inside(layout.path_of(root).rstrip("/"), path):
        raise AxiomError(f"{path} is this project's own records, which need no import.")
    if not os.path.exists(path):
        raise AxiomError(f"There is no {path}.")
    if not os.path.isdir(path):
        return [_source_of_file(path, root)]
    is_project = path == root or checkout_at(path) is not None
    if not is_project:
        tool = _tool_that_owns(path)
        if tool:
            return [Source(path, tool)]
    return _without_tools_notes(_search_folder(path, is_project=is_project))


def _source_of_file(path: str, root: str) -> Source:
    name = os.path.basename(path).lower()
    if documents.is_rule_file(path, root):
        return Source(path, RULE_FILE)
    if name.endswith(collection.SUFFIXES):
        return Source(path, ADRS)
    if name.endswith(".json"):
        return Source(path, JSON)
    if not name.endswith(".jsonl"):
        raise AxiomError(f"{path} is in no format that Axiom imports. `axiomctl import --help` lists them.")
    folder = os.path.dirname(path)
    first_record = first_line(path).lower()
    if name == "decisions.jsonl" and (folder.endswith("/.smm") or '"uuid"' in first_record):
        return Source(folder, AXIOM_HUB)
    if name in memrefs.FILES or '"ref_type"' in first_record:
        return Source(path, MEM_REFS_FILE)
    return Source(path, JSON_LINES)


def _tool_that_owns(folder: str) -> str | None:
    """Recognise a tool's folder by its name or, for a copy under another name, by its files."""
    if tool := TOOL_FOLDERS.get(os.path.basename(folder)):
        return tool
    for tool, names in _TELLTALE_FILES.items():
        if any(os.path.exists(f"{folder}/{name}") for name in names):
            return tool
    return None


def _search_folder(folder: str, *, is_project: bool) -> list[Source]:
    """Find the sources under a folder. A whole project is searched only in the usual places, and not in its tests' data."""
    names = listing.list_files(checkout_at(folder) or Location(folder, folder))
    if len(names) > _MOST_FILES:
        raise AxiomError(f"{folder} holds over {_MOST_FILES:,} files. Name the folder that has the records.")
    # Git may ignore a tool's folder, and then its files are not among the names.
    tool_by_folder = {name: tool for name, tool in TOOL_FOLDERS.items() if os.path.isdir(f"{folder}/{name}")}
    configured_adr_folder = _configured_adr_folder(folder)
    rule_files = {*places.named_by_hosts(names), *places.rule_files_at(folder, names)}
    sources = []
    for name in names:
        *parents, file_name = name.split("/")
        if is_project and _SAMPLE_FOLDERS.intersection(parents) and name not in rule_files:
            continue
        path = f"{folder}/{name}"
        is_document = file_name.lower().endswith(collection.SUFFIXES)
        if tool_folder := _enclosing_tool_folder(parents):
            tool_by_folder[tool_folder] = TOOL_FOLDERS[os.path.basename(tool_folder)]
        elif file_name in memrefs.FILES and not is_project:
            tool_by_folder["/".join(parents)] = MEM_REFS
        elif name in rule_files or (not is_project and places.is_known_to_hosts(path)):
            sources.append(Source(path, RULE_FILE))
        elif is_document and (not is_project or _is_where_adrs_go(name, configured_adr_folder)):
            sources.append(Source(path, ADRS))
    sources += [Source(f"{folder}/{name}", tool) for name, tool in tool_by_folder.items()]
    return sources


def _configured_adr_folder(folder: str) -> str:
    """Return the folder that adr-tools' `.adr-dir` names, or nothing."""
    try:
        text = reading.read_text(folder, f"{folder}/.adr-dir")
    except reading.Unreadable:
        return ""
    return text.partition("\n")[0].strip().removeprefix("./").strip("/")


def _enclosing_tool_folder(parents: list[str]) -> str | None:
    for depth, parent in enumerate(parents, start=1):
        if parent in TOOL_FOLDERS:
            return "/".join(parents[:depth])
    return None


def _is_where_adrs_go(name: str, configured_folder: str) -> bool:
    *parents, file_name = name.split("/")
    if configured_folder and name.startswith(f"{configured_folder}/"):
        return True
    return file_name.lower().startswith("adr-") or any(collection.FOLDER_NAME.fullmatch(parent) for parent in parents)


def _without_tools_notes(sources: list[Source]) -> list[Source]:
    """Leave out the documents that lie beside another tool's store. They are that tool's notes, not ADRs."""
    notes_folders = []
    for source in sources:
        parent = os.path.dirname(source.path)
        if source.format == MEM_REFS:
            notes_folders.append(f"{parent}/")
        elif source.format == AXIS:
            notes_folders += [f"{parent}/history/", f"{parent}/agent-instructions/"]
    prefixes = tuple(notes_folders)
    return [source for source in sources if not (source.format == ADRS and source.path.startswith(prefixes))]
