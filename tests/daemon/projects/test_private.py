"""A project that keeps `.axiom/` out of git."""

import pytest

from axiom_client.protocol.tools import (
    AddDecision,
    AddRule,
    AdoptRules,
    CompleteSession,
    GetProjectContext,
    Remember,
    ReviewDecision,
    UpdateProjectSoul,
)
from tests.support.sandbox import saved_id


@pytest.mark.parametrize("is_private", [False, True])
def test_an_agent_is_told_to_commit_its_records_unless_the_project_is_private(repo, is_private):
    repo.commit()
    repo.ctl("init", *(["--private"] if is_private else []))
    replies = [repo.tool(AdoptRules())]
    offered = repo.add("Deploy on Tuesdays", enforcement="required")
    added = repo.tool(AddDecision("Log in JSON"))
    repo.tool(GetProjectContext())
    replies += [
        added,
        repo.tool(ReviewDecision(saved_id(added), ())),
        repo.tool(Remember("pattern", "Buoys drift")),
        repo.tool(AddRule("No purging", commands=("tidepool purge",))),
        repo.tool(UpdateProjectSoul("context.md", "A fish shop.")),
    ]
    assert offered.id in repo.tool(CompleteSession()).text
    replies.append(repo.tool(ReviewDecision(offered.id, ())))

    assert ["commit" in reply.text.lower() for reply in replies] == [not is_private] * len(replies)
