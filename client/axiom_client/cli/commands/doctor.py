import sys

import click

from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.cli.progress import progress_bar
from axiom_client.doctor import hosts, system
from axiom_client.doctor.finding import Finding
from axiom_client.errors import AxiomError

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}
# Mending one thing can bring the next to light.
_ROUNDS = 3


def _examine() -> list[Finding]:
    with progress_bar() as bar:
        bar.add_task("Checking", total=None)
        return [*system.findings(), *hosts.findings()]


def _mend(findings: list[Finding], tried: dict[tuple[str, str], bool]) -> bool:
    """Notes in `tried` whether each attempt worked, and says whether it made any."""
    fresh = [(each, each.mend) for each in findings if each.mend and (each.check, each.detail) not in tried]
    for finding, mend in fresh:
        try:
            mend()
            tried[finding.check, finding.detail] = True
        except AxiomError as error:
            tried[finding.check, finding.detail] = False
            warn([f"{finding.check}: {error}"])
    return bool(fresh)


@click.command("doctor")
@click.option("--fix", is_flag=True, help="Mend what can be mended without a decision of yours.")
@json_option
def command(fix: bool, as_json: bool) -> None:
    """Check the daemon, its data and each host. Exits 1 if anything fails."""
    findings, tried = _examine(), dict[tuple[str, str], bool]()
    for _ in range(_ROUNDS * fix):
        if _mend(findings, tried):
            findings = _examine()
    left = {(each.check, each.detail) for each in findings}
    mended = [
        f"{check}: {detail}" for (check, detail), worked in tried.items() if worked and (check, detail) not in left
    ]
    if as_json:
        checks = [
            {"check": each.check, "state": each.state, "detail": each.detail, "fix": each.fix} for each in findings
        ]
        print_json({"checks": checks, "mended": mended})
    else:
        for line in mended:
            say(f"Mended. {line}")
        for each in findings:
            say(f"{each.state:<12}{each.check}: {each.detail}", colour=_COLOURS.get(each.state))
            if each.fix:
                say(f"{'':<12}Fix: {each.fix}" + "  (or `axiomctl doctor --fix`)" * bool(each.mend and not fix))
    sys.exit(any(each.state == "failed" for each in findings))
