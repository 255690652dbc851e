import click

from axiom_client.cli.output import json_option, print_json, say, say_field, warn
from axiom_client.connection import NotRunning, call
from axiom_client.protocol.daemon import DaemonInfo, GetStatus, HostInfo, JudgeInfo, ModelInfo, ProjectInfo, StatusInfo
from axiom_client.protocol.hosts import TITLES
from axiom_client.protocol.sessions import SessionInfo
from axiom_client.text import abbreviations, ago, counted, one_line

_REPLY_SECONDS = 30.0
_MOST_SET_ASIDE = 5


@click.command("status")
@json_option
def command(as_json: bool) -> None:
    """Show the daemon, the model, the hosts and this project.

    It does not start the daemon.
    """
    try:
        status = call(GetStatus(), start=False, seconds=_REPLY_SECONDS)
    except NotRunning:
        status = StatusInfo()
    if as_json:
        print_json(status)
        return
    if not status.daemon or not status.model:
        say("The daemon is not running. It starts when an agent or a command needs it.")
        return
    _print_daemon(status.daemon)
    _print_model(status.model)
    if status.judge:
        _print_judge(status.judge)
    say_field("Queue", f"{status.queue:,} waiting" if status.queue else "empty")
    if status.hosts:
        say_field("Hosts", "\n".join(_describe_host(host) for host in status.hosts))
    if status.project:
        _print_project(status.project)
        _print_agents(status.agents)
        warn(status.project.problems)
    else:
        say_field("Project", "none here; `axiomctl init` makes one")
    warn(status.warnings)


def _print_daemon(daemon: DaemonInfo) -> None:
    memory = f"{daemon.memory_bytes / 1e6:.0f} MB"
    say_field("Daemon", f"running, pid {daemon.pid}, version {daemon.version}, {memory}", colour="green")


def _print_model(model: ModelInfo) -> None:
    if model.state == "downloading":
        text = f"{model.name}: downloading, {model.downloaded_bytes / 1e6:.0f} MB so far"
    elif model.detail:
        text = model.detail
    elif model.state == "idle":
        text = f"{model.name}: not loaded until needed"
    else:
        text = f"{model.name}: {model.state}"
    say_field("Model", text, colour="yellow" if model.state == "unavailable" else None)


def _print_judge(judge: JudgeInfo) -> None:
    calls = f"{judge.calls} of {judge.daily_calls} calls"
    tokens = f"{judge.input_tokens:,} tokens in, {judge.output_tokens:,} out"
    say_field("Judge", f"{judge.model} through {judge.route}; today {calls}, {tokens}")


def _describe_host(host: HostInfo) -> str:
    if host.last_fired:
        return f"{TITLES[host.name]}: last hook {ago(host.last_fired)}"
    return f"{TITLES[host.name]}: no hook has fired yet"


def _print_project(project: ProjectInfo) -> None:
    say_field("Project", project.root)
    say_field("Decisions", f"{project.decisions:,} in force: {project.checked}")
    if project.decisions:
        held = project.held_by
        by_program = f"{held.get('check', 0):,} by a check"
        say_field("Held", f"{by_program}, {held.get('reader', 0):,} by a reader, {held.get('nothing', 0):,} by nothing")
    colour = "red" if project.open_conflicts else None
    say_field("Conflicts", counted(project.open_conflicts, "open conflict"), colour=colour)
    if project.set_aside:
        lines = [f"{conflict.id} {conflict.how_set_aside}" for conflict in project.set_aside[-_MOST_SET_ASIDE:]]
        lines.append(f"{counted(len(project.set_aside), 'conflict')} to confirm or overturn in `axiomctl review`")
        say_field("Set aside", "\n".join(lines), colour="yellow")


def _print_agents(sessions: list[SessionInfo]) -> None:
    short_ids = abbreviations(session.id for session in sessions)
    lines = []
    for session in sessions:
        agent = f"{session.host} {short_ids[session.id]}"
        if session.branch:
            agent += f" on {session.branch}"
        work = session.work or "no task yet"
        lines.append(one_line(f"{agent}: {work}"))
    say_field("Agents", "\n".join(lines) or "none is running here")
