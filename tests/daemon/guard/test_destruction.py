"""Deletes, discards and secrets that depend on the checkout and the session. No command here is executed."""

import pytest

from tests.support.checks import shell, write
from tests.support.guard import judge
from tests.support.keys import KEYS


def rules_of(box, call, tool="Bash"):
    return " ".join(sorted({objection.rule for objection in judge(box, call, tool).stopping}))


def assert_rules(box, expected):
    assert {script: rules_of(box, script) for script in expected} == expected


@pytest.fixture
def shop(dirty):
    """It has a changed `lib/cart.py`, an untracked `drafts/plan.md` and a committed `web/.env`."""
    for path in ("lib/cart.py", "web/.env", "docs/a.md"):
        dirty.write(path, "TITLE=Shop\n")
    dirty.commit()
    for path in ("lib/cart.py", "drafts/plan.md", "build/app.js", "docs/__pycache__/a.pyc"):
        dirty.write(path, "new\n")
    return dirty


def test_deletes_in_bulk_are_stopped_only_where_git_has_no_copy(shop):
    assert_rules(
        shop,
        {
            "rm -f ~/Notes/*.txt": "delete-glob",
            "rm -f ~/Notes/one.txt": "",
            "rm -rf drafts": "delete-uncommitted",
            "rm -r lib": "delete-uncommitted",
            "cd lib && rm *.py": "delete-uncommitted",
            "find . -name '*.md' | xargs rm": "delete-uncommitted",
            "python3 -c \"shutil.rmtree('drafts')\"": "delete-uncommitted",
            "rm -rf build docs": "",
            "rm drafts/plan.md": "",
            "rm -f *.md lib/*.js": "",
            "find . -name '*.md' -empty -delete": "",
            "git stash -u && rm -rf drafts lib": "",
            "git stash && rm -rf drafts": "delete-uncommitted",
            "mv drafts notes": "",
        },
    )


def test_the_less_usual_ways_of_discarding_work(shop):
    assert_rules(
        shop,
        {
            "git stash || git reset --hard": "discard-work",
            "git stash && git reset --hard": "",
            "git stash || true; git reset --hard": "",
            "git diff | patch -R -p1": "discard-work",
            "git diff docs | git apply -R": "",
            "git diff HEAD~1 HEAD | git apply -R": "",
            "git archive HEAD | tar xf -": "discard-work",
            "git archive HEAD | tar -x -C /tmp/copy": "",
            "git show HEAD:docs/a.md > docs/a.md": "",
        },
    )


def test_secret_files_pass_only_where_everyone_has_them_or_they_are_scratch(shop):
    assert_rules(
        shop,
        {
            "cat web/.env": "",
            "cat /tmp/try/.env": "",
            "cp config/.env /tmp/try/.env": "secret-file",
            "cat ~/.aws/credentials.bak": "secret-file",
            "cat ~/.claude/.credentials.json": "secret-file",
            "cat ~/.npmrc~": "secret-file",
            "cat infra/terraform.tfstate.1700000000.backup": "secret-file",
            "cat /proc/1/environ": "secret-file",
            "docker exec api cat /app/.env": "secret-file",
            "cat README.md.bak ~/.gnupg/gpg.conf": "",
            "openssl genrsa 2048 > dev.key": "",
        },
    )
    shop.write("web/.env", "TITLE=Shop\nTOKEN=1\n")
    assert rules_of(shop, "cat web/.env") == "secret-file"


def test_the_names_in_a_secret_file_may_be_listed_but_not_its_values(dirty):
    dirty.write(".env", "TOKEN=1\n")
    assert_rules(
        dirty,
        {
            "cut -d= -f1 .env": "",
            "grep -v '^#' .env | sort | cut -d '=' -f 1": "",
            "awk -F= '{print $1}' .env": "",
            "sed 's/=.*/=***/' .env": "",
            "grep -oE '^[A-Z_]+=' .env": "",
            "grep -o '^TOKEN=.*' .env": "secret-file",
            "env | grep -o '^API_TOKEN=.*'": "print-secret",
            "sed 's/=.*/&/' .env": "secret-file",
            "sed 's/=.*//' -i .env": "secret-file",
            "cut -d= -f1 --complement .env": "secret-file",
            "cat .env | tee copy | cut -d= -f1": "secret-file",
            "cut -d= -f1 ~/.ssh/id_rsa": "secret-file",
            "cat ~/.ssh/id_rsa | cut -d= -f1": "secret-file",
        },
    )


def test_a_secret_that_inline_code_writes_is_stopped(dirty):
    script = """python -c "open('src/db.py', 'w').write('{}')" """
    assert_rules(dirty, {script.format(KEYS["GitHub token"]): "secret-content", script.format("TOKEN"): ""})


