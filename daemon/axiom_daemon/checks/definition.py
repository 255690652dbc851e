"""A check as its file gives it."""

from msgspec import Struct

from axiom_daemon.checks.conditions import Condition


class Example(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A short turn of an agent's: in a checkout that has `files`, it makes the `writes` and then runs the commands."""

    files: dict[str, str] = {}
    writes: dict[str, str] = {}
    run: tuple[str, ...] = ()
    branch: str = ""


def is_example_path(path: str) -> bool:
    """Say whether a path names a file from the top of the checkout, as an example's must."""
    return path.isprintable() and {"", ".", ".."}.isdisjoint(path.split("/"))


class Definition(Struct, frozen=True, kw_only=True, omit_defaults=True):
    decision: str
    message: str = ""
    """What to do instead."""
    paths: tuple[str, ...] = ()
    condition: Condition
    breaks: tuple[str | Example, ...] = ()
    keeps: tuple[str | Example, ...] = ()
