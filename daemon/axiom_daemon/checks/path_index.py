"""Paths by each name in them, so that many sets of globs can be tried on many paths."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from axiom_daemon.records.scope import covers, fixed_names


class PathIndex:
    def __init__(self, paths: Iterable[str]) -> None:
        self._all = list(paths)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in self._all:
            for name in path.split("/"):
                self._by_name[name].append(path)

    def selected_by(self, globs: tuple[str, ...]) -> Iterator[str]:
        """Yield the paths that the globs select, some perhaps twice. Only those with a glob's rarest name are tried."""
        for names in fixed_names(globs):
            with_each_name = [self._by_name.get(name, []) for name in names]
            for path in min(with_each_name, key=len, default=self._all):
                if covers(globs, path):
                    yield path

    def first_in(self, globs: tuple[str, ...]) -> str | None:
        return next(self.selected_by(globs), None)
