"""Linking the decisions that a rule file gave, and that have no link or one to where the rule used to be."""

from msgspec.structs import replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Decision, SourceLink
from axiom_client.protocol.exchange import ImportedRecord
from axiom_daemon.checks import check_file
from axiom_daemon.checks.submitted import Submitted
from axiom_daemon.imports.batch import Position
from axiom_daemon.imports.saving.context import SaveContext
from axiom_daemon.projects import editing
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.rulefiles.links import RuleFile


def save_links(context: SaveContext) -> list[ImportedRecord]:
    """Bring the links of the decisions that came from the batch's rule files up to date. Returns the report's lines."""
    project = context.project
    batch = context.batch
    rule_files: dict[str, RuleFile] = {}
    files: dict[str, str] = {}
    report = []
    for record in project.checkouts[context.root].records.values():
        if not isinstance(record, DecisionRecord):
            continue
        path = record.source_file or record.decision.origin.rpartition(":")[0]
        if path not in batch.proposals:
            continue
        if record.source_state == "removed":  # Without its link, it would bind again.
            continue
        position = Position(f"{context.root}/{path}")
        if path not in rule_files:
            rule_files[path] = RuleFile(path, batch.read_text(position.path) or "")
        link = _link_for(record, rule_files[path]) if batch.makes_links else None
        if link == record.decision.stated_in:
            continue
        try:
            linked = replace(record.decision, stated_in=link)
            files |= editing.with_record(context.root, record.name, record.digest, linked, chooses_enforcement=False)
        except AxiomError as error:
            batch.fail(position, str(error))
        else:
            if record.decision.stated_in is None:
                files |= _derived_checks(context, linked)
            report.append(context.report_line("link", record.id, record.decision.title, "", "updated", position))
    if files and not context.is_dry_run:
        context.write(files, "decisions.linked", files=sorted(files))
    return report


def _derived_checks(context: SaveContext, decision: Decision) -> dict[str, str]:
    """Return the files of the checks that a newly linked decision's sentence yields, unless it has a check already."""
    link = decision.stated_in
    if link is None or decision.id in context.project.views[context.root].checks_by_decision:
        return {}
    files = {}
    for proposal, _ in context.batch.proposals[link.file]:
        if proposal.quote == link.text and proposal.draft.paths == decision.paths:
            for text in proposal.checks:
                files[check_file.new_name(decision.title, is_derived=True)] = Submitted(text).file_text(decision.id)
    return files


def _link_for(record: DecisionRecord, rule_file: RuleFile) -> SourceLink | None:
    """Return the link that a decision should have. A rewording or a removal is left for a person to look at."""
    link = record.decision.stated_in
    if link is None:
        passage = rule_file.holding(record.decision.title)
    else:
        passage = rule_file.find(link) if record.source_state == "moved" else None
    return rule_file.link_to(passage) if passage else link
