"""Solutions and projects of .NET."""

import posixpath
import re
import shlex
from xml.etree.ElementTree import Element

from axiom_client.nested import text_at
from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.folder import Folder

SOLUTION_ENDINGS = (".sln", ".slnx")
PROJECT_ENDINGS = (".csproj", ".fsproj", ".vbproj")

_LISTED_PROJECT = re.compile(r'"([^"\n]+\.(?:cs|fs|vb)proj)"')
_TEST_PROJECT = re.compile(r"(?:Tests?|Specs?|[._-]tests?)(?:\.\w+)*\.\w+proj$")
_TEST_PACKAGES = ("microsoft.net.test.sdk", "xunit", "xunit.v3", "nunit", "mstest", "tunit")
_ONE_FRAMEWORK = re.compile(r"net(\d+\.\d+)(?:-[\w.]+)?")


def read(folder: Folder) -> PackageFacts:
    """Describe the solution in a folder or, if it has none, the project."""
    solutions = folder.names_ending(*SOLUTION_ENDINGS)
    projects = folder.names_ending(*PROJECT_ENDINGS)
    facts = PackageFacts(
        language="C#",
        version=_version(folder, projects),
        tools=[".NET"],
        dependencies={name: folder.read_dependencies(name) for name in projects},
    )
    if any(_sdk(folder.read_xml(name)).startswith("Microsoft.NET.Sdk.Web") for name in projects):
        facts.frameworks["ASP.NET Core"] = ""
    if solutions:
        # Of several, the others are parts of the largest. Of a pair of twins, the `.slnx` is the newer.
        target = max(solutions, key=lambda name: (len(_projects_in(folder, name)), name.endswith(".slnx")))
        built = _projects_in(folder, target)
    elif len(projects) == 1:
        target = projects[0]
        built = [folder.path_of(target)]
    else:
        return facts
    facts.name = posixpath.splitext(target)[0]
    is_ambiguous = len(folder.names_ending(*SOLUTION_ENDINGS, ".slnf", "proj")) > 1
    facts.commands = _commands(folder, target if is_ambiguous else "", built)
    return facts


def _projects_in(folder: Folder, solution: str) -> list[str]:
    """List the projects of a solution that the checkout has, by their paths from its root."""
    if solution.endswith(".slnx") and folder.read_xml(solution) is None:
        return []
    listed = _LISTED_PROJECT.findall(folder.read_text(solution))
    paths = (posixpath.normpath(folder.path_of(path.replace("\\", "/"))) for path in listed)
    return [path for path in paths if folder.at("").has(path)]


def _sdk(project: Element | None) -> str:
    """Return the name of a project's SDK. One for the old .NET Framework has none."""
    if project is None:
        return ""
    names = [project.get("Sdk")]
    names += [element.get("Name") for element in project.iterfind("{*}Sdk")]
    names += [element.get("Sdk") for element in project.iterfind("{*}Import")]
    return next(filter(None, names), "")


def _commands(folder: Folder, target: str, projects: list[str]) -> dict[str, str]:
    root = folder.at("")
    if not projects or not all(_sdk(root.read_xml(path)) for path in projects):  # `dotnet` cannot build the old kind.
        return {}
    argument = f" {shlex.quote(target)}" if target else ""
    commands = {"build": f"dotnet build{argument}"}
    if any(_is_test_project(root, path) for path in projects):
        if target and _global_setting(folder, "test", "runner") == "Microsoft.Testing.Platform":
            option = "--solution" if target.endswith(SOLUTION_ENDINGS) else "--project"
            argument = f" {option}{argument}"
        commands["test"] = f"dotnet test{argument}"
    return commands


def _is_test_project(root: Folder, path: str) -> bool:
    return bool(_TEST_PROJECT.search(path)) or not root.dependency_names(path).isdisjoint(_TEST_PACKAGES)


def _global_setting(folder: Folder, *keys: str) -> str:
    holder = folder.nearest_with("global.json")
    return text_at(holder.read_table("global.json"), *keys) if holder else ""


def _version(folder: Folder, projects: list[str]) -> str:
    if sdk := _global_setting(folder, "sdk", "version"):
        return f".NET SDK {sdk}"
    frameworks = set()
    for name in (*projects, "Directory.Build.props"):
        project = folder.read_xml(name)
        if project is not None:
            for tag in ("TargetFramework", "TargetFrameworks"):
                frameworks |= {(each.text or "").strip() for each in project.iterfind(f"{{*}}PropertyGroup/{{*}}{tag}")}
    only = _ONE_FRAMEWORK.fullmatch(";".join(frameworks))
    return f".NET {only[1]}" if only else ""
