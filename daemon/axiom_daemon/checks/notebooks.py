"""The Python in a Jupyter notebook."""

import json
import re

import msgspec
from msgspec import Struct

from axiom_daemon.checks.specs import requirement_name

EXTENSION = "ipynb"
_INSTALL = re.compile(r"\s*[%!](?:\S++ -m |uv )?(?:pip3?|conda|mamba|uv)(?: -\S+)* (?:install|add) (.*)")
_MAGIC = re.compile(r"\s*[%!]")


class _Cell(Struct, frozen=True):
    cell_type: str = ""
    source: list[str] | str = ""


class _Notebook(Struct, frozen=True):
    cells: list[_Cell] = []


def is_notebook(path: str) -> bool:
    return path.endswith(f".{EXTENSION}")


def with_cell(source: str, cell_type: str) -> str:
    """Return a notebook of one cell, each of whose lines is on a line of its own."""
    lines = ",\n".join(json.dumps(line, ensure_ascii=False) for line in source.splitlines(keepends=True))
    return f'{{"cells": [{{"cell_type": "{cell_type}", "source": [{lines}]}}]}}'


def code_in(text: str) -> str:
    """Return the code cells, with each line where the notebook's file has it, and without IPython's own commands."""
    return "\n".join("" if _MAGIC.match(line) else line for line in _lines_of_code(text))


def installs_in(text: str) -> list[tuple[str, int]]:
    """List each package that a cell installs, with its line."""
    found = []
    for number, line in enumerate(_lines_of_code(text), start=1):
        if install := _INSTALL.match(line):
            words = install[1].partition("#")[0].split()
            names = [requirement_name(word.strip("'\"")) for word in words]
            found += [(name, number) for name in names if name]
    return found


def _lines_of_code(text: str) -> list[str]:
    try:
        cells = msgspec.json.decode(text, type=_Notebook).cells
    except (msgspec.DecodeError, RecursionError):  # Jupyter cannot run it either.
        return []
    written = [line.strip().removesuffix(",") for line in text.split("\n")]
    lines: list[str] = []
    for cell in cells:
        if cell.cell_type != "code":
            continue
        source = cell.source.splitlines(keepends=True) if isinstance(cell.source, str) else cell.source
        for line in source:
            try:
                position = written.index(json.dumps(line, ensure_ascii=False), len(lines))
                lines += [""] * (position - len(lines))
            except ValueError:  # The file is laid out otherwise, so each later search would go through it in vain.
                written = []
            lines.append(line.rstrip("\r\n"))
    return lines
