"""Which workspace a package belongs to."""

import posixpath
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from axiom_daemon.scan.folder import Folder

MemberReader = Callable[[Folder], list[str]]
"""Returns the globs for the members of a workspace rooted in a folder. One that starts with `!` excludes."""


def globs(members: Iterable[object], excluded: Iterable[object] = ()) -> list[str]:
    """Join a manifest's lists of members and exclusions as a MemberReader returns them."""
    included = [glob for glob in members if isinstance(glob, str)]
    return included + [f"!{glob}" for glob in excluded if isinstance(glob, str)]


def root_of(folder: Folder, read_members: MemberReader) -> Folder:
    """Return the root of the workspace that a folder is a member of, or else the folder itself."""
    for above in folder.upwards():
        if members := read_members(above):
            return above if _is_member(folder, above, members) else folder
    return folder


def is_left_out(folder: Folder, read_members: MemberReader | None) -> bool:
    """Tell whether a workspace at the checkout's root does without the package in a folder."""
    if read_members is None or not folder.path:
        return False
    root = folder.at("")
    members = read_members(root)
    return bool(members) and not _is_member(folder, root, members)


def _is_member(folder: Folder, root: Folder, members: list[str]) -> bool:
    path = folder.path.removeprefix(root.path_of(""))
    if any(_matches(path, glob[1:]) for glob in members if glob.startswith("!")):
        return False
    return any(_matches(path, glob) for glob in members)


def _matches(path: str, glob: str) -> bool:
    glob = posixpath.normpath(glob)
    if "**" in glob:
        return fnmatchcase(path, glob) or fnmatchcase(path, glob.replace("**/", "").removesuffix("/**"))
    return path.count("/") == glob.count("/") and fnmatchcase(path, glob)
