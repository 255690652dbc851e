"""`.axiom/rules.toml`. A repository's file can only add to the default policy."""

import contextlib
import os
import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec import field

from axiom_client.errors import AxiomError
from axiom_client.files import write_atomically
from axiom_client.protocol.decisions import Problem
from axiom_client.protocol.loose import FieldError
from axiom_client.protocol.rules import Reflex, Rule, Strict
from axiom_daemon.enforcement.builtin import DEFAULT_RULES, RECIPES
from axiom_daemon.git import run as git
from axiom_daemon.records import layout
from axiom_daemon.records.ids import check_id, derived_id
from axiom_daemon.records.matching import BadPattern, CommandSet, RegexSet
from axiom_daemon.records.reading import Stamp, Unreadable, parse_toml, read_text, stamp_of
from axiom_daemon.records.scope import check_globs
from axiom_daemon.secrets import redact
from axiom_shims.home import state_file
from axiom_shims.location import Location

RULES_FILE = "rules.toml"
_LISTS = (
    "protected_branches",
    "recipes",
    "commands",
    "paths",
    "read_only",
    "content",
    "within",
    "tools",
    "unless_tools",
    "stops",
    "passes",
)


class RulesFile(Strict, frozen=True, kw_only=True):
    protected_branches: tuple[str, ...] = ()
    recipes: tuple[str, ...] = ()
    strict_context: bool = False
    rules: tuple[Rule, ...] = field(default=(), name="rule")
    reflexes: tuple[Reflex, ...] = field(default=(), name="reflex")


class Policy:
    """A rules file, validated and compiled. Raises Unreadable."""

    def __init__(self, text: str = "") -> None:
        try:
            self.file = msgspec.convert(_with_lists(parse_toml(text)), RulesFile, strict=False)
            self.entries: tuple[Rule | Reflex, ...] = (*self.file.rules, *self.file.reflexes)
            self._validate()
            self.reflexes = (*self.file.reflexes, *(RECIPES[name] for name in dict.fromkeys(self.file.recipes)))
            self.commands = CommandSet((pattern, rule) for rule in self.file.rules for pattern in rule.commands)
            self.content = RegexSet((pattern, rule) for rule in self.file.rules for pattern in rule.content)
            self.guarded = CommandSet((pattern, each) for each in self.reflexes for pattern in each.before.commands)
            self.required = CommandSet((pattern, each) for each in self.reflexes for pattern in each.require.commands)
        except (msgspec.ValidationError, BadPattern, FieldError) as error:
            message = (
                str(error)
                .replace("Object contains", "there is an")
                .replace("Object missing", "it lacks the")
                .replace(" - at `$.", ", in `")
            )
            raise Unreadable(f"{message.rstrip('.')}.", _line_of(text, str(error))) from error

    def _validate(self) -> None:
        if unknown := set(self.file.recipes) - RECIPES.keys():
            raise BadPattern(f"there is no recipe `{unknown.pop()}`; the recipes are {', '.join(RECIPES)}")
        taken = {*DEFAULT_RULES, *RECIPES}
        for entry in self.entries:
            if check_id("id", entry.id) != entry.id:
                raise BadPattern(f"the id `{entry.id}` must be in lower case")
            if entry.id in taken:
                raise BadPattern(f"the id `{entry.id}` is taken; give each rule its own")
            taken.add(entry.id)
            if not entry.reason.strip():
                raise BadPattern(f"`{entry.id}` needs a reason")
        for rule in self.file.rules:
            if not (rule.commands or rule.paths or rule.read_only or rule.content or rule.tools):
                raise BadPattern(f"`{rule.id}` matches nothing; give it commands, paths, read_only, content or tools")
            check_globs(rule.id, rule.paths + rule.read_only + rule.within)
        for reflex in self.file.reflexes:
            if not all(each.tools or each.commands for each in (reflex.before, reflex.require)):
                raise BadPattern(f"`{reflex.id}` needs tools or commands in both `before` and `require`")


