"""Secrets on their way into a file, a commit's message or an MCP tool."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from axiom_daemon.checks.activity import Activity
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.guard.defaults.objection import objection_by
from axiom_daemon.records.reading import current_text
from axiom_daemon.secrets import likeness, strings_in
from axiom_daemon.secrets.keys import PRIVATE_KEY, find_keys
from axiom_daemon.shell import inline
from axiom_daemon.shell.command import is_known

_TEST_FILE = re.compile(
    r"(?i)(?:^|/)(?:tests?|specs?|e2e|__tests__|__mocks__|fixtures|testdata)/|(?:^|[/_.-])(?:conf)?(?:test|spec)s?[_.-][^/]*$"
)
_VENDORS_PREFIX = re.compile(r"^[sr]k_test_")
_SAYS_MADE_UP = re.compile(r"(?i:fake|mock|dummy|bogus|invalid|not.?a?.?real|s3cr3t|p[a4@]ssw[o0]rd)|test|TEST|Test")
_PUBLISHING_PROGRAMS = ("git", "gh", "glab")
_PUBLISHING_WORDS = frozenset({"commit", "create", "comment", "edit", "config", "remote"})


class _Outgoing(NamedTuple):
    """Text that a call would store or send."""

    target: str
    """Where the text goes."""
    parts: tuple[str, ...]
    path: str = ""
    """The file that may hold a secret already."""


def objections(activity: Activity, context: CallContext) -> Iterator[Objection]:
    """Yield the objections of `secret-content`."""
    # One command may put the same long text into many files.
    secrets_by_text: dict[tuple[str, ...], dict[str, str]] = {}
    for outgoing in _outgoing(activity):
        if outgoing.parts not in secrets_by_text:
            secrets_by_text[outgoing.parts] = _real_secrets("\n".join(outgoing.parts))
        secrets = secrets_by_text[outgoing.parts]
        if secrets and _TEST_FILE.search(context.relative(outgoing.path) or ""):
            secrets = {value: kind for value, kind in secrets.items() if not _is_made_up(value, kind)}
        if kind := _kind_of_new_secret(secrets, outgoing.path):
            reason = f"The text holds a real-looking secret ({kind})."
            advice = "Read it from an environment variable, or write an obvious placeholder."
            yield objection_by("secret-content", outgoing.target, reason, advice)


def _outgoing(activity: Activity) -> Iterator[_Outgoing]:
    for access in activity.accesses:
        if access.mode != "write":
            continue
        parts: tuple[str, ...] = (access.text,)
        if access.command and access.command.program in ("sed", "perl"):
            parts += access.command.arguments
        elif access.command and access.command.wrapper is not None:
            wrapper = activity.commands[access.command.wrapper]
            if inline.is_interpreter(wrapper.program):
                parts += (inline.code_of(wrapper, activity.scripts),)
        yield _Outgoing(access.path, parts, access.path)
    for command in activity.commands:
        if command.program in _PUBLISHING_PROGRAMS and not _PUBLISHING_WORDS.isdisjoint(command.arguments):
            yield _Outgoing(" ".join(command.words[:3]), (*command.arguments, command.stdin or ""))
    if activity.tool.is_mcp:
        yield _Outgoing(activity.tool.name, tuple(strings_in(activity.tool.arguments)))


def _real_secrets(text: str) -> dict[str, str]:
    """Return the kind of each secret in the text that is no placeholder, by its value."""
    kinds: dict[str, str] = {}
    for secret in find_keys(text):
        value = text[secret.start : secret.end]
        if not secret.is_placeholder and is_known(value):  # What is not known is a variable's value.
            kinds.setdefault(value, secret.kind)
    return kinds


def _is_made_up(value: str, kind: str) -> bool:
    """Say whether a person thought a credential up for a test. One that a service issued is random throughout."""
    if kind == PRIVATE_KEY:
        return False
    after_prefix = _VENDORS_PREFIX.sub("", value)
    return _SAYS_MADE_UP.search(after_prefix) is not None or not likeness.looks_random(after_prefix)


def _kind_of_new_secret(kinds: dict[str, str], path: str) -> str | None:
    """Return the kind of the first secret that the file at `path` does not hold already."""
    if not kinds:
        return None
    present_text = current_text(path) or ""
    present_secrets = _real_secrets(present_text)  # Spares a search of the file for each of thousands.
    for value, kind in kinds.items():
        if value not in present_secrets and value not in present_text:
            return kind
    return None
