"""Taking in the rest of an import: conflicts, rules, the soul, proposals, jobs and handoffs."""

import os
import re
from collections.abc import Iterator

from msgspec.structs import replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.coordination import ChangeJob
from axiom_client.protocol.exchange import Change, Taken
from axiom_client.text import one_line
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.capture import proposals
from axiom_daemon.conflicts.log import ConflictLog, finding
from axiom_daemon.coordination.board import Board
from axiom_daemon.enforcement.policy import RULES_FILE, Policy
from axiom_daemon.git import run as git
from axiom_daemon.guard import authoring
from axiom_daemon.imports.batch import At, ImportBatch, id_for
from axiom_daemon.memory import soul
from axiom_daemon.records import layout
from axiom_daemon.records import ruling as ruling_file
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.records.ruling import Ruling, conflict_id
from axiom_daemon.secrets import redact, without_secrets
from axiom_daemon.sessions import handoffs
from axiom_daemon.store import audit

_STATES = {None: "open", "keep": "resolved", "dismiss": "dismissed", "defer": "deferred", "undo": "open"}


class Extras:
    """Runs on the store's thread, after the decisions are in. A dry run reports the same and writes nothing."""

    def __init__(
        self, haul: ImportBatch, conflict_log: ConflictLog, board: Board, actor: Actor, *, is_dry: bool
    ) -> None:
        self._haul, self._conflict_log, self._board, self._actor, self._is_dry = (
            haul,
            conflict_log,
            board,
            actor,
            is_dry,
        )
        self._project, self._db, self._root = conflict_log.project, conflict_log.db, haul.root

    def take(self, same: dict[str, str]) -> list[Taken]:
        return [
            *self._conflicts(same),
            *self._rules(),
            *self._soul(),
            *self._proposals(),
            *self._jobs(),
            *self._handoffs(),
        ]

    def _taken(self, kind: str, identity: str, title: str, status: str, change: Change, at: At) -> Taken:
        return Taken(kind, identity, one_line(redact(title), 300), status, change, self._haul.shown(at.path), at.line)

    def _conflicts(self, same: dict[str, str]) -> Iterator[Taken]:
        view, rulings = self._project.views[self._root], []
        for ruling, at in self._haul.rulings:
            is_new = ruling.id not in view.ruling_ids
            rulings += [
                replace(
                    ruling,
                    **{side: same.get(getattr(ruling, side), getattr(ruling, side)) for side in ("a", "b", "winner")},
                )
            ] * is_new
            yield self._taken(
                "ruling", ruling.id, ruling.reason, _STATES[ruling.outcome], "added" if is_new else "unchanged", at
            )
        for verdict, at in self._haul.verdicts:
            a, b, winner = (same.get(each, each) for each in (verdict.a, verdict.b, verdict.winner))
            conflict, one, other = conflict_id(a, b), view.get(a), view.get(b)
            standing = view.rulings.get(conflict)
            is_known = standing or any(
                b in each.pair for each in self._conflict_log.findings(a) if each.found_by == "import"
            )
            # A ruling made here stands, unless it only put the matter off.
            is_ruled = verdict.outcome and (not standing or standing.outcome == "defer" != verdict.outcome)
            if one and other and not self._is_dry:
                self._conflict_log.add(
                    [finding(one, other, "imported", redact(verdict.reason), "import")] * (not is_known), self._actor
                )
                if verdict.outcome and is_ruled:
                    ruling = Ruling(
                        id=id_for(f"{conflict} {verdict.outcome}"),
                        outcome=verdict.outcome,
                        winner=winner,
                        a=a,
                        a_revision=one.revision,
                        b=b,
                        b_revision=other.revision,
                        round=standing.round + 1 if standing else 1,
                        reason=one_line(verdict.reason, 2000),
                        created=verdict.created,
                        note=verdict.note[:10_000],
                    )
                    rulings.append(without_secrets(ruling))
            change: Change = "added" if not is_known else "updated" if is_ruled else "unchanged"
            yield self._taken("conflict", conflict, verdict.reason, _STATES[verdict.outcome], change, at)
        if rulings and not self._is_dry:
            files = {ruling_file.file_name(each): ruling_file.render(each) for each in rulings}
            self._project.write(
                self._root, files, lambda: self._log("rulings.imported", ids=[each.id for each in rulings])
            )

    def _log(self, kind: str, subject: str = "", **payload: object) -> None:
        audit.record(self._db, self._project.id, kind, self._actor, subject, **payload)

    def _rules(self) -> Iterator[Taken]:
        if not (self._haul.rules or self._haul.policy):
            return
        try:
            text = before = authoring.current_rules(self._project.checkouts[self._root].location)
            Policy(text)
        except Unreadable as error:
            self._haul.fail(
                At(layout.path_of(self._root, RULES_FILE), error.line), f"no rule was added, because {error}"
            )
            return
        for key, value, at in self._haul.policy:
            text, earlier = authoring.with_setting(text, key, value), text
            yield self._taken("rule", key, str(value), "", "unchanged" if text == earlier else "added", at)
        for entry, at in self._haul.rules:
            try:
                text, rule_id, is_new = authoring.with_new_entry(text, without_secrets(entry))
                yield self._taken("rule", rule_id, entry.reason, entry.action, "added" if is_new else "unchanged", at)
            except AxiomError as error:
                self._haul.fail(at, str(error))
        if text != before and not self._is_dry:
            layout.write(self._root, {RULES_FILE: text}, main_root=self._project.path)
            self._log("rules.imported")

    def _soul(self) -> Iterator[Taken]:
        """Each source has a marked part of the file, which a later import replaces."""
        before = self._project.views[self._root].soul
        texts = dict(before)
        for name, text, at in self._haul.soul:
            origin, old = one_line(self._haul.origin(at.path)).replace("--", "-"), texts.get(name, "")
            part = f"<!-- from {origin} -->\n{redact(text).strip()}\n<!-- end of {origin} -->"
            pattern = re.compile(rf"(?s)<!-- from {re.escape(origin)} -->.*?<!-- end of {re.escape(origin)} -->")
            change: Change = (
                "unchanged" if redact(text).strip() in old else "updated" if pattern.search(old) else "added"
            )
            if change == "updated":
                texts[name] = pattern.sub(lambda _, part=part: part, old, count=1)  # type: ignore[misc]
            elif change == "added":
                is_a_whole_file = text.startswith("# ") and not soul.says_anything(old)
                texts[name] = text if is_a_whole_file else f"{old.rstrip()}\n\n{part}"
            yield self._taken("soul file", name, os.path.basename(at.path), "", change, at)
        if (changed := {name: text for name, text in texts.items() if text != before.get(name)}) and not self._is_dry:
            soul.write(self._project, self._root, changed, self._actor)

    def _proposals(self) -> Iterator[Taken]:
        """One that was approved or rejected is not made again. One that has left its file is withdrawn."""
        project, found = (
            self._project.id,
            {each.id: (each, at) for group in self._haul.proposals.values() for each, at in group[::-1]},
        )
        states, waiting = (
            proposals.states(self._db, project),
            {each.id: each for each in proposals.waiting(self._db, project)},
        )
        recorded = {held.decision.title.casefold() for held in self._project.views[self._root].decisions.values()}
        with self._db.transaction():
            for proposal, at in sorted(found.values(), key=lambda each: each[1]):
                state = "recorded" if proposal.draft.title.casefold() in recorded else states.get(proposal.id)
                old = waiting.get(proposal.id)
                is_changed = (
                    old
                    and _file_of(old.draft.origin) == _file_of(proposal.draft.origin)
                    and old != without_secrets(proposal)
                )
                if not self._is_dry and (is_changed or not state):
                    proposals.withdraw(self._db, project, proposal.id)
                    proposals.put(self._db, project, proposal, self._actor)
                change: Change = "added" if not state else "updated" if is_changed else "unchanged"
                yield self._taken(
                    f"proposed {proposal.kind}", proposal.id, proposal.draft.title, state or "waiting", change, at
                )
            for old in (
                e for e in waiting.values() if _file_of(e.draft.origin) in self._haul.proposals and e.id not in found
            ):
                if not self._is_dry:
                    proposals.withdraw(self._db, project, old.id)
                at = At(os.path.join(self._root, _file_of(old.draft.origin)))
                yield self._taken(f"proposed {old.kind}", old.id, old.draft.title, "", "withdrawn", at)

    def _jobs(self) -> Iterator[Taken]:
        known = {each.origin: each for each in self._board.listing(finished=True)} if self._haul.jobs else {}
        done = []
        for job, at in ((without_secrets(job), at) for job, at in self._haul.jobs):
            old = known.get(job.origin)
            request = ChangeJob(
                "post", old.id if old else "", one_line(job.title, 500), job.description[:20_000], job.priority
            )
            is_same = old and (old.title, old.description, old.priority) == (
                request.title,
                request.description,
                job.priority,
            )
            must_finish = job.state != "open" and (not old or old.state in ("ready", "blocked"))
            if not request.title:
                self._haul.fail(at, "a job here has no title.")
                continue
            if not (self._is_dry or is_same) and (
                made := self._board.change(request, self._actor, job.origin, job.created)
            ):
                known[job.origin] = made
            done.append((job, at, must_finish))
            change: Change = "added" if not old else "unchanged" if is_same and not must_finish else "updated"
            yield self._taken(
                "job", known[job.origin].id if job.origin in known else "", job.title, job.state, change, at
            )
        for job, at, must_finish in () if self._is_dry else done:
            here, needs = known[job.origin], tuple(known[each].id for each in job.depends_on if each in known)
            try:
                if must_finish:
                    self._board.finish(here.id, job.state, self._actor)
                if not set(needs) <= set(here.depends_on):
                    self._board.change(ChangeJob("post", here.id, depends_on=(*here.depends_on, *needs)), self._actor)
            except AxiomError as error:
                self._haul.warn(at, str(error))

    def _handoffs(self) -> Iterator[Taken]:
        for handoff, at in self._haul.handoffs:
            old, branch = (
                handoffs.stored(self._db, handoff.session),
                git.branch(self._project.checkouts[self._root].git_dir),
            )
            new = without_secrets(replace(handoff, branch=branch, started=handoff.started or clock.now()))
            change: Change = (
                "added"
                if not old
                else "unchanged"
                if old.parts() == new.parts() and old.root == new.root
                else "updated"
            )
            if change != "unchanged" and not self._is_dry:
                handoffs.save(self._db, self._project.id, new)
            yield self._taken("handoff", handoff.session, handoff.task, "", change, at)


def _file_of(origin: str) -> str:
    return origin.rpartition(":")[0]
