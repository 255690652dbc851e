"""Working out the files that a command's redirections open, and its standard input."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from axiom_daemon.shell.command import UNKNOWN, Redirect, absolute, as_number
from axiom_daemon.shell.expansion import Expander
from axiom_daemon.shell.normalise import HEREDOC_PATH
from axiom_daemon.shell.state import Shell
from axiom_daemon.shell.trace import Trace

_OUTPUT = "1"


class Redirections(NamedTuple):
    """What all the redirections of one command come to."""

    files: tuple[Redirect, ...]
    stdin: str | None
    arguments: tuple[str, ...] = ()
    """The command's arguments that were written after a redirection."""


def resolve(
    nodes: list[Node], expander: Expander, shell: Shell, trace: Trace, read_heredoc: Callable[[int], str]
) -> Redirections:
    """Apply the redirections in order. `read_heredoc` gives a here-document's text by its index. Raises TooComplex."""
    files = []
    stdin = shell.stdin
    arguments = []
    # The index in `files` of what each descriptor writes to.
    opened: dict[str, int] = {}
    for node in nodes:
        operator = next(child.type for child in node.children if not child.is_named)
        written_words = [child for child in node.named_children if child.type != "file_descriptor"]
        words = expander.all_words(written_words) or [""]
        target = words[0]
        arguments += words[1:]
        heredoc_index = _heredoc_index(target)
        trace.budget.spend_characters(len(shell.cwd))
        if operator == "<<<":
            stdin = " ".join(words) + "\n"
        elif heredoc_index is not None:
            stdin = read_heredoc(heredoc_index)
        elif operator == "<":
            path = absolute(shell.cwd, target)
            stdin = trace.files.get(path, UNKNOWN)
            files.append(Redirect("<", path))
        elif operator.endswith("&") and (target.isdigit() or target == "-"):
            _duplicate(target, _descriptor(node, expander), opened, files)
        elif target:
            descriptor = _descriptor(node, expander)
            opened[descriptor] = len(files)
            path = absolute(shell.cwd, target)
            files.append(Redirect(">>" if ">>" in operator else ">", path, is_for_errors=descriptor != _OUTPUT))
    kept = (file for file in files if not (file.is_for_errors and file.path == "/dev/null"))
    return Redirections(tuple(kept), stdin, tuple(arguments))


def _heredoc_index(target: str) -> int | None:
    if not target.startswith(HEREDOC_PATH):
        return None
    return as_number(target.removeprefix(HEREDOC_PATH))


def _descriptor(node: Node, expander: Expander) -> str:
    """Return the number of the descriptor that a redirection changes."""
    before_operator = expander.as_written(node).partition(">")[0]
    return before_operator if before_operator.isdecimal() else _OUTPUT


def _duplicate(source: str, descriptor: str, opened: dict[str, int], files: list[Redirect]) -> None:
    """Apply `DESCRIPTOR>&SOURCE`, which sends the output to a file that was opened for another descriptor."""
    index = opened.get(source)
    if index is None:
        opened.pop(descriptor, None)
        return
    opened[descriptor] = index
    if descriptor == _OUTPUT:
        files[index] = replace(files[index], is_for_errors=False)
