"""The places in one file's content that break a check, and which of them a change adds."""

import os
import time
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from axiom_client.protocol.decisions import Problem
from axiom_client.text import one_line
from axiom_daemon.checks import imports, manifests
from axiom_daemon.checks.breaches import Breach, describe
from axiom_daemon.checks.check import CodeCheck
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.disk import MAX_BYTES, is_binary
from axiom_daemon.checks.parser.pool import CpuBudget
from axiom_daemon.checks.result import CheckResult
from axiom_daemon.checks.uses import Use
from axiom_daemon.records import layout
from axiom_daemon.records.reading import WIDE_MARKS, decode
from axiom_daemon.secrets import redacted_opening

_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")
_MAX_BREACHES = 1000
# RE2 finds one match in linear time, but some patterns make it read to the file's end for every match.
_PATTERN_CPU_SECONDS = 0.5
_MAX_QUOTED_CHARACTERS = 10_000


class Version(NamedTuple):
    """A file at one moment."""

    path: str
    content: bytes


class _Found(NamedTuple):
    breaches: list[Breach]
    failure: str = ""
    """Why the file may have more, as a clause about the file."""


def is_checked(check_set: CheckSet, path: str) -> bool:
    """Tell whether the checks read the content of a file with this name."""
    if path.startswith(f"{layout.FOLDER}/"):
        return False
    return _is_read_for_uses(check_set, path) or _is_read_for_patterns(check_set, path)


def _is_read_for_uses(check_set: CheckSet, path: str) -> bool:
    return bool(check_set.needles) and (imports.is_source(path) or manifests.is_manifest(path))


def _is_read_for_patterns(check_set: CheckSet, path: str) -> bool:
    return bool(check_set.patterns) and not path.endswith(_PROSE)


def check_content(check_set: CheckSet, root: str, path: str, content: bytes) -> CheckResult:
    """Find every breach in a file that `is_checked`. `path` is relative to the checkout `root`."""
    found = _find(check_set, root, path, _as_plain_utf_8(content), CpuBudget())
    return CheckResult(found.breaches, _unchecked(check_set, path, found.failure))


def check_added(
    check_set: CheckSet, root: str, read_before: Callable[[], Version], new: Version, budget: CpuBudget
) -> CheckResult:
    """Find the breaches in `new` beyond those that the file had, where it was. That is read only if there are any."""
    path = new.path
    after = _as_plain_utf_8(new.content)
    now = _find(check_set, root, path, after, budget)
    if not now.breaches:
        return CheckResult([], _unchecked(check_set, path, now.failure))
    old = read_before()
    before = _as_plain_utf_8(old.content)
    earlier = _find(check_set, root, old.path, before, budget)
    on_old_lines, on_new_lines = _split_by_age_of_line(now.breaches, before, after)
    # Old lines come first and use up the allowance, so that the breach reported is the one added.
    added = _beyond(earlier.breaches, on_old_lines + on_new_lines)
    if earlier.failure:  # The old content may have had more breaches than were found.
        added = [breach for breach in added if breach not in on_old_lines]
    added.sort(key=lambda breach: breach.line)
    return CheckResult(added, _unchecked(check_set, path, now.failure))


def unreadable(check_set: CheckSet, path: str, error: OSError) -> CheckResult:
    return CheckResult([], _unchecked(check_set, path, f"it could not be read ({error.strerror})"))


def _as_plain_utf_8(content: bytes) -> bytes:
    """Return a text file as UTF-8 with Unix line ends, which most already are."""
    if len(content) > MAX_BYTES or is_binary(content):
        return content
    if content.startswith(WIDE_MARKS) or b"\r" in content:
        return decode(content).encode()
    return content


def _unchecked(check_set: CheckSet, path: str, failure: str) -> list[Problem]:
    """Name the file as unchecked, if there was a failure and some check on its content applies to it."""
    if not failure:
        return []
    checks = []
    if _is_read_for_uses(check_set, path):
        checks += [check for check in check_set.checks if check.keys]
    if _is_read_for_patterns(check_set, path):
        checks += [check for check in check_set.checks if check.kind == "pattern"]
    if not any(check.applies_to(path) for check in checks):
        return []
    return [Problem(path, None, f"the file was not fully checked, because {failure}.")]


def _split_by_age_of_line(breaches: list[Breach], before: bytes, after: bytes) -> tuple[list[Breach], list[Breach]]:
    """Separate the breaches on lines that `before` has too from those on new lines."""
    old_lines = set(before.splitlines())
    lines = after.splitlines()
    on_old_lines, on_new_lines = [], []
    for breach in breaches:
        line = lines[min(breach.line, len(lines)) - 1]
        if line in old_lines:
            on_old_lines.append(breach)
        else:
            on_new_lines.append(breach)
    return on_old_lines, on_new_lines