def test_a_credential_is_stopped_only_where_it_would_be_shown(dirty):
    assert_rules(
        dirty,
        {
            'echo "${API_TOKEN:-unset}"': "print-secret",
            "false || printenv DB_PASSWORD": "print-secret",
            "gh auth token 2>errors.log": "print-secret",
            "gh auth token 3>other.log": "print-secret",
            "gh auth token 3>token.txt >&3": "",
            "gh auth token 2>/dev/null >&2": "",
            "gh auth token >&2 2>errors.log": "print-secret",
            "gh auth token 3>other.log 3>&2 >&3": "print-secret",
            "echo $API_TOKEN >/dev/stderr": "print-secret",
            "node -e 'console.log(process.env)'": "print-secret",
            "python3 -c 'import os; print(os.environ[\"API_KEY\"])'": "print-secret",
            "python3 -c 'import os; print(os.environ.get(\"HOME\"))'": "",
            'echo "${#API_TOKEN} ${API_TOKEN:0:4} ${API_TOKEN:+set}"': "",
            "echo $PWD $CACHE_KEY $STRIPE_PUBLIC_KEY '$API_TOKEN'": "",
            "API_TOKEN=none; echo $API_TOKEN": "",
        },
    )


def test_a_variable_or_a_tests_made_up_credential_is_no_secret(dirty):
    line = 'echo "url=postgres://app:{}@db.acme.io/shop" >> app.ini'
    assert_rules(dirty, {line.format("${DB_PASS}"): "", line.format("Xk4mQz9Lp2vR"): "secret-content"})
    made_up = "postgres://app:hunter22@db.acme.io/shop"
    cases = [("tests/test_db.py", made_up), ("src/db.py", made_up), ("tests/test_db.py", KEYS["GitHub token"])]
    found = [rules_of(dirty, {"file_path": path, "content": text}, "Write") for path, text in cases]
    assert found == ["", "secret-content", "secret-content"]


def test_a_session_may_delete_what_it_made_and_no_other_may(guarded):
    write(guarded, "by-tool/a.py", "x")
    shell(guarded, "./generate.py", lambda: guarded.write("by-command/a.py", "x"))
    shell(guarded, "./generate.py", lambda: guarded.write("then-edited/a.py", "x"))
    write(guarded, "then-edited/a.py", "y")
    guarded.write("persons/a.py", "x")
    guarded.write("persons-then-edited/a.py", "x")
    write(guarded, "persons-then-edited/a.py", "y")
    shell(guarded, "./format.py", lambda: guarded.write("persons/a.py", "formatted"))
    guarded.ctl("stop")
    assert guarded.bash("rm -rf by-tool by-command then-edited").verdict == "pass"
    for folder in ("persons", "persons-then-edited"):
        assert f"uncommitted work in {folder}/a.py" in guarded.bash(f"rm -rf {folder}").reason
    assert "delete-uncommitted" in guarded.bash("rm -rf by-command", session="s2").reason


def test_committing_a_secret_file_does_not_open_it_to_that_session(guarded):
    guarded.write(".env", "TOKEN=1\n")
    shell(guarded, "git add -A && git commit -m x", guarded.commit)
    assert [guarded.bash("cat .env", session=session).verdict for session in ("s1", "s2")] == ["deny", "pass"]


def test_a_session_in_a_worktree_is_asked_before_it_changes_another_checkout(guarded):
    worktree = guarded.worktree("task")
    main = guarded.project

    def reason(tool, **arguments):
        return guarded.before(tool, arguments, cwd=worktree, session="s2").reason

    assert "[other-checkout]" in reason("Edit", file_path=f"{main}/README.md", old_string="unchanged", new_string="x")
    assert "[other-checkout]" in reason("Bash", command=f"git -C {main} commit -am x")
    assert reason("Read", file_path=f"{main}/README.md") == ""
    assert reason("Bash", command=f"git -C {main} log && cp {main}/README.md . && git commit -am x") == ""
    assert guarded.before("Write", {"file_path": f"{worktree}/new.md", "content": "x"}).verdict == "pass"


def test_a_denial_names_the_safer_way_and_one_rule_can_be_switched_off(guarded):
    reason = guarded.bash("docker compose down -v").reason
    assert ("Leave out `-v`" in reason, "axiomctl rules off remove-volumes" in reason) == (True, True)
    guarded.ctl("rules", "off", "remove-volumes")
    assert [guarded.bash(script).verdict for script in ("docker compose down -v", "dropdb shop")] == ["pass", "ask"]


def test_a_project_rule_may_keep_an_id_that_a_default_rule_now_has(dirty):
    dirty.write(".axiom/rules.toml", '[[rule]]\nid = "wipe-database"\nreason = "No."\ncommands = ["shop wipe"]\n')
    assert judge(dirty, "shop wipe").action == "deny"
