"""Following a credential, the environment or a list of processes from the command that prints it through a pipeline."""

import re

from axiom_daemon.secrets.names import names_a_secret
from axiom_daemon.shell import hazards, options
from axiom_daemon.shell.command import CREDENTIAL, ENVIRONMENT, PROCESSES, Command

_BY_NAME = {"credential": CREDENTIAL, "environment": ENVIRONMENT, "processes": PROCESSES}
_SEARCHERS = ("grep", "egrep", "fgrep", "rg", "findstr")
_FILTERS = frozenset(
    (
        *_SEARCHERS,
        *"head tail sort uniq tac tr base64 jq yq sed awk cut less more column nl xxd od rev fold bat json.tool".split(),
    )
)
# Filters that leave only names, or too little of a value to use.
_SHOWS_NO_VALUE = re.compile(
    r"cut -d ?= -f ?1$|cut -f ?1 -d ?=$|cut -c ?1?-\d$|head -c ?\d$"
    r"|awk -F ?= .*print \$1\W*(?:$|\"|length)|sed .*=\)?\\?\(?\.[*+]"
    r"|[jy]q .*\b(?:keys|length|metadata)\b|\w*grep .*-\w*o.* \^(?!.*=.)"
)
# Of those, the filters that surely leave only the names in any `NAME=value` lines. What follows them can only be files.
_SHOWS_ONLY_NAMES = re.compile(
    r"(?:cut -d ?= -f ?1|cut -f ?1 -d ?=|awk -F ?= \{ ?print \$1 ?\}|sed (?:-E |-e )?s/=\.\*\$?/[^/&\\]*/g?"
    r"|grep (?:-[EP] )?-[EP]?o[EP]? \^(?:\[\^=\]|\[[\w-]+\]|\\w)(?:\*|\\?\+)=?)(?: [\w./~][\w./*-]*)*"
)
_SECRET_PATTERN = re.compile(
    r"(?i)key|token|secret|pass|cred|auth(?!or|_sock)|(?:database|db|redis|mongo\w*)_ur[li]"
    r"|(?:^|[|(^])(?:aws|azure|stripe|openai|anthropic|github|gh|database|db|pg|postgres|supabase|api)_?(?:api|access|$|[\\|)])"
)


def taints_in(text: str) -> str:
    """Return the markers of what a text may hold."""
    return "".join(taint for taint in _BY_NAME.values() if taint in text)


def shows_only_names(command: Command) -> bool:
    """Say whether a command leaves out the values of the variables that it reads, as `cut -d= -f1` does."""
    if command.program not in _FILTERS:
        return False
    return _SHOWS_ONLY_NAMES.fullmatch(" ".join((command.program, *command.arguments))) is not None


def leaves_only_names(pipeline: list[Command]) -> bool:
    """Say whether the commands only filter a text, and the last leaves out its values."""
    if not pipeline or not shows_only_names(pipeline[-1]):
        return False
    return all(each.program in ("cat", "grep", "sort", "uniq") and not each.redirects for each in pipeline[:-1])


def printed_by(command: Command) -> str:
    """Return the markers of what a command prints, whether that is its own or comes from its input."""
    for hazard in hazards.of_command(command):
        if hazard.entry.prints:
            return _BY_NAME[hazard.entry.prints]
    if command.program == "printenv":
        return CREDENTIAL if any(map(names_a_secret, command.arguments)) else ""
    taints = taints_in(command.stdin or "")
    if not taints or command.program not in _FILTERS:
        return ""
    if PROCESSES in taints:
        return taints
    if _SHOWS_NO_VALUE.match(" ".join((command.program, *command.arguments))[:500]):
        return ""
    if command.program in _SEARCHERS:
        return _left_by_search(command, taints)
    return taints


def _left_by_search(command: Command, taints: str) -> str:
    parsed = options.parse(command.arguments, "-e -A -B -C -m --regexp")
    if parsed.has("-q -c -l --quiet --count"):
        return ""
    patterns = parsed.values("-e --regexp") or parsed.operands[:1]
    if parsed.has("-v") or any(_SECRET_PATTERN.search(pattern) for pattern in patterns):
        return taints
    return taints.replace(ENVIRONMENT, "")
