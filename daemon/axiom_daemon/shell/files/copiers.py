"""Programs that copy, move or link files."""

import os
from collections.abc import Iterator

from axiom_daemon.shell import options
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import SOME, Command

PROGRAMS = options.valued_by_program(
    {
        "cp mv ln": "-t -S --target-directory",
        "install": "-t -m -o -g -S --target-directory --mode",
        "scp": "-i -P -o -F -J",
        "rsync": "-e -f --rsh --exclude --include --filter --exclude-from --files-from",
    }
)
"""Each program, with its options that take a value."""


def accesses(command: Command, budget: Budget) -> Iterator[Access]:
    """Yield what one of PROGRAMS does to its local sources and targets. Raises TooComplex."""
    program = command.program
    parsed = options.parse(command.arguments, PROGRAMS[program])
    if program == "rsync" and parsed.has("-n --dry-run"):
        return
    target_folders = parsed.values("-t --target-directory")
    sources = parsed.operands if target_folders else parsed.operands[:-1]
    targets = target_folders or parsed.operands[-1:]
    needs_folder = bool(target_folders) or len(sources) > 1
    deletes_extra_files = program == "rsync" and any(name.startswith("--del") for name in parsed.options)

    for source in sources:
        name = os.path.basename(source.rstrip("/"))
        for target in targets:
            budget.spend_steps()
            budget.spend_characters(len(source) + len(target))
            if program != "ln" and not _is_remote(source):
                yield Access("read", source, is_recursive=True)
            if program == "mv":
                yield Access("delete", source)
            if _is_remote(target):
                continue
            if deletes_extra_files:
                yield Access("delete", f"{target}/{SOME}", is_recursive=True)
            is_folder = needs_folder or target.endswith("/") or os.path.isdir(command.path(target))
            path = f"{target}/{name}" if is_folder else target
            keeps_existing_file = parsed.has("-n --no-clobber") and os.path.lexists(command.path(path))
            if not keeps_existing_file:
                yield Access("write", path, source=command.path(source))


def _is_remote(word: str) -> bool:
    return ":" in word.partition("/")[0]
