"""What the scan says of invented projects. It runs in this process, on a plain folder."""

import json

import pytest

from axiom_daemon.scan.checkout import scan_checkout
from axiom_shims.location import Location


@pytest.fixture
def scan(tmp_path):
    def run(files, encoding="utf-8", newline="\n"):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str) else json.dumps(content, indent=2)
            path.write_text(text, encoding=encoding, newline=newline)
        return scan_checkout(Location(str(tmp_path), str(tmp_path)))[0]

    return run


def empty(names):
    return dict.fromkeys(names.split(), "")


def many(pattern, count=30):
    return {pattern.format(number): "" for number in range(count)}


def pom(body):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<project xmlns="http://maven.apache.org/POM/4.0.0">\n{body}\n</project>\n'


def solution(*paths):
    return "".join(f'Project("{{FAE0}}") = "P", "{path}", "{{1}}"\nEndProject\n' for path in paths)


FRONT_END = {"package.json": {"scripts": {"build": "vite build", "dev": "vite"}}, "yarn.lock": ""} | many("ui/{}.js")
RAILS = {
    "Gemfile": 'gem "rails", "~> 7.1"\n# gem "puma", "5.0"\ngem "puma", ">= 6.4"\ngem "rubocop"\n',
    "Gemfile.lock": "GEM\n  specs:\n    railties (7.1.3)\n",
    ".ruby-version": "ruby-3.3.1\n",
} | empty("config/application.rb bin/rails .rubocop.yml test/hat_test.rb")
LARAVEL = {
    "composer.json": {
        "require": {"php": "^8.2", "laravel/framework": "^11.0"},
        "require-dev": {"phpunit/phpunit": "^11", "nunomaduro/collision": "^8", "laravel/pint": "^1"},
    }
} | empty("artisan phpunit.xml app/Hat.php")
MAVEN = {
    "pom.xml": pom(
        "<parent><artifactId>spring-boot-starter-parent</artifactId><version>3.3.0</version></parent>\n"
        "<properties><java.version>21</java.version></properties>\n"
        "<build><plugins><plugin><artifactId>spring-boot-maven-plugin</artifactId></plugin></plugins></build>"
    )
} | empty("mvnw src/main/java/com/example/Hat.java src/test/java/HatTest.java")
GRADLE = {
    "settings.gradle.kts": 'include(":core")\n// include(":old")\n',
    "build.gradle.kts": "plugins {\n  alias(libs.plugins.spotless)\n}\n",
    "gradle/libs.versions.toml": '[libraries]\ngson = "com.google.code.gson:gson:2.11"\n'
    '[plugins]\nspotless = { id = "com.diffplug.spotless", version = "7" }\n',
    "core/build.gradle.kts": "kotlin { jvmToolchain(17) }\n",
    "sample/build.gradle.kts": "android {\n}\ndependencies { implementation(libs.gson) }\n",
} | empty("gradlew core/src/main/kotlin/Hat.kt core/src/test/kotlin/HatTest.kt sample/src/main/kotlin/Main.kt")
ANDROID = {"settings.gradle": "include ':app'\n", "app/build.gradle": "android {\n}\n"}
ANDROID |= empty("gradlew app/src/main/java/com/example/Main.kt app/src/test/java/MainTest.kt")
SDK_PROJECT = """<Project Sdk="Microsoft.NET.Sdk.Web">
  <PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>
</Project>"""
DOTNET = {
    "Shop.sln": solution(r"src\Shop\Shop.csproj", r"Shop.Tests\Shop.Tests.csproj"),
    "src/Shop/Shop.csproj": SDK_PROJECT,
    "Shop.Tests/Shop.Tests.csproj": SDK_PROJECT,
    "src/Shop/Hat.cs": "",
}
SWIFT = {
    "Package.swift": '// swift-tools-version:5.9\nlet package = Package(\n  name: "Hats",\n'
    '  products: [.library(name: "Hats")],\n  targets: [.testTarget(name: "HatsTests")]\n)\n',
    "Gemfile": 'gem "fastlane"\n',
} | empty("Sources/Hats/Hat.swift fastlane/actions/sign.rb")
XCODE = {
    "Hat Shop.xcodeproj/project.pbxproj": "SDKROOT = macosx;\n",
    "Hat Shop.xcodeproj/xcshareddata/xcschemes/Hats.xcscheme": "<Scheme><TestableReference/></Scheme>",
    "App/Hat.swift": "",
}
XCODEBUILD = "xcodebuild -project 'Hat Shop.xcodeproj' -scheme Hats"
PROJECTS = {
    "rails": (
        RAILS | FRONT_END,
        "Ruby (3.3.1), JavaScript, Bundler, yarn, Rails 7.1.3, Puma >= 6.4",
        "bin/rails test; bundle exec rubocop; bin/rails server; yarn run build",
    ),
    "laravel": (
        LARAVEL | FRONT_END,
        "PHP (^8.2), JavaScript, Composer, yarn, Laravel ^11.0",
        "php artisan test; vendor/bin/pint --test; vendor/bin/pint; php artisan serve; yarn run build",
    ),
    "maven": (MAVEN, "Java (JVM 21), Maven, Spring Boot 3.3.0", "./mvnw package; ./mvnw test; ./mvnw spring-boot:run"),
    "gradle": (
        GRADLE,
        "Kotlin (JVM 17), Gradle",
        "./gradlew build; ./gradlew test; ./gradlew spotlessCheck; ./gradlew spotlessApply",
    ),
    "android": (ANDROID, "Kotlin, Gradle, Android", "./gradlew assembleDebug; ./gradlew test; ./gradlew lint"),
    "dotnet": (DOTNET, "C# (.NET 8.0), .NET, ASP.NET Core", "dotnet build; dotnet test"),
    "swift": (SWIFT, "Swift (tools 5.9), SwiftPM", "swift build; swift test"),
    "xcode": (XCODE, "Swift, Xcode", f"{XCODEBUILD} build; {XCODEBUILD} test"),
}


