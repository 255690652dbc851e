"""Running code straight from the network, and opening files to everyone."""

import re
from collections.abc import Iterator

from axiom_daemon.checks.activity import Activity
from axiom_daemon.guard.context import Objection
from axiom_daemon.shell import inline, options
from axiom_daemon.shell.command import DOWNLOADED, Command

_CLAUSE = re.compile(r"([ugoa]*)([-+=])([rwxXst]*)")


def objections(command: Command, activity: Activity) -> Iterator[Objection]:
    code = inline.code_of(command, activity.scripts) if inline.is_interpreter(command.program) else ""
    if command.words[:1] == (DOWNLOADED,) or code.strip() == DOWNLOADED:
        download = next(
            (" ".join(each.words) for each in activity.commands if each.output == DOWNLOADED), "the download"
        )
        advice = "Save it to a file, read it, and then run the file."
        yield Objection(
            "pipe-to-shell", "deny", download, "This runs code from the network that nobody has seen.", advice
        )
    if any(map(_opens_to_all, _modes(command))):
        reason = "Mode 777 lets every user and process change and run these files."
        yield Objection(
            "chmod-777", "deny", " ".join(command.words), reason, "Use 755, 775 or `u+x`, or change the owner."
        )


def _modes(command: Command) -> list[str]:
    if command.program == "chmod":
        parsed = options.parse(command.arguments, "--reference")
        return [] if parsed.has("--reference") else parsed.operands[:1]
    if command.program in ("mkdir", "install"):
        return options.parse(command.arguments, "-m --mode").values("-m --mode")
    return []


def _opens_to_all(mode: str) -> bool:
    if re.fullmatch(r"=?0*[0-7]?777", mode):
        return True
    others: set[str] = set()
    for who, operator, rights in _CLAUSE.findall(mode):
        if "o" in who or "a" in who:
            given = set(rights.lower())
            others = given if operator == "=" else others | given if operator == "+" else others - given
    return others >= set("rwx")
