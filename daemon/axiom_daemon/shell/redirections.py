"""Working out the files that a command's redirections open, and its standard input."""

from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from axiom_daemon.shell.command import UNKNOWN, Redirect, absolute, as_number
from axiom_daemon.shell.expansion import Expander
from axiom_daemon.shell.normalise import HEREDOC_PATH
from axiom_daemon.shell.state import Shell
from axiom_daemon.shell.trace import Trace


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
        elif _writes_to_file(node, operator, target, expander):
            is_for_errors = _is_for_errors(node, expander)
            files.append(Redirect(">>" if ">>" in operator else ">", absolute(shell.cwd, target), is_for_errors))
    return Redirections(tuple(files), stdin, tuple(arguments))


def _heredoc_index(target: str) -> int | None:
    if not target.startswith(HEREDOC_PATH):
        return None
    return as_number(target.removeprefix(HEREDOC_PATH))


def _writes_to_file(node: Node, operator: str, target: str, expander: Expander) -> bool:
    changes_descriptor = operator.endswith("&") and (target.isdigit() or target == "-")
    if not target or changes_descriptor:
        return False
    only_hides_errors = target == "/dev/null" and _is_for_errors(node, expander)
    return not only_hides_errors


def _is_for_errors(node: Node, expander: Expander) -> bool:
    """Say whether a redirection leaves standard output alone, as one of any other descriptor does."""
    descriptor = expander.as_written(node).partition(">")[0]
    return descriptor.isdecimal() and descriptor != "1"
