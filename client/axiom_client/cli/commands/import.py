import sys

import click

from axiom_client.cli.import_report import print_import_report
from axiom_client.cli.output import json_option, print_json
from axiom_client.cli.progress import call_showing_progress
from axiom_client.protocol.exchange import Import


@click.command("import")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path())
@click.option("--dry-run", is_flag=True, help="Say what would be taken, and change nothing.")
@click.option(
    "--link/--no-link", default=True, help="Have decisions follow their rule files and ADRs.  [default: link]"
)
@click.option("-v", "--verbose", is_flag=True, help="List each record, with its file and line.")
@json_option
def command(paths: tuple[str, ...], dry_run: bool, link: bool, verbose: bool, as_json: bool) -> None:
    """Bring in ADRs, rule files or another tool's records.

    PATH is a file or a folder: ADRs in Markdown, reStructuredText or AsciiDoc; CLAUDE.md, AGENTS.md or another
    agent's rule file; .smm, .axme-code, .axis or mem-refs; or an export of Axiom's own. `.` finds all that this
    project has.

    The source is never changed. Running it again takes only what has changed there. It exits 1 if part of the source
    could not be read; the rest is still taken.
    """
    report = call_showing_progress(Import(paths, dry_run, link))
    if as_json:
        print_json(report)
    else:
        print_import_report(report, verbose=verbose or dry_run)
    if report.unreadable:
        sys.exit(1)
