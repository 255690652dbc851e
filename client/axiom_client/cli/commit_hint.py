"""Knowing whether to tell a person to commit a record that they have just written."""

from axiom_client.connection import call
from axiom_client.protocol.daemon import Register


def keeps_records_in_git() -> bool:
    """Whether this project is a git repository, and is not private."""
    project = call(Register(dry_run=True))
    return project.location.git_dir is not None and not project.is_private
