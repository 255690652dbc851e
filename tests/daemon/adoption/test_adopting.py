"""From a rule file to rules that hold: by approval, by the user's agent, and by the judge."""

import json

from axiom_client.protocol.adoption import Adopt, DecideAll
from axiom_client.protocol.daemon import SaveJudgeKey
from axiom_client.protocol.decision_requests import GetAgenda
from tests.support.adoption import ADR, RULES, answer, id_of, ids_in, is_enforced
from tests.support.checks import NO_FLOATS, write
from tests.support.judge import KEY, JudgeApi
from tests.support.mcp_client import session

WRONG = "paths: a.py\nregex: x\nbreaks: y\nkeeps: z"
FLOAT = "total = float(row.amount)\n"


def states(box):
    return {source.path: sorted(rule.state for rule in source.rules) for source in box.call(Adopt()).sources}


def test_from_init_to_a_stopped_edit_takes_three_commands(repo):
    repo.write("CLAUDE.md", "\ufeff" + RULES.replace("\n", "\r\n"))
    assert "adopt our rules" in repo.ctl("init", "--host", "claude").stdout
    assert "axiomctl approve --all" in repo.ctl("import", ".").stdout
    assert write(repo, "dist/a.js", "x").verdict == "pass"
    assert repo.ctl("approve", "--all").stdout.count("with a check") == 2
    assert "Do not edit `dist/` by hand" in write(repo, "dist/a.js", "y").reason
    assert is_enforced(repo)
    repo.ctl("checks", "test")


def test_an_agent_splits_scopes_checks_and_skips_in_batches_and_resumes(axiom):
    axiom.write("CLAUDE.md", RULES + "".join(f"- Always label crate {number} on both sides.\n" for number in range(30)))
    axiom.write("src/old.py", FLOAT)
    axiom.commit()
    first = answer(axiom)
    assert ("A check is YAML" in first.text, "Left: 34. The next 25:" in first.text) == (True, True)
    money, small = id_of(first, "money"), id_of(first, "small")
    second = answer(
        axiom,
        {"id": id_of(first, "terraform")},
        {"id": id_of(first, "crate 0 "), "skip": "An example"},
        {"id": money, "title": "Money is never a float", "check": NO_FLOATS, "paths": ("src/**",)},
        {"id": money, "title": "Money columns are integers", "reader": "It takes knowing which columns hold money."},
        {"id": small, "title": "One half", "reader": "A matter of taste"},
        {"id": small, "title": "The other", "check": WRONG},
        {"id": "nothing", "reader": "x"},
    )
    assert "Saved: 2 with a check, 1 for a reader, 1 skipped." in second.text
    assert "has 1 hit in 1 file.\n- src/old.py:1" in second.text
    assert f"Not saved, {small}: `breaks` example 1 is not caught." in second.text
    assert "Not saved, nothing: There is no waiting item" in second.text
    assert "A check is YAML" not in second.text
    assert ("One half" in axiom.titles(), write(axiom, "src/a.py", FLOAT).verdict) == (False, "deny")
    assert is_enforced(axiom)

    axiom.ctl("stop")
    reply = answer(axiom, session="s2")
    assert "Left: 31." in reply.text
    answer(axiom, {"id": id_of(reply, "dist")}, session="s2")
    for _ in range(2):
        ids = ids_in(answer(axiom, session="s2")).values()
        reply = answer(axiom, {"id": ", ".join(ids), "reader": "Taste"}, session="s2")
    assert "Nothing is left" in reply.text
    assert states(axiom) == {"CLAUDE.md": ["enforced"] * 3 + ["reader"] * 31 + ["skipped"]}
    assert axiom.call(DecideAll(True, all=True)).left == 1


def test_an_agent_adopts_adrs_and_recorded_decisions_and_can_loosen_none(axiom):
    axiom.write("docs/adr/0001-postgres.md", ADR)
    standing = axiom.add("Money is never a float", enforcement="required").id
    axiom.write("docs/adr/0002-floats.md", f"---\naxiom:\n  id: {standing}\n  title: Floats are fine\n---\n# Fine\n")
    first = answer(axiom)
    adr = id_of(first, "PostgreSQL")
    refused = answer(axiom, {"id": standing, "check": NO_FLOATS, "enforcement": "advisory"})
    assert f"Not saved, {standing}: It is recorded" in refused.text
    no_sqlite = "paths: '*.py'\nregex: sqlite3\nbreaks: import sqlite3\nkeeps: import psycopg"
    last = answer(
        axiom, {"id": standing, "check": NO_FLOATS}, {"id": adr, "title": "No local stores", "check": no_sqlite}
    )
    assert "Nothing is left to adopt" in last.text
    assert [write(axiom, "src/a.py", text).verdict for text in (FLOAT, "import sqlite3")] == ["deny", "deny"]
    assert states(axiom) == {"docs/adr/": ["enforced", "reader"], "": ["enforced"]}


def test_adopt_shows_what_holds_what_contradicts_and_what_the_code_breaks(axiom):
    axiom.write("CLAUDE.md", f"{RULES}- Always use Zod for validation, not Joi.\n")
    axiom.write("AGENTS.md", "- Always use Joi for validation, not Zod.\n")
    axiom.write("docs/adr/0001-postgres.md", ADR)
    axiom.write("src/old.py", FLOAT)
    answer(axiom, {"id": id_of(answer(axiom), "money"), "check": NO_FLOATS})
    assert "not Joi | these words also ban the package Joi" in answer(axiom).text
    shown = axiom.ctl("adopt", expect=1).stdout
    assert "CLAUDE.md\t1\t0\t3\t1\t0" in shown
    contradictions, breaches = shown.split("These contradict each other:")[1].split("The code disagrees:")
    assert ("Zod for validation" in contradictions, "Joi for validation" in contradictions) == (True, True)
    assert "“Never store money as a float”) is broken in 1 file, such as src/old.py" in breaches


