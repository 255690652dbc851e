"""What the judge is shown of some changes, and the decisions that it holds them to. It runs git, so use it in the pool."""

import os
from collections.abc import Iterable

import msgspec

from axiom_daemon.checks import added_code, disk
from axiom_daemon.checks.added_code import AddedCode
from axiom_daemon.checks.change import Change
from axiom_daemon.guard.defaults.secret_files import is_secret_file
from axiom_daemon.judge.diff import Diff, FileDiff, that_fit
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.records.reading import decode
from axiom_daemon.search import ranking, subjects
from axiom_daemon.search.ranking import Scored
from axiom_daemon.search.subjects import Subject
from axiom_daemon.secrets import redact_keeping_lines

# The guard lets an agent read these.
_MAY_HOLD_SECRETS = (".envrc", ".npmrc")
_MOST_FILES = 100
_MAX_LINE_CHARACTERS = 400
_MOST_SUBJECTS = 20


def diff_of(root: str, changes: Iterable[Change], max_bytes: int) -> Diff:
    """Return the changed lines that may leave the machine, with the room shared among the files. Raises GitError."""
    sendable = _one_for_each_file(change for change in changes if _may_be_sent(root, change))
    whole_files = [_file_diff(change) for change in sendable[:_MOST_FILES]]
    # The smallest come first, so that what they do not need goes to the others.
    whole_files.sort(key=_size)
    files = []
    cut_paths = {change.path for change in sendable[_MOST_FILES:]}
    bytes_left = max_bytes
    for position, whole in enumerate(whole_files):
        file = _cut_to_fit(whole, bytes_left // (len(whole_files) - position))
        if file.is_cut:
            cut_paths.add(file.path)
        if file.added or file.removed:
            files.append(file)
            bytes_left -= _size(file)
    return Diff(sorted(files, key=lambda file: file.path), sorted(cut_paths))


def _one_for_each_file(changes: Iterable[Change]) -> list[Change]:
    """Join the changes to one file, which come oldest first, as when it was committed and then edited again."""
    by_path: dict[str, Change] = {}
    for change in changes:
        first = by_path.get(change.path, change)
        by_path[change.path] = change._replace(before=first.before)
    return [by_path[path] for path in sorted(by_path)]


def _may_be_sent(root: str, change: Change) -> bool:
    for path in (change.path, change.old_path):
        if is_secret_file(f"{root}/{path}") or os.path.basename(path) in _MAY_HOLD_SECRETS:
            return False
    return added_code.is_own_work(change.path)


def _file_diff(change: Change) -> FileDiff:
    try:
        after = b"" if change.is_deleted else change.after()
    except OSError:
        return FileDiff(change.path, is_cut=True)
    before = change.before().content
    if disk.is_binary(before) or disk.is_binary(after):
        return FileDiff(change.path)
    if max(len(before), len(after)) > added_code.MAX_FILE_BYTES:
        return FileDiff(change.path, is_cut=True)
    # Whole files are redacted, since the changed lines of a private key do not look like one.
    old_text = redact_keeping_lines(decode(before))
    new_text = redact_keeping_lines(decode(after))
    added = added_code.added_between(change.path, old_text, new_text)
    removed = added_code.added_between(change.path, new_text, old_text)
    return FileDiff(change.path, dict(added.lines), dict(removed.lines))


def _cut_to_fit(file: FileDiff, max_bytes: int) -> FileDiff:
    """Keep the lines that fit, the added before the removed."""
    bytes_left = max_bytes - _size(FileDiff(file.path, {0: ""}, {0: ""}, is_cut=True))
    added = _lines_that_fit(file.added, bytes_left)
    removed = _lines_that_fit(file.removed, bytes_left - _size(added))
    return FileDiff(file.path, added, removed, is_cut=file.is_cut or added != file.added or removed != file.removed)


def _lines_that_fit(lines: dict[int, str], bytes_left: int) -> dict[int, str]:
    kept = {}
    for number, line in lines.items():
        opening = line[:_MAX_LINE_CHARACTERS]
        bytes_left -= _size({number: opening})
        if bytes_left < 0:
            break
        kept[number] = opening
    return kept


def _size(value: object) -> int:
    return len(msgspec.json.encode(value))


def subjects_of(diff: Diff) -> list[Subject]:
    """Return what decisions are ranked for: each file by itself, so that a large file's words drown no other's.

    Where the files are many, neighbours share a subject.
    """
    files = [AddedCode(file.path, [*file.added.items(), *file.removed.items()]) for file in diff.files]
    group_size = len(files) // _MOST_SUBJECTS + 1
    return [subjects.of_code(files[start : start + group_size]) for start in range(0, len(files), group_size)]


def pick_decisions(
    diff: Diff, scored: list[Scored[DecisionRecord]], among: Iterable[DecisionRecord]
) -> list[DecisionRecord]:
    """Return as many as fit of the decisions that bind any of the files: the best ranked, and then the most important.

    `scored` has the rankings for all of the diff's subjects.
    """
    best_first = sorted(scored, key=lambda found: found.score, reverse=True)
    ranked = {found.record.key: found.record for found in best_first}
    for record in sorted(among, key=ranking.importance, reverse=True):
        if not record.decision.paths:  # One whose paths select a file is in the ranking.
            ranked.setdefault(record.key, record)
    return that_fit(record for record in ranked.values() if _binds(record, diff))


def _binds(record: DecisionRecord, diff: Diff) -> bool:
    if record.decision.enforcement == "informational":
        return False
    return any(record.binds(file.path) for file in diff.files)
