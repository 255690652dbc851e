"""The judge's reading of a pull request, for `axiomctl ci --judge`: one call, with no daemon and no embedding model."""

import contextlib

import anyio

from axiom_client.folders import current_folders
from axiom_client.protocol.enforcement import Judged
from axiom_daemon.checks.change import Change
from axiom_daemon.judge import client
from axiom_daemon.judge.client import JudgeFailed
from axiom_daemon.judge.diff import INSTRUCTIONS, SCHEMA, Claims, Diff, findings_in, prompt_for
from axiom_daemon.projects import revisions
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View
from axiom_daemon.search import ranking
from axiom_daemon.secrets import redact
from axiom_daemon.services import judged_changes
from axiom_daemon.settings import Settings
from axiom_daemon.store import keywords
from axiom_daemon.store.database import Database

# About 40,000 tokens.
_DIFF_BYTES = 120_000
_COLLECTION = "ci"


def judge(root: str, changed: list[Change], decisions: list[DecisionRecord], views: list[View]) -> Judged:
    """Have the judge read the changes against the likeliest of the decisions, which the views hold. Raises GitError."""
    settings = Settings(current_folders().config)
    model = settings.values.judge_model
    if settings.problem:  # The default address may not be the one that was meant.
        return Judged(model, failure=f"its settings in {settings.path} cannot be read")
    diff = judged_changes.diff_of(root, changed, _DIFF_BYTES)
    shown = _pick_decisions(diff, decisions, views) if diff.files else []
    if not shown:
        return Judged(model, cut_paths=diff.cut_paths)
    question = client.question_for(settings, INSTRUCTIONS, SCHEMA, prompt_for(diff, shown), model)
    try:
        answer = client.answer_in(anyio.run(client.ask, question), Claims)
    except JudgeFailed as failure:
        return Judged(model, failure=redact(failure.outcome.error))
    return Judged(model, len(shown), findings_in(answer, diff, shown), diff.cut_paths)


def _pick_decisions(diff: Diff, decisions: list[DecisionRecord], views: list[View]) -> list[DecisionRecord]:
    by_key = {record.key: record for record in decisions}
    scored = []
    with contextlib.closing(Database(":memory:")) as db:
        for record in decisions:
            revisions.keep(db, _COLLECTION, record, text="")
        for subject in judged_changes.subjects_of(diff):
            word_scores = keywords.scores(db, {_COLLECTION: by_key.keys()}, subject.words, is_search=False)
            reach: dict[str, ranking.Reach] = {}
            for view in views:
                reach.update(ranking.reach_of_decisions(view, subject.paths))
            scored += ranking.rank(by_key, subject, word_scores, ranking.Meaning(), reach)
    return judged_changes.pick_decisions(diff, scored, decisions)
