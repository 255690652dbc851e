"""Programs such as `grep`, `sed` and `jq`, whose first operand is a pattern or a program unless an option gave it."""

import re
from collections.abc import Iterator

from axiom_daemon.records.reading import current_text
from axiom_daemon.shell import options
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import SOME, Command

_GREP_VALUED = "-e -f -m -A -B -C -d --regexp --file --include --exclude --exclude-dir --max-count"
_ACK_VALUED = "-e -f -m -A -B -C -g -t -T -r -j --regexp --file --glob --iglob --type --type-not --replace --ignore"
_LIMITS_VALUED = "--context --after-context --before-context --max-depth --sort --max-columns -M --max-filesize"
PROGRAMS = options.valued_by_program(
    {
        "grep egrep fgrep zgrep": f"{_GREP_VALUED} {_LIMITS_VALUED}",
        "rg": f"{_ACK_VALUED} {_LIMITS_VALUED} --color",
        "ag": f"{_ACK_VALUED} {_LIMITS_VALUED}",
        "ack": _ACK_VALUED,
        "sed gsed": "-e -f --expression --file",
        "awk gawk mawk": "-f -v -F -i",
        "jq": "-f --from-file --indent",
        "yq": "-o -p -I --from-file --output-format",
        "perl ruby": "-e -E",
    }
)
"""Each program, with its options that take a value."""

_GREPS = ("grep", "egrep", "fgrep", "zgrep")
_CAN_EDIT_IN_PLACE = ("sed", "gsed", "perl", "ruby", "yq")
_YQ_SUBCOMMANDS = ("e", "eval", "ea", "eval-all")
_GIVES_PATTERN = "-f --file --from-file --regexp --expression --files"
_HIDES_LINES = "-q -l -c --quiet --silent --count --files-with-matches --files-without-match --files"
# Perl's `-Ilib` and `-MList::Util` give a value, and are no bundle of options.
_IN_PLACE = re.compile(r"-(?![IM].)[a-zA-Z0]{0,3}i|--in-?place")
_IN_PLACE_WITH_SUFFIX = re.compile(r"^(-[a-zA-Z0]{0,3}i)\W.*")
_ALTERNATION = re.compile(r"\\?\|")


def accesses(command: Command, budget: Budget) -> Iterator[Access]:
    """Yield the files that one of PROGRAMS reads, or edits in place. Raises TooComplex."""
    program = command.program
    edits = _edits_in_place(command)
    parsed = options.parse(_simplify_arguments(command, edits=edits), PROGRAMS[program])
    if program in ("perl", "ruby") and not parsed.has("-n -p"):
        return
    option_gives_pattern = parsed.has(_GIVES_PATTERN) or bool(parsed.values("-e -E"))
    paths = parsed.operands if option_gives_pattern else parsed.operands[1:]
    is_shown = not _hides_lines(program, parsed)

    for path in paths:
        yield Access("write" if edits else "read", path, is_recursive=not edits, is_shown=is_shown)
    if program in _GREPS and parsed.has("-r -R --recursive") and not parsed.has("--include --exclude"):
        # Unlike ripgrep, grep searches hidden files, so it prints whichever lines of `.env` match.
        patterns = parsed.values("-e --regexp") or parsed.operands[:1]
        for folder in paths or ["."]:
            if _may_match(command.path(f"{folder}/.env"), patterns, budget):
                yield Access("read", f"{folder}/.env", is_shown=is_shown)
    for glob in parsed.values("--include -g --glob"):
        if not glob.startswith("!"):
            yield Access("read", f"{SOME}/{glob}", is_shown=is_shown)


def _hides_lines(program: str, parsed: options.Arguments) -> bool:
    if program == "rg":  # Its `-L` follows links.
        return parsed.has(_HIDES_LINES)
    return program in (*_GREPS, "ag") and parsed.has(f"{_HIDES_LINES} -L")


def _edits_in_place(command: Command) -> bool:
    if command.program in ("awk", "gawk"):
        return "inplace" in command.arguments  # `gawk -i inplace`
    return command.program in _CAN_EDIT_IN_PLACE and any(_IN_PLACE.match(word) for word in command.arguments)


def _simplify_arguments(command: Command, *, edits: bool) -> list[str]:
    """Leave out the arguments that `options.parse` would misread."""
    arguments = list(command.arguments)
    if edits:
        # `-i.bak` takes its value joined, and BSD's `sed -i ''` apart.
        arguments = [_IN_PLACE_WITH_SUFFIX.sub(r"\1", word) for word in arguments if word]
    words = []
    remaining = iter(arguments)
    for word in remaining:
        if word in ("--arg", "--argjson"):  # For jq, these take a name and a value.
            next(remaining, None)
            next(remaining, None)
        else:
            words.append(word)
    if command.program == "yq" and words and words[0] in _YQ_SUBCOMMANDS:
        return words[1:]
    return words


def _may_match(path: str, patterns: list[str], budget: Budget) -> bool:
    """Say whether the file holds any alternative of the patterns, taken as plain text in any case."""
    text = (current_text(path) or "").lower()
    if not text:
        return False
    for pattern in patterns:
        budget.spend_characters(len(pattern))
        for alternative in _ALTERNATION.split(pattern.lower()):
            budget.spend_steps()
            budget.spend_characters(len(text))
            if alternative and alternative in text:
                return True
    return False
