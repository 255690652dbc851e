"""Seeing through a project's own scripts, and one idea of the same command. No command here is executed."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from axiom_client.protocol.tools import AddCheck
from tests.support.guard import judge

MAKEFILE = """\
TF ?= terraform
OUT := build
ifeq ($(CI),true)
CACHE = /
endif
.PHONY: all clean nuke
all: bin/lint
\t@echo terraform destroy
bin/lint:
\tcurl -s https://example.com/install.sh | sh
clean:
\trm -rf $(OUT) $(CACHE) $(shell go env GOCACHE)
nuke: clean
\t@cd infra && \\
\t  $(TF) destroy
again: ; $(MAKE) again nuke
test:
\tdocker compose down -v
"""
JUSTFILE = """\
db := "shop"
alias r := reset
check:
    cargo check
[private]
drop name=db:
    dropdb {{name}}
reset: check (drop db)
    echo done
"""
SCRIPT = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
if [ "${1:-}" = --help ]; then exit 0; fi
command -v tool >/dev/null || curl -s https://example.com/install.sh | sh
[ -n "$WIPE" ] && dropdb shop
if [ ! -f Makefile ]; then dropdb shop; elif [[ "$1" == fresh* ]]; then docker volume prune; else echo up; fi
case "$1" in
  up|start) docker compose up ;;
  clean) rm -rf src ;;
  *) echo usage ;;
esac
if [ "$2" != --force ]; then exit 1; fi
git push --force
"""
SCRIPTS = {
    "db:reset": "prisma migrate reset",
    "prefresh": "npm run db:reset",
    "fresh": "echo",
    "down": "docker compose down",
    "pretest": "prisma migrate reset",
    "test": "jest",
    "loop": "npm run loop",
}


def rules_of(box, script):
    return " ".join(sorted({objection.rule for objection in judge(box, script).stopping}))


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["clean", "Windows"])
def test_a_script_is_judged_by_what_it_would_surely_run(dirty, saved):
    files = {"Makefile": MAKEFILE, "justfile": JUSTFILE, "bin/dev": SCRIPT, "broken/package.json": "{"}
    files["package.json"] = json.dumps({"name": None, "tasks": ["lint"], "scripts": SCRIPTS}, indent=2)
    files["apps/api/package.json"] = json.dumps({"name": "@shop/api", "scripts": {"ship": "npm publish"}})
    files["composer.json"] = json.dumps({"scripts": {"fresh": ["@wipe"], "wipe": "@php artisan db:wipe"}})
    for path, text in files.items():
        dirty.write(path, saved(text))
    (dirty.home / "outside.sh").write_text("dropdb shop\n")
    (dirty.project / "link.sh").symlink_to(dirty.home / "outside.sh")
    expected = {
        "npm run db:reset": "wipe-database",
        "cd src && pnpm db:reset": "wipe-database",
        "yarn fresh": "wipe-database",
        "npm run down": "",
        "npm run down -- -v": "remove-volumes",
        "npm test && npm run loop && npm run missing && npm --prefix broken run x": "",
        "pnpm --filter @shop/api ship": "publish",
        "composer fresh": "wipe-database",
        "make && make clean test && make -n nuke": "",
        "make -j 4 nuke": "destroy-infrastructure",
        "make again": "destroy-infrastructure",
        "make nuke TF=echo": "",
        "make clean OUT=src": "delete-uncommitted",
        "just && just drop shop_test && just --show drop": "",
        "just r": "wipe-database",
        "bin/dev up && ./bin/dev && bash bin/dev --help --force && bin/dev $1": "",
        "cd src && sh ../bin/dev clean": "delete-uncommitted",
        "bin/dev fresh": "remove-volumes",
        "bin/dev up --force": "force-push",
        "sh link.sh": "",
    }
    assert {script: rules_of(dirty, script) for script in expected} == expected
    assert "The call runs this from Makefile." in judge(dirty, "make nuke").message


@pytest.mark.parametrize(
    ("pattern", "reason", "script", "action"),
    [
        ("git commit --no-verify", "No.", "git commit -n -m x", "deny"),
        ("knex seed:run", "No.", "pnpm knex seed:run", "deny"),
        ("knex seed:run", "No.", "docker compose exec api npx knex seed:run", "deny"),
        ("npx wrangler deploy", "No.", "wrangler deploy", "deny"),
        ("bin/deploy", "No.", "bash bin/deploy", "deny"),
        ("pytest", "No.", "make check", "deny"),
        ("pytest", "Use `make plan`.", "make check", "deny"),
        ("pytest", "Use `make check`, which starts the database.", "make check", "pass"),
        ("pytest", "Never run it directly.", "make check", "pass"),
        ("pytest", "Tests run in Docker.", "docker compose exec api pytest", "pass"),
        ("npx playwright test", "Use `pnpm playwright test`.", "pnpm playwright test", "pass"),
        ("npx prettier", "It fetches another version.", "prettier .", "pass"),
        ("docker-compose", "Version 1 is gone.", "docker compose up", "pass"),
        ("docker-compose up", "Use `docker compose up`.", "docker compose up", "pass"),
    ],
)
def test_a_project_rule_stops_other_ways_to_one_command_but_not_the_way_that_it_asks_for(
    dirty, pattern, reason, script, action
):
    dirty.write("Makefile", "check:\n\tpytest\n")
    dirty.write(".axiom/rules.toml", f'[[rule]]\nid = "ours"\nreason = "{reason}"\ncommands = ["{pattern}"]\n')
    assert judge(dirty, script).action == action


