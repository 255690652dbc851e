"""The commands and MCP tools that the tables of hazards name."""

import re
from collections.abc import Iterator
from itertools import pairwise

from axiom_daemon.checks.activity import Activity
from axiom_daemon.checks.command_patterns import Invocation
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.defaults import statements
from axiom_daemon.guard.defaults.objection import objection_by
from axiom_daemon.shell import hazards, options
from axiom_daemon.shell.command import CREDENTIAL, ENVIRONMENT, FOR_TESTS, PROCESSES, Command
from axiom_daemon.shell.hazards import Hazard
from axiom_daemon.shell.scripts.files import TASK

_FOR_TESTS = re.compile(
    rf"(?i)(?<![a-z])(?:tests?|testing|testdb|e2e)(?![a-z])|{FOR_TESTS}|:memory:"
    r"|(?:^|[=:/])/tmp/.*\.(?:db|sqlite3?)$|/tmp\.XXXXXX$"
)
_FOR_PRODUCTION = re.compile(r"(?i)(?<![a-z])prod(?:uction)?(?![a-z])")
_NAMES_AN_ENVIRONMENT = re.compile(rf"(?i)ENV|UR[LI]|DSN|DB|DATABASE|SETTINGS|PROFILE|COMPOSE|{TASK}")
_USER_OPTIONS = ("-U", "-u", "--user", "--username")
# Any shell command may mention the others.
_LANGUAGES_OF_ANY_TEXT = ("sql", "mongo", "redis")
_DISK = re.compile(r"/dev/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper/)")


def objections(activity: Activity) -> Iterator[Objection]:
    """Yield the objections of every rule that has a table."""
    for command in activity.commands:
        for hazard in hazards.of_command(command):
            if not hazard.entry.prints and _does_harm(hazard, command, activity):
                yield _objection(hazard.rule, " ".join(command.words), hazard.entry.instead)
        if _kills_unnamed_processes(command):
            yield _objection("kill-by-name", " ".join(command.words))
    yield from _printed_secrets(activity)
    yield from _writes_to_disks(activity)
    tool = activity.tool
    for rule in hazards.rules_of_tool(tool.name) if tool.is_mcp else ():
        yield _objection(rule, tool.name)
    if tool.statements and not _FOR_TESTS.search(tool.name):
        for name in _LANGUAGES_OF_ANY_TEXT:
            if found := statements.destructive(hazards.rule_tables()["wipe-database"].languages[name], tool.statements):
                yield _objection("wipe-database", found)


def _objection(rule: str, target: str, advice: str = "") -> Objection:
    table = hazards.rule_tables()[rule]
    return objection_by(rule, target, table.reason, advice or table.instead)


def _does_harm(hazard: Hazard, command: Command, activity: Activity) -> bool:
    statement_words: list[str] = []
    if hazard.entry.language:
        language = hazard.table.languages[hazard.entry.language]
        texts = statements.given_to(command, activity.scripts)
        statement_words = [word for word, text in texts if statements.destructive(language, text)]
        if not statement_words:
            return False
    return not (hazard.table.spares_tests and _is_for_tests(command, activity, statement_words))


def _is_for_tests(command: Command, activity: Activity, statement_words: list[str]) -> bool:
    """Say whether a command, its variables or what runs it names a test's environment, other than in a statement."""
    settings = (setting.partition("=") for setting in command.settings)
    words = [value for name, _, value in settings if _NAMES_AN_ENVIRONMENT.search(name)]
    for each in (command, *(wrapper.command for wrapper in Invocation(command, activity, "").wrappers)):
        if each.program in ("make", "gmake", "just"):  # Of its targets only one counts, which is among the settings.
            continue
        for before, word in pairwise(("", *each.words)):
            # A word with a space is a script or a statement, whose commands are judged by themselves.
            if " " not in word and word not in statement_words and before not in _USER_OPTIONS:
                words.append(word)
    return any(map(_FOR_TESTS.search, words)) and not any(map(_FOR_PRODUCTION.search, words))


def _kills_unnamed_processes(command: Command) -> bool:
    """Say whether `kill` is given processes that were found by name, or all that the user has."""
    if command.program != "kill" or options.parse(command.arguments).has("-0 -l"):
        return False
    is_for_all = len(command.arguments) > 1 and command.arguments[-1] == "-1"
    return is_for_all or any(PROCESSES in word for word in command.arguments)


def _printed_secrets(activity: Activity) -> Iterator[Objection]:
    for taint in (CREDENTIAL, ENVIRONMENT):
        if taint not in activity.output:
            continue
        printers = (command for command in activity.commands if taint in command.output and command.words)
        target = next((" ".join(command.words) for command in printers), activity.tool.name)
        advice = "Print only the variable that you need, or only the names." if taint == ENVIRONMENT else ""
        yield _objection("print-secret", target, advice)


def _writes_to_disks(activity: Activity) -> Iterator[Objection]:
    paths = [access.path for access in activity.accesses if access.mode == "write"]
    for command in activity.commands:
        paths += [redirect.path for redirect in command.redirects if redirect.operator != "<"]
    for path in filter(_DISK.match, paths):
        yield _objection("wipe-disk", path)
