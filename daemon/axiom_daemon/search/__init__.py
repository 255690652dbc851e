"""Finding decisions by meaning and by keyword."""
