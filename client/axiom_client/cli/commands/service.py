import click

from axiom_client.cli.output import json_option, print_json, say
from axiom_client.install import service


@click.group("service")
def command() -> None:
    """Have systemd or launchd run the daemon.

    Without a service, whatever needs the daemon starts it, and it exits when long idle.
    """


@command.command("install")
@json_option
def install(as_json: bool) -> None:
    """Install the service for your user, and start it."""
    files = [str(path) for path in service.install()]
    if as_json:
        print_json({"files": files})
    else:
        say(f"Installed {' and '.join(files)}.", colour="green")


@command.command("uninstall")
@json_option
def uninstall(as_json: bool) -> None:
    """Stop and remove the service."""
    files = [str(path) for path in service.uninstall()]
    if as_json:
        print_json({"files": files})
    elif files:
        say(f"Removed {' and '.join(files)}.")
    else:
        say("No service is installed.")
