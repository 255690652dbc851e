"""Running git. Only this package's modules use this one; each command line has a named function there."""

import os
import subprocess

from axiom_daemon.git import threads
from axiom_daemon.git.errors import GitError

# Only a git that hangs reaches this. One that is merely slow must give the same answer as a fast one.
_SECONDS = 30.0
# Without these, `status` rewrites the index and runs a program named in the repository's configuration, and `log` may
# print the check of each signature among its fields.
_OPTIONS = ("--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false")


def ask(folder: str, *arguments: str) -> str | None:
    """Return git's output as text, or None if git exits with a failure."""
    output = raw(folder, *arguments)
    if output is None:
        return None
    return output.decode(errors="replace")


def required(folder: str, *arguments: str, seconds: float = _SECONDS, index: str | None = None) -> str:
    """Return git's output as text. Raises GitError if git fails."""
    return required_raw(folder, *arguments, seconds=seconds, index=index).decode(errors="replace")


def required_raw(
    folder: str, *arguments: str, seconds: float = _SECONDS, index: str | None = None, stdin: bytes = b""
) -> bytes:
    """Return git's output. Raises GitError if git fails, so that a failure is not taken for an empty answer."""
    output = raw(folder, *arguments, seconds=seconds, index=index, stdin=stdin)
    if output is None:
        subcommand = next(word for word in arguments if not word.startswith("-") and "=" not in word)
        raise GitError(f"`git {subcommand}` failed in {folder}. Check that git works there.")
    return output


def raw(
    folder: str, *arguments: str, seconds: float = _SECONDS, index: str | None = None, stdin: bytes = b""
) -> bytes | None:
    """Return git's output, or None if git exits with a failure. Raises GitError if git cannot be run."""
    threads.check_allowed()
    try:
        result = subprocess.run(
            ["git", *_OPTIONS, "-C", folder, *arguments],
            env=_environment(index),
            input=stdin,
            capture_output=True,
            timeout=seconds,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        message = f"Could not run git in {folder}: {error}. Check that git is installed and works there."
        raise GitError(message) from error
    if result.returncode:
        return None
    return result.stdout


def _environment(index: str | None) -> dict[str, str]:
    # The daemon may have been started from inside a git hook, whose variables point at one repository.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG_")
    }
    environment["LC_ALL"] = "C"
    if index:
        environment["GIT_INDEX_FILE"] = index
    return environment
