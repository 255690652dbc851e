"""Where imports lead, in each language."""

import pytest

from axiom_daemon.checks import imports, manifests, targets
from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.parser.pool import CpuBudget
from axiom_daemon.checks.uses import Use

ALIASES = {
    "web/tsconfig.json": '\ufeff{"extends": "../base", // shared\r\n}',
    "base.json": '{"compilerOptions": {"baseUrl": "lib", "paths": {"$db/*": ["data/db/*",],},}}',
    "lib/store/index.ts": "",
}
WORKSPACE = {"packages/db/package.json": '{"name": "@acme/db"}'}
PYTHON = {"src/app/__init__.py": "", "src/app/http/a.py": "", "src/app/db.py": ""}
CRATES = {"crates/db/Cargo.toml": '[package]\nname = "acme-db"'}
GRADLE = {
    "app/src/main/kotlin/com/acme/app/A.kt": "",
    "feature/for_you/internal/src/main/kotlin/com/acme/feed/Feed.kt": "",
}
APP = "app/src/main/kotlin/com/acme/app/A.kt"
PSR_4 = {"composer.json": r'{"autoload": {"psr-4": {"Acme\\": "src/"}}}'}
DOTNET = {"src/Acme.Data/Acme.Data.csproj": "", "src/Store/Store.csproj": "<RootNamespace>Acme.Shop</RootNamespace>"}
# The other files, the pattern, the importer, a text that leads there, and a near miss.
CASES = [
    ({}, "src/db/**", "src/ui/a.ts", 'import "../db"', 'import "./db"'),
    ({}, "src/db.ts", "src/ui/a.ts", 'import "../db.js"', 'import "../../../db.js"'),
    ({}, "**/db/**", "src/ui/a.ts", 'import "@/db/pool"', 'import "firebase/db/pool"'),
    ({"web/package.json": "{}"}, "web/src/db/**", "web/src/a.ts", 'import "~/db"', 'import "db"'),
    ({"src/db.ts": ""}, "src/db/**", "src/a.ts", 'import "./db/a"', 'import "./db"'),
    (ALIASES, "lib/data/db/**", "web/a.ts", 'import "$db/pool"', 'import "$dbx/pool"'),
    (ALIASES, "lib/**", "web/a.ts", 'import "store"', 'import "react"'),
    (WORKSPACE, "packages/*/src/server/**", "a.ts", 'import "@acme/db/server/x"', 'import "@other/db/server/x"'),
    (WORKSPACE | {"packages/db/src/index.ts": ""}, "@acme/db/*", "a.ts", 'import "@acme/db/x"', 'import "@acme/db"'),
    (WORKSPACE, "@acme/db", "apps/a.ts", 'import "../packages/db/src/x"', 'import "@acme/dbx"'),
    (
        WORKSPACE,
        "packages/db/**",
        "package.json",
        '{"dependencies": {"@acme/db": "*"}}',
        '{"dependencies": {"db": "1"}}',
    ),
    (PYTHON, "src/app/http/**", "src/app/a.py", "from app.http import a", "import http"),
    (PYTHON, "src/app/db.py", "src/app/web/a.py", "from ..db import x", "from .db import x"),
    (PYTHON, "app.db", "src/app/web/a.py", "from .. import db", "import app.dbx"),
    ({}, "**/db/**", "backend/app/web/a.py", "from app.db.models import A", "from django.db import models"),
    ({}, "src/app/db/**", "tests/a.py", "from app import db", "import db"),
    ({"libs/a/pyproject.toml": "", "libs/a/src/core/x.py": ""}, "libs/**", "b.py", "import core.x", "import x"),
    ({"redis/Dockerfile": "", "app/redis/a.py": ""}, "**/redis/**", "app/b.py", "import app.redis", "import redis"),
    (
        {"go.mod": "module example.com/shop/v2\r\n"},
        "**/db/**",
        "a.go",
        'package a\nimport "example.com/shop/v2/internal/db"',
        'package a\nimport "example.com/other/db/x"',
    ),
    ({}, "src/db/**", "src/web/a.rs", "use crate::db::Pool;", "use sqlx::db::Pool;"),
    ({}, "crate::db", "src/web/mod.rs", "use super::db::Pool;", "mod tests { use super::db::Pool; }"),
    (CRATES, "crates/db/**", "crates/web/src/lib.rs", "fn f() { acme_db::open(); }", "use db::open;"),
    ({}, "db/**", "web/Cargo.toml", '[dependencies]\na = { path = "../db" }', '[dependencies]\ndb = "1"'),
    ({}, "lib/acme/db/**", "lib/acme/a.rb", 'require_relative "db/pool"', 'require "db/pool"'),
    ({"app/models/user.rb": ""}, "app/models/**", "lib/a.rb", 'require "user"', 'require "json"\nrequire "net/http"'),
    ({"lib/acme.rb": "", "lib/acme/a.rb": ""}, "**/db/**", "a.rb", 'require "acme/db/x"', 'require "other/db/x"'),
    (GRADLE, "**/db/**", APP, "import com.acme.db.Repo", "import org.other.db.Repo"),
    (GRADLE, "feature/*/internal/**", APP, "import com.acme.feed.Feed", "import com.acme.generated.R"),
    (GRADLE, ":feature:*:internal", APP, "import com.acme.feed.*", "import com.acme.app.B"),
    ({}, "com.acme.db", "A.java", "import static com.acme.db.Repo.*;", "import com.acme.dbx.Repo;"),
    ({}, "db/src/main/java/com/acme/db/**", "A.java", "import com.acme.db.Repo;", "import org.other.db.Repo;"),
    ({}, "*:internal", "app/build.gradle", "api project(':a:internal')", "api project(':a:internals')"),
    (
        GRADLE,
        "feature/for_you/internal/**",
        "app/build.gradle.kts",
        "api(projects.feature.forYou.internal)",
        "api(projects.feature.forYou.api)",
    ),
    (DOTNET, "src/Acme.Data/Models/**", "src/Web/A.cs", "using Acme.Data.Models;", "using Acme.Data;"),
    (DOTNET, "**/Data/**", "src/Web/A.cs", "using Acme.Shop.Data;", "using System.Data;"),
    ({}, "src/Acme.Data/**", "src/Web/A.cs", "using Acme.Data.Models;", "using Acme.Database;"),
    (
        {},
        "src/Data/**",
        "src/Web/Web.csproj",
        r'<ProjectReference Include="..\Data\Data.csproj"/>',
        '<PackageReference Include="Data"/>',
    ),
    ({}, "app/Db/**", "app/Http/A.php", r"<?php use App\Db\Repo;", r"<?php use Other\Db\Repo;"),
    ({}, r"App\Db", "a.php", r"<?php new \App\Db\Repo();", r"<?php use App\Dbx\Repo;"),
    (PSR_4, "src/Db/**", "src/A.php", r"<?php use Acme\Db\{Repo};", r"<?php use Acme\Web\Db;"),
    ({}, "db/**", "web/a.php", "<?php require __DIR__ . '/../db/x.php';", "<?php require 'db/x.php';"),
    ({}, "Sources/Database/**", "Sources/App/A.swift", "import Database", "import Foundation"),
    ({"Sources/Database/A.swift": ""}, "Sources/**", "Tests/A.swift", "import Database", "import Foundation"),
    ({}, "Database", "A.swift", "import struct Database.Row", "import DatabaseKit"),
]


