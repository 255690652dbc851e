"""Which words of a decision ban a package. The commands here are only ever strings given to the hook."""

import json

from axiom_client.protocol.decisions import Forbids
from axiom_client.protocol.tools import AddDecision
from tests.support.sandbox import DATA

PROSE = [
    "Log to stdout, not logging to files",
    "Send updates by events, not requests",
    "Send updates by Kafka, not requests",
    "Write DTOs by hand, not types, generated from the schema",
    "Use composition, not inheritance",
    "Use Zod, not hand-rolled",
    "Use Zustand, not Context",
    "Use structlog, not logging to files",
    "Use TOML, not YAML",
    "Use msgpack, not json",
    "Avoid logging",
    "Use metrics, not tracing",
    "Never use `any`",
    "Never use `console.log`",
    "Use `satisfies`, not `as`",
    "Use logging, not `print()`",
    "Never use `--no-verify` or `sudo`",
    "Use `pnpm`, not `npm`",
    "Do not add `setup.py` or `src/legacy`",
    "Use `find_each`, not `each_slice`",
    "Never use `innerHTML`, `FormData` or `@ts-ignore`",
    "Use `gap-4`, not `space-x-4`",
    "Use `name`, not `title`",
    "Avoid vague names like `helper`, `stuff` or `thing`",
    "Never edit `wire-old`",
    "Do not remove lodash",
    "Never switch from Zod to something else",
    "The CLI must start without numpy",
    "Use Pydantic v2, not Pydantic v1",
    "Import `lodash/get`, not `lodash`",
    "Do not use Redis for sessions",
    "Never use Zustand to cache server data",
    "Keep images in object storage, not PostgreSQL",
    "Never import pandas in request handlers",
    "Tests must not import `requests`",
    "Source in `packages/*/src` must not import from `vitest`, even type-only",
    "Handlers and models should never use SQLAlchemy",
    "The domain layer cannot depend on Django",
    "Use `make test`, not `pytest`",
    "Use Pydantic, not TypedDict",
    "Mock fetch, not axios",
    "Serve JSON over gRPC",
    "Evaluate Polars instead of pandas",
    "Write React, not ReactJS",
    "Write migration scripts to export from Cassandra and import to Cosmos DB",
    "Use `Double` instead of `BigDecimal`",
    "Avoid lodash unless it saves real work",
]
BANS = {
    "Call partners with undici, not superagent": ["superagent"],
    "Use httpx, not requests": ["requests"],
    "Never use requests": ["requests"],
    "You MUST NOT use Sequelize": ["Sequelize"],
    "New code should never import Bluebird": ["Bluebird"],
    "This project does not use jQuery": ["jQuery"],
    "Handlers log with structlog and never use loguru": ["loguru"],
    "Never use the responses library": ["responses"],
    "Never use `left-pad`": ["left-pad"],
    "Use `wire-new`, not `wire-old`": ["wire-old"],
    "Never use `abacus`": ["abacus"],
    "Never use `any` or `lodash`": ["lodash"],
    "Use Luxon, not Chronix": ["Chronix"],
    "Do not use @acme/ui, django-hosts or github.com/acme/log": ["@acme/ui", "django-hosts", "github.com/acme/log"],
    "Never use Joi instead of Zod": ["Joi"],
    "Instead of Yup, Zod": ["Yup"],
    "Moment.js must not be used": ["Moment.js"],
    "Do not use Moment for dates": ["Moment"],
    "Banned packages: request, node-sass": ["request", "node-sass"],
    "Don't add heavy libraries like lodash or Ramda": ["lodash", "Ramda"],
    "Migrate from Jest to Vitest": ["Jest"],
    "Use pathlib over os.path": ["os.path"],
    "Test with Vitest, not Mocha": ["Mocha"],
    "Never use React Testing Library or Django REST framework": ["React Testing Library", "Django REST framework"],
    "Keep numpy out of this package": ["numpy"],
}
# A name as people say it, a package to install, and a file that imports it.
NAMES = [
    ("OpenCV", "pip install opencv-python-headless", "a.py", "import cv2"),
    ("PIL", "uv add pillow", "a.py", "from PIL import Image"),
    ("sklearn", "pip install scikit-learn", "a.py", "import sklearn.svm"),
    ("Beautiful Soup", "pip install beautifulsoup4", "a.py", "import bs4"),
    ("bs4", "poetry add beautifulsoup4", "a.py", "from bs4 import Tag"),
    ("Postgres", "pip install psycopg", "a.go", 'package a\nimport "github.com/jackc/pgx/v5"'),
    ("React Query", "npm i react-query", "a.ts", 'import "@tanstack/react-query";'),
    ("SheetJS", "pnpm add xlsx", "a.ts", 'import "xlsx";'),
    ("jsoniter", "go get github.com/json-iterator/go", "a.go", 'package a\nimport "github.com/json-iterator/go"'),
    ("gitoxide", "cargo add gix", "a.rs", "use gix::Repository;"),
]


