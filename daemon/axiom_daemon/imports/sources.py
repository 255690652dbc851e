"""Handing each source of an import to the reader of its format."""

import os
from collections.abc import Callable

from axiom_client.protocol.exchange import Progress, Source
from axiom_daemon.imports import axis, axme, formats, memrefs, own, rulefiles, smm
from axiom_daemon.imports.adr import collection
from axiom_daemon.imports.batch import ImportBatch
from axiom_daemon.records.reading import is_inside

# ADRs and rule files are not listed, because they refer to each other and so are read together.
_READERS: dict[str, Callable[[ImportBatch, str], None]] = {
    formats.AXIOM_HUB: smm.read,
    formats.AXME: axme.read,
    formats.AXIS: axis.read,
    formats.MEM_REFS: memrefs.read,
    formats.MEM_REFS_FILE: memrefs.read_file,
    formats.JSON: own.read_json,
    formats.JSON_LINES: own.read_lines,
}


def find(root: str) -> list[Source]:
    """List what the checkout `root` holds that could be imported, leaving out rule files that state nothing."""
    batch = ImportBatch(root)
    sources = formats.sources_at(root, root)
    rulefiles.read_all(batch, _paths_of(sources, formats.RULE_FILE))
    found = []
    for source in sources:
        if source.format != formats.RULE_FILE or batch.proposals.get(batch.origin(source.path)):
            found.append(source)
    return _for_report(batch, found)


def read(root: str, paths: list[str], report: Callable[[Progress], None]) -> ImportBatch:
    """Read the absolute `paths` into a batch for the checkout `root`, and write nothing.

    Raises AxiomError for a path that cannot be imported at all. Problems with single records are in the batch.
    """
    batch = ImportBatch(root)
    sources_by_path = {path: formats.sources_at(path, root) for path in map(os.path.realpath, paths)}
    total = sum(len(sources) for sources in sources_by_path.values())
    done = 0

    def advance() -> None:
        nonlocal done
        done += 1
        report(Progress("Reading", done, total))

    for path, sources in sources_by_path.items():
        batch.boundary = _boundary(root, path)
        batch.sources += _for_report(batch, sources)
        if adr_paths := _paths_of(sources, formats.ADRS):
            collection.read(batch, adr_paths, advance)
        for source in sources:
            if source.format != formats.ADRS:
                advance()
            if source.format in _READERS:
                _READERS[source.format](batch, source.path)
        rulefiles.read_all(batch, _paths_of(sources, formats.RULE_FILE))
    return batch


def _paths_of(sources: list[Source], source_format: str) -> list[str]:
    return [source.path for source in sources if source.format == source_format]


def _boundary(root: str, path: str) -> str:
    """Choose the folder that reading `path` must stay inside."""
    if is_inside(root, path):
        return root
    if os.path.isfile(path) or os.path.basename(path) in formats.TOOL_FOLDERS:
        return os.path.dirname(path)
    return path


def _for_report(batch: ImportBatch, sources: list[Source]) -> list[Source]:
    """List sources as a report shows them, with each folder of ADRs as one source."""
    shown = []
    for source in sources:
        path = os.path.dirname(source.path) if source.format == formats.ADRS else source.path
        shown.append(Source(batch.display_path(path), source.format))
    return list(dict.fromkeys(shown))
