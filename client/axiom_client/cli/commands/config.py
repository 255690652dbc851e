import sys

import click

from axiom_client.cli.output import can_ask, json_option, print_json, say
from axiom_client.cli.tables import print_table
from axiom_client.connection import call
from axiom_client.errors import UsageError
from axiom_client.protocol.daemon import ChangeSetting, GetSettings, SaveJudgeKey, Setting


def _shown(setting: Setting) -> str:
    return str(setting.value).lower() if isinstance(setting.value, bool) else str(setting.value)


@click.group("config", invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List your own settings, or read and change one."""
    if context.invoked_subcommand:
        return
    settings = call(GetSettings())
    if as_json:
        print_json({setting.key: setting.value for setting in settings})
    else:
        print_table(("KEY", "VALUE", "MEANING"), ((s.key, _shown(s), s.meaning) for s in settings), wrapped="MEANING")


@command.command("get")
@click.argument("key")
@json_option
def get(key: str, as_json: bool) -> None:
    """Print one setting's value."""
    settings = {setting.key: setting for setting in call(GetSettings())}
    if key not in settings:
        raise UsageError(f"There is no setting `{key}`. `axiomctl config` lists them.")
    if as_json:
        print_json(settings[key].value)
    else:
        say(_shown(settings[key]))


@command.command("set")
@click.argument("key")
@click.argument("value")
def set_(key: str, value: str) -> None:
    """Change a setting. It takes effect at once."""
    say(f"{key} = {_shown(call(ChangeSetting(key, value)))}")


@command.command("unset")
@click.argument("key")
def unset(key: str) -> None:
    """Put a setting back to its default."""
    say(f"{key} = {_shown(call(ChangeSetting(key, None)))}")


@command.command("key")
@click.option("--forget", is_flag=True, help="Remove the saved key.")
def key(forget: bool) -> None:
    """Save the judge's API key, from a prompt or standard input.

    It goes in a file of your own that only you can read, so a daemon started by any client or service finds it.
    """
    typed = "" if forget else click.prompt("Anthropic API key", hide_input=True) if can_ask() else sys.stdin.read()
    if not (forget or typed.strip()):
        raise UsageError("No key was given. Type it at the prompt, or pipe it in.")
    call(SaveJudgeKey(typed))
    say("Forgot the key." if forget else "Saved the key.")
