"""Rails applications, gems and other Bundler projects."""

import re

from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.folder import Folder

_VERSION_FILE = re.compile(r"\s*(?:ruby-)?(\d[\w.-]*)\s*")
_VERSION_IN_GEMFILE = re.compile(r"""(?m)^[ \t]*ruby[ (]+["']([^"'#\n]+)["']""")
_VERSION_IN_GEMSPEC = re.compile(r"""(?m)^[ \t]*\w+\.required_ruby_version *= *["']([^"'#\n]+)["']""")
_LOCKED_RAILS = re.compile(r"(?m)^    railties \((\d[\w.]*)\)")
_GEM_NAME = re.compile(r"""(?m)^[ \t]*\w+\.name *= *["']([\w.-]+)["']""")
# A test task that is given no name is called `test`.
_RAKE_TEST_TASK = re.compile(
    r"""(?mx) ^[^#\n]* (?: TestTask\.(?:new|create) [ ]* (?:do|\{|$) | (?:TestTask\.\w+|task) [ (]+ [:"']? test\b (?!:\w) )"""
)
_MINITEST_FILE = re.compile(r"(?:_test|/test_\w+|/spec_\w+|_spec)\.rb$")


def read(folder: Folder) -> PackageFacts:
    """Describe the application or gem in a folder."""
    gemspecs = folder.names_ending(".gemspec")
    gemspec = folder.read_text(gemspecs[0]) if len(gemspecs) == 1 else ""
    manifests = ["Gemfile", *gemspecs]
    gems = folder.dependency_names(*manifests)
    is_rails = folder.has("config/application.rb") and folder.has("bin/rails")
    facts = PackageFacts(
        language="Ruby",
        name=_first(_GEM_NAME, gemspec),
        version=_first(_VERSION_IN_GEMSPEC, gemspec) or _ruby_version(folder),
        tools=["Bundler"],
        is_web_application=is_rails,
        dependencies={name: folder.read_dependencies(name) for name in manifests},
    )
    if test := _test_command(folder, gems, is_rails=is_rails):
        facts.commands["test"] = test
    if lint := _lint_command(folder, gems):
        facts.commands["lint"] = lint
    if is_rails:
        facts.frameworks["Rails"] = _first(_LOCKED_RAILS, folder.read_text("Gemfile.lock"))
        facts.commands["run"] = "bin/dev" if folder.has("bin/dev") else "bin/rails server"
    return facts


def _first(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text)
    return found[1] if found else ""


def _ruby_version(folder: Folder) -> str:
    if pinned := _VERSION_FILE.fullmatch(folder.read_text(".ruby-version")):
        return pinned[1]
    return _first(_VERSION_IN_GEMFILE, folder.read_text("Gemfile"))


def _test_command(folder: Folder, gems: set[str], *, is_rails: bool) -> str:
    """Return the command of RSpec or of Minitest, whichever has more files."""
    specs = [path for path in folder.files_under("spec") if path.endswith("_spec.rb")]
    tests = [path for path in folder.files_under("test") if _MINITEST_FILE.search(path)]
    has_rspec = folder.has(".rspec") or any(gem.startswith("rspec") for gem in gems)
    if has_rspec and len(specs) >= len(tests):
        return _executable(folder, "rspec")
    if is_rails and tests:
        return "bin/rails test"
    if _RAKE_TEST_TASK.search(folder.read_text("Rakefile")):
        return "bundle exec rake test"
    return ""


def _lint_command(folder: Folder, gems: set[str]) -> str:
    has_standard = not gems.isdisjoint(("standard", "standardrb", "standard-rails"))
    if has_standard and (folder.has(".standard.yml") or not folder.has(".rubocop.yml")):
        return _executable(folder, "standardrb")
    if folder.has(".rubocop.yml") and any("rubocop" in gem for gem in gems):
        return _executable(folder, "rubocop")
    return ""


def _executable(folder: Folder, name: str) -> str:
    return f"bin/{name}" if folder.has(f"bin/{name}") else f"bundle exec {name}"