def _with_lists(value: Any) -> Any:
    """One item needs no list around it, and an action may be in any letter case."""
    if isinstance(value, list):
        return [_with_lists(item) for item in value]
    if not isinstance(value, dict):
        return value
    loosened = {key: item if key == "input" else _with_lists(item) for key, item in value.items()}
    loosened |= {key: [item] for key, item in loosened.items() if key in _LISTS and not isinstance(item, list)}
    return loosened | ({"action": str(value["action"]).strip().lower()} if "action" in value else {})


def _line_of(text: str, complaint: str) -> int | None:
    """The line of the first thing that the complaint quotes, within the rule that it names."""
    start = 0
    if entry := re.search(r"\$\.(rule|reflex)\[(\d+)\](?:\.(\w+))?", complaint):
        headers = [match.start() for match in re.finditer(rf"\[\[\s*{entry[1]}\s*\]\]", text)]
        start = headers[int(entry[2])] if int(entry[2]) < len(headers) else 0
    quoted = [entry[3]] if entry and entry[3] else re.findall(r"`([^`]+)`", complaint)[:1]
    position = max(text.find(quoted[0], start) if quoted and "missing" not in complaint else -1, start if entry else -1)
    return text.count("\n", 0, position) + 1 if position >= 0 else None


def _last_good_path(root: str) -> Path:
    return Path(state_file(f"policies/{derived_id(root)}.toml"))


def _last_good(root: str) -> str:
    path = _last_good_path(root)
    return path.read_text(encoding="utf-8") if path.exists() else ""


def weakens(root: str, before: str | None, after: str | None) -> bool:
    """Whether a change to the file does anything but add to it. Mending a broken file is judged against the last good one."""
    try:
        old = Policy(before or _last_good(root)).file
    except Unreadable:
        old = Policy(_last_good(root)).file
    try:
        new = Policy(after).file if after is not None else None
    except Unreadable:
        return True
    kept = ("protected_branches", "recipes", "rules", "reflexes")
    return (
        new is None
        or old.strict_context > new.strict_context
        or any(item not in getattr(new, name) for name in kept for item in getattr(old, name))
    )


class Policies:
    """Each checkout's policy, read again whenever its file changes. Any thread may use it."""

    def __init__(self, *, may_write: bool) -> None:
        self._may_write = may_write
        self._loaded: dict[str, tuple[Stamp | None, Policy, list[Problem]]] = {}

    def of(self, location: Location) -> tuple[Policy, list[Problem]]:
        """While the file cannot be read, the last good policy, and the problem."""
        root = home_of_rules(location)
        stamp = stamp_of(layout.path_of(root, RULES_FILE))
        if root not in self._loaded or self._loaded[root][0] != stamp:
            self._loaded[root] = stamp, *self._read(root, stamp is not None)
        return self._loaded[root][1:]

    def _read(self, root: str, exists: bool) -> tuple[Policy, list[Problem]]:
        try:
            if (
                not exists
                and _last_good(root).strip()
                and RULES_FILE not in git.ever_committed_names(root, layout.FOLDER)
            ):
                raise Unreadable(
                    f"it vanished before it was committed. Copy it back from {_last_good_path(root)}, "
                    "or leave an empty file to drop its rules."
                )
            text = read_text(root, layout.path_of(root, RULES_FILE)) if exists else ""
            policy = Policy(text)
        except Unreadable as error:
            message = redact(f"{error} The last good rules stay in force until it is mended.")
            return Policy(_last_good(root)), [Problem(f"{layout.FOLDER}/{RULES_FILE}", error.line, message)]
        if self._may_write and redact(text) != _last_good(root):
            with contextlib.suppress(AxiomError):  # A full disk must not switch the rules off.
                write_atomically(_last_good_path(root), redact(text).encode())
        return policy, []


def home_of_rules(location: Location) -> str:
    """A worktree that has no rules file of its own follows the main checkout's."""
    main = location.project
    borrows = main != location.root and not os.path.lexists(layout.path_of(location.root, RULES_FILE))
    return main if borrows and os.path.lexists(layout.path_of(main, RULES_FILE)) else location.root
