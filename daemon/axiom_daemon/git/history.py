"""What a repository's commits hold, and what is not committed yet."""

import re

from axiom_daemon.git import repository, run

_MAKES_A_COMMIT = re.compile(
    r"(?m)^(\w+) (?:commit|cherry-pick|revert|am:|[^:\n]*\((?:pick|reword|squash|fixup|continue)\)|[^:\n]*: Merge made)"
)
_MOST_REFLOG_ENTRIES = 1000
_MOST_COMMITS_LISTED = 200
_MOST_DELETING_COMMITS = 2000


def committed_names(root: str, folder: str) -> frozenset[str]:
    """Return the files under `folder` in HEAD, relative to `folder`. Raises GitError."""
    listing = run.ask(root, "ls-tree", "-r", "-z", "--name-only", "HEAD", "--", folder)
    if listing is None:  # There is no commit yet, unless git itself fails.
        run.required(root, "rev-parse", "--git-dir")
    return _names(listing, folder)


def ever_committed_names(root: str, folder: str) -> frozenset[str]:
    """Return the files under `folder` in any commit that a branch, tag or HEAD reaches. Stashes do not count."""
    options = ("--exclude=refs/stash", "--all", "--format=", "-z", "--name-only", "--no-renames")
    return _names(run.ask(root, "log", *options, "--", folder), folder)


def _names(listing: str | None, folder: str) -> frozenset[str]:
    paths = (listing or "").split("\0")
    return frozenset(path.strip("\n").removeprefix(f"{folder}/") for path in paths)


def paths_between(root: str, old: str, new: str, folder: str) -> set[str]:
    """Return the files under `folder` that differ between two commits, either of which may be none. Raises GitError."""
    if old == new:
        return set()
    if old and new:
        listing = run.required(root, "diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new, "--", folder)
    else:
        listing = run.required(root, "ls-tree", "-r", "-z", "--name-only", old or new, "--", folder)
    return set(listing.split("\0")) - {""}


def deleted_paths(root: str) -> set[str]:
    """Return the files that recent commits deleted."""
    options = ("--diff-filter=D", "--no-renames", "--name-only", "-z", "--format=")
    listing = run.ask(root, "log", "-n", str(_MOST_DELETING_COMMITS), *options) or ""
    return {path.strip() for path in listing.split("\0")} - {""}


def commits_after(root: str, commit: str, *, made_since: str = "") -> list[str]:
    """Return the short id and subject of each commit after `commit`, the latest first.

    With `made_since`, a time, leave out the commits that are older, or that a pull or a switch of branch brought.
    """
    options = ["--format=%h %s", "-n", str(_MOST_COMMITS_LISTED)]
    if made_since:
        options += ["--first-parent", f"--since={made_since[:19]}Z"]
    span = f"{commit}..HEAD" if commit else "HEAD"
    commits = (run.ask(root, "log", *options, span, "--") or "").splitlines()
    return _made_here(root, commits) if made_since and commits else commits


def _made_here(root: str, commits: list[str]) -> list[str]:
    """Return the commits that HEAD's reflog shows being made, or all of them if there is no reflog."""
    reflog = run.ask(root, "log", "--walk-reflogs", "--format=%h %gs", "-n", str(_MOST_REFLOG_ENTRIES), "HEAD", "--")
    if not reflog:
        return commits
    made = set(_MAKES_A_COMMIT.findall(reflog))
    return [line for line in commits if line.partition(" ")[0] in made]


def merge_base(root: str, revision: str) -> str:
    """Return the last commit that HEAD shares with `revision`, or nothing if there is none."""
    return (run.ask(root, "merge-base", "--end-of-options", revision, "HEAD") or "").strip()


def commit_of(root: str, revision: str) -> str:
    """Return the id of the commit that a revision names. Raises GitError."""
    return run.required(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()


def uncommitted_paths(root: str, folder: str = ".") -> list[str]:
    """Return the files under `folder` that differ from HEAD, untracked ones included. Raises GitError."""
    return [entry.path for entry in repository.every_changed_file(root, [folder])]


def staged_diff(root: str, index: str, excluded: tuple[str, ...]) -> str:
    """Return the patch that committing `index` would make, without the files that match `excluded`."""
    options = ("--cached", "--no-ext-diff", "--no-textconv", "--no-color")
    exclusions = [f":!{pattern}" for pattern in excluded]
    return run.required(root, "diff", *options, "--", ".", *exclusions, index=index)
