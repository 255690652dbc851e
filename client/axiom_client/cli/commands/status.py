import click

from axiom_client.cli.output import json_option, print_json, say, say_field, warn
from axiom_client.connection import NotRunning, call
from axiom_client.protocol.daemon import GetStatus, ModelInfo, StatusInfo
from axiom_client.protocol.hosts import TITLES
from axiom_client.text import abbreviations, ago, counted, one_line

_SECONDS = 30.0


def _model_text(model: ModelInfo) -> str:
    if model.state == "downloading":
        return f"{model.name}: downloading, {model.downloaded_bytes / 1e6:.0f} MB so far"
    return model.detail or f"{model.name}: {'not loaded until needed' if model.state == 'idle' else model.state}"


@click.command("status")
@json_option
def command(as_json: bool) -> None:
    """Show the daemon, the model, the hosts and this project.

    It does not start the daemon.
    """
    try:
        status = call(GetStatus(), start=False, seconds=_SECONDS)
    except NotRunning:
        status = StatusInfo()
    if as_json:
        print_json(status)
        return
    if not status.daemon or not status.model:
        say("The daemon is not running. It starts when an agent or a command needs it.")
        return
    daemon, project = status.daemon, status.project
    running = f"running, pid {daemon.pid}, version {daemon.version}, {daemon.memory_bytes / 1e6:.0f} MB"
    say_field("Daemon", running, colour="green")
    say_field("Model", _model_text(status.model), colour="yellow" if status.model.state == "unavailable" else None)
    if judge := status.judge:
        tokens = f"{judge.input_tokens:,} tokens in, {judge.output_tokens:,} out"
        say_field(
            "Judge", f"{judge.model} through {judge.route}; today {judge.calls} of {judge.daily_calls} calls, {tokens}"
        )
    say_field("Queue", f"{status.queue:,} waiting" if status.queue else "empty")
    if status.hosts:
        fired = (
            f"{TITLES[e.name]}: " + (f"last hook {ago(e.last_fired)}" if e.last_fired else "no hook has fired yet")
            for e in status.hosts
        )
        say_field("Hosts", "\n".join(fired))
    say_field("Project", project.root if project else "none here; `axiomctl init` makes one")
    if project:
        say_field("Decisions", f"{project.decisions:,} in force: {project.checked}")
        say_field(
            "Conflicts",
            counted(project.open_conflicts, "open conflict"),
            colour="red" if project.open_conflicts else None,
        )
        short = abbreviations(each.id for each in status.agents)
        agents = (
            one_line(f"{e.host} {short[e.id]}{f' on {e.branch}' * bool(e.branch)}: {e.work or 'no task yet'}")
            for e in status.agents
        )
        say_field("Agents", "\n".join(agents) or "none is running here")
    warn([*(project.problems if project else ()), *status.warnings])
