"""Programs given to an interpreter on its command line or standard input.

Only calls with literal arguments are read: enough for the one-liners that agents write in place of a shell command.
"""

import re
import shlex
from collections.abc import Iterator

from axiom_daemon.shell import options
from axiom_daemon.shell.command import Command

_INTERPRETER = re.compile(r"python[\d.]*|node|deno|bun|ruby|perl|php|tsx|ts-node")
_LITERAL = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`[^`]*+`"""
_FILE_CALLS = (
    r"open|Path|(?:read|write|append)File(?:Sync)?|readTextFile(?:Sync)?|(?:File|IO)\.\w+|"
    r"file_(?:get|put)_contents|dotenv_values"
)
_SHELL_CALLS = r"system|popen|exec(?:Sync)?|shell_exec|subprocess\.\w+|check_output|check_call"
_MODE_CALLS = r"chmod(?:Sync)?"
_DELETE_CALLS = r"rmtree|rmSync|rm_rf|rm_r"
# Strings and comments are matched too, so that a call written inside one is passed over.
_TOKEN = re.compile(
    rf"""'''[\s\S]*?'''|\"\"\"[\s\S]*?\"\"\"|{_LITERAL}|(?<![^\s])(?:#|//)[^\n]*"""
    rf"""|\b(?P<call>{_FILE_CALLS}|{_SHELL_CALLS}|{_DELETE_CALLS}|{_MODE_CALLS})\s*\(\s*(?:[\w.]+\(\s*)?[rf]?"""
    rf"""(?P<first>{_LITERAL}|\[(?:\s*(?:{_LITERAL})\s*,?)++\s*\])(?=(?P<rest>[^\n;]{{0,80}}))"""
)


def is_interpreter(program: str) -> bool:
    return _INTERPRETER.fullmatch(program) is not None


def code_of(command: Command, files: dict[str, str]) -> str:
    """The program that the interpreter would run, as far as it is known."""
    inline = {"pyt": "-c", "php": "-r", "per": "-e -E"}.get(command.program[:3], "-e -p --eval --print")
    parsed = options.parse(command.arguments, f"{inline} -m -W -X --input-type --require", stop=True)
    if given := parsed.values(inline):
        return "\n".join(given)
    if parsed.has("-m --version --check") or (command.program == "node" and parsed.has("-c")):
        return ""
    operands = parsed.operands[parsed.operands[:1] == ["run"] :]
    if operands[:1] == ["eval"]:
        return " ".join(operands[1:])
    if not operands or operands[0] in ("-", "/dev/stdin") or parsed.before_dashes == 0:
        return command.stdin or ""
    return files.get(command.path(operands[0]), "")


def _calls(code: str, names: str) -> Iterator[tuple[str, list[str], str]]:
    for token in _TOKEN.finditer(code):
        if token["call"] and re.fullmatch(names, token["call"]):
            yield token["call"], [each[1:-1] for each in re.findall(_LITERAL, token["first"])], token["rest"]


def scripts(code: str) -> Iterator[str]:
    """Shell commands that do what the program's calls would: run a command, delete a tree, open or chmod a file."""
    for _, words, rest in _calls(code, _SHELL_CALLS):
        if len(words) > 1 or not rest.lstrip().startswith(("+", "%", ".format")):
            yield words[0] if len(words) == 1 else shlex.join(words)
    for _, (path, *_), rest in _calls(code, _DELETE_CALLS):
        yield f"rm -r -- {_quoted(path)}" + '"$_"' * rest.lstrip().startswith(("+", "/"))
    for _, (path, *_), rest in _calls(code, _MODE_CALLS):
        if mode := re.match(r"""\s*,\s*['"]?0?o?([0-7]{3,4})""", rest):
            yield f"chmod {mode[1]} {_quoted(path)}"
    for call, (path, *_), rest in _calls(code, _FILE_CALLS):
        if call == "Path" and not re.match(r"\)(?:\.expanduser\(\))?\.(?:read_|write_|open)", rest):
            continue
        if not re.search("exist|file\\?", call):
            writes = re.search("write|append|put", call) or re.match(
                r"""\)*(?:\.write_|\s*,\s*(?:mode=)?['"][wax])""", rest
            )
            yield f"tee -- {_quoted(path)}" if writes else f"cat -- {_quoted(path)}"


def _quoted(path: str) -> str:
    return "~/" + shlex.quote(path[2:]) if path == "~" or path.startswith("~/") else shlex.quote(path)
