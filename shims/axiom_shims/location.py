"""Which project and checkout a folder belongs to, read from git's own files without running git."""

import json
import os
from collections.abc import Container
from typing import NamedTuple

from axiom_shims.home import DamagedState, is_cloud_home, state_file
from axiom_shims.identity import former_path_of, is_gone, load_identities, moved_git_dir
from axiom_shims.spelling import real_path

REGISTRY = "projects.json"


class Location(NamedTuple):
    project: str
    """The main checkout or plain folder, so that `git init` changes nothing; or a bare repository's directory."""
    root: str
    """The top of this checkout."""
    git_dir: str | None = None
    common_dir: str | None = None


def listed_projects() -> list[str] | None:
    """Return the paths in the list of projects, or None if it is missing or damaged."""
    try:
        with open(state_file(REGISTRY), encoding="utf-8") as file:
            paths = json.load(file)
    except (OSError, ValueError):
        return None
    if isinstance(paths, list) and all(isinstance(path, str) and path.startswith("/") for path in paths):
        return paths
    return None


def registered_projects() -> list[str]:
    """Return the projects' paths, from their identities if need be. Raises DamagedState if both records are lost."""
    listed = listed_projects()
    if listed is not None:
        return listed
    identities = load_identities()
    if not identities and os.path.lexists(state_file(REGISTRY)):
        raise DamagedState(REGISTRY, "run `axiomctl init` in each project")
    return list(identities)


def first_line(path: str) -> str:
    """The first line of one of git's small files, or nothing if it cannot be read."""
    if not os.path.isfile(path):  # Opening a pipe would wait for a writer.
        return ""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).rstrip("\r\n")
    except OSError:
        return ""


def checkout_at(folder: str) -> Location | None:
    """The git checkout whose top is exactly `folder`, which is a real path."""
    dot_git = os.path.join(folder, ".git")
    if not os.access(dot_git, os.F_OK):
        return None
    git_dir = dot_git
    if os.path.isfile(dot_git):
        git_dir = os.path.join(folder, first_line(dot_git).removeprefix("gitdir: "))
        if not os.path.isdir(git_dir):
            git_dir = moved_git_dir(os.path.normpath(git_dir), folder)
    if not os.path.isfile(f"{git_dir}/HEAD"):
        return None
    if git_dir != dot_git or os.path.islink(dot_git):
        git_dir = real_path(git_dir)
    common = git_dir
    if os.access(f"{git_dir}/commondir", os.F_OK):
        common = real_path(os.path.join(git_dir, first_line(f"{git_dir}/commondir")))
    return Location(common.removesuffix("/.git"), folder, git_dir, common)


def _upwards(folder: str) -> list[str]:
    folders = [real_path(folder)]
    while os.path.dirname(folders[-1]) != folders[-1]:
        folders.append(os.path.dirname(folders[-1]))
    return folders


def find_repository(folder: str) -> Location | None:
    """The nearest git checkout that holds `folder`, whether or not it is a project."""
    for candidate in _upwards(folder):
        if checkout := checkout_at(candidate):
            return checkout
    return None


class Search(NamedTuple):
    location: Location | None
    passed: list[str]
    """The repositories, and folders with records, that lay on the way and are no projects. One may have moved there."""


def search_upwards(folder: str, projects: Container[str]) -> Search:
    """Look for the nearest of `projects` that holds `folder`. A nested repository that is none belongs to its parent."""
    passed: list[str] = []
    for candidate in _upwards(folder):
        checkout = checkout_at(candidate)
        if checkout and checkout.project in projects:
            return Search(checkout, passed)
        if candidate in projects:
            location = checkout._replace(project=candidate) if checkout else Location(candidate, candidate)
            return Search(location, passed)
        if checkout:
            passed.append(checkout.project)
        if candidate not in passed and os.access(f"{candidate}/.axiom", os.F_OK):
            passed.append(candidate)
    return Search(None, passed)


def find_project(folder: str, projects: Container[str]) -> Location | None:
    """The nearest of `projects` that holds `folder`."""
    return search_upwards(folder, projects).location


def cloud_project_among(candidates: list[str]) -> str | None:
    """Return the first folder that is a project with no `init`, as one with records is in a cloud agent's container."""
    if not candidates or not is_cloud_home():
        return None
    for candidate in candidates:
        if os.path.isfile(f"{candidate}/.axiom/config.toml"):
            return candidate
    return None


def may_be_in_a_project(folder: str) -> bool:
    """Say whether `folder` is in a project, or in one that has moved. Only the daemon records a move.

    Raises DamagedState.
    """
    projects = registered_projects()
    location, candidates = search_upwards(folder, projects)
    if location or cloud_project_among(candidates):
        return True
    if not candidates and os.path.isdir(folder):
        return False
    identities = load_identities()
    if not os.path.isdir(folder):
        former_paths = [old for identity in identities.values() for old in identity.former_paths]
        return find_project(folder, former_paths) is not None
    # The database may recognise a project that has no identity.
    if any(path not in identities and is_gone(path) for path in projects):
        return True
    return any(former_path_of(candidate, identities) for candidate in candidates)
