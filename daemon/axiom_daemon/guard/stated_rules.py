"""Keeping an agent from lifting a required decision by taking its rule out of the file that states it."""

import contextlib
import os
from collections.abc import Iterator

from axiom_client.text import counted
from axiom_daemon.checks.edits import text_after
from axiom_daemon.git.errors import GitError
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.defaults import protection
from axiom_daemon.guard.defaults.objection import objection_by
from axiom_daemon.guard.guard import Guard
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_daemon.projects import sources
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.snapshot import Snapshot
from axiom_daemon.records import layout
from axiom_daemon.records.reading import current_text, is_inside, merge_marker_line
from axiom_daemon.rulefiles import places
from axiom_daemon.shell.access import Access

_ADVICE = "Keep the rule, or ask the user. To move it to another rule file, add it there first."


def objections(guard: Guard, call: ParsedCall) -> Iterator[Objection]:
    """Yield an objection for each checkout in which a call is known to remove such a rule.

    What cannot be known beforehand is found after the call, and does not count.
    """
    changing = [access for access in call.activity.accesses if access.mode != "read"]
    if not changing:
        return
    snapshot = guard.enforcer.readers.of(call.context.location).snapshot
    for root in snapshot.views:
        removed = [
            record
            for record in _removed_by(changing, snapshot, root)
            if not call.context.is_own_draft(layout.path_of(root, record.name))
        ]
        if removed:
            first, *others = removed
            also = f", and {counted(len(others), 'other')}" if others else ""
            reason = f"This removes the required rule {first.id} “{first.decision.title_with_scope(150)}”{also}."
            yield objection_by(protection.RULE, first.source_file, f"{reason} Only a person may.", _ADVICE)


def _removed_by(accesses: list[Access], snapshot: Snapshot, root: str) -> list[DecisionRecord]:
    by_file = snapshot.views[root].required_by_source
    touched = [file for file in by_file if _is_touched(root, file, accesses)]
    written = _texts_left_by(accesses, root, touched) if touched else None
    if written is None:
        return []
    checkout = snapshot.checkouts[root]
    with contextlib.suppress(GitError):
        changes = sources.on_disk(checkout.location, written).changes(sources.links_in(checkout.in_force))
        gone = {link for link, change in changes.items() if change.state == "removed"}
        in_files = [record for file in touched for record in by_file[file] if record.decision.stated_in in gone]
        refused = {refusal.name for refusal in checkout.refusals}
        return [record for record in in_files if record.name not in refused]
    return []


def _is_touched(root: str, file: str, accesses: list[Access]) -> bool:
    paths = {f"{root}/{file}"}
    if places.is_known_to_hosts(file):  # One host's file is often a link to another's.
        paths.add(os.path.realpath(f"{root}/{file}"))
    return any(is_inside(access.path, path) for access in accesses for path in paths)


def _texts_left_by(accesses: list[Access], root: str, rule_files: list[str]) -> dict[str, str | None] | None:
    """Return the text that each file would have, which is None for a deleted one; or None if that cannot be known."""
    written: dict[str, str | None] = {}
    for access in accesses:
        if not is_inside(root, access.path):
            continue
        path = os.path.relpath(access.path, root)
        if access.mode == "delete":
            written |= dict.fromkeys([path, *(file for file in rule_files if is_inside(path, file))])
            continue
        before = (written[path] or "") if path in written else current_text(access.path)
        after = text_after(access, before)
        if after is None or merge_marker_line(before or ""):
            return None
        written[path] = after
    return written
