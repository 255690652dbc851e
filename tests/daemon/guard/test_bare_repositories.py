"""A repository is protected wherever it lies and whatever it is called. The commands are only ever strings."""

import pytest


def wrong_verdicts(box, stopped, passed):
    wrong = []
    for folder, command in stopped:
        if "[delete-project]" not in box.bash(command, cwd=folder).reason:
            wrong.append(command)
    for folder, command in passed:
        if box.bash(command, cwd=folder).verdict != "pass":
            wrong.append(command)
    return wrong


@pytest.mark.parametrize("name", [".bare", "repo.git"])
def test_a_bare_repository_beside_its_worktrees(repo, name):
    repo.commit()
    top = repo.home / "code/shop"
    repo.git("clone", "--quiet", "--bare", repo.project, top / name)
    (top / ".git").write_text(f"gitdir: ./{name}\n")
    repo.git("worktree", "add", "--quiet", "main", cwd=top)
    repo.git("worktree", "add", "--quiet", "topics/one", cwd=top)
    main = top / "main"
    repo.ctl("init", "--host", "claude", cwd=main)
    stopped = [
        (main, f"rm -rf ../{name}"),
        (main, f"rm -rf ../{name}/refs/heads"),
        (main, f"rm ../{name}/packed-refs"),
        (main, f"mv ../{name} /tmp/elsewhere"),
        (main, "rm -rf ../../shop"),
        (main, "rm -rf ../topics/one"),
        (top / "topics/one", "rm -rf ../../main"),
        (top, f"rm -rf {name}/objects"),
        (top, f"rm -rf {name}/objects/pack/*"),
        (top, f"rm -rf {name}/*"),
        (top, f"rm -rf {name[:3]}*"),
        (top, f"rm {name}/HEAD"),
        (top, f"mv {name}/objects old"),
        (top, f"find {name} -delete"),
        (top, "rm -rf main"),
        (top, "rm -rf main/*"),
        (top, "rm -rf topics"),
        (top, "mv main other"),
    ]
    passed = [
        (main, "rm -rf build dist/*"),
        (main, f"rm -f ../{name}/worktrees/main/index.lock ../{name}/refs/heads/main.lock"),
        (main, "find . -name '*.pyc' -delete"),
        (main, "mv * /tmp/elsewhere"),
        (top, "rm -rf main/node_modules */dist scratch"),
        (top, "find . -name __pycache__ -exec rm -rf {} +"),
        (top, f"rm -rf {name}/rr-cache {name}/worktrees/main/rebase-merge"),
        (top, "git worktree remove topics/one"),
    ]
    assert wrong_verdicts(repo, stopped, passed) == []


def test_a_separate_git_folder(box):
    history = box.folder / "histories/shop"
    history.parent.mkdir()
    box.git("init", "--quiet", "--separate-git-dir", history)
    box.init()
    commands = [f"rm -rf {history}", f"rm -rf {history.parent}", f"mv {history}/objects /tmp/x", "rm .git"]
    stopped = [(box.project, command) for command in commands]
    assert wrong_verdicts(box, stopped, [(box.project, f"rm -rf {history.parent}/other")]) == []
