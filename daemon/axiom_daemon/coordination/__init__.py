"""Keeping parallel agents apart: leases on files, the job board and the notepad."""
