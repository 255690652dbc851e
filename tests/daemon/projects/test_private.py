"""A project that keeps `.axiom/` out of git."""

import shutil

import pytest

from axiom_client.protocol.decision_requests import Resolve
from axiom_client.protocol.tools import (
    AddDecision,
    AddRule,
    AdoptRules,
    CompleteSession,
    GetProjectContext,
    Remember,
    ResolveContradiction,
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
    briefing = repo.hook("SessionStart").context
    assert ("commit .axiom/" in briefing) is not is_private
    assert offered.id in repo.tool(CompleteSession()).text
    replies.append(repo.tool(ReviewDecision(offered.id, ())))

    assert ["commit" in reply.text.lower() for reply in replies] == [not is_private] * len(replies)


def test_a_job_that_is_posted_from_a_worktree_does_not_give_the_decisions_words(repo):
    repo.commit()
    repo.ctl("init", "--private")
    repo.add("Validate with Joi")
    zod = repo.add("Validate with Zod", alternatives=("Joi",))
    conflict = zod.conflicts[0].id
    repo.call(Resolve(conflict, "keep", zod.id))
    feature = repo.worktree("feature")
    (feature / "form.js").write_text('import Joi from "joi"\n')

    repo.tool(ResolveContradiction(conflict), cwd=feature)
    (job,) = repo.json("jobs")
    assert "Validate" not in job["title"] + job["description"]


def test_going_private_says_what_git_still_sees_and_puts_nothing_in_a_shared_file(axiom):
    axiom.commit()
    axiom.git("config", "core.hooksPath", ".githooks")
    said = axiom.ctl("init", "--private", "--git-hooks").stdout
    assert "still tracks" in said and "among its files" in said
    assert "is private" in axiom.ctl("cloud", "refresh", expect=1).stderr


def test_a_private_project_stays_private_when_its_folder_is_wiped_until_a_person_shares_it(repo):
    repo.ctl("init", "--private")
    repo.add("Log in JSON")
    shutil.rmtree(repo.project / ".axiom")
    repo.ctl("restore", "--vanished")
    assert (repo.titles(), repo.git("status", "--short")) == (["Log in JSON"], "")
    (repo.project / ".axiom/.gitignore").unlink()
    repo.add("Dates are in UTC")
    assert repo.git("status", "--short") == "?? .axiom/"