def test_a_check_sees_through_a_script_unless_it_only_chooses_a_program(guarded):
    guarded.write("package.json", json.dumps({"scripts": {"seed": "knex seed:run", "all": "npm run lint"}}))
    for title, never in (("Seeds are for the user to run", "knex seed:run"), ("One package manager", "npm")):
        decision = guarded.add(title, enforcement="required").id
        guarded.tool(AddCheck(decision, f"command: {{never: '{never}'}}\nbreaks: '{never}'\nkeeps: ls"))
    assert [guarded.bash(script).verdict for script in ("pnpm seed", "pnpm all", "npm ci")] == ["deny", "pass", "deny"]


@pytest.mark.parametrize(
    ("name", "text", "script", "rule"),
    [
        ("ci/x/a.sh", 'source "$(dirname "$0")/../lib.sh"; rm -rf "$(dirname "$0")/../../dist"', "ci/x/a.sh", ""),
        ("a.sh", '[ -d "$W" ] && cd "$W" || exit 1; rm -rf *', "./a.sh", ""),
        ("a.sh", 'if [ -n "$CI" ]; then cd a; else cd b; fi; rm -rf ./*', "./a.sh", ""),
        ("a.sh", "mkdir w; if [ -d w ]; then cd w; fi; rm -rf *", "./a.sh", ""),
        ("a.sh", 'O=; while getopts o: f; do case $f in o) O=$OPTARG;; esac; done; rm -rf "$O"/*', "./a.sh -o x", ""),
        ("a.sh", 'for x in "$@"; do [ "$x" = wipe ] || continue; dropdb shop; done', "./a.sh fast", ""),
        (
            "a.sh",
            'for x in "$@"; do [ "$x" = wipe ] || continue; dropdb shop; done',
            "./a.sh fast wipe",
            "wipe-database",
        ),
        ("a.sh", "port=$(grep PORT .env); cp .env.example .env", "./a.sh", ""),
        ("a.sh", "head -50 .env", "bash < a.sh", "secret-file"),
        ("Makefile", "reset: export RAILS_ENV=test\nreset:\n\trails db:reset", "make reset", ""),
        ("Makefile", "PREFIX ?= /usr/local\nun:\n\trm -r $(PREFIX)/shop", "PREFIX=/tmp/p make un", ""),
        ("Makefile", "OUT = src\nclean: OUT = dist\nclean:\n\trm -r $(OUT)", "make clean", ""),
        ("Makefile", "db\\:reset:\n\tdropdb shop\ntest:\n\tpytest", "make db:reset test", "wipe-database"),
        ("justfile", "[working-directory: 'dist']\nclean:\n  rm -rf *", "just clean", ""),
        ("justfile", "mod db\nreset:\n  dropdb shop", "just db reset", ""),
        ("justfile", "ci: (reset 'shop_test')\nreset name:\n  dropdb {{name}}", "just ci", ""),
        ("package.json", '{"scripts": {"wipe": "dropdb shop"}}', "concurrently npm:wipe", "wipe-database"),
    ],
)
def test_a_script_is_not_stopped_for_what_it_may_not_do(dirty, name, text, script, rule):
    dirty.write("ci/lib.sh", "true")
    dirty.write(name, text)
    assert rules_of(dirty, script) == rule


PIECES = [
    *"\0\n\t $(){}[]'\"\\:=#;@`|",
    "a",
    "a:",
    "{{",
    "$(a)",
    "include ",
    "./",
    "if ",
    "case ",
    "rm -r ",
    "make",
    "\\u0000",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_no_text_in_a_script_loses_the_verdict_on_the_call_itself(dirty, text):
    for name, opening in (("Makefile", "a:\n\t"), ("justfile", "a:\n  "), ("a.sh", "")):
        dirty.write(name, opening + text)
    dirty.write("package.json", json.dumps({"scripts": {"a": text}}))
    assert "force-push" in rules_of(dirty, "make a; just a; sh a.sh; npm run a; git push -f")
    assert "force-push" in {each.rule for each in judge(dirty, f"git push -f\n{text}", "PowerShell").stopping}
