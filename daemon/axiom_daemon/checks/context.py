"""What one run of the checks shares from file to file."""

import math

from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.parser.pool import CpuBudget


class Context:
    def __init__(self, root: str, *, cpu_seconds: float = math.inf) -> None:
        """`cpu_seconds` is for all of the run's parsing."""
        self.root = root
        self.lookup = FileLookup(root)
        self.budget = CpuBudget(cpu_seconds)
        self.stalled_rules: dict[str, str] = {}
        """By the key of each syntax check that has cost a parser process, the file on which it did."""
