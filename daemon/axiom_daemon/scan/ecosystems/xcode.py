"""Xcode projects and workspaces."""

import re
import shlex

from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.folder import Folder

_PROJECT_FILE = re.compile(r"([^/]+)\.xcodeproj/project\.pbxproj")
_WORKSPACE_FILE = re.compile(r"([^/]+\.xcworkspace)/contents\.xcworkspacedata")
_SDK = re.compile(r"\bSDKROOT = (\w+);")
_TOOL_BY_FILE = {"Podfile": "CocoaPods", "Cartfile": "Carthage"}


def projects_in(folder: Folder) -> list[str]:
    """List the names of the Xcode projects in a folder."""
    return [found[1] for found in map(_PROJECT_FILE.fullmatch, folder.files_under()) if found]


def read(folder: Folder, projects: list[str]) -> PackageFacts:
    """Describe a folder's Xcode projects. There are commands only if it is clear which project and scheme to build."""
    manifests = [*_TOOL_BY_FILE, *(f"{project}.xcodeproj/project.pbxproj" for project in projects)]
    facts = PackageFacts(
        language="Swift",
        tools=["Xcode", *(tool for name, tool in _TOOL_BY_FILE.items() if folder.has(name))],
        dependencies={name: folder.read_dependencies(name) for name in manifests},
    )
    if len(projects) == 1:
        facts.name = projects[0]
        facts.commands = _commands(folder, projects[0])
    return facts


def _commands(folder: Folder, project: str) -> dict[str, str]:
    scheme_files = folder.files_under(f"{project}.xcodeproj/xcshareddata/xcschemes")
    schemes = {
        path.rpartition("/")[2].removesuffix(".xcscheme"): path for path in scheme_files if path.endswith(".xcscheme")
    }
    scheme = next(iter(schemes)) if len(schemes) == 1 else project
    container = _container(folder, project)
    if scheme not in schemes or not container:
        return {}
    xcodebuild = f"xcodebuild {container} -scheme {shlex.quote(scheme)}"
    sdks = set(_SDK.findall(folder.read_text(f"{project}.xcodeproj/project.pbxproj")))
    if sdks == {"iphoneos"}:  # Its tests need the name of a simulator, which differs from one Mac to the next.
        return {"build": f"{xcodebuild} -destination 'generic/platform=iOS Simulator' build"}
    if sdks != {"macosx"}:
        return {}
    commands = {"build": f"{xcodebuild} build"}
    if re.search(r"<Test(?:able|Plan)Reference", folder.read_text(schemes[scheme])):
        commands["test"] = f"{xcodebuild} test"
    return commands


def _container(folder: Folder, project: str) -> str:
    """Return the option that names the workspace or, if there is none, the project."""
    workspaces = [found[1] for found in map(_WORKSPACE_FILE.fullmatch, folder.files_under()) if found]
    if len(workspaces) == 1:
        return f"-workspace {shlex.quote(workspaces[0])}"
    if workspaces or folder.has("Podfile"):  # CocoaPods writes a workspace, without which the project does not build.
        return ""
    return f"-project {shlex.quote(f'{project}.xcodeproj')}"