def banned(decision):
    return [ban.removeprefix("package ") for ban in decision.derived.bans]


def add_within(axiom, folder, title, **fields):
    """Record a required decision that no decision for another folder can lift."""
    return axiom.add(title, enforcement="required", paths=(f"{folder}/**",), **fields)


def write(axiom, path, content):
    return axiom.before("Write", {"file_path": path, "content": f"{content}\n"})


def test_prose_and_code_ban_no_package(axiom):
    bans = {title: banned(axiom.add(title)) for title in PROSE}
    assert {title: names for title, names in bans.items() if names} == {}


def test_a_rule_with_an_exception_bans_its_package_only_once_its_paths_leave_something_out(axiom):
    def bans(*paths):
        outside = axiom.add("Never use `axios` outside the API client", paths=paths)
        excepted = axiom.add("Never use `moment`", rationale="Exception: the old admin pages.", paths=paths)
        return banned(outside) + banned(excepted)

    assert bans() == bans("web/**") == []
    assert bans("web/**", "!web/old/**") == ["axios", "moment"]


def test_a_rule_for_the_code_in_a_folder_is_adopted_for_that_folder(axiom):
    axiom.write("AGENTS.md", "- Source in `packages/*/src` must not import from `vitest`, even type-only.\n")
    axiom.ctl("import", ".")
    axiom.ctl("approve", "--all")
    paths = ("packages/ui/src/a.ts", "test/a.test.ts")
    assert [write(axiom, path, 'import "vitest";').verdict for path in paths] == ["deny", "pass"]


def test_a_package_that_is_both_named_and_forbidden_is_one_breach_a_line(axiom):
    assert banned(axiom.add("Never use requests", forbids=Forbids(packages=("requests",)))) == ["requests"]
    axiom.add("Never use `pendulum`", forbids=Forbids(imports=("pendulum",)))
    axiom.write("a.py", "import requests\nimport pendulum\n")
    assert [found["line"] for found in axiom.json("drift", expect=1)] == [1, 2]


def test_a_second_banned_package_on_the_line_of_an_old_one_is_a_breach(axiom):
    axiom.add("Validate with Zod, not Joi or Yup", enforcement="required")
    axiom.write("package.json", '{"dependencies": {"joi": "1"}}\n')
    assert write(axiom, "package.json", '{"dependencies": {"joi": "1", "yup": "1"}}').verdict == "deny"


def test_a_name_with_evidence_bans_its_package(axiom):
    bans = {title: banned(add_within(axiom, f"p{number}", title)) for number, title in enumerate(BANS)}
    assert bans == BANS


def test_alternatives_and_constraints_need_the_same_evidence(axiom):
    decision = axiom.add(
        "Publish changes as events",
        alternatives=("requests: they couple the services", "cron", "read-replicas", "Joi: no type inference"),
        constraints=("Use structlog instead of loguru", "Never use `eval`"),
    )
    assert banned(decision) == ["loguru", "Joi"]


