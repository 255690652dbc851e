"""Turning decisions into checks on code: at the edit, at the commit and in CI."""
