"""The statements that a database's client is given, and which of them wipe data."""

import re
from collections.abc import Iterator, Mapping

from axiom_daemon.records.matching import any_matches, compiled_regex
from axiom_daemon.shell.command import Command
from axiom_daemon.shell.hazards import Language

_OPTION_WITH_VALUE = re.compile(r"^(?:--[\w-]+=|-[ceQq](?=\w+ ))")


def given_to(command: Command, written: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield each text that a client may run, with the argument that gives it. `written` has the files that the call makes.

    A file on disk is not read, since migrations and dumps drop tables as a matter of course.
    """
    yield "", command.stdin or ""
    for word in command.arguments:
        value = _OPTION_WITH_VALUE.sub("", word)
        yield word, written.get(command.path(value), value)


def destructive(language: Language, text: str) -> str:
    """Return the first statement in a text that wipes data, or nothing."""
    text = text.encode(errors="replace").decode()
    if language.separator:
        text = compiled_regex(language.separator).sub(";", text)
    if language.ignored:
        text = compiled_regex(language.ignored).sub(lambda found: " " if found[0][0] in "-/" else "''", text)
    if language.undone and any_matches([language.undone], text):
        return ""
    # One semicolon ends a statement, and another starts the next.
    for found in compiled_regex(language.statement).finditer(text.replace(";", ";;")):
        statement: str = found[0].strip("; \n")
        is_harmless = language.harmless and any_matches([language.harmless], statement)
        if not is_harmless:
            return statement
    return ""