@pytest.mark.parametrize("saved", [(), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")], ids=["plain", "windows", "utf-16"])
@pytest.mark.parametrize(("files", "stack", "commands"), PROJECTS.values(), ids=PROJECTS)
def test_the_stack_and_the_commands(scan, saved, files, stack, commands):
    found = scan(files, *saved)
    assert (found.summary()["Stack"], "; ".join(found.commands.values()), found.problems) == (stack, commands, [])


GEM = {"hats.gemspec": "", "lib/hats.rb": "", "test/test_hats.rb": ""}
UV = {"uv.lock": "", "hats.py": ""}
TEST_COMMANDS = {
    "rspec": (RAILS | empty(".rspec spec/a_spec.rb spec/b_spec.rb"), "bundle exec rspec"),
    "a binstub": (RAILS | empty(".rspec bin/rspec spec/a_spec.rb"), "bin/rspec"),
    "rake": (GEM | {"Rakefile": "Rake::TestTask.new do |t|\nend\n"}, "bundle exec rake test"),
    "another rake task": (GEM | {"Rakefile": "Rake::TestTask.new(:unit)\n"}, None),
    "both halves": (RAILS | FRONT_END | {"package.json": {"scripts": {"test": "jest"}}}, "bin/rails test && yarn test"),
    "only the front end's": (LARAVEL | FRONT_END | {"composer.json": {"require": {"laravel/framework": "^11"}}}, None),
    "a composer script": ({"composer.json": {"scripts": {"test": ["phpunit"]}}, "a.php": ""}, "composer test"),
    "a package.json for tools": (MAVEN | {"package.json": {"scripts": {"test": "prettier -c ."}}}, "./mvnw test"),
    "maven beside gradle": (MAVEN | empty("build.gradle gradlew"), "./mvnw test"),
    "no wrapper": (empty("build.gradle src/main/java/A.java src/test/java/ATest.java"), "gradle test"),
    "multiplatform": (
        empty("build.gradle gradlew src/commonMain/kotlin/A.kt src/commonTest/kotlin/B.kt"),
        "./gradlew check",
    ),
    "flavours": (ANDROID | empty("app/src/testFree/java/FreeTest.kt"), None),
    "two solutions": (DOTNET | {"Lite.sln": solution(r"src\Shop\Shop.csproj")}, "dotnet test Shop.sln"),
    "a solution in a folder": ({f"code/{name}": text for name, text in DOTNET.items()}, "cd code && dotnet test"),
    "the old framework": (DOTNET | {"src/Shop/Shop.csproj": '<Project ToolsVersion="15.0"/>'}, None),
    "a package for iOS": (SWIFT | {"Package.swift": SWIFT["Package.swift"].replace("  targets", ".iOS(.v17),")}, None),
    "an app for iOS": (XCODE | {"Hat Shop.xcodeproj/project.pbxproj": "SDKROOT = iphoneos;"}, None),
    "an extra": (
        UV | {"pyproject.toml": '[project.optional-dependencies]\nqa = ["pytest"]'},
        "uv run --extra qa pytest",
    ),
    "a group": (UV | {"pyproject.toml": '[dependency-groups]\nqa = ["pytest"]'}, "uv run --group qa pytest"),
    "an included group": (
        UV | {"pyproject.toml": '[dependency-groups]\nqa = ["pytest"]\ndev = [{include-group = "qa"}]'},
        "uv run pytest",
    ),
    "a placeholder": ({"package.json": {"scripts": {"test": "echo none yet"}}}, None),
    "a file's target": ({"Makefile": "test/data.bin: a\n\ttrue\n"}, None),
    "a recipe that needs an argument": ({"justfile": "test name:\n  true\n"}, None),
    "a recipe that does not": ({"justfile": "test name='a' *rest:\n  true\n"}, "just test"),
}


@pytest.mark.parametrize(("files", "command"), TEST_COMMANDS.values(), ids=TEST_COMMANDS)
def test_the_test_command(scan, files, command):
    assert scan(files).commands.get("test") == command


def test_a_front_end_does_not_stand_in_for_an_application_whose_manifest_is_broken(scan):
    found = scan(LARAVEL | FRONT_END | {"composer.json": "{"})
    assert (list(found.languages), found.commands) == (["PHP", "JavaScript"], {"build": "yarn run build"})


def member_tests(found):
    return {package.path: package.commands.get("test") for package in found.packages}


def test_a_gradle_module_has_commands_only_if_the_build_includes_it(scan):
    files = GRADLE | empty("old/build.gradle old/src/main/java/A.java old/src/test/java/B.java")
    assert member_tests(scan(files)) == {"core": "../gradlew test", "old": None}


def test_a_maven_module_is_built_with_its_siblings(scan):
    files = {"pom.xml": pom("<modules><module>core</module></modules>"), "core/pom.xml": pom("")}
    found = scan(files | empty("mvnw core/src/main/java/A.java core/src/test/java/B.java"))
    assert found.commands["test"] == "./mvnw verify"
    assert member_tests(found) == {"core": "../mvnw -f ../pom.xml -pl core -am verify"}


def test_a_pnpm_workspace_takes_no_facts_from_outsiders_or_from_one_member(scan):
    files = {
        "package.json": {"name": "root"},
        "pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n",
        "packages/a/package.json": {"type": "module", "dependencies": {"react": "catalog:react19"}},
        "packages/b/package.json": {"scripts": {"test": "vitest"}, "dependencies": {"zod": "4.0.0-beta.1"}},
        "packages/playground/package.json": {"dependencies": {"vue": "3"}},
        "site/package.json": {"scripts": {"test": "jest"}, "dependencies": {"next": "15"}},
    }
    found = scan(
        files | empty("packages/a/a.ts packages/b/b.ts packages/playground/c.ts site/d.ts site/package-lock.json")
    )
    assert (found.summary()["Stack"], found.conventions) == ("TypeScript, pnpm, React, Zod 4.0.0-beta.1", [])
    assert member_tests(found) == {"packages/a": None, "packages/b": "pnpm test", "site": "npm test"}


def test_a_cargo_workspace_leaves_out_what_only_its_examples_use(scan):
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["core", "examples/*"]\n[workspace.dependencies]\naxum = "0.8"\ntokio = "1.40"',
        "core/Cargo.toml": '[package]\nname = "core"\n[dependencies]\ntokio.workspace = true',
        "examples/web/Cargo.toml": "[dependencies]\naxum.workspace = true",
        "fuzz/Cargo.toml": "[workspace]",
    }
    found = scan(files | empty("core/src/lib.rs examples/web/src/main.rs fuzz/a.rs"))
    assert (found.libraries, found.commands["format"]) == ({"Tokio": "1.40"}, "cargo fmt --all")
    assert member_tests(found) == {"core": "cargo test"}


def test_a_uv_workspace_names_only_the_tools_that_it_installs(scan):
    files = {
        "pyproject.toml": '[dependency-groups]\ndev = ["pytest"]\n[tool.uv.workspace]\nmembers = ["libs/*"]\n'
        '[tool.isort]\nprofile = "black"\n[tool.ruff]\n',
        "libs/a/pyproject.toml": '[project]\nname = "a"',
        "libs/b/pyproject.toml": '[project]\nname = "b"',
    }
    found = scan(files | empty("uv.lock tests/conftest.py libs/a/a.py libs/a/tests/test_a.py libs/b/b.py"))
    assert found.commands == {"test": "uv run pytest"}
    assert member_tests(found) == {"libs/a": "uv run pytest", "libs/b": None}


@pytest.mark.parametrize(
    ("name", "text", "source"),
    [
        ("pom.xml", MAVEN["pom.xml"][:-20], "A.java"),
        ("pom.xml", '<!DOCTYPE a [<!ENTITY b "c">]><project/>', "A.java"),
        ("a.csproj", SDK_PROJECT[:-5], "A.cs"),
        ("composer.json", '{"scripts": {"test": "phpunit"},\n"require": {\n"laravel/framework": "^11"', "a.php"),
        ("package.json", '{"overrides": {\n"react": "19"', "a.js"),
        ("Cargo.toml", '[workspace\naxum = "0.8"', "a.rs"),
        ("Gemfile", '<<<<<<< HEAD\ngem "puma"\n=======\ngem "unicorn"\n>>>>>>> other\n', "a.rb"),
    ],
)
def test_a_malformed_manifest_is_named_and_gives_no_fact(scan, name, text, source):
    found = scan({name: text, source: ""})
    assert (found.commands, found.libraries, [problem.path for problem in found.problems]) == ({}, {}, [name])


@pytest.mark.parametrize(
    ("files", "libraries"),
    [
        (UV | {"pyproject.toml": '[dependency-groups]\ndev = ["pytest>=8,<9", "django>=5"]'}, {"pytest": ">=8,<9"}),
        ({"Cargo.toml": '[dev-dependencies]\naxum = "0.8"'}, {}),
        ({"composer.json": {"require": {"symfony/yaml": "^7"}}}, {}),
        ({"build.gradle": 'api("junit:junit:4.13")\napi("org.junit.jupiter:junit-jupiter-api:$five")'}, {"JUnit": ""}),
    ],
    ids=["a group for tests", "a crate for examples", "a namesake", "two versions"],
)
def test_a_library_is_named_only_as_the_project_uses_it(scan, files, libraries):
    assert scan(files).libraries == libraries


@pytest.mark.parametrize("section", ["*.{java,xml}", "{*.java,*.xml.dist}"])
def test_the_indentation_is_that_of_the_main_language(scan, section):
    editorconfig = f"[*]\nindent_style = space\n[{section}]\nindent_style = tab\n"
    assert scan(MAVEN | {".editorconfig": editorconfig}).conventions == ["Indent with tabs."]


def test_a_later_section_of_the_readme_is_no_description(scan):
    assert scan({"README.md": "# Hats\n\n## Install\n\nRun the installer.\n"}).description == ""
