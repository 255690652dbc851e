"""Decisions in a repository's pull requests, issues and releases."""
