"""What an agent may do about a conflict without a person."""

from axiom_client.protocol.decisions import ConflictInfo
from axiom_daemon.actor import Actor
from axiom_daemon.decisions.recording import is_own_draft
from axiom_daemon.projects.project import Project


def may_defer(project: Project, root: str, conflict: ConflictInfo, agent: Actor) -> bool:
    """Unless it would leave a required decision, other than its own draft, in doubt."""
    view = project.views[root]
    required = (side for side in (conflict.a, conflict.b) if view.find(side).decision.enforcement == "required")
    return all(is_own_draft(project, root, side, agent) for side in required)


def ways_out(project: Project, root: str, conflict: ConflictInfo, agent: Actor) -> list[str]:
    ways = [
        f'resolve_contradiction(id="{conflict.id}", keep="{kept}") withdraws your {own}'
        for own, kept in ((conflict.b, conflict.a), (conflict.a, conflict.b))
        if is_own_draft(project, root, own, agent)
    ][:1]
    return ways + [f'resolve_contradiction(id="{conflict.id}") defers it'] * may_defer(project, root, conflict, agent)


def gate_exit(project: Project, root: str, conflict: ConflictInfo, agent: Actor) -> str:
    """How the session gets past the commit gate, or nothing if this conflict does not hold its commits.

    Only the session that made the later decision is held, and never one that has no way out of its own.
    """
    if project.views[root].find(conflict.b).decision.session != agent.session:
        return ""
    ways = ways_out(project, root, conflict, agent)
    return f"Ask the user which to keep; or {'; or '.join(ways)}." if ways else ""
