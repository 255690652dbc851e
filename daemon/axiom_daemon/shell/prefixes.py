"""The programs that are written before a command and then run it, such as `sudo` and `uv run`."""

from typing import NamedTuple


class Prefix(NamedTuple):
    """One way to start a command through another program."""

    words: str
    """The program, and any subcommand."""
    valued: str = ""
    """The options that take a value."""
    own_operands: int = 0
    """How many operands come before the command."""
    runs_package: bool = False
    """Whether the command may carry a version, as in `npx np@10`."""

    @property
    def subcommand(self) -> list[str]:
        return self.words.split()[1:]


_WITH_OWN_OPTIONS = (
    Prefix("sudo", "-u -g -h -p -C -D -T -U --user --group --chdir"),
    Prefix("doas", "-u -C"),
    Prefix("env", "-u -C --unset --chdir"),
    Prefix("time", "-f -o --format --output"),
    Prefix("nice", "-n --adjustment"),
    Prefix("ionice", "-c -n"),
    Prefix("stdbuf", "-i -o -e"),
    Prefix("timeout", "-s -k --signal --kill-after", own_operands=1),
    Prefix("gtimeout", "-s -k --signal --kill-after", own_operands=1),
    Prefix("flock", "-w -E --timeout", own_operands=1),
    Prefix("taskset", own_operands=1),
    Prefix("exec", "-a"),
    Prefix("caffeinate", "-t -w"),
    Prefix("dotenv", "-e -f -v -c"),
    Prefix("direnv exec", own_operands=1),
    Prefix("aws-vault exec", "-d --duration", own_operands=1),
)
_LAUNCHERS = """
    command, builtin, nohup, setsid, busybox, corepack, chronic, unbuffer, cross-env, xvfb-run, noglob, coproc,
    bundle exec, mise exec, asdf exec, pyenv exec, rbenv exec, op run, doppler run, dotenvx run, infisical run
"""
_LAUNCHER_VALUED = "-f --env-file --env"
_PACKAGE_RUNNERS = """
    npx, bunx, pnpx, uvx, bun x, uv tool run, npm exec, npm dlx, pnpm exec, pnpm dlx, yarn exec, yarn dlx,
    uv run, pipx run, poetry run, pdm run, pipenv run, hatch run, rye run, conda run, pixi run
"""
_PACKAGE_RUNNER_VALUED = (
    "-p --package --from --with --python --spec --project --directory --env-file --group --extra -n --name"
)


def _by_program() -> dict[str, list[Prefix]]:
    prefixes = list(_WITH_OWN_OPTIONS)
    for words in _LAUNCHERS.split(","):
        prefixes.append(Prefix(words.strip(), _LAUNCHER_VALUED))
    for words in _PACKAGE_RUNNERS.split(","):
        prefixes.append(Prefix(words.strip(), _PACKAGE_RUNNER_VALUED, runs_package=True))
    by_program: dict[str, list[Prefix]] = {}
    for prefix in prefixes:
        program = prefix.words.split()[0]
        by_program.setdefault(program, []).append(prefix)
    return by_program


PREFIXES_BY_PROGRAM = _by_program()
