"""What the reader of a manifest finds."""

from typing import NamedTuple


class Dependency(NamedTuple):
    name: str
    offset: int | None = None
    """Where it is in the text, if the reader knows."""
    own_folder: str | None = None
    """None for a package. For a module of the project, its folder from the manifest's, or nothing if that is not given."""
