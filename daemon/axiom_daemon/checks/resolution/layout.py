"""Finding a checkout's packages and reading their settings. A folder is empty for the top, or else ends in `/`."""

import functools
import json
import posixpath
import re
from collections import deque
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.parser import pool
from axiom_daemon.records.scope import folders_above

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

# The search for packages runs during a hook. It takes the shallowest folders first.
_MAX_FOLDERS = 2000
_MAX_DEPTH = 5
_SKIPPED_FOLDERS = frozenset(
    "node_modules vendor third_party Pods Carthage build dist target obj venv __pycache__".split()
)
_LIKELY_FILE = re.compile(r"^\.|\.[a-z0-9]{1,10}$")


def cached(
    function: Callable[Concatenate[FileLookup, _Parameters], _Result],
) -> Callable[Concatenate[FileLookup, _Parameters], _Result]:
    """Remember a function's results for as long as the lookup that is its first argument lives."""
    results_by_lookup: WeakKeyDictionary[FileLookup, dict[object, _Result]] = WeakKeyDictionary()

    @functools.wraps(function)
    def remembering(lookup: FileLookup, /, *args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        results = results_by_lookup.setdefault(lookup, {})
        key = (args, *kwargs.items())
        if key not in results:
            results[key] = function(lookup, *args, **kwargs)
        return results[key]

    return remembering


def folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def name_of(folder: str) -> str:
    return posixpath.basename(folder.rstrip("/"))


def join(folder: str, relative: str) -> str | None:
    """Return a path from the top of the checkout, or None if it leads out of that or could be no file's."""
    path = posixpath.normpath(posixpath.join(folder, relative))
    if f"{path}/".startswith(("/", "../")) or not path.isprintable():
        return None
    return "" if path == "." else path


def subfolder(folder: str, relative: str) -> str | None:
    """Return what `join` does, as a folder."""
    path = join(folder, relative)
    return f"{path}/" if path else path


def enclosing_folders(path: str) -> list[str]:
    """List the folders that hold a path, from the nearest to the top."""
    return [*reversed(folders_above(path)), ""]


@cached
def nearest(lookup: FileLookup, folder: str, *file_names: str) -> str | None:
    """Return the path of the closest file with one of these names, in the folder or above it."""
    for enclosing in enclosing_folders(folder):
        for name in file_names:
            if lookup.exists(enclosing + name):
                return enclosing + name
    return None


@cached
def listing(lookup: FileLookup) -> dict[str, list[str]]:
    """Return the names in each folder that may be a package's or hold packages."""
    names_by_folder: dict[str, list[str]] = {}
    waiting = deque([""])
    while waiting and len(names_by_folder) < _MAX_FOLDERS:
        folder = waiting.popleft()
        names = names_by_folder[folder] = lookup.names_in(folder)
        if folder.count("/") == _MAX_DEPTH:
            continue
        is_package = bool(folder) and any(
            name.startswith(("package.json", "build.gradle", "pom.xml")) for name in names
        )
        for name in names:
            is_skipped = name in _SKIPPED_FOLDERS or (is_package and name == "src")
            if not is_skipped and not _LIKELY_FILE.search(name):
                waiting.append(f"{folder}{name}/")
    return names_by_folder


@cached
def folders_with(lookup: FileLookup, *names: str) -> list[str]:
    """List the folders that hold a file or a folder with one of these names, the shallowest first."""
    return [folder for folder, held in listing(lookup).items() if any(name in held for name in names)]


@cached
def table(lookup: FileLookup, path: str) -> Any:
    """Return what a TOML or JSON file holds, or an empty table if it is missing or does not parse."""
    text = lookup.text(path).removeprefix("\ufeff")
    if not text:
        return {}
    try:
        ((_, _, strict_json),) = pool.run("tables.table", (path, text), pool.CpuBudget())
        return json.loads(strict_json)
    except (pool.ParseFailed, ValueError, RecursionError):
        return {}


def referenced_files(manifest: str, own_folder: str | None, file_name: str) -> list[str]:
    """List the manifest of the module that another manifest refers to by its folder, if it does."""
    folder = subfolder(folder_of(manifest), own_folder) if own_folder else None
    return [] if folder is None else [folder + file_name]
