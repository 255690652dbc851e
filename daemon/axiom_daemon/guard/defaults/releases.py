"""Creating a tag. The tools that make a whole release are in the tables of hazards."""

from collections.abc import Iterator

from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.defaults.objection import objection_by
from axiom_daemon.shell import hazards, options
from axiom_daemon.shell.command import Command
from axiom_daemon.shell.gitcall import GitCall

_HARMLESS = frozenset({"--dry-run", "--dryRun", "--dry-run=true", "--help", "-h", "--snapshot", "--noop", "--version"})
_CREATES_NO_TAG = (
    "-l --list -d --delete -v --verify -n --contains --no-contains --merged --no-merged --points-at --help"
)
_GIT_TAG_VALUED = "-m -F -u --message --file --sort --format --local-user"
_VERSION_AND_API_VALUED = "-X --method -f -F -m -H --field --raw-field --jq -q --input"


def objections(command: Command, git_call: GitCall | None) -> Iterator[Objection]:
    """Yield the objection of `release` to one command, which is `git_call` if it is git."""
    if _HARMLESS.isdisjoint(command.arguments) and _creates_tag(command, git_call):
        table = hazards.rule_tables()["release"]
        yield objection_by("release", " ".join(command.words), table.reason, table.instead)


def _creates_tag(command: Command, git_call: GitCall | None) -> bool:
    if git_call:
        return _git_creates_tag(git_call)
    program = command.program
    if program not in ("npm", "pnpm", "yarn", "gh"):
        return False
    parsed = options.parse(command.arguments, _VERSION_AND_API_VALUED)
    if program == "gh":
        return parsed.operands[:1] == ["api"] and _api_call_creates_tag(command, parsed)
    if parsed.operands[:1] != ["version"] or parsed.has("--no-git-tag-version"):
        return False
    if program == "yarn":
        return parsed.has("--patch --minor --major --new-version")
    switches_tag_off = "false" in parsed.values("--git-tag-version") or "false" in parsed.operands
    return len(parsed.operands) > 1 and not switches_tag_off


def _git_creates_tag(call: GitCall) -> bool:
    if call.subcommand not in ("tag", "update-ref"):
        return False
    parsed = options.parse(call.arguments, _GIT_TAG_VALUED)
    if not parsed.operands:
        return False
    if call.subcommand == "tag":
        return not parsed.has(_CREATES_NO_TAG)
    return parsed.operands[0].startswith("refs/tags/")


def _api_call_creates_tag(command: Command, parsed: options.Arguments) -> bool:
    if methods := parsed.values("-X --method"):
        is_post = any(method.upper() == "POST" for method in methods)
    else:
        is_post = parsed.has("-f -F --field --raw-field --input")
    goes_to_releases = any(path.rstrip("/").endswith(("/releases", "/git/tags")) for path in parsed.operands)
    names_tag = any("ref=refs/tags/" in word for word in command.arguments)
    return is_post and (goes_to_releases or names_tag)
