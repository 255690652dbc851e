"""Comparing a change with its base: what it loosens, and which of that a person has accepted."""
