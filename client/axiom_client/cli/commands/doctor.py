import sys

import click

from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.cli.progress import spinner
from axiom_client.doctor import hosts, system
from axiom_client.doctor.finding import Finding
from axiom_client.errors import AxiomError

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}
# Mending one thing can bring the next to light.
_ROUNDS = 3


@click.command("doctor")
@click.option("--fix", is_flag=True, help="Mend what can be mended without a decision of yours.")
@json_option
def command(fix: bool, as_json: bool) -> None:
    """Check the daemon, its data and each host. Exits 1 if anything fails."""
    if fix:
        findings, mended = _examine_and_mend()
    else:
        findings = _examine()
        mended = []
    if as_json:
        print_json({"checks": [_as_json(finding) for finding in findings], "mended": mended})
    else:
        for summary in mended:
            say(f"Mended. {summary}")
        for finding in findings:
            _print_finding(finding, suggest_fix_option=not fix)
    if any(finding.state == "failed" for finding in findings):
        sys.exit(1)


def _examine() -> list[Finding]:
    with spinner("Checking"):
        return [*system.run_checks(), *hosts.run_checks()]


def _examine_and_mend() -> tuple[list[Finding], list[str]]:
    """Try each mend once. Return the last findings, and the summaries of the findings that were mended."""
    findings = _examine()
    succeeded: dict[str, bool] = {}
    for _ in range(_ROUNDS):
        untried = [finding for finding in findings if finding.mend and finding.summary not in succeeded]
        if not untried:
            break
        for finding in untried:
            succeeded[finding.summary] = _try_to_mend(finding)
        findings = _examine()
    remaining = {finding.summary for finding in findings}
    mended = [summary for summary in succeeded if succeeded[summary] and summary not in remaining]
    return findings, mended


def _try_to_mend(finding: Finding) -> bool:
    assert finding.mend
    try:
        finding.mend()
    except AxiomError as error:
        warn([f"{finding.check}: {error}"])
        return False
    return True


def _as_json(finding: Finding) -> dict[str, str]:
    return {"check": finding.check, "state": finding.state, "detail": finding.detail, "fix": finding.fix}


def _print_finding(finding: Finding, *, suggest_fix_option: bool) -> None:
    say(f"{finding.state:<12}{finding.summary}", colour=_COLOURS.get(finding.state))
    if finding.fix:
        advice = f"Fix: {finding.fix}"
        if finding.mend and suggest_fix_option:
            advice += "  (or `axiomctl doctor --fix`)"
        say(f"{'':<12}{advice}")
