"""The message that a `git commit` gives, and the branch that a git command makes."""

import os
import re
from collections.abc import Mapping

from axiom_daemon.records.reading import current_text
from axiom_daemon.shell import gitcall, options
from axiom_daemon.shell.command import Command, absolute, is_known

COMMIT_VALUED = "-m -F -C -c -t --message --file --author --date --fixup --squash --template --trailer --cleanup"
_LONG_MESSAGE_OPTION = re.compile(r"^--message(?:=(?=.)|$)")
_ONLY_LISTS_OR_CHANGES = (
    "-d -D --delete -l --list -a --all -r --remotes -v --contains --no-contains --merged --no-merged --points-at -u "
    "--set-upstream-to --unset-upstream --edit-description --show-current --sort --format"
)
_MAKES_NO_COMMIT = "-n --no-commit --abort --quit --skip --show-current-patch"
_BRANCH_TOOLS = ("gh", "glab", "hub", "gt")
_SWITCHES = frozenset(("checkout", "co", "develop", "create"))


def commit_in(command: Command) -> gitcall.GitCall | None:
    """Return the command as a git call, if it makes a commit."""
    call = gitcall.read(command)
    if call is None or call.subcommand != "commit" or "--dry-run" in call.arguments:
        return None
    return call


def replay_in(command: Command) -> gitcall.GitCall | None:
    """Return the command as a git call, if it commits a copy or the reverse of other work."""
    call = gitcall.read(command)
    if call is None or call.subcommand not in ("cherry-pick", "revert", "am"):
        return None
    return None if options.parse(call.arguments).has(_MAKES_NO_COMMIT) else call


def is_place_known(command: Command, script: list[Command]) -> bool:
    """Say whether a git command surely runs in a checkout that exists now, and on a branch that can be told."""
    call = gitcall.read(command)
    if call is None or not is_known(call.folder) or not os.path.isdir(call.folder):
        return False
    for earlier in script[: command.number]:
        if earlier.program in _BRANCH_TOOLS and not _SWITCHES.isdisjoint(earlier.arguments[:2]):
            return False
        earlier_call = gitcall.read(earlier)
        if earlier_call and earlier_call.subcommand in ("init", "flow", "town"):
            return False
    return True


def message_of(command: Command, call: gitcall.GitCall, written: Mapping[str, str]) -> str:
    """Return a commit's message, or nothing unless all of it is known. `written` has the files that the script makes."""
    # With one name for the option, its values keep their order.
    arguments = [_LONG_MESSAGE_OPTION.sub("-m", word) for word in call.arguments]
    parsed = options.parse(arguments, COMMIT_VALUED)
    if parsed.has("--fixup --squash -e --edit"):
        return ""
    paragraphs = parsed.values("-m")
    for name in parsed.values("-F --file")[-1:]:
        path = absolute(call.folder, name)
        text = command.stdin if name in ("-", "/dev/stdin") else written.get(path)
        # An earlier command may be about to write the file that is on disk now.
        if text is None and command.number == 0 and is_known(path):
            text = current_text(path)
        paragraphs.append(text or "")
    if not any(paragraphs):
        return ""
    trailers = [trailer.replace("=", ": ", 1) for trailer in parsed.values("--trailer")]
    if parsed.has("-s --signoff"):
        trailers.append("Signed-off-by: Name <name@example.com>")
    message = "\n\n".join([*paragraphs, "\n".join(trailers)]).strip()
    return message if is_known(message) else ""


def branch_switched_to(command: Command) -> str:
    """Return the branch that a command leaves checked out, or nothing if that is the same or is not known."""
    call = gitcall.read(command)
    branch = gitcall.branch_after(call) if call else None
    return branch if branch and is_known(branch) else ""


def branch_made_by(command: Command) -> str:
    """Return the name that a command gives to a new or renamed branch, or nothing. A remote's name is not new."""
    call = gitcall.read(command)
    if call is None:
        return ""
    names = []
    if call.subcommand in ("checkout", "switch", "worktree"):
        names = options.parse(call.arguments, gitcall.CREATES_BRANCH).values(gitcall.CREATES_BRANCH)
    elif call.subcommand == "branch":
        parsed = options.parse(call.arguments)
        if parsed.has("-m -M --move -c -C --copy"):
            names = parsed.operands[-1:]
        elif not parsed.has(_ONLY_LISTS_OR_CHANGES):
            names = parsed.operands[:1]
    if not names or not is_known(names[-1]):
        return ""
    follows_a_remote_branch = any(f"{remote}/{names[-1]}" in call.arguments for remote in ("origin", "upstream"))
    return "" if follows_a_remote_branch else names[-1]
