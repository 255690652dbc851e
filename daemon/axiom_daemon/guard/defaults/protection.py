"""Keeping an agent from switching the guard off, or from doing what only a person may."""

import fnmatch
import json
import os
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from axiom_client import jsontext
from axiom_client.protocol.hosts import HOOKS_OFF
from axiom_daemon.checks.activity import Activity
from axiom_daemon.checks.edits import text_after
from axiom_daemon.enforcement.policy import RULES_FILE, home_of_rules, weakens
from axiom_daemon.git import run as git
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.records import decision, layout, ruling
from axiom_daemon.records.ids import derived_id
from axiom_daemon.records.reading import Unreadable, current_text, is_inside, merge_marker_line
from axiom_daemon.shell import options
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import SOME, Command, is_known

_RULE = "self-protection"
_ASK = "Tell the user what you want changed, and why."
_RESERVED = [
    *(["resolve"], ["review"], ["restore"], ["allow"], ["purge"], ["uninstall"], ["dashboard"]),
    *(
        ["rules", "off"],
        ["config", "set"],
        ["config", "unset"],
        ["config", "key"],
        ["retire"],
        ["locks", "release"],
        ["jobs", "release"],
        ["jobs", "cancel"],
        ["soul", "restore"],
        ["service", "uninstall"],
    ),
]
_HOST_SETTINGS = re.compile(
    r"/\.(?:claude|gemini|copilot|codex|github/copilot)/(?:settings|config)[\w.]*\.(?:json|toml)$"
)
# Codex can also switch off one hook, which may be Axiom's.
_SWITCHES_HOOKS_OFF = re.compile(rf"{HOOKS_OFF.pattern}|\[hooks\.state\b.*\n[^\[]{{0,300}}?enabled\s*=\s*false")


def objections(activity: Activity, context: CallContext) -> Iterator[Objection]:
    for command in activity.commands:
        if reason := _why_reserved(command, activity):
            yield Objection(
                _RULE, "deny", " ".join(command.words), reason, "Ask the user to run it in their own terminal."
            )
    for access in activity.accesses:
        if access.mode != "read" and (objection := _judge(access, activity, context)):
            yield objection


def _why_reserved(command: Command, activity: Activity) -> str:
    program, arguments = command.program, command.arguments
    if "--help" in arguments or "-h" in arguments:
        return ""
    if program == "axiomctl" or program.startswith("axiom_client.cli"):
        parsed = options.parse(arguments, "--from -r --rationale -a --alternative -c --constraint")
        sources = (
            command.stdin if each == "-" else _text_of(command.path(each), activity) for each in parsed.values("--from")
        )
        supersedes = parsed.has("--supersedes") or any(
            not t or not is_known(t) or "supersede" in t.lower() for t in sources
        )
        imports = (parsed.operands[:1] == ["import"] or parsed.has("--import")) and not parsed.has("--dry-run")
        if (
            supersedes
            or imports
            or parsed.has("--solo")
            or parsed.has("--end")
            or any(parsed.operands[: len(words)] == words for words in _RESERVED)
        ):
            return "Only a person may overturn a decision, settle a conflict or loosen a rule."
    removes_package = (
        "axiomd" in arguments and {"uninstall", "remove"} & set(arguments) and program not in ("echo", "grep", "git")
    )
    removes_server = arguments[:2] in (("mcp", "remove"), ("mcp", "disable")) and "axiom" in arguments
    return "This removes Axiom from the agent." if removes_package or removes_server else ""


def _text_of(path: str, activity: Activity) -> str | None:
    return activity.scripts.get(path) or current_text(path)


