"""Saving what an import holds besides decisions and memories, with one module for each kind."""
