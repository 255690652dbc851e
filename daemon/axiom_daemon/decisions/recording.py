"""Turning drafts into decision files, and changing those files. All of it runs on the store's thread."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Content, Decision, Draft, Forbids, Status
from axiom_client.protocol.loose import FieldError
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.decisions.ownership import Ownership
from axiom_daemon.projects import editing
from axiom_daemon.projects.project import Checkout, Project
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View, only_proposes_to_replace
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records import ids, pack
from axiom_daemon.records.reading import check_storable
from axiom_daemon.records.scope import from_root, refuse_joined_globs


class Recorded(NamedTuple):
    id: str
    is_new: bool
    """False if an identical decision was there already."""


def prepare(view: View, draft: Draft) -> Draft:
    """Validate a draft and put it in its stored form. Raises AxiomError, having changed nothing."""
    check_storable(msgspec.json.encode(draft), draft.rationale)
    paths = from_root(view.root, draft.paths)
    refuse_joined_globs((*paths, *draft.forbids.paths))
    _refuse_joined_bans(draft.forbids)
    forbids = replace(draft.forbids, paths=from_root(view.root, draft.forbids.paths))
    draft = decision_file.tidy(replace(draft, paths=paths, forbids=forbids))
    superseded_ids = dict.fromkeys(view.find(prefix).id for prefix in draft.supersedes)
    for old_id in superseded_ids:
        pack.refuse_change(view.find(old_id).name, old_id)
    if draft.enforcement is None and any(view.passes_on_required(old_id) for old_id in superseded_ids):
        draft = replace(draft, enforcement="required")
    return replace(draft, supersedes=tuple(superseded_ids))


def _refuse_joined_bans(forbids: Forbids) -> None:
    """Raise FieldError for an item such as `pandas, polars`, which as one ban would stop nothing."""
    joined = [name for name in (*forbids.packages, *forbids.imports) if "," in name.partition("[")[0]]
    joined += [command for command in forbids.commands if ", " in command]
    if joined:
        raise FieldError("forbids", f"`{joined[0][:200]}` looks like several bans. Give each by itself.")


def record(
    project: Project, root: str, drafts: list[Draft], actor: Actor, ownership: Ownership | None = None
) -> list[Recorded]:
    """Write prepared drafts, but none that is identical to a decision already there.

    An agent's draft that supersedes any decision which `ownership` does not show to be its own is only proposed.
    """
    view = project.views[root]
    checkout = project.checkouts[root]
    titles = {draft.title for draft in drafts}
    id_by_revision = {known.revision: known.id for known in view.decisions.values() if known.decision.title in titles}
    added: dict[str, Decision] = {}
    files: dict[str, str] = {}
    results = []
    for draft in drafts:
        revision = decision_file.revision_of(draft)
        if revision in id_by_revision:
            results.append(Recorded(id_by_revision[revision], is_new=False))
            continue
        decision = _decision_from(draft, _free_id(view, added), checkout, actor)
        if not _may_supersede(draft, actor, ownership):
            decision = replace(decision, status="proposed")
        added[decision.id] = decision
        id_by_revision[revision] = decision.id
        files[decision_file.file_name(decision)] = decision_file.render(
            decision, states_enforcement=draft.enforcement is not None
        )
        for old_id in decision.supersedes:
            if decision.status == "active" and old_id in view.active:
                files |= with_status(project, root, view.active[old_id], "superseded")
        results.append(Recorded(decision.id, is_new=True))

    def log() -> None:
        for decision in added.values():
            project.audit("decision.added", actor, decision.id, title=decision.title, status=decision.status)

    if files:
        project.write(root, files, actor, log)
    return results


def _free_id(view: View, added: dict[str, Decision]) -> str:
    while True:
        new_id = ids.random_id()
        if not view.get(new_id) and new_id not in added:
            return new_id


def _decision_from(draft: Draft, decision_id: str, checkout: Checkout, actor: Actor) -> Decision:
    """Add to a draft its id, and who made it, where and when."""
    fields = asdict(replace(draft, enforcement=draft.enforcement or "advisory"))
    decision = Decision(**fields, id=decision_id, session=actor.session, branch=checkout.branch)
    decision = replace(decision, author=draft.author or checkout.author, created=draft.created or clock.now())
    if actor.host:
        # The later side of a conflict is the one that must answer for it, so an agent does not choose the time.
        decision = replace(decision, agent=str(actor), created=clock.now())
    return decision


def _may_supersede(draft: Draft, actor: Actor, ownership: Ownership | None) -> bool:
    if actor.is_person or not draft.supersedes:
        return True
    return ownership is not None and all(ownership.is_own_draft(old_id) for old_id in draft.supersedes)


def require_revision(record: DecisionRecord, revision: str) -> None:
    """Raise AxiomError unless a decision is still at the revision that a person saw."""
    if record.revision != revision:
        raise AxiomError(f"{record.id} has changed since you opened it. Nothing was saved; open it again.")


def edit(
    project: Project,
    root: str,
    record: DecisionRecord,
    revision: str,
    content: Content,
    actor: Actor,
    *,
    unlinks: bool = False,
) -> None:
    """Rewrite what a decision says, if it is still at `revision`. Its status, provenance and other tools' fields stay."""
    require_revision(record, revision)
    draft = prepare(project.views[root], replace(Draft(**asdict(content)), supersedes=()))
    new_content = {name: getattr(draft, name) for name in Content.__struct_fields__ if name != "supersedes"}
    link = None if unlinks else record.decision.stated_in
    rewrite(project, root, record, replace(record.decision, **new_content, stated_in=link), actor)