def uses_in(path, text):
    find = manifests.dependencies_to_check if manifests.is_manifest(path) else imports.imports_in
    return find(path, text.encode(), None, CpuBudget()).uses


@pytest.mark.parametrize("is_on_disk", [True, False])
@pytest.mark.parametrize(("files", "pattern", "importer", "inside", "near_miss"), CASES)
def test_an_import_is_within_a_pattern_and_a_near_miss_is_not(
    tmp_path, is_on_disk, files, pattern, importer, inside, near_miss
):
    if is_on_disk:
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_bytes(text.encode())
    lookup = FileLookup(str(tmp_path), {} if is_on_disk else files)
    for text, expected in ((inside, True), (near_miss, False)):
        verdicts = {targets.is_within(use, importer, (pattern,), lookup) for use in uses_in(importer, text)}
        assert verdicts == {expected}, text


def test_a_pattern_with_an_exclamation_mark_takes_out_what_it_selects(tmp_path):
    uses = uses_in("src/a.ts", 'import "./db/pool"\nimport "./db/types"')
    patterns = ("src/db/**", "!src/db/types.ts")
    assert [targets.is_within(use, "src/a.ts", patterns, FileLookup(str(tmp_path))) for use in uses] == [True, False]


@pytest.mark.parametrize(
    "config",
    [
        "{",
        "[" * 100_000,
        "[1]",
        '{"extends": "./tsconfig.json", "name": 1, "references": [1], "autoload": {"psr-4": {"A": [1], "": null}}}',
        r'{"compilerOptions": {"baseUrl": "\ud800", "paths": {"a/*": [1, "\u0000*", "/x", "\ud800"]}}, "extends": [2]}',
    ],
    ids=range(5),
)
def test_a_malformed_config_or_pattern_selects_nothing(tmp_path, config):
    names = ("tsconfig.json", "package.json", "composer.json", "Cargo.toml", "go.mod", "A.csproj")
    lookup = FileLookup(str(tmp_path), dict.fromkeys(names, config))
    for ecosystem in ("npm", "pypi", "cargo", "go", "gem", "maven", "nuget", "composer", "swift"):
        for name in ("a/b", "a\0b", "a" * 300):
            assert not targets.is_within(Use(ecosystem, name, 1, "import"), "x", ("db/**", "[", "A\\", "", "!"), lookup)


