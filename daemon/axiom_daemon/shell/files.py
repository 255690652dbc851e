"""The files that a command reads, writes or deletes. A path in a pattern, a message or a test is none of those."""

import os
import re
from collections.abc import Iterator

from msgspec.structs import replace

from axiom_daemon.records.reading import current_text
from axiom_daemon.shell import find, gitcall, options, patch
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import SOME, Command, absolute


def _table(text: str) -> dict[str, str]:
    rows = (line.partition(":") for line in text.strip().splitlines())
    return {program: valued for programs, _, valued in rows for program in programs.split()}


# Programs whose operands are files to read, each with the options that take a value.
_READERS = _table("""
    cat bat batcat tac nl less more most view strings xxd od hexdump hd base64 base32 rev fold fmt pr expand:
    zcat gzcat bzcat xzcat zless diff sdiff colordiff delta vimdiff comm paste join uniq column iconv pbcopy xclip:
    head tail: -n -c --lines --bytes
    cut: -d -f -c -b
    sort shuf: -k -t -o -n
    gpg age: -r -o --recipient --output
""")
# Programs whose first operand is a pattern or a program, unless an option gave it.
_SEARCHERS = _table("""
    grep egrep fgrep zgrep: -e -f -m -A -B -C -d --regexp --file --include --exclude --exclude-dir --max-count
    rg ag ack: -e -f -m -A -B -C -g -t -T -r -j --regexp --file --glob --iglob --type --type-not --replace --ignore
    sed gsed: -e -f --expression --file
    awk gawk mawk: -f -v -F
    jq: -f --from-file --indent
    yq: -o -p -I --from-file --output-format
    perl ruby: -e -E
""")
_SEARCH_VALUED = " --context --after-context --before-context --max-depth --sort --max-columns -M --max-filesize"
_EDITORS = ("vi", "vim", "nvim", "nano", "emacs", "code", "ed", "ex", "truncate", "shred", "sponge", "dos2unix")
_COPIERS = _table("""
    cp mv install ln: -t -m -o -g -S --target-directory --mode
    scp: -i -P -o -F -J
    rsync: -e -f --rsh --exclude --include --filter --exclude-from --files-from
""")
_CURL_VALUED = (
    "-d -F -T -o -H -X -u -K --data --data-binary --data-urlencode --json --form --upload-file --output --header"
)
_UNSHOWN = "-q -l -L -c --quiet --silent --count --files-with-matches --files-without-match --files"


def accesses(command: Command) -> Iterator[Access]:
    is_shown = not command.is_captured
    for redirect in command.redirects:
        if redirect.operator == "<":
            hides = (
                command.program in ("wc", "source", "mapfile")
                or command.program.endswith("sum")
                or command.program == "gh"
            )
            yield Access("read", redirect.path, is_shown=is_shown and not hides, command=command)
        elif not redirect.path.startswith("/dev/"):
            copied = command.arguments[0] if command.program == "cat" and len(command.arguments) == 1 else ""
            source = command.path(copied) if copied else ""
            yield Access(
                "write", redirect.path, command.output, redirect.operator == ">>", source=source, command=command
            )
    for access in _by_program(command):
        path = command.path(access.path)
        yield replace(access, path=path, is_shown=access.is_shown and is_shown, command=command)


