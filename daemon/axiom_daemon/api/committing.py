"""The optional git hooks. Only a new breach of a required decision stops a commit."""

import os
from itertools import islice
from pathlib import Path

import anyio.to_thread

from axiom_client.text import counted
from axiom_daemon.actor import Actor
from axiom_daemon.api.core import Core, OpenCheckout
from axiom_daemon.api.extracting import queue_extraction
from axiom_daemon.capture import commits, proposals
from axiom_daemon.checks import tree
from axiom_daemon.checks.tree import Change
from axiom_daemon.checks.uses import Use
from axiom_daemon.git import run as git
from axiom_daemon.hosts.delivery import Delivery
from axiom_daemon.judge.extraction import TEXT_BYTES
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.records import layout

_GIT = Actor("git")
# The hook script's codes.
_REFUSED, _HAS_CONFLICTS = 10, 11
# Such a commit replays changes that were checked, or were someone else's, when they were first made.
_REPLAYING = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_MOST_LISTED = 20
_MOST_TRAILED = 10
_UNSENT = (":!*.lock", ":!*-lock.*", ":!*.sum", ":!.env*", ":!*/.env*", f":!{layout.FOLDER}")


def _reply(code: int = 0, stdout: list[str] | None = None, stderr: list[str] | None = None) -> bytes:
    return bytes([code]) + b"\0".join(
        "".join(f"{line}\n" for line in lines or ()).encode() for lines in (stdout, stderr)
    )


async def answer_git_hook(core: Core, delivery: Delivery) -> bytes:
    """The payload is the working directory, the index file and the message file, between NULs."""
    cwd, index, message_file = map(os.fsdecode, delivery.payload.split(b"\0")[:3])
    location = core.registry.locate(cwd)
    if location is None or location.root != os.path.realpath(cwd):  # noqa: ASYNC240
        return _reply()
    place = await core.store.run(core.open, location)
    if delivery.moment == "post-commit":
        core.note_change()
        return _reply()
    if await anyio.to_thread.run_sync(lambda: any(os.path.exists(f"{location.git_dir}/{name}") for name in _REPLAYING)):
        return _reply()
    index = os.path.join(cwd, index or f"{location.git_dir}/index")
    staged = await anyio.to_thread.run_sync(lambda: tree.changes(place.root, index=index))
    if delivery.moment == "commit-msg":
        return _reply(stdout=await anyio.to_thread.run_sync(_trailers, place, staged, Path(cwd, message_file)))
    return await _before_commit(core, place, staged, index)


async def _before_commit(core: Core, place: OpenCheckout, staged: list[Change], index: str) -> bytes:
    check_set, off = await core.store.run(core.check_set, place), core.guard.loosening.off(place.project.path)
    result = await anyio.to_thread.run_sync(tree.check_changes, check_set, place.root, staged)
    found = [
        each for each in result.breaches if each.check.decision not in off and each.check.enforcement != "informational"
    ]
    found.sort(key=lambda each: each.check.enforcement != "required")
    lines = [f"axiom: {each.path}:{each.line}: {each}" for each in found[:_MOST_LISTED]]
    lines += [f"axiom: {problem}" for problem in result.unchecked[:_MOST_LISTED]]
    if required := [each for each in found if each.check.enforcement == "required"]:
        await core.store.run(
            core.log, place, "commit.blocked", _GIT, decisions=sorted({each.check.decision for each in required})
        )
        return _reply(
            _REFUSED,
            stderr=[*lines, "axiom: nothing was committed. Change the code or the decision, or use --no-verify."],
        )
    dependencies = await anyio.to_thread.run_sync(commits.new_dependencies, staged)
    if proposed := await core.store.run(_propose, core, place, dependencies, index):
        lines.append(f"axiom: this commit implies {counted(proposed, 'decision')}; see `axiomctl review`.")
    lines += [f"axiom: could not read {problem}" for problem in place.view.problems[:_MOST_LISTED]]
    if conflicts := await core.store.run(place.conflict_log.open_conflicts, place.view):
        return _reply(
            _HAS_CONFLICTS,
            stderr=[*lines, f"axiom: {counted(len(conflicts), 'open conflict')}; see `axiomctl review`."],
        )
    return _reply(stderr=lines)


def _propose(core: Core, place: OpenCheckout, dependencies: list[tuple[str, Use]], index: str) -> int:
    if core.settings.values.judge != "off":
        diff = git.required(
            place.root,
            "diff",
            "--cached",
            "--no-ext-diff",
            "--no-textconv",
            "--no-color",
            "--",
            ".",
            *_UNSENT,
            index=index,
        )
        queue_extraction(core, place, "a commit's diff", diff.encode()[:TEXT_BYTES].decode(errors="ignore"))
    decided = "\n".join(held.decision.title for held in place.view.decisions.values()) if dependencies else ""
    drafts = commits.from_dependencies(dependencies, place.checker.rules.catalogue, decided)
    return sum(proposals.propose(core.db, place.project.id, draft, quote, _GIT) for draft, quote in drafts)


def _trailers(place: OpenCheckout, staged: list[Change], message_file: Path) -> list[str]:
    """For each decision that the commit adds. An empty message gets none, so that it still aborts the commit."""
    message = message_file.read_text(errors="replace").partition("------ >8 ------")[0]
    if not any(line.strip() and not line.startswith("#") for line in message.splitlines()):
        return []
    records, view = place.project.checkouts[place.root].records, place.view
    staged_records = ((records.get(each.path.removeprefix(f"{layout.FOLDER}/")), each) for each in staged)
    new = (
        held
        for held, change in staged_records
        if isinstance(held, DecisionRecord) and held.id in view.active and not change.before()
    )
    groups = (
        commits.trailers_for(held.decision) for held in sorted(islice(new, _MOST_TRAILED), key=lambda held: held.age)
    )
    return [line for group in groups if group[0] not in message for line in group]
