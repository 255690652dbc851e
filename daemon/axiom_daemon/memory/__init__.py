"""Lessons, patterns, procedures and references, and the project's soul."""
