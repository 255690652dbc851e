"""Checking an installation, and mending what can be mended."""
