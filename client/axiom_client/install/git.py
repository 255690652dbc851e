"""Asking git about the checkout that is being set up."""

import subprocess


def git_output(folder: str, *arguments: str) -> str:
    """Return what a git command prints, which is nothing if it fails."""
    result = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True, check=False)
    return result.stdout.rstrip("\n") if result.returncode == 0 else ""
