"""Bringing in what a checkout's rule files and ADRs say, as far as that changes no standing decision."""

import posixpath

from axiom_daemon.actor import Actor
from axiom_daemon.imports import formats, rulefiles, sources
from axiom_daemon.imports.batch import ImportBatch
from axiom_daemon.imports.saving.context import SaveContext
from axiom_daemon.imports.saving.proposals import save_proposals
from axiom_daemon.projects.view import View
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.services.importing import ImportRun


async def refresh_proposals(projects: OpenProjects, checkout: OpenCheckout, actor: Actor) -> ImportBatch:
    """Bring the waiting proposals in line with the rule files, and return what was read. Raises AxiomError."""
    batch = await in_pool(rulefiles.read_checkout, checkout.root)
    context = SaveContext(batch, checkout.project, projects.store.db, actor, is_dry_run=False)
    await projects.store.run(save_proposals, context)
    return batch


def unimported_adr_folders(view: View) -> list[str]:
    """List the folders of ADRs that no decision has come from. Runs in the pool."""
    found = formats.sources_at(view.root, view.root)
    paths = [source.path.removeprefix(f"{view.root}/") for source in found if source.format == formats.ADRS]
    imported = {posixpath.dirname(record.source_file or record.decision.origin) for record in view.decisions.values()}
    return sorted({posixpath.dirname(path) for path in paths} - imported)


async def import_new_adrs(projects: OpenProjects, sessions: LiveSessions, checkout: OpenCheckout, actor: Actor) -> None:
    """Record the ADRs of those folders, but none that would change or supersede a decision that is here."""
    folders = await in_pool(unimported_adr_folders, checkout.view)
    if not folders:
        return
    paths = [f"{checkout.root}/{folder}" for folder in folders]
    read = await in_pool(sources.read, checkout.root, paths, lambda progress: None)
    known = checkout.view.decisions.keys()
    batch = ImportBatch(checkout.root)
    for decision, position in read.decisions.values():
        if decision.stated_in and known.isdisjoint((decision.id, *decision.supersedes)):
            batch.decisions[decision.id] = decision, position
    await ImportRun(projects, sessions, checkout, actor, lambda progress: None, is_dry_run=False).add(batch)
