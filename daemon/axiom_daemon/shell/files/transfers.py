"""Programs that upload, download, archive or convert files. Each names its files in a way of its own."""

import os
import re
from collections.abc import Callable, Iterator

from axiom_daemon.shell import options
from axiom_daemon.shell.access import Access

_CURL_VALUED = (
    "-d -F -T -o -H -X -u -K --data --data-binary --data-urlencode --json --form --upload-file --output --header"
)
_FILE_IN_CURL_DATA = re.compile(r"[\w-]*=?[@<]([^;]+)")


def _curl(arguments: tuple[str, ...]) -> Iterator[Access]:
    parsed = options.parse(arguments, _CURL_VALUED)
    for data in parsed.values("-d -F --data --data-binary --json --form"):
        if match := _FILE_IN_CURL_DATA.match(data):
            yield Access("read", match[1])
    for path in parsed.values("-T --upload-file"):
        yield Access("read", path)
    for path in parsed.values("-o --output"):
        yield Access("write", path)


def _wget(arguments: tuple[str, ...]) -> Iterator[Access]:
    parsed = options.parse(arguments, "-O --output-document --post-file")
    for path in parsed.values("-O --output-document"):
        yield Access("write", path)
    for path in parsed.values("--post-file"):
        yield Access("read", path)


def _dd(arguments: tuple[str, ...]) -> Iterator[Access]:
    for word in arguments:
        if word.startswith("if="):
            yield Access("read", word.removeprefix("if="))
        elif word.startswith("of="):
            yield Access("write", word.removeprefix("of="))


def _tar(arguments: tuple[str, ...]) -> Iterator[Access]:
    if not arguments:
        return
    # The first options need no dash.
    first_options = arguments[0] if arguments[0].startswith("-") else f"-{arguments[0]}"
    parsed = options.parse([first_options, *arguments[1:]], "-f -C -X --file --exclude --directory")
    if not parsed.has("-c -r -u --create --append --update"):
        return
    folders = parsed.values("-C --directory") or ["."]
    for path in parsed.operands:
        yield Access("read", os.path.join(folders[0], path), is_recursive=True)


def _zip(arguments: tuple[str, ...]) -> Iterator[Access]:
    if "-x" in arguments:  # The names after it are left out.
        arguments = arguments[: arguments.index("-x")]
    for path in options.parse(arguments).operands[1:]:
        yield Access("read", path, is_recursive=True)


def _openssl(arguments: tuple[str, ...]) -> Iterator[Access]:
    hides_key = "-pubout" in arguments or "-noout" in arguments
    if "-in" in arguments[:-1] and not hides_key:
        yield Access("read", arguments[arguments.index("-in") + 1])


def _gh(arguments: tuple[str, ...]) -> Iterator[Access]:
    if arguments[:2] == ("gist", "create"):
        for path in options.parse(arguments[2:], "-d -f --desc --filename").operands:
            yield Access("read", path)


PROGRAMS: dict[str, Callable[[tuple[str, ...]], Iterator[Access]]] = {
    "curl": _curl,
    "wget": _wget,
    "dd": _dd,
    "tar": _tar,
    "gtar": _tar,
    "zip": _zip,
    "openssl": _openssl,
    "gh": _gh,
}
"""Each program, with the function that yields the accesses in its arguments."""