def _by_program(command: Command) -> Iterator[Access]:
    program, arguments = command.program, command.arguments
    if program in _READERS:
        parsed = options.parse(arguments, _READERS[program])
        lists_names = program == "cut" and (parsed.values("-d"), parsed.values("-f")) == (["="], ["1"])
        yield from (
            Access("read", each, is_shown=not (parsed.has("--brief") or lists_names)) for each in parsed.operands
        )
        yield from (Access("write", each) for each in parsed.values("-o --output"))
    elif program in _SEARCHERS:
        yield from _searched(command)
    elif program in _COPIERS:
        yield from _copied(command)
    elif program in ("rm", "unlink", "rimraf", "trash", "trash-put", "del-cli"):
        parsed = options.parse(arguments)
        is_recursive = parsed.has("-r -R --recursive") or program in ("rimraf", "del-cli")
        # A search that feeds `rm` reaches as deep as `-r` does.
        yield from (
            Access("delete", _through_link(command, each), is_recursive=is_recursive or SOME in each)
            for each in parsed.operands
            if each
        )
    elif program == "find":
        search = find.read(arguments)
        yield from (Access("delete", path, is_recursive=True) for path in search.found if search.deletes)
    elif program == "tee":
        parsed = options.parse(arguments)
        yield from (Access("write", each, command.output, parsed.has("-a --append")) for each in parsed.operands)
    elif program in ("apply_patch", "applypatch"):
        yield from patch.accesses(arguments[0] if arguments else command.stdin or "")
    elif program in _EDITORS:
        yield from (Access("write", each) for each in options.parse(arguments, "-s -c -n --size").operands)
    elif call := gitcall.read(command):
        yield from _by_git(call)
    else:
        yield from _by_option(program, arguments)


def _through_link(command: Command, word: str) -> str:
    """`rm -r link` removes the link, but `rm -r link/` empties what it points to."""
    return f"{word}*" if word.endswith("/") and os.path.islink(command.path(word)) else word


def _searched(command: Command) -> Iterator[Access]:
    program, arguments = command.program, command.arguments
    is_editor = program in ("sed", "gsed", "perl", "ruby", "yq")
    edits = (
        is_editor and any(re.match(r"-[a-zA-Z0]{0,3}i|--in-?place", word) for word in arguments)
    ) or "inplace" in arguments
    # `-i.bak` takes its value joined, BSD's `sed -i ''` apart; jq's `--arg` takes two.
    words = [
        re.sub(r"^(-[a-zA-Z0]{0,3}i)\W.*", r"\1", word) if edits else word for word in arguments if word or not edits
    ]
    while named := next((word for word in words if word in ("--arg", "--argjson")), None):
        del words[words.index(named) : words.index(named) + 3]
    words = words[1:] if program == "yq" and words[:1] in (["e"], ["eval"], ["ea"], ["eval-all"]) else words
    valued = (
        _SEARCHERS[program] + _SEARCH_VALUED * program.endswith(("grep", "rg", "ag")) + " --color" * (program == "rg")
    )
    parsed = options.parse(words, valued)
    has_program = parsed.has("-f --file --from-file --regexp --expression --files") or bool(parsed.values("-e -E"))
    if program in ("perl", "ruby") and not parsed.has("-n -p"):
        return
    is_shown = not (program.endswith(("grep", "rg", "ag")) and parsed.has(_UNSHOWN))
    for each in parsed.operands[not has_program :]:
        yield Access("write" if edits else "read", each, is_recursive=not edits, is_shown=is_shown)
    if program.endswith("grep") and parsed.has("-r -R --recursive") and not parsed.has("--include --exclude"):
        # Unlike ripgrep it searches hidden files, so it prints whichever lines of `.env` match.
        patterns = parsed.values("-e --regexp") or parsed.operands[:1]
        for folder in parsed.operands[not has_program :] or ["."]:
            yield from [Access("read", f"{folder}/.env", is_shown=is_shown)] * _has_any(
                command.path(f"{folder}/.env"), patterns
            )
    for glob in parsed.values("--include -g --glob"):
        yield from [Access("read", glob, is_shown=is_shown)] * (not glob.startswith("!"))


def _has_any(path: str, patterns: list[str]) -> bool:
    text = (current_text(path) or "").lower()
    return any(word and word in text for pattern in patterns for word in re.split(r"\\?\|", pattern.lower()))


