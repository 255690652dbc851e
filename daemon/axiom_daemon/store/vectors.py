"""Embeddings already computed, so that rebuilding the index needs no second pass through the model."""

from axiom_daemon.store.database import Database


def cached(db: Database, model: str, revision: str) -> bytes | None:
    """Return the vector that `model` gave this revision, if it is stored. A model's name includes its prompt, if any."""
    rows = db.run("SELECT vector FROM vectors WHERE model = ? AND revision = ?", model, revision)
    return bytes(rows[0][0]) if rows else None


def save(db: Database, model: str, vectors: dict[str, bytes]) -> None:
    """Store the vectors that `model` computed, given by revision."""
    rows = ((model, revision, vector) for revision, vector in vectors.items())
    db.run_many("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)