def _beyond(earlier: list[Breach], breaches: list[Breach]) -> list[Breach]:
    """List the breaches of checks that were not broken earlier, or that are now broken more often."""
    broken_earlier = {breach.check for breach in earlier}
    allowance = Counter(breach.check for breach in earlier if breach.is_counted)
    added = []
    for breach in breaches:
        if breach.check not in broken_earlier:
            added.append(breach)
        elif breach.is_counted:
            allowance[breach.check] -= 1
            if allowance[breach.check] < 0:
                added.append(breach)
    return added


def _find(check_set: CheckSet, root: str, path: str, content: bytes, budget: CpuBudget) -> _Found:
    if is_binary(content) and manifests.is_manifest(path):
        return _Found([], "it is not UTF-8, and has no byte-order mark")
    if len(content) > MAX_BYTES:
        return _Found([]) if is_binary(content) else _Found([], f"it is over the limit of {MAX_BYTES >> 20} MB")
    of_uses = _use_breaches(check_set, root, path, content, budget)
    of_patterns = _pattern_breaches(check_set, path, content)
    breaches = sorted(of_uses.breaches + of_patterns.breaches, key=lambda breach: breach.line)
    return _Found(breaches, of_uses.failure or of_patterns.failure)


def _use_breaches(check_set: CheckSet, root: str, path: str, content: bytes, budget: CpuBudget) -> _Found:
    if not check_set.needles:
        return _Found([])
    readings = []
    if imports.is_source(path):
        readings.append(imports.imports_in(path, content, check_set.needles, budget))
    if manifests.is_manifest(path):
        readings.append(manifests.dependencies_to_check(path, content, check_set.needles, budget))

    # A line breaks a check once, however many names it imports.
    breaches: dict[tuple[CodeCheck, int], Breach] = {}
    failure = ""
    for reading in readings:
        failure = failure or reading.failure
        for use in reading.uses:
            for check in _checks_broken_by(use, check_set, root, path):
                breach = Breach(check, path, use.line, describe(use), is_counted=use.how == "import")
                breaches.setdefault((check, use.line), breach)
            if len(breaches) >= _MAX_BREACHES:
                return _Found(list(breaches.values()), f"it has {_MAX_BREACHES:,} breaches or more")
    return _Found(list(breaches.values()), failure)


def _checks_broken_by(use: Use, check_set: CheckSet, root: str, path: str) -> list[CodeCheck]:
    checks = check_set.against(use, path)
    if checks and _is_own_module(root, path, use):
        return [check for check in checks if check.kind == "import"]
    return checks


def _is_own_module(root: str, path: str, use: Use) -> bool:
    """Tell whether a Python import means the project's own code, as `import queue` may mean its `queue.py`."""
    if use.ecosystem != "pypi" or use.how != "import":
        return False
    module = use.name.partition(".")[0]
    if os.path.basename(path) == f"{module}.py":  # A module does not import itself.
        return False
    for folder in (".", "src", os.path.dirname(path)):
        stem = f"{root}/{folder}/{module}"
        if os.path.isfile(f"{stem}.py") or os.path.isfile(f"{stem}/__init__.py"):
            return True
    return False


def _pattern_breaches(check_set: CheckSet, path: str, content: bytes) -> _Found:
    if not _is_read_for_patterns(check_set, path) or is_binary(content):
        return _Found([])
    text = content.decode(errors="replace")
    cpu_deadline = time.thread_time() + _PATTERN_CPU_SECONDS
    breaches = []
    failure = ""
    for regex, check in check_set.patterns.matches(text):
        if check.applies_to(path):
            found = _matches_of(regex, check, path, text, cpu_deadline)
            breaches += found.breaches
            failure = failure or found.failure
    return _Found(breaches, failure)


def _matches_of(regex: Any, check: CodeCheck, path: str, text: str, cpu_deadline: float) -> _Found:
    """Find a pattern's matches. The first is always found, so the deadline cannot make a broken check look kept."""
    breaches = []
    line = 1
    counted_to = 0
    for match in regex.finditer(text):
        line += text.count("\n", counted_to, match.start())
        counted_to = match.start()
        quote = one_line(redacted_opening(match.group(), _MAX_QUOTED_CHARACTERS), 80)
        breaches.append(Breach(check, path, line, f"`{quote}`"))
        if len(breaches) == _MAX_BREACHES:
            return _Found(breaches, f"it has {_MAX_BREACHES:,} breaches or more")
        if time.thread_time() > cpu_deadline:
            return _Found(breaches, "finding every match of a pattern in it takes too long")
    return _Found(breaches)
