"""Which project and checkout a folder belongs to, read from git's own files without running git."""

import json
import os
from collections.abc import Container
from typing import NamedTuple

from axiom_shims.home import DamagedState, state_file

REGISTRY = "projects.json"


class Location(NamedTuple):
    project: str
    """The main checkout or plain folder, so that `git init` changes nothing; or a bare repository's directory."""
    root: str
    """The top of this checkout."""
    git_dir: str | None = None
    common_dir: str | None = None


def registered_projects() -> list[str]:
    try:
        with open(state_file(REGISTRY), encoding="utf-8") as file:
            return list(json.load(file))
    except FileNotFoundError:
        return []
    except (ValueError, TypeError) as error:
        raise DamagedState(REGISTRY, "run `axiomctl init` in each project") from error


def first_line(path: str) -> str:
    """The first line of one of git's small files, or nothing if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).rstrip("\r\n")
    except OSError:
        return ""


def checkout_at(folder: str) -> Location | None:
    """The git checkout whose top is exactly `folder`."""
    git_dir = os.path.join(folder, ".git")
    if os.path.isfile(git_dir):
        git_dir = os.path.join(folder, first_line(git_dir).removeprefix("gitdir: "))
    if not os.path.isfile(os.path.join(git_dir, "HEAD")):
        return None
    common = os.path.realpath(os.path.join(git_dir, first_line(os.path.join(git_dir, "commondir"))))
    return Location(common.removesuffix("/.git"), folder, os.path.realpath(git_dir), common)


def _upwards(folder: str) -> list[str]:
    folders = [os.path.realpath(folder)]
    while os.path.dirname(folders[-1]) != folders[-1]:
        folders.append(os.path.dirname(folders[-1]))
    return folders


def find_repository(folder: str) -> Location | None:
    """The nearest git checkout that holds `folder`, whether or not it is a project."""
    for candidate in _upwards(folder):
        if checkout := checkout_at(candidate):
            return checkout
    return None


def find_project(folder: str, projects: Container[str]) -> Location | None:
    """The nearest of `projects` that holds `folder`. A nested repository that is no project belongs to its parent."""
    for candidate in _upwards(folder):
        checkout = checkout_at(candidate)
        if checkout and checkout.project in projects:
            return checkout
        if candidate in projects:
            return checkout._replace(project=candidate) if checkout else Location(candidate, candidate)
    return None
