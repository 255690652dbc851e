"""Bringing back a decision that lost, was retired or vanished. All of it runs on the store's thread."""

from msgspec.structs import replace

from axiom_client.errors import UsageError
from axiom_daemon.actor import Actor
from axiom_daemon.conflicts import settling
from axiom_daemon.decisions import recording
from axiom_daemon.projects import editing, revisions, vanished
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.record import DecisionRecord, id_in
from axiom_daemon.projects.view import View
from axiom_daemon.records import frontmatter, ids, layout, pack
from axiom_daemon.records.ruling import conflict_id
from axiom_daemon.store.revisions import keys as stored_keys


def restore(project: Project, root: str, prefix: str, actor: Actor) -> str:
    """Put a decision back in force, whether it lost, was retired or its file is gone. Returns its id."""
    view = project.views[root]
    known_ids = {id_in(key) for key in stored_keys(project.db, project.id)}
    decision_id = ids.complete(prefix, known_ids, "decision", "`axiomctl decisions --all` lists those that are here.")
    versions = revisions.versions(project.db, project.id, decision_id)
    if record := view.active.get(decision_id):
        refused_names = {refusal.name for refusal in project.snapshot.checkouts[root].refusals}
        if record.name not in refused_names:
            return decision_id
        _refuse_part_of_a_pack(record)
        # It is in force only because an agent's change to its file does not count. Undo that change.
        in_force = next(version for version in versions if version.record.digest == record.digest)
        files = {record.name: in_force.text}
    else:
        files = _restored_files(project, root, versions[0], actor)
    project.write(root, files, actor, lambda: project.audit("decision.restored", actor, decision_id))
    return decision_id


def _refuse_part_of_a_pack(record: DecisionRecord) -> None:
    if record.pack:
        raise UsageError(
            f"{record.id} comes from the pack {record.pack}, whose copy comes back only as a whole. "
            f"Restore {layout.shown(pack.name_in(record.pack))} with git, or fetch it with `axiomctl packs add` or `update`."
        )


def _restored_files(project: Project, root: str, last: revisions.StoredVersion, actor: Actor) -> dict[str, str]:
    """Return the decision's file as an active one, and a ruling that undoes each of its defeats."""
    view = project.views[root]
    record = view.decisions.get(last.record.id) or last.record
    assert isinstance(record, DecisionRecord)
    if record.id not in view.decisions:
        _refuse_part_of_a_pack(record)
    pack.refuse_change(record.name, record.id)
    files: dict[str, str] = {}
    for other in view.decisions.values():
        reason = _why_it_lost(view, record, other)
        if reason is not None:
            undoing = settling.new_ruling(project, root, record, other, "undo", actor)
            files |= settling.file_of(replace(undoing, reason=reason))
    on_disk = project.checkouts[root].records.get(record.name)
    if on_disk and record.source_state == "removed":  # It stands by itself from now on.
        unlinked = replace(record.decision, status="active", stated_in=None)
        files |= editing.with_record(root, record.name, on_disk.digest, unlinked)
    elif on_disk:
        files |= recording.with_status(project, root, record, "active")
    elif record.decision.status == "active":
        files[record.name] = last.text
    else:
        files[record.name] = frontmatter.with_field(last.text, "status", "active")
    return files


def _why_it_lost(view: View, record: DecisionRecord, other: DecisionRecord) -> str | None:
    """Return the reason for which a decision gave way to another, or None if it did not."""
    ruling = view.rulings.get(conflict_id(record.id, other.id)) if view.rulings else None
    if ruling:
        return ruling.reason if ruling.outcome == "keep" and ruling.winner == other.id else None
    if record.id in other.decision.supersedes and view.status(other.id) not in ("proposed", "rejected"):
        return f"{other.id} had replaced {record.id}, which was then restored."
    return None


def restore_vanished(project: Project, root: str, actor: Actor) -> list[str]:
    """Write back, as they were, the uncommitted records that disappeared. Returns their ids."""
    missing_ids = vanished.missing_ids(project.db, project.id, project.views[root])
    files = {}
    for record_id in missing_ids:
        if last := vanished.last_version(project.db, project.id, record_id):
            files[last.record.name] = last.text
    if files:
        project.write(root, files, actor, lambda: project.audit("records.restored", actor, ids=missing_ids))
    return missing_ids