@pytest.mark.parametrize(
    ("pattern", "path", "fitting", "near_miss"),
    [
        ("@sentry/*", "a.ts", 'import "@sentry/node/x"', 'import "@sentryx/node"'),
        (
            "@acme/*",
            "package.json",
            '{"dependencies": {"@acme/a": "1"}}',
            '{"dependencies": {"@acme/a": "workspace:*"}}',
        ),
        ("firebase-*", "a.py", "import firebase_admin.auth", "from .firebase_admin import auth"),
        ("firebase-*", "build.gradle", "api 'com.google.firebase:firebase-auth'", "api project(':firebase-auth')"),
        ("firebase-*", "A.kt", "import com.google.firebase.auth.A", "import com.acme.firebase.A"),
        ("com.google.firebase:*", "A.kt", "import com.google.firebase.auth.A", "import com.google.firebasex.A"),
        ("com.google.firebase:*", "build.gradle", "api 'com.google.firebase:a:1'", "api 'com.google.gms:a:1'"),
        ("Microsoft.ApplicationInsights.*", "A.cs", "using Microsoft.ApplicationInsights;", "using Microsoft.A;"),
        ("symfony/*", "a.php", r"<?php use Symfony\Component\A;", r"<?php use App\Symfony\A;"),
        ("aws-sdk-*", "a.go", 'package a\nimport "github.com/aws/aws-sdk-go/a"', 'package a\nimport "a.com/aws"'),
    ],
)
def test_a_name_with_a_wildcard_fits_packages_and_not_the_projects_own(pattern, path, fitting, near_miss):
    uses = uses_in(path, fitting) + uses_in(path, near_miss)
    assert [targets.fits_name(use, pattern) for use in uses] == [True, False]


@pytest.mark.parametrize(
    ("own_file", "importer", "text"),
    [
        ("lib/faraday.rb", "a.rb", 'require "faraday"'),
        ("Sources/Logging/A.swift", "Sources/App/A.swift", "import Logging"),
        ("src/Polly/Polly.csproj", "src/Web/A.cs", "using Polly;"),
        ("src/main/java/org/gson/A.java", "src/main/java/B.java", "import org.gson.A;"),
    ],
)
def test_a_module_that_the_project_has_is_its_own(tmp_path, own_file, importer, text):
    (use,) = uses_in(importer, text)
    assert targets.is_own_module(use, importer, FileLookup(str(tmp_path), {own_file: ""}))
    assert not targets.is_own_module(use, importer, FileLookup(str(tmp_path)))
