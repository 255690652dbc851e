import click
from click.shell_completion import get_completion_class


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands and ids.

    \b
    bash, zsh:  eval "$(axiomctl completion bash)"
    fish:       axiomctl completion fish | source
    """
    completion_class = get_completion_class(shell)
    assert completion_class is not None
    completion = completion_class(context.find_root().command, {}, "axiomctl", "_AXIOMCTL_COMPLETE")
    click.echo(completion.source())
