import sys
from pathlib import Path

import click

from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.connection import call
from axiom_client.errors import AxiomError, write_failure
from axiom_client.export import madr
from axiom_client.export.earlier import holds_other_work
from axiom_client.export.formats import WRITERS
from axiom_client.files import write_atomically
from axiom_client.protocol.exchange import Bundle, GetBundle
from axiom_client.text import counted

_FORMATS_BY_SUFFIX = {".json": "json", ".csv": "csv", ".pdf": "pdf", ".md": "guide", "": "madr"}


@click.command("export")
@click.option(
    "-f",
    "--format",
    "output_format",
    type=click.Choice([*WRITERS, "madr"], case_sensitive=False),
    help="`guide` is an onboarding guide in Markdown.  [default: by the output's name, or json]",
)
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), help="A file, or for MADR a folder.  [default: standard output]"
)
@click.option("--overwrite", is_flag=True, help="Replace the file even if it is not an earlier export.")
@json_option
def command(output_format: str | None, output: Path | None, overwrite: bool, as_json: bool) -> None:
    """Write the records as JSON, MADR files, CSV, PDF or a guide.

    JSON and MADR can be imported again. Private memories and session data are never exported.
    """
    output_format = output_format or _default_format(output)
    if output_format is None:
        raise click.UsageError(
            f"The name {output} shows no format. End it in .json, .csv, .pdf or .md, or give --format."
        )
    if output is None and not _can_print(output_format, as_json):
        raise click.UsageError("Give both --format and --output.")
    bundle, problems = call(GetBundle())
    if output is None:
        sys.stdout.buffer.write(WRITERS[output_format](bundle))
    else:
        _write_output(bundle, output_format, output, overwrite=overwrite)
        if as_json:
            print_json({"format": output_format, "output": str(output), "decisions": len(bundle.decisions)})
        else:
            say(f"Wrote {output}, from {counted(len(bundle.decisions), 'decision')}.")
    warn(f"Could not read {problem}" for problem in problems)
    if problems:
        sys.exit(1)


def _default_format(output: Path | None) -> str | None:
    if output is None:
        return "json"
    return _FORMATS_BY_SUFFIX.get(output.suffix.lower())


def _can_print(output_format: str, as_json: bool) -> bool:
    """Say whether the export can go to standard output."""
    if as_json:
        return output_format == "json"
    if output_format == "pdf":
        return not sys.stdout.isatty()
    return output_format != "madr"


def _write_output(bundle: Bundle, output_format: str, output: Path, *, overwrite: bool) -> None:
    if output_format == "madr":
        madr.write_folder(bundle, output)
        return
    if not overwrite and holds_other_work(output):
        raise AxiomError(
            f"Nothing was written, because {output} is not an earlier export. Choose another name, or add --overwrite."
        )
    content = WRITERS[output_format](bundle)
    if output.is_fifo() or output.is_char_device():  # A rename would put a file in the place of /dev/null.
        try:
            output.write_bytes(content)
        except OSError as error:
            raise write_failure(output, error) from error
    else:
        write_atomically(output.resolve(), content)
