import pytest

from axiom_client.protocol.decision_requests import AddDecisions
from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.tools import AddDecision, CompleteSession, GetProjectContext, QueryDecisions
from tests.support.gates import BAN, OPPOSITE


def lines_with(title, text):
    return [line for line in text.splitlines() if title in line]


def test_a_crowded_briefing_keeps_every_scope(axiom):
    why = "The team that owns this service has measured it, and wants it to stay so. " * 2
    drafts = [Draft(title=f"Service {n} keeps its own pace", paths=(f"svc{n}/**",), rationale=why) for n in range(60)]
    axiom.call(AddDecisions(drafts))
    texts = [
        axiom.hook("SessionStart").context,
        axiom.tool(GetProjectContext(), agent_id="a1", agent_type="Explore").text,
        axiom.tool(AddDecision(title="Each queue has one reader")).text,
    ]
    for text in texts:
        lines = lines_with("keeps its own pace", text)
        assert len(lines) > 5
        assert [line for line in lines if "/**" not in line] == []


def test_every_surface_shows_the_scope(axiom):
    axiom.add("Dates are UTC")
    axiom.hook("SessionStart", "early")
    axiom.tool(AddDecision(title=BAN, paths=("web/**",), enforcement="required"))
    reminder = axiom.bash("ls").context
    axiom.tool(CompleteSession(summary="Chose a client."))
    axiom.hook("SessionEnd")
    axiom.write("web/old.js", 'import "superagent";\n')
    denial = axiom.before("Write", {"file_path": str(axiom.project / "web/a.js"), "content": 'import "superagent";'})
    texts = {
        "reminder": reminder,
        "denial": denial.reason,
        "drift": axiom.ctl("drift", expect=None).stdout,
        "add": axiom.ctl("add", OPPOSITE, "-p", "web/**").stdout,
        "news": axiom.hook("UserPromptSubmit", "early", prompt="Go on").context,
        "briefing": axiom.hook("SessionStart", "next").context,
        "query": axiom.tool(QueryDecisions("Use superagent to call partners"), "next").text,
        "path": axiom.tool(GetProjectContext("web/a.js"), "next").text,
    }
    for command in ("decisions", "conflicts", "review", "digest", "handoff", "timeline partners", "search partners"):
        texts[command] = axiom.ctl(*command.split(), expect=None).stdout
    guide = axiom.ctl("export", "--format", "guide").stdout
    texts["guide"] = "\n".join(lines_with(" against ", guide)).replace("\\", "")

    assert [name for name, text in texts.items() if BAN not in text] == []
    bare = {name: line for name, text in texts.items() for line in lines_with(BAN, text) if "web/**" not in line}
    assert bare == {}


@pytest.mark.parametrize(
    ("paths", "scope"),
    [
        (("!legacy/**",), "[everywhere except legacy/**]"),
        ((*(f"packages/service-{n:02}/**" for n in range(40)), "!*.md"), "and 36 more globs, with exceptions]"),
        (("deep/" * 200,), "[in some paths]"),
    ],
)
def test_a_long_scope_is_cut_between_globs_and_says_so(repo, paths, scope):
    repo.init().add("Dates are UTC", paths=paths)
    (line,) = lines_with("Dates are UTC", repo.ctl("decisions").stdout)
    assert line.split("\t")[4].endswith(scope)
