"""Programs given to an interpreter on its command line or standard input.

Only calls with literal arguments, or with a name for a literal path, are read: enough for the one-liners that agents
write in place of a shell command.
"""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from axiom_daemon.shell import options
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import Command

_INTERPRETER = re.compile(r"python[\d.]*|node|deno|bun|ruby|perl|php|tsx|ts-node")
_FILE_CALLS = (
    r"open|Path|(?:read|write|append)File(?:Sync)?|readTextFile(?:Sync)?|(?:File|IO)\.\w+|"
    r"file_(?:get|put)_contents|dotenv_values"
)
_SHELL_CALLS = r"system|popen|exec(?:Sync)?|shell_exec|subprocess\.\w+|check_output|check_call"
_MODE_CALLS = r"chmod(?:Sync)?"
_DELETE_CALLS = r"rmtree|rmSync|rm_rf|rm_r"

_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`[^`]*+`"""
_LONG_STRING = r"'''[\s\S]*?'''" + r'|"""[\s\S]*?"""'
_LIST_OF_STRINGS = rf"\[(?:\s*+(?:{_STRING})\s*+,?)++\s*+\]"
_COMMENT = r"(?<!\S)(?:#|//)[^\n]*"
# Were an escaped quote to start a string, a line full of them would be searched to its end from each.
_ESCAPE = r"""\\[\\'"]"""
_CALL = (
    rf"\b(?P<name>{_FILE_CALLS}|{_SHELL_CALLS}|{_DELETE_CALLS}|{_MODE_CALLS})\s*+\(\s*+"
    r"(?:[\w.]++\(\s*+)?"  # The argument may be inside one more call, such as `expanduser(`.
    rf"[rf]?(?P<argument>{_STRING}|{_LIST_OF_STRINGS})(?=(?P<rest>[^\n;]{{0,80}}))"
)
# Strings and comments are matched too, so that a call written inside one is passed over.
_TOKEN = re.compile(f"{_LONG_STRING}|{_STRING}|{_COMMENT}|{_ESCAPE}|{_CALL}")
_NAMED_PATH = re.compile(
    rf"(?m)(?:^|;)[ \t]*+(?:const |let |var )?(?P<name>\w++) *= *"
    rf"(?P<value>(?:pathlib\.)?Path\((?:{_STRING})\)|{_STRING})[ \t]*+(?=;|$)"
)
_BINDING = re.compile(r"\b(\w++) *[-+/]?=(?!=)|\b(?:for|as) (\w++)")
_USE_OF_PATH = re.compile(rf"(\b(?:{_FILE_CALLS})\()(\w++)(?=[,)])|(?<![\w.])(\w++)(?=\.(?:read_|write_|open\())")
# `_TOKEN` reads a character this many times more slowly than the rest of the analysis does.
_COST_PER_CHARACTER = 4

_PRINTS_ENVIRONMENT = re.compile(
    r"(?:^|\b(?:p?print|console\.(?:log|dir|table)|puts|pp?|print_r|var_dump)[ (](?:(?:dict|JSON\.stringify|json\.dumps)\()*)"
    r"(?:os\.environ|process\.env|ENV(?:\.to_h)?|(?:os\.)?getenv)"
    r"""(?:(?:\.get)?[\[(]['"](?P<name>\w+)['"][\])]|\.(?P<attribute>[A-Z_]+)|\(\))?(?:[),;]|$)"""
)
_OCTAL_MODE = re.compile(r"""\s*,\s*['"]?0?o?([0-7]{3,4})""")
_OPENS_PATH = re.compile(r"\)(?:\.expanduser\(\))?\.(?:read_|write_|open)")
_OPENS_FOR_WRITING = re.compile(r"""\)*(?:\.write_|\s*,\s*(?:mode=)?['"][wax])""")


class _Call(NamedTuple):
    name: str
    strings: list[str]
    """The first argument: one string, or the strings of a list."""
    rest: str
    """The start of what follows the first argument."""


def is_interpreter(program: str) -> bool:
    return _INTERPRETER.fullmatch(program) is not None


def code_of(command: Command, files: dict[str, str]) -> str:
    """Return the program that an interpreter would run, as far as it is known. `files` has what the script wrote."""
    code_options = _code_options(command.program)
    parsed = options.parse(command.arguments, f"{code_options} -m -W -X --input-type --require", stop=True)
    if given := parsed.values(code_options):
        return "\n".join(given)
    if parsed.has("-m --version --check") or (command.program == "node" and parsed.has("-c")):
        return ""
    operands = parsed.operands
    if operands[:1] == ["run"]:
        operands = operands[1:]
    if operands[:1] == ["eval"]:
        return " ".join(operands[1:])
    if not operands or operands[0] in ("-", "/dev/stdin") or parsed.before_dashes == 0:
        return command.stdin or ""
    return files.get(command.path(operands[0]), "")


def _code_options(interpreter: str) -> str:
    if interpreter.startswith("python"):
        return "-c"
    if interpreter == "php":
        return "-r"
    if interpreter == "perl":
        return "-e -E"
    return "-e -p --eval --print"


def scripts(code: str, budget: Budget) -> list[str]:
    """List shell commands that do what the program's calls would: run a command, delete a tree, chmod, open a file or
    print the environment.

    Raises TooComplex.
    """
    calls = list(_calls_in(code, budget))
    translators = (
        (_SHELL_CALLS, _as_command),
        (_DELETE_CALLS, _as_rm),
        (_MODE_CALLS, _as_chmod),
        (_FILE_CALLS, _as_cat_or_tee),
    )
    translated = []
    for names, translate in translators:
        translated += [translate(call) for call in calls if re.fullmatch(names, call.name)]
    if "env" in code.lower():
        printed = (found["name"] or found["attribute"] or "" for found in _PRINTS_ENVIRONMENT.finditer(code))
        translated += [f"printenv {name}" for name in dict.fromkeys(printed)]
    return [script for script in translated if script is not None]


def _calls_in(code: str, budget: Budget) -> Iterator[_Call]:
    budget.spend_characters(len(code) * _COST_PER_CHARACTER)
    for token in _TOKEN.finditer(_with_literal_paths(code, budget)):
        if token["name"]:
            strings = [quoted[1:-1] for quoted in re.findall(_STRING, token["argument"])]
            budget.spend_steps(len(strings))
            yield _Call(token["name"], strings, token["rest"])


def _with_literal_paths(code: str, budget: Budget) -> str:
    """Put the path in the place of a name that is given one and nothing else, as `p` is by `p = Path("a.py")`."""
    paths = {named["name"]: named["value"] for named in _NAMED_PATH.finditer(code)}
    if not paths:
        return code
    bindings = Counter(assigned or bound for assigned, bound in _BINDING.findall(code))

    def with_path(use: re.Match[str]) -> str:
        name = use[2] or use[3]
        if name not in paths or bindings[name] > 1:
            return use[0]
        budget.spend_characters(len(paths[name]) * _COST_PER_CHARACTER)
        return (use[1] or "") + paths[name]

    return _USE_OF_PATH.sub(with_path, code)


def _as_command(call: _Call) -> str | None:
    if len(call.strings) > 1:
        return shlex.join(call.strings)
    is_only_a_part = call.rest.lstrip().startswith(("+", "%", ".format"))
    return None if is_only_a_part else call.strings[0]


def _as_rm(call: _Call) -> str:
    script = f"rm -r -- {_quote_path(call.strings[0])}"
    if call.rest.lstrip().startswith(("+", "/")):
        script += '"$_"'  # The path goes on, with something unknown.
    return script


def _as_chmod(call: _Call) -> str | None:
    if mode := _OCTAL_MODE.match(call.rest):
        return f"chmod {mode[1]} {_quote_path(call.strings[0])}"
    return None


def _as_cat_or_tee(call: _Call) -> str | None:
    if call.name == "Path" and not _OPENS_PATH.match(call.rest):
        return None
    if "exist" in call.name:
        return None
    is_named_as_write = any(verb in call.name for verb in ("write", "append", "put"))
    program = "tee" if is_named_as_write or _OPENS_FOR_WRITING.match(call.rest) else "cat"
    return f"{program} -- {_quote_path(call.strings[0])}"


def _quote_path(path: str) -> str:
    """Quote a path for the shell, leaving a leading tilde to be expanded."""
    if path == "~" or path.startswith("~/"):
        return "~/" + shlex.quote(path[2:])
    return shlex.quote(path)
