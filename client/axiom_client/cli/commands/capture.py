import os

import click

from axiom_client.cli.output import json_option, print_json, say
from axiom_client.cli.progress import call_showing_progress
from axiom_client.connection import call
from axiom_client.errors import AxiomError
from axiom_client.protocol.capture import TOKEN_VARIABLES, Captured, CaptureGit, CaptureGitHub
from axiom_client.text import counted


@click.group("capture")
def command() -> None:
    """Propose decisions from the project's history."""


@command.command("git")
@click.option("--since", default="", metavar="COMMIT|DATE", help="Read only later commits.")
@json_option
def git(since: str, as_json: bool) -> None:
    """Propose the decisions in commits' Axiom-Decision trailers that have no file."""
    _report(call(CaptureGit(since)), as_json)


@command.command("github")
@click.option("--repo", default="", metavar="OWNER/NAME", help="[default: the remote `origin`]")
@click.option("--since", default="", metavar="DATE", help="Only what was merged, closed or published from then on.")
@click.option(
    "--every", type=click.IntRange(0, 24 * 31), metavar="HOURS", help="Have the daemon repeat it; 0 ends that."
)
@json_option
def github(repo: str, since: str, every: int | None, as_json: bool) -> None:
    """Propose the decisions in merged pull requests, issues and releases.

    The token comes from GH_TOKEN, GITHUB_TOKEN or `gh`. Each run goes on from where the last one stopped.
    """
    variables = {name: os.environ[name] for name in TOKEN_VARIABLES if name in os.environ}
    captured = call_showing_progress(CaptureGitHub(repo, since, every, variables))
    if not as_json:
        if every == 0:
            say("It is no longer scheduled.")
            return
        if every is not None:
            say(f"The daemon will repeat this every {counted(every, 'hour')}.")
    _report(captured, as_json)


def _report(captured: Captured, as_json: bool) -> None:
    """Print what was captured. Raises AxiomError, after that, if the capture stopped early."""
    if as_json:
        print_json(captured)
    elif captured.queued:
        texts = counted(captured.queued, "text")
        say(f"{texts} went to the judge's queue. What it finds will be in `axiomctl review`.")
    elif captured.found or not captured.stopped:
        summary = f"Found {counted(captured.found, 'decision')}; {captured.proposed:,} new"
        if captured.proposed:
            summary += ", for `axiomctl review`"
        say(f"{summary}.")
    if captured.stopped:
        raise AxiomError(f"The capture did not finish. {captured.stopped} Run it again to go on from there.")
