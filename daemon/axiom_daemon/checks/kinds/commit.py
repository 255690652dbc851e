"""Commit checks: the form of messages and branch names, and what is never committed."""

import fnmatch
import re
from collections.abc import Iterator
from typing import NamedTuple

from axiom_client.text import one_line
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import CommitForm
from axiom_daemon.git.log import TRUNKS
from axiom_daemon.records.matching import compiled_regex
from axiom_daemon.records.scope import covers
from axiom_daemon.secrets import redacted_opening
from axiom_daemon.shell.command import UNKNOWN

# Git writes these subjects itself.
_GITS_OWN = re.compile(
    r"""(?:fixup|squash|amend)! |Revert "|Reapply "|Merge (?:branch(?:es)?|remote-tracking|tags?|pull|commits?) """
)


class Commit(NamedTuple):
    """A commit that has been made or is about to be. What is not known, or is not to be judged, is empty."""

    message: str = ""
    branch: str = ""
    paths: tuple[str, ...] = ()
    """The files that it changes or deletes."""
    deleted: tuple[str, ...] = ()
    name: str = "git commit"
    """What to call it in a message."""


def find(check_set: CheckSet, commit: Commit) -> Iterator[Breach]:
    """Yield the breaches in a commit."""
    yield from in_message(check_set, commit)
    for check, condition in check_set.of_kind(CommitForm):
        if not _applies(check, commit.paths):
            continue
        if commit.branch and any(fnmatch.fnmatchcase(commit.branch, glob) for glob in condition.never_on):
            yield Breach(check, commit.name, 0, f"Committing on {one_line(commit.branch, 80)}")
        for path in commit.paths if condition.never_files else ():
            if covers(condition.never_files, path) and check.applies_to(path) and path not in commit.deleted:
                yield Breach(check, path, 1, f"Committing {path}")


def in_message(check_set: CheckSet, commit: Commit) -> Iterator[Breach]:
    for check, condition in check_set.of_kind(CommitForm):
        what = _fault_in_message(condition, commit.message)
        if what and _applies(check, commit.paths):
            yield Breach(check, commit.name, 0, what)


def _applies(check: Check, paths: tuple[str, ...]) -> bool:
    if paths:
        return any(map(check.applies_to, paths))
    return not check.has_paths and not check.exempts(UNKNOWN)


def _fault_in_message(condition: CommitForm, message: str) -> str:
    message = message.strip()
    subject = message.partition("\n")[0].rstrip()
    if not message or _GITS_OWN.match(subject):
        return ""
    if condition.subject and not compiled_regex(condition.subject).search(subject):
        return f"The subject `{_quoted(subject)}`"
    for pattern in condition.never:
        if match := compiled_regex(pattern).search(message):
            line_start = message.rfind("\n", 0, match.start()) + 1
            line = message[line_start:].partition("\n")[0]
            return f"The message's `{_quoted(line)}`"
    for pattern in condition.must:
        if not compiled_regex(pattern).search(message):
            return f"A message that lacks `{one_line(pattern, 80)}`"
    return ""


def _quoted(line: str) -> str:
    return one_line(redacted_opening(line, 2000), 100)


def in_branch_name(check_set: CheckSet, branch: str) -> Iterator[Breach]:
    """Yield the breaches in the name of a new branch."""
    if not branch or branch in TRUNKS:
        return
    for check, condition in check_set.of_kind(CommitForm):
        if condition.branch and not compiled_regex(condition.branch).search(branch) and not check.exempts(UNKNOWN):
            yield Breach(check, "git branch", 0, f"The branch name `{one_line(branch, 80)}`")
