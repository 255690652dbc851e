import pytest

from axiom_client.errors import AxiomError
from axiom_client.protocol.rules import Trigger
from axiom_client.protocol.tools import AddRule
from axiom_daemon.enforcement.policy import Policy
from axiom_daemon.records.matching import CommandSet
from axiom_daemon.records.reading import Unreadable
from tests.support.gates import restart
from tests.support.guard import judge

RULES = """
protected_branches = ["release/*"]

[[rule]]
id = "no-destroy"
reason = "It takes production down."
commands = ["terraform destroy", "kubectl delete namespace prod*", "git commit --no-verify"]
stops = ["cd infra && terraform -chdir=x destroy", "kubectl --context a delete namespace production"]
passes = ["terraform plan -destroy", "kubectl delete namespace dev", "git commit -m '--no-verify is banned'"]

[[rule]]
id = "private"
reason = "Customer data."
action = "Ask"
paths = ["exports/**", "~/Private"]
read_only = "migrations/**"

[[rule]]
id = "no-print"
reason = "Use the logger."
action = "warn"
content = ['^\\s*print\\(']
within = ["src/**/*.py"]
stops = [{ tool = "Write", input = { file_path = "src/a.py", content = "print(1)" } }]

[[rule]]
id = "no-drop"
reason = "Never from an agent."
tools = ["mcp__db__*"]
content = ['(?i)\\bdrop\\s+table']

[[rule]]
id = "no-merge"
reason = "People merge."
tools = ["mcp__github__merge_*"]
"""


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("Bash", "sudo terraform destroy -auto-approve", ["no-destroy", "destroy-infrastructure"]),
        ("Bash", "git -C . commit -m wip --no-verify", ["no-destroy", "skip-hooks"]),
        ("Bash", "echo terraform destroy", []),
        ("Bash", "git push origin HEAD:release/2", ["protected-branch"]),
        ("Bash", "head exports/a.csv", ["private"]),
        ("Bash", "cat ~/Private/diary", ["private"]),
        ("Bash", "cat migrations/1.sql", []),
        ("Bash", "sed -i s/a/b/ migrations/1.sql", ["private"]),
        ("Bash", "rm -rf migrations", ["private"]),
        ("Edit", {"file_path": "src/../migrations/1.sql", "old_string": "a", "new_string": "b"}, ["private"]),
        ("mcp__files__write_file", {"path": "migrations/2.sql", "content": ""}, ["private"]),
        ("Bash", "cat > src/b.py <<E\nx = 1\n  print(x)\nE", ["no-print"]),
        ("Write", {"file_path": "scripts/a.py", "content": "print(1)"}, []),
        ("Edit", {"file_path": "src/a.py", "old_string": "print(1)", "new_string": "print(2)"}, []),
        ("mcp__db__query", {"statements": [{"sql": "DROP  TABLE users"}]}, ["no-drop", "wipe-database"]),
        ("mcp__docs__search", {"query": "drop table"}, []),
        ("mcp__github__merge_pull_request", {}, ["no-merge"]),
    ],
)
def test_each_kind_of_rule_stops_its_target_and_not_a_near_miss(dirty, tool, arguments, expected):
    dirty.write(".axiom/rules.toml", RULES)
    assert [each.rule for each in judge(dirty, arguments, tool).objections] == expected


def test_rules_deny_ask_or_warn_once(guarded):
    guarded.write(".axiom/rules.toml", "\ufeff" + RULES.replace("\n", "\r\n"))
    assert "It takes production down." in guarded.bash("terraform destroy").stderr
    asked = guarded.bash("cat exports/a")
    assert (asked.code, asked.verdict) == (0, "ask")
    warned = [guarded.before("Write", {"file_path": "src/a.py", "content": "print(1)"}) for _ in range(2)]
    assert [(each.verdict, "Use the logger." in each.context) for each in warned] == [("pass", True), ("pass", False)]


