"""A project's own scripts, as far as they can be read without running anything."""
