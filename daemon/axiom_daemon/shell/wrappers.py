"""Commands that run other commands."""

import re
from typing import NamedTuple

from axiom_daemon.shell import find, gitcall, inline, options
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import UNKNOWN, Command, absolute

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
_PACKAGE_RUNNER = (
    "-p --package --from --with --python --spec --project --directory --env-file --group --extra -n --name"
)
# By their leading words: the options that take a value, and how many operands come before the command.
_PREFIXES: dict[tuple[str, ...], tuple[str, int]] = {
    ("sudo",): ("-u -g -h -p -C -D -T -U --user --group --chdir", 0),
    ("doas",): ("-u -C", 0),
    ("env",): ("-u -C --unset --chdir", 0),
    ("time",): ("-f -o --format --output", 0),
    ("nice",): ("-n --adjustment", 0),
    ("ionice",): ("-c -n", 0),
    ("stdbuf",): ("-i -o -e", 0),
    ("timeout",): ("-s -k --signal --kill-after", 1),
    ("gtimeout",): ("-s -k --signal --kill-after", 1),
    ("flock",): ("-w -E --timeout", 1),
    ("taskset",): ("", 1),
    ("exec",): ("-a", 0),
    ("caffeinate",): ("-t -w", 0),
    ("dotenv",): ("-e -f -v -c", 0),
    ("direnv", "exec"): ("", 1),
    ("aws-vault", "exec"): ("-d --duration", 1),
    **dict.fromkeys(
        [(name,) for name in ("command", "builtin", "nohup", "setsid", "busybox", "corepack", "chronic", "unbuffer")]
        + [(name,) for name in ("cross-env", "xvfb-run", "noglob", "coproc")]
        + [(name, "exec") for name in ("bundle", "mise", "asdf", "pyenv", "rbenv")]
        + [(name, "run") for name in ("op", "doppler", "dotenvx", "infisical")],
        ("-f --env-file --env", 0),
    ),
    **dict.fromkeys(
        [("npx",), ("bunx",), ("pnpx",), ("uvx",), ("bun", "x"), ("uv", "tool", "run")]
        + [(name, verb) for name in ("npm", "pnpm", "yarn") for verb in ("exec", "dlx")]
        + [(name, "run") for name in ("uv", "pipx", "poetry", "pdm", "pipenv", "hatch", "rye", "conda", "pixi")],
        (_PACKAGE_RUNNER, 0),
    ),
}
_FIRST_WORDS = {prefix[0] for prefix in _PREFIXES}
_XARGS_VALUED = "-I -J -n -P -L -d -s -E -a -j --max-args --max-procs --delimiter --arg-file --jobs"
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_MAX_ITEMS = 64


class Inner(NamedTuple):
    """Either the `words` of a command, or a `script` with `words` as its arguments."""

    words: tuple[str, ...] = ()
    script: str | None = None
    cwd: str | None = None
    shares_shell: bool = False
    inherits_input: bool = True


def inner_commands(command: Command, files: dict[str, str], budget: Budget) -> list[Inner]:
    """`files` has the text of what the script has written so far, and of its process substitutions."""
    program, arguments = command.program, command.arguments
    if program in SHELLS or program in ("source", "."):
        return _shell(command, files)
    if command.words and "/" in command.words[0] and (text := files.get(command.path(command.words[0]))):
        return [Inner(arguments, text)] if not text.startswith("#!") or "sh" in text.partition("\n")[0] else []
    if program in ("eval", "trap", "watch"):
        words = options.parse(arguments, "-n --interval", stop=True).operands
        return [Inner(script=" ".join(words[:1] if program == "trap" else words), shares_shell=program == "eval")]
    takes_script = program in ("su", "runuser", "script", "nix-shell") or (program, *arguments[:1]) == ("npx", "-c")
    if takes_script or (program == "flock" and "-c" in arguments[:3]):
        return [
            Inner(script=each) for each in options.parse(arguments, "-c --command --run").values("-c --command --run")
        ]
    if program in ("xargs", "parallel"):
        return _for_each_item(command)
    if program == "find":
        search = find.read(arguments)
        return [
            Inner(tuple(w.replace("{}", path) for w in words)) for words in search.commands for path in search.found
        ]
    if call := gitcall.read(command):
        return _git_scripts(call, budget)
    if inline.is_interpreter(program):
        parsed = options.parse(arguments, "-m -W -X -c", stop=True)
        if program.startswith("python") and "-m" in parsed.options and "-m" in arguments:
            return [Inner(arguments[arguments.index("-m") + 1 :])]
        return [Inner(script=script, inherits_input=False) for script in inline.scripts(inline.code_of(command, files))]
    return _after_prefix(command) if program in _FIRST_WORDS else []