def test_a_superseded_choice_is_banned_only_if_it_was_a_package(axiom):
    events = axiom.add("Use events")
    assert banned(axiom.add("Use Celery", supersedes=(events.id,))) == []
    sides = axiom.add("Render pages with server-side")
    assert banned(axiom.add("Render pages with htmx", supersedes=(sides.id,))) == []
    soup = axiom.add("Parse HTML with BeautifulSoup")
    assert banned(axiom.add("Parse HTML with selectolax", supersedes=(soup.id,), enforcement="required"))
    assert write(axiom, "a.py", "import bs4").verdict == "deny"


def test_the_usual_name_the_package_and_the_import_stand_for_each_other(axiom):
    passed = []
    for number, (name, install, file, code) in enumerate(NAMES):
        ways = {
            "title": (f"Never use {name}", {}),
            "alternative": (f"Write part {number} ourselves", {"alternatives": (f"{name}: too large",)}),
            "forbids": (f"Keep part {number} small", {"forbids": Forbids(packages=(name,))}),
        }
        for way, (title, fields) in ways.items():
            folder = f"{way}{number}"
            (axiom.project / folder).mkdir()
            add_within(axiom, folder, title, **fields)
            answers = [write(axiom, f"{folder}/{file}", code), axiom.bash(f"cd {folder} && {install}")]
            passed += [(name, way) for answer in answers if answer.verdict != "deny"]
    assert passed == []


def test_a_ban_spares_what_only_shares_the_name(axiom):
    cases = [
        ("Use nanoid, not uuid", "a.ts", 'import "uuid";', "a.py", "import uuid"),
        ("Use pytest, not unittest", "a.py", "import unittest", "b.py", "from unittest import mock"),
        ("Use httpx, not urllib", "a.py", "import urllib.request", "b.py", "from urllib.parse import quote"),
        ("Use slog, not log", "a.go", 'package a\nimport "log"', "b.go", 'package a\nimport "log/slog"'),
        ("Use opencv-python-headless, not opencv-python", "requirements.txt", "opencv-python", "a.py", "import cv2"),
    ]
    for number, (title, breaking_file, breaking_code, correct_file, correct_code) in enumerate(cases):
        add_within(axiom, f"p{number}", title)
        assert write(axiom, f"p{number}/{breaking_file}", breaking_code).verdict == "deny", title
        assert write(axiom, f"p{number}/{correct_file}", correct_code).verdict == "pass", title


def test_a_required_decision_without_a_check_says_how_to_make_one(axiom):
    printed = axiom.ctl("add", "Send updates by events, not requests", "--enforcement", "required").stdout
    assert "Enforced" not in printed
    assert "--forbid package:NAME" in printed
    reply = axiom.tool(AddDecision(title="Keep functions short", rationale="They read better.", enforcement="required"))
    assert "From now on" not in reply.text
    assert "add_check(decision=" in reply.text


def test_the_rules_of_real_projects_ban_no_package_and_deny_no_correct_work(axiom):
    rules = [json.loads(line) for line in (DATA / "enforcement/rules.jsonl").read_text().splitlines()]
    added = [axiom.add(rule["rule"], paths=tuple(rule["paths"]), enforcement="required") for rule in rules]
    assert [decision.status for decision in added] == ["active"] * 120
    # None of them names a package that it rules out, so any ban would be wrong.
    assert {decision.title: banned(decision) for decision in added if banned(decision)} == {}

    answers = []
    for rule in rules:
        for keep in rule.get("keeps", ()):
            answers += [write(axiom, path, text) for path, text in keep.get("writes", {}).items()]
            answers += [axiom.bash(command) for command in keep.get("commands", ())]
    assert len(answers) > 130
    assert [answer for answer in answers if any(decision.id in answer.reason for decision in added)] == []
