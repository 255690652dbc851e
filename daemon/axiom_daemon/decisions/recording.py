"""Turning drafts into decision files."""

from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Content, Decision, Draft, Status
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.git import run as git
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records import editing, ids
from axiom_daemon.records.reading import check_storable
from axiom_daemon.store import audit


def prepare(view: View, draft: Draft) -> Draft:
    """Validate a draft and put it in its stored form. Raises AxiomError, having changed nothing."""
    check_storable(msgspec.json.encode(draft), draft.rationale)
    paths = tuple(path.strip().removeprefix(view.root + "/") for path in draft.paths)
    draft = decision_file.tidy(replace(draft, paths=paths))
    return replace(draft, supersedes=tuple(dict.fromkeys(view.find(old).id for old in draft.supersedes)))


def record(project: Project, root: str, drafts: list[Draft], actor: Actor) -> list[tuple[str, bool]]:
    """Write prepared drafts. Returns each one's id and whether it is new; an identical decision is not written again."""
    view, checkout = project.views[root], project.checkouts[root]
    titles = {draft.title for draft in drafts}
    known = {held.revision: held.id for held in view.decisions.values() if held.decision.title in titles}
    added: dict[str, Decision] = {}
    files: dict[str, str] = {}
    results = []
    for draft in drafts:
        revision = decision_file.revision_of(draft)
        if revision in known:
            results.append((known[revision], False))
            continue
        while view.get(new_id := ids.random_id()) or new_id in added:
            pass
        is_allowed = actor.is_person or all(is_own_draft(project, root, old, actor) for old in draft.supersedes)
        provenance: dict[str, Any] = {
            "created": draft.created or clock.now(),
            "author": draft.author or checkout.author,
            "status": draft.status if is_allowed else "proposed",
        }
        added[new_id] = decision = Decision(
            **asdict(draft) | provenance,
            id=new_id,
            agent=str(actor) if actor.host else "",
            session=actor.session,
            branch=git.branch(checkout.git_dir),
        )
        files[decision_file.file_name(decision)] = decision_file.render(decision)
        if decision.status == "active":
            for old in filter(view.active.__contains__, decision.supersedes):
                files |= marked(project, root, view.active[old], "superseded")
        known[revision] = new_id
        results.append((new_id, True))

    def log() -> None:
        for each in added.values():
            audit.record(project.db, project.id, "decision.added", actor, each.id, title=each.title, status=each.status)

    if files:
        project.write(root, files, log)
    return results


def edit(project: Project, root: str, held: DecisionRecord, revision: str, content: Content, actor: Actor) -> None:
    """Rewrite what a decision says. Its status, its provenance and other tools' fields stay."""
    if held.name not in project.checkouts[root].records:
        raise AxiomError(f"{held.id} belongs to another checkout. Edit it there.")
    if held.revision != revision:
        raise AxiomError(f"{held.id} has changed since you opened it. Nothing was saved; open it again.")
    draft = prepare(project.views[root], replace(Draft(**asdict(content)), supersedes=()))
    said = {name: getattr(draft, name) for name in Content.__struct_fields__ if name != "supersedes"}
    files = editing.rewritten(root, held.name, replace(held.decision, **said))
    project.write(
        root, files, lambda: audit.record(project.db, project.id, "decision.edited", actor, held.id, title=draft.title)
    )


def is_own_draft(project: Project, root: str, decision_id: str, actor: Actor) -> bool:
    """Whether this session recorded the decision, and nobody has made it standing by a commit, an approval or a ruling."""
    view, checkout = project.views[root], project.checkouts[root]
    held = view.decisions.get(decision_id)
    return (
        held is not None
        and held.name in checkout.records
        and actor.session != ""
        and audit.recording_session(project.db, project.id, decision_id) == actor.session
        and held.name not in checkout.committed()
        and audit.latest_payload(project.db, project.id, "decision.status", decision_id) is None
        and not any(ruling.winner == decision_id and not ruling.agent for ruling in view.rulings.values())
    )


def marked(project: Project, root: str, held: DecisionRecord, status: Status) -> dict[str, str]:
    """The decision's file with a new status, ready for `Project.write`; nothing if this checkout lacks the file."""
    if held.name not in project.checkouts[root].records or held.decision.status == status:
        return {}
    return editing.with_fields(root, held.name, decision_file.parse, status=status)