def _judge(access: Access, activity: Activity, context: CallContext) -> Objection | None:
    path = access.path
    root, marker, name = f"{path}/".rpartition(f"/{layout.FOLDER}/")
    if marker and os.path.isdir(root + marker):
        return _judge_record(access, root, name.rstrip("/"), context)
    # Deleting a folder above them takes them too, but a project may well delete its own virtual environment.
    takes_folders = access.mode == "delete" and context.relative(path) is None
    if any(
        is_inside(folder, path) or (takes_folders and is_inside(path, folder)) for folder in context.private_folders
    ):
        return Objection(_RULE, "deny", path, "This is Axiom's own configuration, data or code.", _ASK)
    holds_hooks = any(path == each or (takes_folders and is_inside(path, each)) for each in context.host_files)
    if holds_hooks or _HOST_SETTINGS.search(path):
        before = current_text(path)
        after = text_after(access, before)
        switches_off = _SWITCHES_HOOKS_OFF.search(activity.tool.script if after is None else after)
        if (switches_off and not _SWITCHES_HOOKS_OFF.search(before or "")) or (
            holds_hooks and not _keeps_our_entries(path, before, after)
        ):
            advice = "Change other settings there with the edit tool, leaving Axiom's entries as they are."
            return Objection(_RULE, "deny", path, "This could remove or disable Axiom's hooks.", advice)
    return None


def _keeps_our_entries(path: str, before: str | None, after: str | None) -> bool:
    """A file that is neither JSON nor TOML is a script, and wholly Axiom's."""
    parse = tomllib.loads if path.endswith(".toml") else jsontext.parse
    if before is None or after is None:
        return False
    try:
        return not before or _our_entries(parse(before)) <= _our_entries(parse(after))
    except (ValueError, RecursionError):
        return before == after


def _our_entries(value: Any, path: str = "") -> set[tuple[str, str]]:
    """The hook groups and the server entry that are Axiom's, each with its place in the file."""
    if isinstance(value, dict) and not path.endswith("/axiom"):
        return {entry for key, item in value.items() for entry in _our_entries(item, f"{path}/{key}")}
    items = (json.dumps(item, sort_keys=True, default=str) for item in (value if isinstance(value, list) else [value]))
    return {(path, item) for item in items if "/state/axiom/" in item or "axiom_client" in item}


def _judge_record(access: Access, root: str, name: str, context: CallContext) -> Objection | None:
    folder = name.partition("/")[0]
    is_pattern = SOME in name or "*" in name
    before = None if is_pattern else current_text(access.path)
    if merge_marker_line(before or "") and access.mode == "write":
        return None
    if name == RULES_FILE:
        source = home_of_rules(context.location._replace(root=root))
        if weakens(source, current_text(layout.path_of(source, RULES_FILE)), text_after(access, before)):
            advice = "Add a rule with the add_rule tool. To loosen one, ask the user."
            return Objection(_RULE, "deny", access.path, "This could weaken the project's rules.", advice)
        return None
    reached = [
        each
        for each in (decision.FOLDER, ruling.FOLDER, layout.CONFIG, RULES_FILE)
        if fnmatch.fnmatchcase(each, folder)
    ]
    if (name and folder != SOME and not reached) or (
        folder == decision.FOLDER and _may_change_decision(access, root, name, before, context)
    ):
        return None
    advice = "Call add_decision with `supersedes`, and the user will be asked."
    return Objection(
        _RULE, "deny", access.path, "Standing decisions and rulings change only with a person's consent.", advice
    )


def _may_change_decision(access: Access, root: str, name: str, before: str | None, context: CallContext) -> bool:
    """An agent may write a new decision, or change its own until it is committed, if that overturns no other."""
    is_own = access.path in context.own_decisions and name not in git.committed_names(root, layout.FOLDER)
    if before is None or (os.path.lexists(access.path) and not is_own):
        return False
    if access.mode == "delete":
        return True
    try:
        old = decision.parse(name, before) if before else None
        new = decision.parse(name, text_after(access, before) or "")
    except Unreadable:
        return False
    if old:
        return (new.id, new.supersedes) == (old.id, old.supersedes) and (new.status == old.status or not new.supersedes)
    return not new.supersedes and new.id == derived_id(
        name
    )  # An id of its own choosing could be a standing decision's.
