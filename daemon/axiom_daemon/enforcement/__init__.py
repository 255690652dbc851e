"""Turning a project's decisions and `rules.toml` into the checks and gates that are in force."""
