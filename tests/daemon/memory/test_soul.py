import pytest

from axiom_client.errors import AxiomError
from axiom_client.protocol.tools import GetProjectContext, UpdateProjectSoul


def test_an_earlier_version_can_be_restored(axiom):
    for text in ("We sell hats.", "We sell shoes."):
        axiom.tool(UpdateProjectSoul(filename="context.md", content=text))
    assert "We sell shoes." in axiom.tool(GetProjectContext()).text

    latest, first = axiom.json("soul", "history", "context.md")
    assert (latest["is_current"], first["text"]) == (True, "We sell hats.\n")
    axiom.ctl("soul", "restore", "context.md", first["version"])
    assert (axiom.project / ".axiom/soul/context.md").read_text() == "We sell hats.\n"


def test_empty_content_is_refused(axiom):
    with pytest.raises(AxiomError, match="empty"):
        axiom.tool(UpdateProjectSoul(filename="context.md", content=" "))


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md"])
def test_the_briefing_does_not_repeat_what_the_host_loads(axiom, name):
    axiom.write(name, "# Rules\n\n* Handlers **never** log request bodies\n")
    axiom.write(
        ".axiom/soul/conventions.md", "- Handlers never log request bodies.\n- Dates are UTC.\n<!-- A hint. -->\n"
    )
    briefing = axiom.hook("SessionStart").context

    assert "Dates are UTC." in briefing
    assert "request bodies" not in briefing
    assert "A hint" not in briefing
