import click
import msgspec

from axiom_client.cli.completing import decision_ids
from axiom_client.cli.output import json_option, print_json, say, say_field
from axiom_client.cli.tables import print_conflicts
from axiom_client.connection import call
from axiom_client.protocol.memory import ShowDecision


@click.command("show")
@click.argument("decision_id", metavar="ID", shell_complete=decision_ids)
@json_option
def command(decision_id: str, as_json: bool) -> None:
    """Show one decision in full. The start of its id is enough."""
    found = call(ShowDecision(decision_id))
    if as_json:
        print_json([found])
        return
    say(f"{found.id}  {found.title}", bold=True)
    status = f"pending: it is in the worktree {found.pending_from}" if found.pending_from else found.status
    fields = {
        "Status": status + (f", in favour of {found.superseded_by}" if found.superseded_by else ""),
        "Kind": f"{found.type}, {found.enforcement}"
        + ("" if found.confidence is None else f", confidence {found.confidence:g}"),
        "Applies to": "\n".join(found.paths) or "everywhere",
        "Rationale": found.rationale,
        "Rejected": "\n".join(found.alternatives),
        "Constraints": "\n".join(found.constraints),
        "Forbids": "\n".join(f"{kind}: {', '.join(each)}" for kind, each in msgspec.to_builtins(found.forbids).items()),
        "Supersedes": ", ".join(found.supersedes),
        "Recorded": ", ".join(
            filter(None, (found.created[:10], found.author, found.agent, found.branch, found.origin))
        ),
        "Checked": found.checked,
        "File": found.file,
    }
    for label, text in fields.items():
        if text:
            say_field(label, text)
    if found.conflicts:
        say()
        print_conflicts(found.conflicts)
