import time
from collections import deque
from pathlib import Path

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
    content = path.read_bytes() if path.exists() else b""
    all_lines = content.decode(errors="replace").splitlines()
    last_lines = list(deque(all_lines, maxlen=lines))
    if as_json:
        print_json({"path": str(path), "lines": last_lines})
    elif content:
        say("\n".join(last_lines))
    else:
        say(f"Nothing has been logged yet in {path}.")
    if follow:
        _follow(path, position=len(content))


def _follow(path: Path, position: int) -> None:
    """Print whatever is written to the log after byte `position`, until interrupted."""
    while True:
        time.sleep(_POLL_SECONDS)
        if not path.exists():
            continue
        size = path.stat().st_size
        if size == position:
            continue
        if size < position:  # The log has been rotated.
            position = 0
        with path.open("rb") as log:
            log.seek(position)
            say(log.read().decode(errors="replace").rstrip("\n"))
            position = log.tell()
