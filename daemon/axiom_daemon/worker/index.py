"""The LanceDB tables, one a project. They hold nothing that cannot be made again."""

import shutil
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

import lancedb
import numpy as np
import pyarrow as pa
from lancedb.index import FTS

# Each write leaves a fragment and a version behind, and searches slow down as they pile up.
_WRITES_BETWEEN_COMPACTIONS = 20


class _Vectors(NamedTuple):
    """A table's vectors in memory, where comparing with all of them takes a tenth as long as a query."""

    keys: list[str]
    matrix: Any


class Index:
    """The tables of one embedding model, each made on first use."""

    def __init__(self, folder: Path, dimensions: int) -> None:
        self._folder = folder
        vector_type = pa.list_(pa.float32(), dimensions)
        self._schema = pa.schema([("key", pa.string()), ("text", pa.string()), ("vector", vector_type)])
        self._dimensions = dimensions
        self._tables: dict[str, Any] = {}
        self._vectors: dict[str, _Vectors] = {}

    def _table(self, project: str) -> Any:
        if project not in self._tables:
            connection = lancedb.connect(self._folder / project)
            table = connection.create_table("decisions", schema=self._schema, exist_ok=True)
            if not table.list_indices():
                table.create_index("text", config=FTS())
            self._tables[project] = table
        return self._tables[project]

    def discard(self, project: str) -> None:
        """Delete the project's table. Its next use makes an empty table."""
        self._tables.pop(project, None)
        self._vectors.pop(project, None)
        shutil.rmtree(self._folder / project, ignore_errors=True)

    def keys(self, project: str) -> list[str]:
        return self._vectors_of(project).keys

    def _vectors_of(self, project: str) -> _Vectors:
        if project not in self._vectors:
            rows = self._table(project).search().select(["key", "vector"]).limit(None).to_arrow()
            values = rows["vector"].combine_chunks().flatten().to_numpy()
            self._vectors[project] = _Vectors(_column(rows, "key"), values.reshape(-1, self._dimensions))
        return self._vectors[project]

    def upsert(self, project: str, keys: list[str], texts: list[str], vectors: list[Any]) -> None:
        """Add the rows whose keys are new. A key names one revision, so a row that is there needs no update."""
        table = self._table(project)
        rows = pa.table([keys, texts, vectors], schema=self._schema)
        table.merge_insert("key").when_not_matched_insert_all().execute(rows)
        self._remember(project, keys, vectors)
        if len(table.list_versions()) > _WRITES_BETWEEN_COMPACTIONS:
            self.compact(project)

    def _remember(self, project: str, keys: list[str], vectors: list[Any]) -> None:
        loaded = self._vectors.get(project)
        if loaded is None:
            return
        known = set(loaded.keys)
        new = {key: vector for key, vector in zip(keys, vectors, strict=True) if key not in known}
        if new:
            added = np.array(list(new.values()), dtype=np.float32)
            self._vectors[project] = _Vectors([*loaded.keys, *new], np.concatenate([loaded.matrix, added]))

    def compact(self, project: str) -> None:
        """Merge the table's fragments and delete its old versions."""
        # This process is the table's only user, so no reader can still need an old version.
        self._table(project).optimize(cleanup_older_than=timedelta(0), delete_unverified=True)

    def nearest(self, project: str, vector: Any, limit: int) -> list[tuple[str, float]]:
        """Return the keys nearest to a normalised vector, each with its cosine similarity, highest first."""
        keys, matrix = self._vectors_of(project)
        cosines = np.einsum("ij,j->i", matrix, vector)  # Unlike `@`, it starts no threads.
        return [(keys[row], float(cosines[row])) for row in np.argsort(-cosines)[:limit]]

    def matching(self, project: str, words: str, limit: int) -> list[str]:
        """Return the keys whose text has any of the words, best first."""
        query = self._table(project).search(words, query_type="fts").select(["key", "_score"]).limit(limit)
        return _column(query.to_arrow(), "key")


def _column(rows: Any, name: str) -> list[Any]:
    return list(rows[name].to_pylist())
