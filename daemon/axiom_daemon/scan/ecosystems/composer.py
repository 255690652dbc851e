"""PHP packages and applications."""

from typing import Any

from axiom_client.nested import dig, text_at
from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.folder import Folder

_SCRIPTS_BY_PURPOSE = {
    "test": ("test", "tests", "phpunit"),
    "lint": ("lint", "phpcs", "cs-check", "cs:check", "check-style"),
    "format": ("format", "cs-fix", "cs:fix", "fix-style", "phpcbf"),
    "typecheck": ("phpstan", "analyse", "analyze", "psalm"),
    "run": ("dev", "serve", "start"),
}
_PHPUNIT_FILES = ("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml")
_PHPCS_FILES = ("phpcs.xml", "phpcs.xml.dist", ".phpcs.xml", ".phpcs.xml.dist")
_PHPSTAN_FILES = ("phpstan.neon", "phpstan.neon.dist", "phpstan.dist.neon")
# The purpose, the package, the files of which it needs one, and its command. The first that fits a purpose wins.
_TOOLS = (
    ("test", "pestphp/pest", _PHPUNIT_FILES, "pest"),
    ("test", "phpunit/phpunit", _PHPUNIT_FILES, "phpunit"),
    ("lint", "laravel/pint", ("composer.json",), "pint --test"),
    ("lint", "squizlabs/php_codesniffer", _PHPCS_FILES, "phpcs"),
    ("format", "laravel/pint", ("composer.json",), "pint"),
    ("format", "friendsofphp/php-cs-fixer", (".php-cs-fixer.php", ".php-cs-fixer.dist.php"), "php-cs-fixer fix"),
    ("typecheck", "phpstan/phpstan", _PHPSTAN_FILES, "phpstan analyse"),
    ("typecheck", "larastan/larastan", _PHPSTAN_FILES, "phpstan analyse"),
    ("typecheck", "vimeo/psalm", ("psalm.xml", "psalm.xml.dist"), "psalm"),
)
# Each has the file that only an application has, and the package that gives its version.
_FRAMEWORKS = {"Laravel": ("artisan", "laravel/framework"), "Symfony": ("bin/console", "symfony/framework-bundle")}


def read(folder: Folder) -> PackageFacts:
    """Describe the package that a folder's `composer.json` declares."""
    manifest = folder.read_table("composer.json")
    frameworks = {}
    for framework, (file_name, package) in _FRAMEWORKS.items():
        version = text_at(manifest, "require", package)
        if version and folder.has(file_name):
            frameworks[framework] = version
    commands = _tool_commands(folder, manifest)
    if "Laravel" in frameworks:
        commands["run"] = "php artisan serve"
        if "test" in commands and text_at(manifest, "require-dev", "nunomaduro/collision"):  # It has that command.
            commands["test"] = "php artisan test"
    return PackageFacts(
        language="PHP",
        name=text_at(manifest, "name"),
        version=text_at(manifest, "require", "php"),
        description=text_at(manifest, "description"),
        tools=["Composer"],
        frameworks=frameworks,
        is_web_application=bool(frameworks) or folder.has("artisan"),
        dependencies={"composer.json": folder.read_dependencies("composer.json")},
        commands=commands | _script_commands(manifest),
    )


def _tool_commands(folder: Folder, manifest: dict[str, Any]) -> dict[str, str]:
    packages = folder.dependency_names("composer.json")
    vendor = text_at(manifest, "config", "vendor-dir") or "vendor"
    programs = text_at(manifest, "config", "bin-dir") or f"{vendor.rstrip('/')}/bin"
    commands: dict[str, str] = {}
    if folder.has("bin/phpunit"):
        commands["test"] = "php bin/phpunit"
    for purpose, package, config_files, command in _TOOLS:
        if package in packages and folder.has(*config_files):
            commands.setdefault(purpose, f"{programs.rstrip('/')}/{command}")
    return commands


def _script_commands(manifest: dict[str, Any]) -> dict[str, str]:
    commands = {}
    for purpose, usual_names in _SCRIPTS_BY_PURPOSE.items():
        if script := next((name for name in usual_names if dig(manifest, "scripts", name)), None):
            commands[purpose] = f"composer {script}"
    return commands
