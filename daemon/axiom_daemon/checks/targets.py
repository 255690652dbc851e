"""Whether an import leads into a part of the project, or fits a name with wildcards."""

import functools
import os
from collections.abc import Callable

from axiom_client.protocol.loose import FieldError
from axiom_daemon.checks import name_patterns
from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.resolution import csharp, go, javascript, jvm, php, python, ruby, rust, swift
from axiom_daemon.checks.resolution.target import ANY_FILE, Target
from axiom_daemon.checks.uses import SHARING_KEYS, Ecosystem, Use
from axiom_daemon.records.scope import check_globs, covers, folders_above, stems

_RESOLVERS: dict[Ecosystem, Callable[[Use, str, FileLookup], Target]] = {
    "npm": javascript.resolve,
    "pypi": python.resolve,
    "go": go.resolve,
    "cargo": rust.resolve,
    "gem": ruby.resolve,
    "maven": jvm.resolve,
    "nuget": csharp.resolve,
    "composer": php.resolve,
    "swift": swift.resolve,
}


def is_within(use: Use, importer: str, patterns: tuple[str, ...], lookup: FileLookup) -> bool:
    """Say whether a use in the file `importer` leads to what a pattern selects, as a glob of files or a module's name.

    A pattern that starts with `!` takes what it selects out of the others.
    """
    target = _RESOLVERS[use.ecosystem](use, importer, lookup)
    included = [pattern for pattern in patterns if not pattern.startswith("!")]
    excluded = [pattern[1:] for pattern in patterns if pattern.startswith("!")]
    if not any(_selects(pattern, use, target) for pattern in included):
        return False
    return not any(_selects(pattern, use, target) for pattern in excluded)


def fits_name(use: Use, pattern: str) -> bool:
    """Say whether a use names a package or module that fits the pattern, or something in one.

    A use that is plainly of the project's own code fits only a pattern that is plainly so too, never one for packages.
    """
    if use.is_own and not pattern.startswith((":", ".", "crate::")):
        return False
    return name_patterns.fits(use, pattern)


def is_own_module(use: Use, importer: str, lookup: FileLookup) -> bool:
    """Say whether an import means code that the project has, and no package."""
    if use.is_own:
        return True
    if use.ecosystem == "pypi" and use.how == "import":
        return _is_own_python_module(use.name.partition(".")[0], importer, lookup)
    if use.ecosystem not in SHARING_KEYS or use.is_declaration:
        return False
    for path in _RESOLVERS[use.ecosystem](use, importer, lookup).paths:
        folder, _, file_name = path.rpartition("/")
        is_whole_folder = file_name.startswith(f"{ANY_FILE}.")
        if path != importer and lookup.exists(folder if is_whole_folder else path):
            return True
    return False


def _is_own_python_module(module: str, importer: str, lookup: FileLookup) -> bool:
    """Say whether the project has a module of that name, as `import queue` may mean its `queue.py`."""
    if os.path.basename(importer) == f"{module}.py":  # A module does not import itself.
        return False
    for folder in ("", "src", os.path.dirname(importer)):
        stem = os.path.join(folder, module)
        if lookup.exists(f"{stem}.py") or lookup.exists(f"{stem}/__init__.py"):
            return True
    return False


def _selects(pattern: str, use: Use, target: Target) -> bool:
    if name_patterns.fits(use, pattern):
        return True
    if any(name_patterns.fits(use._replace(name=name), pattern) for name in target.names):
        return True
    if not _is_valid_glob(pattern):
        return False
    return any(covers((pattern,), path) for path in (*target.paths, *_spelt_out_by(pattern, target)))


@functools.lru_cache(maxsize=512)
def _is_valid_glob(pattern: str) -> bool:
    try:
        check_globs("patterns", (pattern,))
    except FieldError:
        return False
    return bool(pattern)


def _spelt_out_by(glob: str, target: Target) -> list[str]:
    """List the places of a module that is not there yet, if the glob's fixed start is a source root and then its name."""
    if target.source_root is None:
        return []
    paths = []
    for stem in stems((glob,)):
        for root in ["", *folders_above(stem)][:-1]:
            if target.source_root.fullmatch(root):
                paths += [root + path for path in target.paths_from_root]
    return paths
