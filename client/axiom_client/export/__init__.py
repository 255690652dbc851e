"""A project's records in other formats."""
