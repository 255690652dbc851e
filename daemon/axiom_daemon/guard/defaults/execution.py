"""Running code straight from the network, and opening files to everyone."""

import re
from collections.abc import Iterator

from axiom_daemon.checks.activity import Activity
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.defaults.objection import objection_by
from axiom_daemon.secrets import redacted_opening
from axiom_daemon.shell import inline, options
from axiom_daemon.shell.command import DOWNLOADED, Command

_OCTAL_777 = re.compile(r"=?0*[0-7]?777")
# Without the look-behind, a long run of letters would be read again from each of them.
_MODE_CLAUSE = re.compile(r"(?<![ugoa])([ugoa]*+)([-+=])([rwxXst]*)")
# More than any message shows. Each command that runs a download gets a copy.
_MAX_DOWNLOAD_CHARACTERS = 2000


def objections(command: Command, activity: Activity) -> Iterator[Objection]:
    """Yield the objections of `pipe-to-shell` and `chmod-777` to one command."""
    if _runs_download(command, activity):
        reason = "This runs code from the network that nobody has seen."
        advice = "Save it to a file, read it, and then run the file."
        yield objection_by("pipe-to-shell", _first_download(activity), reason, advice)
    if any(_opens_to_all(mode) for mode in _modes(command)):
        reason = "Mode 777 lets every user and process change and run these files."
        advice = "Use 755, 775 or `u+x`, or change the owner."
        yield objection_by("chmod-777", " ".join(command.words), reason, advice)


def _runs_download(command: Command, activity: Activity) -> bool:
    if command.words[:1] == (DOWNLOADED,):
        return True
    return inline.is_interpreter(command.program) and inline.code_of(command, activity.scripts).strip() == DOWNLOADED


def _first_download(activity: Activity) -> str:
    for command in activity.commands:
        if command.output == DOWNLOADED:
            return redacted_opening(" ".join(command.words), _MAX_DOWNLOAD_CHARACTERS)
    return "the download"


def _modes(command: Command) -> list[str]:
    """List the file modes that the command sets."""
    if command.program == "chmod":
        parsed = options.parse(command.arguments, "--reference")
        return [] if parsed.has("--reference") else parsed.operands[:1]
    if command.program in ("mkdir", "install"):
        return options.parse(command.arguments, "-m --mode").values("-m --mode")
    return []


def _opens_to_all(mode: str) -> bool:
    if _OCTAL_777.fullmatch(mode):
        return True
    rights_of_others: set[str] = set()
    for who, operator, letters in _MODE_CLAUSE.findall(mode):
        if "o" not in who and "a" not in who:
            continue
        rights = set(letters.lower())
        if operator == "=":
            rights_of_others = rights
        elif operator == "+":
            rights_of_others.update(rights)
        else:
            rights_of_others.difference_update(rights)
    return rights_of_others.issuperset("rwx")
