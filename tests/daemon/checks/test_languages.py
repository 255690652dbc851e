"""What a ban on a package reaches in each language: imports, manifests and installs."""

import pytest

from axiom_daemon.catalogue.model import built_in
from axiom_daemon.checks import imports, manifests
from axiom_daemon.checks.change import between
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import Package
from axiom_daemon.checks.content import check_added
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.parser.pool import CpuBudget
from axiom_daemon.enforcement.naming import keys_of_name, keys_of_package

POM = "<project><dependencies><dependency>\n<groupId>{}</groupId>\n<artifactId>{}</artifactId>{}</dependency></dependencies>"
EXCLUSION = "<exclusions><exclusion><groupId>org.mockito</groupId><artifactId>mockito-core</artifactId></exclusion></exclusions>"
ANALYTICS = "com.google.firebase:firebase-analytics"
# The ban, the file, a text whose last line breaks the ban, and a near miss.
CASES = [
    ("httparty", "a.rb", 'require "httparty"', '# require "httparty"\nputs "require \'httparty\'"'),
    ("httparty", "a.rb", 'autoload :Party,\n  "x"\nautoload :Web, "httparty/request"', 'require_relative "httparty"'),
    ("httparty", "a.rake", "Kernel.require('httparty')", 'params.require("httparty")\nrequire "httparty_helper"'),
    ("net-ssh", "a.rb", 'require "net/ssh"', 'require "net/http"'),
    ("activerecord", "a.rb", 'require "active_record"', '=begin\nrequire "active_record"\n=end'),
    ("devise", "Gemfile", 'group :a do\n  gem "devise", "~> 4" end', '# gem "devise"\ngem "devise-i18n"'),
    ("devise", "gems.rb", "gem 'devise'", 'gem "devise", path: "engines/devise"'),
    ("oj", "a.gemspec", "s.add_runtime_dependency(%q<oj>.freeze, ['1'])", 's.name = "oj"'),
    ("mockito", "A.java", "import static org.mockito.Mockito.*;", "// import org.mockito.Mock;\nimport io.mockk.A;"),
    ("lombok", "A.java", "package a;\nimport lombok.Data;", 'class A { String s = "import lombok.Data;"; }'),
    ("gson", "A.kt", "import com.google.gson.Gson as G", "import com.acme.gson.Adapter"),
    ("org.assertj", "A.kt", "import org.assertj.core.api.*", "/*\nimport org.assertj.A\n\n*/\nimport org.assertjx.A"),
    ("requests", "A.java", "import org.requests.Foo;", "import com.acme.requests.Foo;"),
    ("guava", "A.java", "import com.google.common.collect.Lists;", "import com.google.common.truth.Truth;"),
    ("junit:junit", "A.java", "import org.junit.Test;", "import org.junit.jupiter.api.Test;"),
    ("dagger", "A.kt", "import dagger.Component", "import dagger.hilt.InstallIn\nimport dagger.Module"),
    ("joda-time", "A.java", "import org.joda.time.DateTime;", "import org.joda.money.Money;"),
    (ANALYTICS, "A.kt", "import com.google.firebase.analytics.logEvent", "import com.google.firebase.messaging.A"),
    ("firebase-auth", "A.kt", "import com.google.firebase.auth.A", "import com.google.firebase.Firebase // auth"),
    ("play-services-maps", "A.kt", "import com.google.android.gms.maps.A", "import com.google.android.gms.tasks.A"),
    ("com.acme:acme-wire:1.0", "A.kt", "import com.acme.wire.A", "import com.acme.wireless.A"),
    (ANALYTICS, "build.gradle.kts", f'implementation("{ANALYTICS}-ktx")', f'// implementation("{ANALYTICS}")'),
    (
        "com.google.android.gms.ads",
        "build.gradle",
        "api 'com.google.android.gms:play-services-ads:1'",
        "api 'com.google.android.gms:play-services-maps:1'",
    ),
    (
        "com.google.common.truth",
        "build.gradle",
        "testImplementation group: 'com.google.truth',\n name: 'truth'",
        "testImplementation('a:b:1') { exclude group: 'com.google.truth', module: 'truth' }",
    ),
    ("gson", "build.gradle.kts", '"api"(platform("com.google.code.gson:gson:$v"))', 'api(project(":gson"))'),
    ("wire-old", "build.gradle.kts", "implementation(libs.wire.old)", "implementation(projects.wire.old)"),
    ("lombok", "build.gradle", "plugins {\n id 'io.freefair.lombok' version '8' }", "description = 'no lombok'"),
    ("mockito", "pom.xml", POM.format("org.mockito", "mockito-inline", ""), POM.format("a", "b", EXCLUSION)),
    (
        "okhttp",
        "gradle/libs.versions.toml",
        '[versions]\nokhttp = "4"\n[libraries]\nweb = { group = "com.squareup.okhttp3", name = "okhttp" }',
        '[versions]\nokhttp = "4"',
    ),
    ("assertj", "gradle/a.versions.toml", '[libraries]\na = "org.assertj:assertj-core:3"', "# org.assertj"),
    ("Newtonsoft.Json", "A.cs", "global using Newtonsoft.Json.Linq;", "using System.Text.Json; // Newtonsoft.Json"),
    ("Moq", "A.cs", "using static Moq.It;", "using Moq = Acme.Fakes;\nusing Acme.Moq;"),
    ("Dapper", "A.cs", "using Map = global::Dapper.Map<int>;", "using DapperExtensions;"),
    ("Moq", "A.csproj", '<PackageReference Version="4" Include="moq" />', '<!-- <PackageReference Include="Moq"/> -->'),
    ("Moq", "Directory.Packages.props", '<PackageVersion Include="Moq"/>', '<PackageReference Remove="Moq"/>'),
    ("Moq", "A.fsproj", "<PackageReference Include='Moq'>", r'<ProjectReference Include="..\Moq\Moq.csproj"/>'),
    ("NLog", "packages.config", '<packages>\n<package id="NLog" version="4"/>', '<package id="NLogger"/>'),
    ("guzzlehttp/guzzle", "a.php", r"<?php use GuzzleHttp\{Psr7\Uri, Client as C};", r"<?php use GuzzleHttp\Psr7\Uri;"),
    (
        "nesbot/carbon",
        "a.php",
        "<p>It's</p>\n<?php \\Carbon\\Carbon::now();",
        r"<?php $a = '?>'; ?> use Carbon\Carbon;",
    ),
    ("symfony/yaml", "a.php", r"<?php use Symfony\Component\Yaml\Yaml;", r"<?php use Symfony\Component\Console\Yaml;"),
    ("acme/wire-old", "a.php", r"<?php use function Acme\WireOld\send;", r"<?php // use Acme\WireOld\A;"),
    (
        "guzzle",
        "composer.json",
        '{"require-dev": {\n"guzzlehttp/guzzle": "7"}}',
        '{"conflict": {"guzzlehttp/guzzle": "*"}}',
    ),
    ("Alamofire", "A.swift", "@testable import Alamofire", '// import Alamofire\nlet a = "import Alamofire"'),
    ("realm-swift", "A.swift", "import struct RealmSwift.Results", "import RealmSwiftHelpers"),
    (
        "Alamofire",
        "Package.swift",
        'let package = Package(dependencies: [.package(url: "a.com/b/c"), .package(\n url: "a.com/a/Alamofire.git")])',
        '// .package(url: "https://github.com/Alamofire/Alamofire.git")\nlet a = [.package(path: "../Alamofire")]',
    ),
    ("FirebaseAnalytics", "Podfile", "pod 'FirebaseAnalytics', '~> 10'", "pod 'FirebaseMessaging'"),
    ("Firebase/Analytics", "Podfile", "pod 'Firebase/Analytics'", "pod 'Firebase/Messaging'"),
    ("SnapKit", "Cartfile", 'github "SnapKit/SnapKit" ~> 5.0', '# github "SnapKit/SnapKit"'),
    ("https://github.com/a/Wire.git", "project.pbxproj", 'repositoryURL = "git@github.com:a/Wire";', "/* Wire */"),
    ("crate", "a.rs", None, "use crate::a;"),
    ("ui", "package.json", '{"dependencies": {"ui": "1"}}', '{"dependencies": {"ui": "workspace:*"}}'),
    ("wire", "Cargo.toml", '[dependencies]\nwire = "1"', '[dependencies]\nwire = { path = "../wire" }'),
]
# The file, its text, and every name in it.
EVERYTHING = [
    ("a.py", "from ..db import x as y\nfrom . import z\nimport os", ["..db.x", ".z", "os"]),
    ("a.ts", 'import a = require("../db");\nexport * from "./b";\nimport(`c`)', ["../db", "./b", "c"]),
    ("a.rb", 'require_relative "b.rb"\nrequire_relative "../c"\nrequire "d#{e}"', ["./b", "../c"]),
    (
        "a.php",
        "<?php require __DIR__ . '/../x.php';\ninclude_once(dirname(__DIR__, 2) . '/y.php');\nrequire $z;",
        ["../x.php", "../../y.php"],
    ),
    (
        "a.rs",
        "mod db;\nuse db::A;\nuse super::b;\nmod tests { use super::c; }\nfn f() { m!(crate::d::e()); }",
        ["self::db::A", "super::b", "self::c", "crate::d::e"],
    ),
    ("build.gradle", "api project(path: ':a:b')\napi(projects.forYou.internal)", [":a:b", ":for-you:internal"]),
    ("A.csproj", r'<ProjectReference Include="..\Acme.Data\Acme.Data.csproj" />', ["Acme.Data"]),
]


