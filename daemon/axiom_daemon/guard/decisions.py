"""What the guard says of a call that breaks a decision."""

from collections.abc import Iterable

from msgspec.structs import replace

from axiom_client.protocol.decisions import Problem
from axiom_client.protocol.rules import Action
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.calls import Workspace, check_call, check_project_scripts
from axiom_daemon.checks.conditions import ForbiddenCommand, ForbiddenPath
from axiom_daemon.enforcement.open_breaches import BreachKey
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_shims.location import Location

_ADVICE = {
    "required": "Follow the decision, or ask the user to change it.",
    "advisory": "Prefer what the decision chose, or tell the user why not.",
    "informational": "This is only for your information.",
}
# With the verdict's opening and its line on overrides, a denial then stays under 600 bytes.
_OBJECTION_BYTES = 440
_PATH_BYTES = 90
_MOST_OTHER_LINES = 3


def objections(call: ParsedCall) -> list[Objection]:
    """Return what the decisions of each checkout that the call touches say against it."""
    workspaces: dict[Location, Workspace] = {}

    def find_checkout(folder: str) -> Workspace | None:
        location = call.checkouts.locate(folder)
        if location is None:
            return None
        if location not in workspaces:
            workspaces[location] = Workspace(location.root, call.checkouts.checks(location))
        return workspaces[location]

    result = check_call(call.activity, find_checkout)
    root = call.context.location.root
    found = objections_to(result.breaches, root) + list(map(unchecked, result.unchecked))
    if call.with_scripts:
        found += map(call.as_in_script, objections_to(check_project_scripts(call.with_scripts, find_checkout), root))
    return found


def objections_to(breaches: Iterable[Breach], root: str) -> list[Objection]:
    """Return one objection for each check and file, which names the file's other lines that break the check."""
    grouped: dict[tuple[object, ...], list[Breach]] = {}
    for breach in breaches:
        grouped.setdefault((breach.check, breach.path), []).append(breach)
    found = []
    for first, *others in grouped.values():
        lines = sorted({breach.line for breach in others} - {first.line})
        listed = ", ".join(map(str, lines[:_MOST_OTHER_LINES])) + (", …" if len(lines) > _MOST_OTHER_LINES else "")
        found.append(objection_to(first, root, f"Also at line {listed}." if lines else ""))
    return found


def objection_to(breach: Breach, root: str, remark: str = "") -> Objection:
    check = breach.check
    is_whole_file = isinstance(check.condition, ForbiddenPath) or not breach.line
    target = breach.path if is_whole_file else f"{_shortened(breach.path)}:{breach.line}"
    has_advice = bool(check.message or breach.advice) and check.enforcement == "required"
    advice = f"{remark} {'' if has_advice else _ADVICE[check.enforcement]}".strip()
    objection = Objection(
        check.decision, _action_on(breach), target, "", advice, str(check), (root, BreachKey.of(breach)), check.key
    )
    # The line on overrides names the decision again, and has room for an id of eight characters.
    room = _OBJECTION_BYTES - len(f"{objection} {check.decision[8:]}".encode())
    line = 0 if is_whole_file else breach.line
    return replace(objection, reason=breach.cut_to(room), line=line, is_personal=check.is_personal)


def _shortened(path: str) -> str:
    """Return a path, or the end of a long one."""
    encoded = path.encode()
    return path if len(encoded) <= _PATH_BYTES else f"…{encoded[-_PATH_BYTES:].decode(errors='ignore')}"


def _action_on(breach: Breach) -> Action:
    condition = breach.check.condition
    if breach.check.enforcement != "required":
        return "warn"
    return "ask" if isinstance(condition, ForbiddenPath | ForbiddenCommand) and condition.ask else "deny"


def unchecked(problem: Problem) -> Objection:
    """Return the warning that something could not be checked against the decisions."""
    return Objection(
        "unchecked", "warn", problem.path, f"This was not checked against the decisions: {problem.message}"
    )
