"""Changing what a decision or a proposal says, from options, at a prompt or in the person's editor."""

from typing import Any

import click
import msgspec
import yaml
from msgspec.structs import replace

from axiom_client.cli.acceptance_hint import warn_if_unaccepted
from axiom_client.cli.output import can_ask, warn
from axiom_client.connection import call
from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol import loose
from axiom_client.protocol.adoption import Editable, EditProposal
from axiom_client.protocol.browsing import EditDecision
from axiom_client.protocol.decisions import Content

_HEADING = (
    "# Save and close to apply this. `enforcement` is required, advisory or informational. No `paths` is everywhere.\n"
)
_FIELDS = ("title", "enforcement", "paths", "rationale", "alternatives", "constraints", "type", "confidence", "forbids")
_NO_WRAPPING = 1 << 20


def save(editable: Editable, content: Content, *, unlink: bool = False) -> None:
    """Replace what a decision or a proposal says. Raises AxiomError."""
    if editable.revision:
        call(EditDecision(editable.id, editable.revision, content, unlink))
        warn_if_unaccepted([editable.id])
    elif unlink:
        raise UsageError(f"{editable.id} is only proposed. Approve it first.")
    else:
        call(EditProposal(editable.id, content))


def edit_in_editor(editable: Editable) -> bool:
    """Let the person edit a record as YAML until it is taken, and say whether they changed it. Raises AxiomError."""
    text: str | None = _as_text(editable.content)
    while text := click.edit(text, extension=".yaml"):
        try:
            content = replace(_parse(text), supersedes=editable.content.supersedes)  # The text leaves those out.
            if content != editable.content:
                save(editable, content)
        except AxiomError as error:
            if not can_ask():
                raise
            warn([error])
            if not click.confirm("Edit it again?", default=True):
                raise AxiomError(f"Nothing was saved. You wrote:\n{text}") from error
        else:
            return content != editable.content
    return False


def _as_text(content: Content) -> str:
    fields = msgspec.json.decode(msgspec.json.encode(content))
    shown = {name: fields[name] for name in _FIELDS if fields[name] not in (None, {})}
    return _HEADING + yaml.dump(shown, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_NO_WRAPPING)


class _Dumper(yaml.SafeDumper):
    """Writes text of several lines as a block, which a person can edit."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _parse(text: str) -> Content:
    try:
        fields = yaml.load(text, Loader=yaml.BaseLoader)  # Every value is text, so a title of `No` stays one.
    except yaml.YAMLError as error:
        raise UsageError(f"That is not valid YAML: {error}") from error
    if not isinstance(fields, dict):
        raise UsageError("That has no fields. Keep the `title:` line.")
    return loose.convert(fields, Content)
