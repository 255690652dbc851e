"""Turning a prohibition into a guard rule, where a rule can say exactly the same."""

import re

from msgspec.structs import replace

from axiom_client.protocol.loose import FieldError
from axiom_client.protocol.rules import Rule
from axiom_client.text import slug
from axiom_daemon.imports.statements import NEVER
from axiom_daemon.records.matching import BadPattern, CommandSet
from axiom_daemon.records.scope import check_globs

_LIST_OF_CODE = r"(?P<targets>(?:`[^`]+`(?:,? (?:or|and|nor) |, |/)?)+)"
_RUNS = re.compile(rf"(?i){NEVER} (?:(?P<run>run|running|execute|invoke)|use|using) {_LIST_OF_CODE}(?P<rest>.*)")
_TOUCHES = re.compile(
    rf"(?i){NEVER} (?:manually |directly |hand-)?(?P<verbs>(?:(?:edit|modify|change|touch|write to|delete|read"
    r"|open)(?:ing)?(?:, | or | and )?)+) "
    rf"(?:(?:any |the |generated )*(?:files?|code|anything) (?:in|under|inside) )?(?:the )?{_LIST_OF_CODE}(?P<rest>.*)"
)
# After these, the prohibition is still absolute. Anything else, such as "on main" or "without asking", narrows it.
_ABSOLUTE = re.compile(
    r"(?i) ?(?:folder|directory|files?)? ?(?:directly|manually|by hand|yourself|here|ever|in this \w+)? ?(?:$"
    r"|[.!;:(—–-]|, (?:use|it|they|run)|because|as |since)"
)
_ASKS = re.compile(r"(?i).*\b(?:without|unless)\b.*\b(?:ask|approv|permi|confirm|told|request|instruct)")
_PROGRAMS = frozenset(
    "git npm npx yarn pnpm bun pip pip3 uv poetry conda cargo go docker kubectl terraform helm make sudo rm gh aws".split()
)
_COMMAND = re.compile(r"[\w./-]+(?: [^<>{}]+)?")
_PATH = re.compile(r"[^\s()<>]*(?:[/*]|\.\w{1,8}$)[^\s()<>]*")


def rule_for(statement: str) -> Rule | None:
    """Build the guard rule that says just what a prohibition says, or return None if no rule can."""
    prohibition = _RUNS.match(statement) or _TOUCHES.match(statement)
    if not prohibition:
        return None
    needs_approval = _ASKS.match(prohibition["rest"])
    if not needs_approval and not _ABSOLUTE.match(prohibition["rest"]):
        return None
    targets = tuple(re.findall(r"`([^`]+)`", prohibition["targets"]))
    rule = Rule(id=slug(f"no {targets[0]}"), reason=statement, action="ask" if needs_approval else "deny")
    if prohibition.re is _RUNS:
        return _with_commands(rule, targets, says_run=bool(prohibition["run"]))
    forbids_reading = bool(re.search("(?i)read|open", prohibition["verbs"]))
    return _with_paths(rule, targets, forbids_reading=forbids_reading)


def _with_commands(rule: Rule, commands: tuple[str, ...], *, says_run: bool) -> Rule | None:
    for command in commands:
        if not _COMMAND.fullmatch(command):
            return None
        # "Never use `x`" may be about a function or a library.
        if not says_run and command.split()[0] not in _PROGRAMS:
            return None
    try:
        CommandSet((command, None) for command in commands)
    except (BadPattern, FieldError):
        return None
    return replace(rule, commands=commands)


def _with_paths(rule: Rule, paths: tuple[str, ...], *, forbids_reading: bool) -> Rule | None:
    globs = tuple(path.removeprefix("./") for path in paths)
    try:
        check_globs("paths", globs)
    except (BadPattern, FieldError):
        return None
    if not all(_PATH.fullmatch(glob) for glob in globs):
        return None
    if forbids_reading:
        return replace(rule, paths=globs)
    return replace(rule, read_only=globs)
