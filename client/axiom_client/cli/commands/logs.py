import time
from collections import deque

import click

from axiom_client.cli.output import json_option, print_json, say
from axiom_client.folders import current_folders

_POLL_SECONDS = 0.3


@click.command("logs")
@click.option(
    "-n", "--lines", type=click.IntRange(0), default=50, show_default=True, help="How many of the last lines."
)
@click.option("-f", "--follow", is_flag=True, help="Keep printing new lines.")
@json_option
def command(lines: int, follow: bool, as_json: bool) -> None:
    """Print the daemon's log. It works when the daemon does not."""
    if follow and as_json:
        raise click.UsageError("--follow and --json do not go together.")
    path = current_folders().log_file
    seen = path.read_bytes() if path.exists() else b""
    last = list(deque(seen.decode(errors="replace").splitlines(), lines))
    if as_json:
        print_json({"path": str(path), "lines": last})
    else:
        say("\n".join(last) if seen else f"Nothing has been logged yet in {path}.")
    position = len(seen)
    while follow:
        time.sleep(_POLL_SECONDS)
        if path.exists() and (size := path.stat().st_size) != position:
            with path.open("rb") as log:
                log.seek(position if size > position else 0)  # A shorter file has been rotated.
                say(log.read().decode(errors="replace").rstrip("\n"))
                position = log.tell()