def _copied(command: Command) -> Iterator[Access]:
    program = command.program
    parsed = options.parse(
        command.arguments, _COPIERS[program] if command.program in ("scp", "rsync", "install") else "-t -S"
    )
    folders = parsed.values("-t --target-directory")
    sources, targets = (parsed.operands, folders) if folders else (parsed.operands[:-1], parsed.operands[-1:])
    is_dry = program == "rsync" and parsed.has("-n --dry-run")
    for source, target in ((source, target) for source in sources for target in targets if not is_dry):
        if program != "ln" and not _is_remote(source):
            yield Access("read", source, is_recursive=True)
        if program == "mv":
            yield Access("delete", source, is_recursive=os.path.basename(source.rstrip("/")) == ".git")
        if program == "rsync" and any(name.startswith("--del") for name in parsed.options) and not _is_remote(target):
            yield Access("delete", f"{target}/{SOME}", is_recursive=True)
        is_folder = folders or len(sources) > 1 or target.endswith("/") or os.path.isdir(command.path(target))
        path = f"{target}/{os.path.basename(source.rstrip('/'))}" if is_folder else target
        if not _is_remote(target) and not (parsed.has("-n --no-clobber") and os.path.lexists(command.path(path))):
            yield Access("write", path, source=command.path(source))


def _is_remote(word: str) -> bool:
    return ":" in word.partition("/")[0]


def _by_git(call: gitcall.GitCall) -> Iterator[Access]:
    parsed = options.parse(call.arguments, "-S -G -n -e -s -b -B -m --source --grep")
    paths = [absolute(call.folder, each) for each in parsed.operands if not each.startswith(":")]
    lists_only = parsed.has("--stat --name-only --name-status --quiet --numstat -e")
    if call.subcommand in ("show", "cat-file") and not lists_only:
        yield from (
            Access("read", absolute(call.folder, each.partition(":")[2])) for each in parsed.operands if ":" in each
        )
    if call.subcommand in ("diff", "blame", "add") or (call.subcommand in ("log", "show") and parsed.has("-p --patch")):
        yield from (Access("read", path) for path in paths if not lists_only and not parsed.has("--dry-run"))
    elif call.subcommand == "rm" and not parsed.has("--cached -n --dry-run"):
        yield from (Access("delete", path) for path in paths)
    elif call.subcommand == "mv":
        yield from (Access("delete", path) for path in paths[:-1])
    elif call.subcommand == "restore" and parsed.has("-s --source"):
        yield from (Access("write", path) for path in paths)
    elif (
        call.subcommand == "checkout"
        and parsed.before_dashes != 0
        and paths
        and not gitcall.looks_like_path(call, parsed.operands[0])
    ):
        yield from (Access("write", path) for path in paths[1:])


def _by_option(program: str, arguments: tuple[str, ...]) -> Iterator[Access]:
    if program == "curl":
        parsed = options.parse(arguments, _CURL_VALUED)
        sent = (
            re.match(r"(?:[\w-]*=?)[@<]([^;]+)", value)
            for value in parsed.values("-d -F --data --data-binary --json --form")
        )
        yield from (
            Access("read", path) for path in [*(each[1] for each in sent if each), *parsed.values("-T --upload-file")]
        )
        yield from (Access("write", path) for path in parsed.values("-o --output"))
    elif program == "wget":
        parsed = options.parse(arguments, "-O --output-document --post-file")
        yield from (Access("write", path) for path in parsed.values("-O --output-document"))
        yield from (Access("read", path) for path in parsed.values("--post-file"))
    elif program == "dd":
        yield from (
            Access("read" if word[0] == "i" else "write", word[3:]) for word in arguments if word[:3] in ("if=", "of=")
        )
    elif program in ("tar", "gtar") and arguments and re.match(r"-?[a-zA-Z]*[cru]|--create", arguments[0]):
        parsed = options.parse(
            [f"-{arguments[0].lstrip('-')}", *arguments[1:]], "-f -C -X --file --exclude --directory"
        )
        folder = next(iter(parsed.values("-C --directory")), ".")
        yield from (Access("read", os.path.join(folder, each), is_recursive=True) for each in parsed.operands)
    elif program == "zip":
        names = arguments[: arguments.index("-x")] if "-x" in arguments else arguments
        yield from (Access("read", each, is_recursive=True) for each in options.parse(names).operands[1:])
    elif program == "openssl" and "-in" in arguments[:-1] and not {"-pubout", "-noout"} & set(arguments):
        yield Access("read", arguments[arguments.index("-in") + 1])
    elif program == "gh" and arguments[:2] == ("gist", "create"):
        yield from (Access("read", each) for each in options.parse(arguments[2:], "-d -f --desc --filename").operands)
