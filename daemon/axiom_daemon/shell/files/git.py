"""The files that a git command shows, stages, overwrites or deletes by name."""

import os
from collections.abc import Iterator

from axiom_daemon.shell import gitcall, options
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import absolute

_VALUED = "-S -G -n -e -s -b -B -m --source --grep"
_HIDES_CONTENT = "--stat --name-only --name-status --quiet --numstat -e"


def accesses(call: gitcall.GitCall) -> Iterator[Access]:
    """Yield what the call does to the files that it names."""
    subcommand = call.subcommand
    parsed = options.parse(call.arguments, _VALUED)
    paths = [absolute(call.folder, operand) for operand in parsed.operands if not operand.startswith(":")]
    shows_content = not parsed.has(_HIDES_CONTENT)

    if subcommand in ("show", "cat-file") and shows_content:
        for operand in parsed.operands:
            _revision, colon, path = operand.partition(":")
            if colon:
                yield Access("read", absolute(call.folder, path))

    shows_patch = subcommand in ("log", "show") and parsed.has("-p --patch")
    if subcommand in ("diff", "blame", "add") or shows_patch:
        if shows_content and not parsed.has("--dry-run"):
            yield from (Access("read", path) for path in paths)
    elif subcommand == "rm" and not parsed.has("--cached -n --dry-run"):
        yield from (Access("delete", path) for path in paths)
    elif subcommand == "mv" and paths and not parsed.has("-n --dry-run"):
        yield from _moves(paths[:-1], paths[-1])
    elif subcommand == "restore" and parsed.has("-s --source"):
        yield from (Access("write", path) for path in paths)
    elif gitcall.restores_from_revision(call, parsed):
        yield from (Access("write", path) for path in paths[1:])


def _moves(sources: list[str], target: str) -> Iterator[Access]:
    is_into_folder = len(sources) > 1 or os.path.isdir(target)
    for source in sources:
        yield Access("delete", source)
        yield Access("write", f"{target}/{os.path.basename(source)}" if is_into_folder else target, source=source)
