"""`.axiom/rules.toml`. A repository's file can only add to the default policy."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import field
from msgspec.structs import replace

from axiom_client.protocol.loose import FieldError
from axiom_client.protocol.rules import Reflex, Rule, Strict
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.command_patterns import CommandPatterns
from axiom_daemon.enforcement import stated
from axiom_daemon.enforcement.builtin import DEFAULT_RULES, RECIPES
from axiom_daemon.records import layout
from axiom_daemon.records.ids import check_id
from axiom_daemon.records.matching import BadPattern
from axiom_daemon.records.reading import Unreadable, parse_toml
from axiom_daemon.records.scope import check_globs

RULES_FILE = layout.RULES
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
# Where msgspec found a mistake, as in `$.rule[2].action`.
_ENTRY = re.compile(r"\$\.(?P<table>rule|reflex)\[(?P<number>\d+)\](?:\.(?P<key>\w+))?")


class RulesFile(Strict, frozen=True, kw_only=True):
    protected_branches: tuple[str, ...] = ()
    recipes: tuple[str, ...] = ()
    strict_context: bool = False
    rules: tuple[Rule, ...] = field(default=(), name="rule")
    reflexes: tuple[Reflex, ...] = field(default=(), name="reflex")

    @property
    def entries(self) -> tuple[Rule | Reflex, ...]:
        return (*self.rules, *self.reflexes)

    def with_pack(self, name: str, pack: "RulesFile") -> "RulesFile":
        """Return this file with all of a pack's, whose ids become `NAME/ID`."""
        rules = [replace(rule, id=f"{name}/{rule.id}") for rule in pack.rules]
        reflexes = [replace(reflex, id=f"{name}/{reflex.id}") for reflex in pack.reflexes]
        return RulesFile(
            protected_branches=self.protected_branches + pack.protected_branches,
            recipes=self.recipes + pack.recipes,
            strict_context=self.strict_context or pack.strict_context,
            rules=(*self.rules, *rules),
            reflexes=(*self.reflexes, *reflexes),
        )

    def keeps_all_of(self, other: "RulesFile") -> bool:
        """Say whether this file has everything that the other has."""
        if other.strict_context and not self.strict_context:
            return False
        return (
            all(branch in self.protected_branches for branch in other.protected_branches)
            and all(recipe in self.recipes for recipe in other.recipes)
            and all(rule in self.rules for rule in other.rules)
            and all(reflex in self.reflexes for reflex in other.reflexes)
        )


class Policy:
    """A rules file, validated and compiled with those of any packs, by name. Making one raises Unreadable."""

    def __init__(self, text: str = "", packs: Mapping[str, RulesFile] | None = None) -> None:
        self.text = text
        try:
            self.file = msgspec.convert(_normalised(parse_toml(text)), RulesFile, strict=False)
            self._validate()
            self.in_force = self.file
            """The file with what the packs add to it."""
            for name, rules in sorted((packs or {}).items()):
                self.in_force = self.in_force.with_pack(name, rules)
            self.entries = self.in_force.entries
            self.rules = {rule.id: rule for rule in self.in_force.rules}
            recipes = [RECIPES[name] for name in dict.fromkeys(self.in_force.recipes)]
            self.reflexes = (*self.in_force.reflexes, *recipes)
            self.check_set = CheckSet([check for rule in self.in_force.rules for check in stated.from_rule(rule)])
            self.check_set.compile_patterns()
            self.guarded = CommandPatterns(
                (pattern, reflex) for reflex in self.reflexes for pattern in reflex.before.commands
            )
            self.required = CommandPatterns(
                (pattern, reflex) for reflex in self.reflexes for pattern in reflex.require.commands
            )
        except (msgspec.ValidationError, BadPattern, FieldError) as error:
            raise Unreadable(_in_plain_words(str(error)), _line_of(text, str(error))) from error

    def _validate(self) -> None:
        if unknown := [name for name in self.file.recipes if name not in RECIPES]:
            raise BadPattern(f"there is no recipe `{unknown[0]}`; the recipes are {', '.join(RECIPES)}")
        taken = {name for name, rule in DEFAULT_RULES.items() if rule.is_reserved}.union(RECIPES)
        for entry in self.file.entries:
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
            if not all(trigger.tools or trigger.commands for trigger in (reflex.before, reflex.require)):
                raise BadPattern(f"`{reflex.id}` needs tools or commands in both `before` and `require`")


def _normalised(value: Any) -> Any:
    """Put a list around a single item where one is expected, and an action in lower case."""
    if isinstance(value, list):
        return [_normalised(item) for item in value]
    if not isinstance(value, dict):
        return value
    table = {}
    for key, item in value.items():
        if key == "input":  # An example's arguments are the tool's own.
            table[key] = item
        elif key == "action":
            table[key] = str(item).strip().lower()
        elif key in _LISTS and not isinstance(item, list):
            table[key] = [_normalised(item)]
        else:
            table[key] = _normalised(item)
    return table


def _in_plain_words(complaint: str) -> str:
    complaint = complaint.replace("Object contains", "there is an")
    complaint = complaint.replace("Object missing", "it lacks the")
    complaint = complaint.replace(" - at `$.", ", in `")
    return f"{complaint.rstrip('.')}."


def _line_of(text: str, complaint: str) -> int | None:
    """Return the line of the first thing that the complaint quotes, within the rule that it names."""
    position = -1
    quoted = re.findall(r"`([^`]+)`", complaint)
    if entry := _ENTRY.search(complaint):
        headers = [match.start() for match in re.finditer(rf"\[\[\s*{entry['table']}\s*\]\]", text)]
        number = int(entry["number"])
        position = headers[number] if number < len(headers) else 0
        if entry["key"]:
            quoted = [entry["key"]]
    if quoted and "missing" not in complaint:
        position = max(position, text.find(quoted[0], max(position, 0)))
    if position < 0:
        return None
    return text.count("\n", 0, position) + 1
