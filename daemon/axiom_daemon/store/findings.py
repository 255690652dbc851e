"""Conflicts that were found, reviews that were given, and the revisions that the conflict rules have checked."""

from collections.abc import Iterable, Iterator

from axiom_daemon import clock
from axiom_daemon.store.database import Database

# The reviewer of a review that was asked for and not given yet.
NOBODY_YET = ""


def put(db: Database, project: str, conflict: str, variant: str, finding: bytes) -> None:
    db.run("INSERT OR REPLACE INTO findings VALUES (?, ?, ?, ?)", project, conflict, variant, finding)


def remove(db: Database, project: str, conflicts_and_variants: Iterable[tuple[str, str]]) -> None:
    rows = [(project, conflict, variant) for conflict, variant in conflicts_and_variants]
    db.run_many("DELETE FROM findings WHERE project = ? AND conflict = ? AND variant = ?", rows)


def of_project(db: Database, project: str) -> Iterator[bytes]:
    """Yield each encoded finding, in the order found."""
    for (finding,) in db.each("SELECT finding FROM findings WHERE project = ? ORDER BY rowid", project):
        yield finding


def reviews(db: Database, project: str) -> list[tuple[str, str]]:
    """Return the revision's key and the reviewer of each review."""
    return db.run("SELECT key, reviewer FROM reviews WHERE project = ?", project)


def is_reviewed(db: Database, project: str, key: str) -> bool:
    statement = "SELECT 1 FROM reviews WHERE project = ? AND key = ? AND reviewer != ?"
    return bool(db.run(statement, project, key, NOBODY_YET))


def add_review(db: Database, project: str, key: str, reviewer: str) -> None:
    db.run("INSERT OR REPLACE INTO reviews VALUES (?, ?, ?, ?)", project, key, reviewer, clock.now())


def ask_for_reviews(db: Database, project: str, keys: Iterable[str]) -> None:
    rows = [(project, key, NOBODY_YET, clock.now()) for key in keys]
    db.run_many("INSERT OR IGNORE INTO reviews VALUES (?, ?, ?, ?)", rows)


def checked(db: Database, project: str) -> Iterator[tuple[str, str]]:
    """Yield the checkout and key of each revision that the rules have checked."""
    return db.each("SELECT root, key FROM checks WHERE project = ?", project)


def is_checked(db: Database, project: str, root: str, key: str, rules: str) -> bool:
    """Say whether the rules with this fingerprint have checked a revision in a checkout."""
    statement = "SELECT 1 FROM checks WHERE project = ? AND root = ? AND key = ? AND rules = ?"
    return bool(db.run(statement, project, root, key, rules))


def has_checks_by_other_rules(db: Database, project: str, rules: str) -> bool:
    return bool(db.run("SELECT 1 FROM checks WHERE project = ? AND rules != ? LIMIT 1", project, rules))


def mark_checked(db: Database, project: str, root: str, keys: Iterable[str], rules: str) -> None:
    db.run_many("INSERT OR REPLACE INTO checks VALUES (?, ?, ?, ?)", ((project, root, key, rules) for key in keys))


def mark_unchecked(db: Database, project: str, root: str, keys: Iterable[str]) -> None:
    statement = "DELETE FROM checks WHERE project = ? AND root = ? AND key = ?"
    db.run_many(statement, ((project, root, key) for key in keys))


def forget_checks(db: Database, project: str, root: str | None = None) -> None:
    """Forget what was checked in one checkout, or in all of the project's."""
    db.run("DELETE FROM checks WHERE project = ? AND root = coalesce(?, root)", project, root)