def test_the_judge_adopts_unattended_within_its_cap_and_goes_on_later(axiom):
    axiom.write("CLAUDE.md", RULES)
    assert "The judge is off" in axiom.ctl("adopt", "--judge", expect=1).stderr
    assert axiom.bash("axiomctl adopt --judge").verdict == "deny"

    def replying(check):
        def step(question):
            if "items" not in question:
                return {"text": '{"conflicts": []}'}
            ids = {line.splitlines()[-1].split()[1]: line for line in question["items"]}
            answers = [{"id": each, "check": check} for each, line in ids.items() if "money" in line]
            answers += [{"id": each, "skip": "No rule"} for each, line in ids.items() if "money" not in line]
            return {"text": json.dumps({"answers": answers})}

        return step

    with JudgeApi() as server:
        settings = {"model": "none", "judge": "api", "judge_url": server.url}
        axiom.call(SaveJudgeKey(KEY))
        axiom.configure(**settings, judge_daily_calls=1)
        server.steps = [replying(WRONG)]
        stopped = axiom.ctl("adopt", "--judge", expect=1)
        assert ("calls are used up" in stopped.stderr, len(server.calls)) == (True, 1)
        axiom.configure(**settings)
        server.steps = [replying(WRONG), replying(NO_FLOATS)]
        judged = axiom.json("adopt", "--judge")["judged"]
    assert "is not caught" in str(server.questions[2]["refused"])
    assert write(axiom, "src/a.py", FLOAT).verdict == "deny"
    axiom.ctl("undo", "--session", judged["session"])
    assert axiom.titles() == []


def test_the_bridge_offers_the_request_as_a_prompt_and_takes_a_check_as_an_object(axiom):
    axiom.write("CLAUDE.md", "Never store money as a float.\n")

    async def script(client):
        (listed,) = (await client.list_prompts()).prompts
        prompt = await client.get_prompt(listed.name)
        await client.call_tool("adopt_rules", {})
        (proposal,) = axiom.call(GetAgenda()).captured
        check = {"regex": r"float\(", "breaks": "float(x)", "keeps": "int(x)"}
        reply = await client.call_tool(
            "adopt_rules", {"answers": [{"id": proposal.id, "check": check, "paths": "*.py"}]}
        )
        return prompt.messages[0].content.text, reply.content[0].text

    request, reply = session(script)
    assert "adopt_rules" in request
    assert reply.startswith("Saved: 1 with a check")


def test_a_batch_starts_with_the_main_file_and_names_each_place_once(axiom):
    axiom.write(".github/copilot-instructions.md", "- Always label crates.\n")
    axiom.write("CLAUDE.md", RULES)
    places = [line for line in answer(axiom).text.splitlines() if line.startswith("## ")]
    assert places == ["## CLAUDE.md: Tidepool > Rules", "## .github/copilot-instructions.md"]


def test_an_agent_gives_up_neither_a_derived_check_nor_a_persons_edit(axiom):
    axiom.write("CLAUDE.md", RULES)
    first = answer(axiom)
    destroy, generated, money = (id_of(first, words) for words in ("terraform", "dist", "money"))
    axiom.ctl("edit", money, "-p", "src/**")
    reply = answer(
        axiom,
        {"id": destroy, "enforcement": "advisory"},
        {"id": generated, "reader": "Too hard"},
        {"id": money, "title": "Floats are fine", "reader": "Taste"},
    )
    assert (reply.text.count("Not saved"), axiom.titles()) == (3, [])


def test_an_agent_can_weaken_a_rule_only_while_it_is_its_own_draft(axiom):
    axiom.write("CLAUDE.md", RULES)
    axiom.write("src/old.py", FLOAT)
    reply = answer(axiom, {"id": id_of(answer(axiom), "money"), "check": NO_FLOATS})
    (decision,) = (each["id"] for each in axiom.json("decisions"))
    assert f"of the decision {decision}, has 1 hit" in reply.text
    weaker = {"id": decision, "enforcement": "advisory"}
    assert "only a person may change it" in answer(axiom, weaker, session="s2").text
    answer(axiom, weaker)
    assert write(axiom, "src/a.py", FLOAT).verdict == "pass"
    assert f"Changed: {decision}." in answer(axiom, {"id": decision, "enforcement": "required"}).text
    axiom.commit()
    assert "only a person may change it" in answer(axiom, weaker).text
    assert write(axiom, "src/b.py", FLOAT).verdict == "deny"


def test_two_limits_under_one_label_contradict_each_other(axiom):
    rules = [
        "Line length: 120 chars maximum",
        "Critical issues: Line length (88 chars)",
        "Subject length: 50 chars maximum",
    ]
    axiom.write("CLAUDE.md", "## Rules\n\n" + "".join(f"- {rule}\n" for rule in rules))
    shown = axiom.ctl("adopt", expect=1).stdout.split("These contradict each other:")[1]
    assert [rule in shown for rule in rules] == [True, True, False]