def _after_prefix(command: Command) -> list[Inner]:
    for (first, *verbs), (valued, skipped) in _PREFIXES.items():
        if first == command.program and (rest := options.subcommand_rest(command.arguments, verbs)) is not None:
            parsed = options.parse(rest, valued, stop=True)
            words = parsed.operands[skipped:]
            while words and (_ASSIGNMENT.match(words[0]) or words[0] in ("--", "-")):
                words.pop(0)
            if first == "command" and parsed.has("-v -V"):
                return []
            if not words:
                return [Inner(("sh",))] if first == "sudo" and parsed.has("-s -i") else []
            if valued == _PACKAGE_RUNNER:
                words[0] = re.sub(r"(?<=.)(@|==)[^/]*$", "", words[0])
            folders = parsed.values("-C -D --chdir --directory") if first != "doas" else []
            cwd = absolute(command.cwd, folders[0]) if folders else None
            return [Inner(tuple(words), cwd=cwd, shares_shell=first in ("command", "builtin", "time"))]
    return []


def _shell(command: Command, files: dict[str, str]) -> list[Inner]:
    parsed = options.parse([re.sub(r"^\+(?=[a-z])", "-", w) for w in command.arguments], "-o -O --rcfile", stop=True)
    operands, is_sourced = parsed.operands, command.program not in SHELLS
    if parsed.has("-n --version --help"):
        return []
    strictness = "set -e; " * parsed.has("-e") + "set -o pipefail; " * ("pipefail" in parsed.values("-o"))
    if parsed.has("-c"):
        return [Inner(tuple(operands[2:]), strictness + operands[0])] if operands else []
    if parsed.has("-s") or not operands or operands[0] in ("-", "/dev/stdin"):
        script, rest = command.stdin, operands if parsed.has("-s") else operands[1:]
    else:
        script, rest = files.get(command.path(operands[0])), operands[1:]
    return [Inner(tuple(rest), strictness + script, shares_shell=is_sourced, inherits_input=False)] if script else []


def _for_each_item(command: Command) -> list[Inner]:
    parsed = options.parse(command.arguments, _XARGS_VALUED, stop=True)
    words, text = parsed.operands or ["echo"], UNKNOWN if command.stdin is None else command.stdin
    if ":::" in words:
        words, text = words[: words.index(":::")], "\n".join(words[words.index(":::") + 1 :])
    slots = parsed.values("-I -J --replace") or ["{}"] * (parsed.has("-i --replace") or command.program == "parallel")
    if slots and any(slots[0] in word for word in words):
        lines = [line for line in text.split("\n") if line][:_MAX_ITEMS]
        return [Inner(tuple(word.replace(slots[0], line) for word in words), inherits_input=False) for line in lines]
    items = text.split("\n") if parsed.has("-0 -d --null") else text.split()
    return [Inner((*words, *filter(None, items)), inherits_input=False)]


def _git_scripts(call: gitcall.GitCall, budget: Budget) -> list[Inner]:
    if call.subcommand == "submodule" and "foreach" in call.arguments:
        words = options.parse(call.arguments[call.arguments.index("foreach") + 1 :], stop=True).operands
        return [Inner(script=" ".join(words), cwd=call.folder)]
    if call.subcommand == "rebase":
        return [
            Inner(script=each, cwd=call.folder)
            for each in options.parse(call.arguments, "-x --exec").values("-x --exec")
        ]
    alias = gitcall.alias_of(call, budget)
    if alias.startswith("!"):
        return [Inner(tuple(call.arguments), f'{alias[1:]} "$@"', call.folder)]
    return [Inner(tuple(call.arguments), f'git {alias} "$@"', call.folder)] if alias else []
