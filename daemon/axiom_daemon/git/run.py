"""The few questions that Axiom asks git. It never tells git to do anything."""

import os
import subprocess

from axiom_client.errors import AxiomError
from axiom_shims.location import first_line

_SECONDS = 10.0


class GitError(AxiomError):
    """Git is missing, or did not answer in time."""


def ask(folder: str, *arguments: str, seconds: float = _SECONDS, index: str | None = None) -> str | None:
    """Git's output, or None if it exits with a failure."""
    output = raw(folder, *arguments, seconds=seconds, index=index)
    return None if output is None else output.decode(errors="replace")


def required(folder: str, *arguments: str, seconds: float = _SECONDS, index: str | None = None) -> str:
    """For a question whose failure must not be taken for an empty answer."""
    if (output := ask(folder, *arguments, seconds=seconds, index=index)) is None:
        raise GitError(f"`git {arguments[0]}` failed in {folder}. Check that git works there.")
    return output


def raw(folder: str, *arguments: str, seconds: float = _SECONDS, index: str | None = None) -> bytes | None:
    # The daemon may have been started from inside a git hook, whose variables point at one repository.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith("GIT_CONFIG_")}
    try:
        result = subprocess.run(
            # Without these, `status` rewrites the index and runs a program named in the repository's configuration.
            ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", folder, *arguments],
            env=inherited | {"LC_ALL": "C"} | ({"GIT_INDEX_FILE": index} if index else {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GitError(
            f"Could not run git in {folder}: {error}. Check that git is installed and works there."
        ) from error
    return None if result.returncode else result.stdout


def branch(git_dir: str | None) -> str:
    """The branch checked out, or nothing if HEAD is detached."""
    head = first_line(f"{git_dir}/HEAD") if git_dir else ""
    if head == "ref: refs/heads/.invalid":  # The reftable format keeps HEAD elsewhere.
        return (ask(str(git_dir), "symbolic-ref", "--quiet", "--short", "HEAD") or "").strip()
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""


def user_name(root: str) -> str:
    return (ask(root, "config", "user.name") or os.environ.get("USER", "")).strip()


def committed_names(root: str, folder: str) -> frozenset[str]:
    """The files under `folder` in HEAD, relative to it."""
    return _names(ask(root, "ls-tree", "-r", "-z", "--name-only", "HEAD", "--", folder), folder)


def ever_committed_names(root: str, folder: str) -> frozenset[str]:
    """The files under `folder` in any commit that a branch, tag or HEAD reaches. Stashes do not count."""
    arguments = ("log", "--exclude=refs/stash", "--all", "--format=", "-z", "--name-only", "--no-renames", "--", folder)
    return _names(ask(root, *arguments), folder)


def _names(output: str | None, folder: str) -> frozenset[str]:
    return frozenset(name.strip("\n").removeprefix(f"{folder}/") for name in (output or "").split("\0"))