def rewrite(project: Project, root: str, record: DecisionRecord, decision: Decision, actor: Actor) -> None:
    """Put another version of a decision in its file. Raises AxiomError if the file has changed, or is not here."""
    on_disk = project.checkouts[root].records.get(record.name)
    if on_disk is None:
        raise AxiomError(f"{record.id} belongs to another checkout. Edit it there.")
    files = editing.with_record(root, record.name, on_disk.digest, decision)
    # A person's edit makes it a standing decision.
    kind = "decision.edited" if actor.is_person else "decision.redrafted"
    key = f"{record.id}:{decision_file.revision_of(decision)}"
    log = partial(project.audit, kind, actor, record.id, title=decision.title, revisions=[key])
    project.write(root, files, actor, log)


def set_status(
    project: Project,
    root: str,
    record: DecisionRecord,
    status: Status,
    actor: Actor,
    revived: Iterable[DecisionRecord] = (),
) -> None:
    """Approve, reject or retire a decision, and put any `revived` in force. The caller has checked that the actor may."""
    if record.name not in project.checkouts[root].records:
        raise AxiomError(f"{record.id} belongs to another checkout. Run this there.")

    if status == "retired" and only_proposes_to_replace(record):
        status = "rejected"
    checks = project.views[root].checks_by_decision.get(record.id, ())
    approved = [record.key, *(check.key for check in checks)] if status == "active" else []

    def log() -> None:
        title = record.decision.title
        project.audit("decision.status", actor, record.id, title=title, status=status, revisions=approved)

    files = with_status(project, root, record, status)
    for old in revived:
        files |= with_status(project, root, old, "active")
    # Approving a decision that is in force changes no file, but the event makes it a standing decision.
    project.write(root, files, actor, log)


def withdraw(project: Project, root: str, record: DecisionRecord, agent: Actor) -> list[str]:
    """End a session's own draft, and return the ids of the decisions that it had replaced, which are in force again."""
    view = project.views[root]
    lost = [view.decisions[old_id] for old_id in record.decision.supersedes if view.lost_to(old_id) == record.id]
    replaced = [old for old in lost if old.decision.status == "superseded"]  # A proposal is only proposed again.
    # A retired decision would go on superseding.
    set_status(project, root, record, "rejected" if record.decision.supersedes else "retired", agent, replaced)
    return [old.id for old in replaced]


def with_status(project: Project, root: str, record: DecisionRecord, status: Status) -> dict[str, str]:
    """Return the decision's file with a new status, for `Project.write`; nothing if this checkout lacks the file."""
    if record.name not in project.checkouts[root].records or record.decision.status == status:
        return {}
    pack.refuse_change(record.name, record.id)
    return editing.with_fields(root, record.name, decision_file.parse, status=status)
