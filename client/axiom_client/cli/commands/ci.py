import os
import subprocess
import sys

import click
import msgspec

from axiom_client.cli.findings import as_annotation, as_sarif, as_text, findings_of
from axiom_client.cli.output import json_option, print_json, say
from axiom_client.errors import AxiomError
from axiom_client.protocol.enforcement import CiReport, RunCi
from axiom_client.text import counted
from axiom_shims.launch import daemon_command


def _base_from_environment() -> str | None:
    branch = os.environ.get("GITHUB_BASE_REF")
    return f"origin/{branch}" if branch else os.environ.get("CI_MERGE_REQUEST_DIFF_BASE_SHA")


@click.command("ci")
@click.option(
    "--base", metavar="REF", help="Count only what was added since REF.  [default: a pull request's base, if any]"
)
@click.option("--staged", is_flag=True, help="Count only what is staged, as a pre-commit hook.")
@click.option("--format", "form", type=click.Choice(["text", "github", "sarif"]), default="text", show_default=True)
@json_option
def command(base: str | None, staged: bool, form: str, as_json: bool) -> None:
    """Check a checkout against its decisions, with no daemon.

    It needs no `init` and no model. Exits 1 on a violation of a required decision, an open conflict or an unreadable record.
    """
    if base and staged:
        raise click.UsageError("--base and --staged do not go together.")
    request = msgspec.json.encode(RunCi(base or _base_from_environment(), staged))
    run = subprocess.run(daemon_command("--once", "ci"), input=request, capture_output=True, check=False)
    if run.returncode:
        raise AxiomError(run.stderr.decode(errors="replace").strip())
    report = msgspec.json.decode(run.stdout, type=CiReport)
    findings = findings_of(report)
    errors = sum(each.level == "error" for each in findings)
    if as_json or form == "sarif":
        print_json(report if as_json else as_sarif(findings))
    else:
        for each in findings:
            say(as_annotation(each) if form == "github" else as_text(each))
        warnings = counted(len(findings) - errors, "warning")
        say(
            f"{counted(errors, 'error')} and {warnings}, from {counted(report.decisions, 'decision')} checked by rules only."
        )
    sys.exit(bool(errors))
