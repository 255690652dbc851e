"""Keeping a session's handoff current, and telling it to the next."""

import re
from datetime import datetime

import msgspec

from axiom_client.protocol.sessions import Handoff
from axiom_client.text import counted, one_line
from axiom_daemon import clock
from axiom_daemon.enforcement.builtin import RECIPES
from axiom_daemon.git import run as git
from axiom_daemon.guard.verdict import ParsedCall
from axiom_daemon.records import layout
from axiom_daemon.records.matching import CommandSet
from axiom_daemon.records.reading import stamp_of
from axiom_daemon.secrets import redact
from axiom_daemon.sessions.events import Event
from axiom_daemon.shell import gitcall
from axiom_daemon.shell.command import is_known, shown
from axiom_daemon.store.database import Database
from axiom_shims.location import Location

_MOST_FILES = 300
_MOST_COMMITS = 30
_TEXT_BYTES = 600
# "yes" and "go on" continue a task; they do not name one.
_SHORTEST_TASK_CHARACTERS = 20
_TESTS = CommandSet((pattern, None) for pattern in RECIPES["tests-before-push"].require.commands)
_PULL_REQUEST = re.compile(r"https?://[\w.-]+/[\w./-]+/(?:pull|merge_requests)/\d+")


def clip(text: str, max_bytes: int = _TEXT_BYTES) -> str:
    """Redacted before it is cut, since half a key is no longer recognised as one."""
    return one_line(redact(text[: 1 << 16]), max_bytes)


def note_prompt(handoff: Handoff, typed: str) -> None:
    handoff.is_mid_turn = True
    if len(handoff.task) < _SHORTEST_TASK_CHARACTERS and len(typed) > len(handoff.task):
        handoff.task = clip(typed)
    elif len(typed) >= _SHORTEST_TASK_CHARACTERS:
        handoff.last_request = clip(typed)


def note_tool(handoff: Handoff, case: ParsedCall, event: Event) -> bool:
    """Take in a finished call, and say whether it changed anything."""
    activity, before = case.activity, msgspec.json.encode(handoff)
    handoff.is_mid_turn = True
    touched = (
        case.context.relative(each.path) for each in activity.accesses if each.mode != "read" and is_known(each.path)
    )
    _add_files(handoff, [path for path in touched if path] if event.succeeded else [])
    for command in activity.commands:
        if list(_TESTS.matches(*gitcall.plain(command))):
            is_proven = event.succeeded and command.number in activity.proven
            result = "passed" if is_proven else "failed" if event.failed else "ran, result unknown"
            handoff.last_test = f"`{clip(shown(' '.join(command.words)), 120)}` {result}"
    if event.succeeded and (
        re.search(r"\b(?:pr|mr) create\b", event.tool.script) or "create_pull_request" in event.tool.name
    ):
        handoff.pull_requests += [
            url for url in _PULL_REQUEST.findall(event.output)[:1] if url not in handoff.pull_requests
        ]
    return msgspec.json.encode(handoff) != before


def _add_files(handoff: Handoff, paths: list[str]) -> None:
    ours = (redact(path) for path in paths if not path.startswith((f"{layout.FOLDER}/", ".git/")))
    handoff.files = list(dict.fromkeys([*handoff.files, *ours]))[:_MOST_FILES]


def uncommitted(location: Location) -> list[str]:
    status = (
        git.ask(location.root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
        if location.git_dir
        else ""
    )
    return [
        entry[3:] for entry in (status or "").split("\0") if entry and not entry[3:].startswith(f"{layout.FOLDER}/")
    ]


def _changed_after(location: Location, paths: list[str], moment: str) -> list[str]:
    since = datetime.fromisoformat(moment).timestamp() * 1e9
    return [path for path in paths if (stamp := stamp_of(f"{location.root}/{path}")) and stamp[0] > since]


def _commits_since(location: Location, head: str, *filters: str) -> list[str]:
    span = f"{head}..HEAD" if head else "HEAD"
    return [
        clip(line, 100)
        for line in (
            git.ask(location.root, "log", "--format=%h %s", "-n", "200", *filters, span, "--") or ""
        ).splitlines()
    ]


def note_git(handoff: Handoff, location: Location, *, with_files: bool) -> None:
    """Take in what git knows and no hook saw."""
    if not location.git_dir:
        return
    head, branch = (
        (git.ask(location.root, "rev-parse", "--quiet", "--verify", "HEAD") or "").strip(),
        git.branch(location.git_dir),
    )
    if handoff.updated and head != handoff.head:
        # Commits that arrive by a pull or a switch of branch were made before the session began.
        made = _commits_since(location, handoff.head, "--first-parent", f"--since={handoff.started[:19]}Z")
        handoff.commits = list(dict.fromkeys([*handoff.commits, *reversed(made)]))[-_MOST_COMMITS:]
    handoff.head, handoff.branch, handoff.root = head, branch, location.root
    if with_files:
        _add_files(handoff, _changed_after(location, uncommitted(location), handoff.started))


def save(db: Database, project: str, handoff: Handoff) -> None:
    handoff.updated = clock.now()
    row = (handoff.session, project, handoff.branch, handoff.updated, handoff.has_work, msgspec.json.encode(handoff))
    db.run("INSERT OR REPLACE INTO handoffs VALUES (?, ?, ?, ?, ?, ?)", *row)


def _select(db: Database, condition: str, *values: object) -> list[Handoff]:
    return [
        msgspec.json.decode(row, type=Handoff)
        for (row,) in db.run(f"SELECT handoff FROM handoffs WHERE {condition}", *values)
    ]


def stored(db: Database, session: str) -> Handoff | None:
    return next(iter(_select(db, "session = ?", session)), None)


def recent(db: Database, project: str, limit: int) -> list[Handoff]:
    return _select(db, "project = ? ORDER BY updated DESC LIMIT ?", project, limit)


def last_on_branch(db: Database, project: str, branch: str, session: str) -> Handoff | None:
    """Another session's. One that only asked a question does not hide the one before it that did some work."""
    order = "ORDER BY has_work DESC, updated DESC LIMIT 5"
    found = _select(db, f"project = ? AND branch = ? AND session != ? {order}", project, branch, session)
    return next((each for each in found if each.has_work or each.task), None)


def changes_since(handoff: Handoff, location: Location) -> str:
    commits = _commits_since(location, handoff.head) if location.git_dir else []
    edited = _changed_after(location, uncommitted(location), handoff.updated)
    parts = [f"{counted(len(commits), 'commit')} ({'; '.join(commits[:3])})"] * bool(commits)
    return "; ".join(parts + [f"uncommitted edits to {', '.join(edited[:8])}"] * bool(edited))


def describe(handoff: Handoff, since: str, budget: int) -> list[str]:
    """One line a part, with the longest cut until all fit."""
    parts = handoff.parts() | ({"Since then": since} if since else {})
    width = budget
    while width > 30 and sum(min(len(text.encode()), width) + len(label) + 5 for label, text in parts.items()) > budget:
        width = width * 9 // 10
    return [f"- {label}: {one_line(text, width)}" for label, text in parts.items()]
