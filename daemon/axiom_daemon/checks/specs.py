"""The name of the package in a specifier, as a manifest or an install command gives it."""

import re

_EGG = re.compile(r"[#&]egg=([\w.-]+)")
_GIT_URL = re.compile(r"(?:-e +)?git\+(\S+)")
_REPOSITORY = re.compile(r".+/([\w.-]+?)(?:\.git)?(?:@.+)?")
_REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*)\s*(?:$|[\[<>=!~@;(#])")
_FILE_ENDINGS = (".whl", ".gz", ".txt")
_NPM_VERSION = re.compile(r"(?<=.)@.*")


def requirement_name(spec: str) -> str:
    """Return the package in a pip requirement, or nothing if the requirement is an option or a path."""
    spec = spec.strip()
    if egg := _EGG.search(spec):
        return egg[1]
    if repository := _repository_name(spec):
        return repository
    requirement = _REQUIREMENT.match(spec)
    if requirement is None or requirement[1].endswith(_FILE_ENDINGS):
        return ""
    return requirement[1]


def _repository_name(spec: str) -> str:
    # As one pattern, these two would backtrack for quadratic time on a URL with a space after it.
    url = _GIT_URL.fullmatch(spec)
    if url is None:
        return ""
    repository = _REPOSITORY.fullmatch(url[1])
    return repository[1] if repository else ""


def npm_name(spec: str) -> str:
    """Return the package in `name`, `name@1` or `alias@npm:name@1`."""
    without_alias = spec.rpartition("npm:")[2]
    return _NPM_VERSION.sub("", without_alias)


def repository_path(url: str) -> str:
    """Return `host/owner/name` for a repository's URL, whether it is for HTTPS or SSH."""
    without_scheme = url.rpartition("://")[2]
    without_user = without_scheme.rpartition("@")[2]
    return without_user.replace(":", "/").rstrip("/").removesuffix(".git")
