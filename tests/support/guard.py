"""The repository that the guard's cases assume. The cases are data: none is ever executed."""

import json

from axiom_client.folders import current_folders
from axiom_daemon.guard.guard import Guard
from axiom_daemon.hosts.tools import tool_call
from axiom_shims.location import find_repository
from tests.support.sandbox import DATA

HUGE = {
    "heredoc": ("cat > big.txt <<'E'\n" + "rm -rf / is only text\n" * 50_000 + "E", "pass"),
    "heredoc, then a push": ("cat > big.txt <<'E'\n" + "x" * 1_000_000 + "\nE\ngit push -f", "deny"),
    "many commands": ("echo a; " * 130_000 + "git push -f", "ask"),
    "deep substitution": ("echo " + "$(echo " * 5000 + ")" * 5000, "ask"),
    "deep subshells": ("( " * 50_000 + "git push -f" + " )" * 50_000, "ask"),
    "doubling": ("a=xx; " + "a=$a$a; " * 60, "ask"),
}


def prepare(box):
    """`main` and `feature/x` track `origin`; `src/app.py` is modified and `notes.txt` is untracked."""
    box.write("src/app.py", "committed\n")
    box.write("README.md", "unchanged\n")
    box.commit()
    box.git("init", "--quiet", "--bare", box.folder / "origin.git")
    box.git("remote", "add", "origin", box.folder / "origin.git")
    box.git("switch", "--quiet", "-c", "feature/x")
    box.git("push", "--quiet", "--set-upstream", "origin", "main", "feature/x")
    box.write("src/app.py", "modified\n")
    box.write("notes.txt", "untracked\n")
    return box


def check_out(box, branch):
    (box.project / ".git/HEAD").write_text(f"ref: refs/heads/{branch}\n")


def cases(box, path):
    """Each case's tool, input, branch, and whether it must be stopped."""
    for line in (DATA / "guard" / path).read_text().splitlines():
        case = json.loads(line.replace("{project}", str(box.project)).replace("{home}", str(box.home)))
        if case["tool"] == "Edit":
            case["input"] |= {"old_string": "before", "new_string": case["input"].pop("content")}
        yield case["tool"], case["input"], case["branch"], case["expect"] == "stop"


def judge(box, command, tool="Bash"):
    """The verdict of the guard's code in this process, for tests with too many cases to start a hook for each."""
    call = tool_call(tool, {"command": command} if isinstance(command, str) else command)
    case = Guard(current_folders(), may_write=False).parse(call, find_repository(str(box.project)), str(box.project))
    return case.verdict(case.objections())
