import re
import sys
from pathlib import Path

import click

from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.connection import call
from axiom_client.errors import AxiomError
from axiom_client.export import madr
from axiom_client.export.formats import WRITERS
from axiom_client.files import write_atomically
from axiom_client.protocol.exchange import RATIONALE_BEGINS, Bundle, GetBundle
from axiom_client.text import counted

_BY_SUFFIX = {".json": "json", ".csv": "csv", ".pdf": "pdf", ".md": "guide", "": "madr"}


def _exported_id(text: str) -> str | None:
    found = re.search(r"(?m)^axiom:\n(?:  .*\n)*?  id: (.*)", text)
    return found[1] if found and RATIONALE_BEGINS in text else None


def _write_madr(bundle: Bundle, folder: Path) -> None:
    """It replaces an earlier export of the same decisions, and nothing else."""
    files = madr.files_of(bundle)
    ids = set(map(_exported_id, files.values()))
    present = {path: _exported_id(path.read_text("utf-8-sig", "replace")) for path in folder.glob("[0-9]*.md")}
    if other := next((path for path, found in present.items() if path.name in files and not found), None):
        raise AxiomError(f"Nothing was written, because {other} is not from an earlier export. Choose another folder.")
    for name, text in files.items():
        write_atomically(folder / name, text.encode())
    for path in (path for path, found in present.items() if found in ids and path.name not in files):
        path.unlink()


@click.command("export")
@click.option(
    "-f",
    "--format",
    "form",
    type=click.Choice([*WRITERS, "madr"], case_sensitive=False),
    help="`guide` is an onboarding guide in Markdown.  [default: by the output's name, or json]",
)
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="A file, or for MADR a folder.  [default: standard output]"
)
@json_option
def command(form: str | None, output: Path | None, as_json: bool) -> None:
    """Write the records as JSON, MADR files, CSV, PDF or a guide.

    JSON and MADR can be imported again. Private memories and session data are never exported.
    """
    form = form or (_BY_SUFFIX.get(output.suffix.lower()) if output else "json")
    if form is None or (
        not output and (form == "madr" or (form == "pdf" and sys.stdout.isatty()) or (as_json and form != "json"))
    ):
        raise click.UsageError("Give both --format and --output.")
    bundle, problems = call(GetBundle())
    if not output:
        sys.stdout.buffer.write(WRITERS[form](bundle))
    elif form == "madr":
        _write_madr(bundle, output)
    else:
        write_atomically(output.resolve(), WRITERS[form](bundle))
    if output and as_json:
        print_json({"format": form, "output": str(output), "decisions": len(bundle.decisions)})
    elif output:
        say(f"Wrote {output}, from {counted(len(bundle.decisions), 'decision')}.")
    warn(f"Could not read {each}" for each in problems)
    sys.exit(bool(problems))