@pytest.mark.parametrize(("ban", "path", "breach", "near_miss"), CASES)
def test_a_ban_reaches_the_package_and_spares_a_near_miss(tmp_path, ban, path, breach, near_miss):
    keys = tuple(keys_of_name(ban, built_in()))
    checks = CheckSet([Check("d", "No", "required", (), Package(), ban, keys=keys)])

    def broken_lines(text):
        result = check_added(checks, between(path, None, text), Context(str(tmp_path)))
        assert result.unchecked == []
        return [found.line for found in result.breaches]

    assert broken_lines(near_miss) == []
    if breach:
        as_saved_on_windows = "\ufeff" + breach.replace("\n", "\r\n")
        assert broken_lines(breach) == broken_lines(as_saved_on_windows) == [breach.count("\n") + 1]


@pytest.mark.parametrize(("path", "text", "names"), EVERYTHING)
def test_with_no_needles_every_use_is_found_with_the_projects_own(path, text, names):
    find = manifests.dependencies_to_check if manifests.is_manifest(path) else imports.imports_in
    assert [use.name for use in find(path, text.encode(), None, CpuBudget()).uses] == names


def test_the_imports_of_one_long_line_are_read_in_time():
    found = imports.imports_in("a.js", b"require('a');" * 15_000, None, CpuBudget())
    assert (len(found.uses), found.failure) == (15_000, "")


def test_a_name_takes_few_keys():
    assert len(keys_of_package("left-pad")) <= 7