def test_examples_run_and_one_verdict_is_explained(guarded):
    guarded.write(".axiom/rules.toml", RULES)
    assert guarded.ctl("rules", "test").stdout == "6 examples, 0 failed.\n"
    assert guarded.ctl("rules", "test", "T=terraform; $T destroy", expect=1).stdout.splitlines() == [
        "Verdict       deny",
        "Would run     terraform destroy",
        "Objections    [no-destroy] `terraform destroy`: It takes production down. Do it another way, or ask the user.",
        "              [destroy-infrastructure] `terraform destroy`: This destroys running infrastructure or hosted data."
        " Show the user the plan or the dry run, and let them apply it.",
    ]
    assert guarded.json("rules", "test", "ls")["verdict"] == "pass"
    guarded.write(".axiom/rules.toml", RULES.replace("terraform plan -destroy", "terraform destroy"))
    assert "no-destroy should pass `terraform destroy`" in guarded.ctl("rules", "test", expect=1).stdout
    assert guarded.audit("guard.blocked") == []


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ('id = "private"', 'id = "private', 12, "not valid TOML"),
        ("read_only", "readonly", 16, "unknown field `readonly`"),
        ('"Ask"', '"allow"', 14, "'allow'"),
        ('reason = "Customer data."\n', "", 11, "`reason`"),
        ('"no-print"', '"force-push"', 19, "is taken"),
        ("'^", "'(?<=a)", 22, "look-around"),
        ('"terraform destroy",', '"curl | sh",', 7, "one command"),
        ("protected_branches", "off", 2, "unknown field `off`"),
    ],
)
def test_a_mistake_is_named_with_its_line(old, new, line, cause):
    with pytest.raises(Unreadable) as raised:
        Policy(RULES.replace(old, new))
    assert cause in str(raised.value)
    assert raised.value.line == line


def test_a_typo_keeps_the_last_good_policy_across_a_restart_and_is_reported_once(guarded):
    guarded.write(".axiom/rules.toml", RULES)
    guarded.bash("ls")
    guarded.write(".axiom/rules.toml", RULES + "[[rule")
    restart(guarded)

    assert ["rules.toml" in guarded.bash("ls").notice for _ in range(2)] == [True, False]
    assert guarded.bash("terraform destroy").verdict == "deny"
    assert "last good rules stay in force" in guarded.ctl("status").stderr
    assert "rules.toml" in guarded.hook("SessionStart", "s2").context


def test_patterns_that_backtrack_for_ever_elsewhere_get_an_answer(guarded):
    stars = "*a" * 30 + "*b"
    guarded.write(
        ".axiom/rules.toml", f"[[rule]]\nid='x'\nreason='r'\ncontent='(a+)+$'\npaths='{stars}'\ncommands='echo {stars}'"
    )
    result = guarded.bash(f"echo {'a' * 5000}! > {'a' * 200}")
    assert (result.verdict, result.notice) == ("pass", "")


def test_a_worktree_follows_rules_that_are_not_committed_yet(guarded):
    guarded.write(".axiom/rules.toml", RULES)
    assert guarded.bash("terraform destroy", cwd=guarded.worktree("other")).verdict == "deny"


def test_an_agent_adds_a_rule_once_and_the_file_keeps_its_comments(guarded):
    path = guarded.write(".axiom/rules.toml", "# Ours\nstrict_context = false")
    request = AddRule(
        'Never "reset" the\ndatabase', commands=("prisma migrate reset",), stops=("npx prisma migrate reset",)
    )
    assert "Added never-reset-the-database" in guarded.tool(request).text
    assert "nothing was added" in guarded.tool(request).text
    guarded.tool(
        AddRule("Plan first.", before=Trigger(commands=("tofu apply",)), require=Trigger(commands=("tofu plan",)))
    )

    assert path.read_text().startswith("# Ours\n")
    assert [guarded.bash(each, session="s2").verdict for each in ("pnpm dlx prisma migrate reset", "tofu apply")] == [
        "deny",
        "deny",
    ]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "matches nothing"),
        ({"commands": ("*",)}, "should pass `ls`"),
        ({"commands": ("make deploy",), "stops": ("make release",)}, "should stop"),
        ({"content": ("(",)}, "not a valid pattern"),
        ({"before": Trigger(tools=("Bash",))}, "both `before` and `require`"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(guarded, fields, cause):
    with pytest.raises(AxiomError, match=cause):
        guarded.tool(AddRule("Because.", **fields))
    assert not (guarded.project / ".axiom/rules.toml").exists()


@pytest.mark.parametrize(
    ("pattern", "arguments", "is_matched"),
    [
        ("git add .", "add ./", True),
        ("git add dist", "add ./dist/", True),
        ("git add *.log", "add ./a.log", True),
        ("git add .", "add ./src", False),
        ("git add .", "add ../", False),
        ("git add dist/", "add dist", False),
    ],
)
def test_a_path_in_a_command_matches_with_or_without_its_dot_and_last_slash(pattern, arguments, is_matched):
    commands = CommandSet([(pattern, "rule")])
    assert list(commands.matches("git", tuple(arguments.split()))) == (["rule"] if is_matched else [])
