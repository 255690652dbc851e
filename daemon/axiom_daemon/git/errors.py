"""What any question to git may raise."""

from axiom_client.errors import AxiomError


class GitError(AxiomError):
    """Git is missing, failed, or did not answer in time."""
