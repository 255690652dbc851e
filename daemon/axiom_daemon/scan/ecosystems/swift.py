"""Swift packages, and the tools that they share with Xcode projects."""

import re

from axiom_daemon.scan.ecosystems import xcode
from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.ecosystems.scripts import read_code
from axiom_daemon.scan.folder import Folder

_TOOLS_VERSION = re.compile(r"\s*// *swift-tools-version: *(\d[\d.]*)")
_NAME = re.compile(r'\bPackage\(\s*name: *"([^"\n]+)"')
_PRODUCT = re.compile(r"\.(?:library|executable)\(")
_DEVICE_PLATFORM = re.compile(r"\.(?:iOS|tvOS|watchOS|visionOS)\(")


def read(folder: Folder) -> PackageFacts:
    """Describe the Swift package in a folder or, if that is only there for tools, the Xcode project beside it."""
    manifest = read_code(folder, "Package.swift")
    projects = xcode.projects_in(folder)
    is_xcode_project = projects and not _PRODUCT.search(manifest)
    facts = xcode.read(folder, projects) if is_xcode_project else _read_package(folder, manifest)
    if folder.has(".swiftlint.yml"):
        facts.commands["lint"] = "swiftlint"
    if folder.has(".swiftformat"):
        facts.commands["format"] = "swiftformat ."
    return facts


def _read_package(folder: Folder, manifest: str) -> PackageFacts:
    tools_version = _TOOLS_VERSION.match(folder.read_text("Package.swift"))
    name = _NAME.search(manifest)
    facts = PackageFacts(
        language="Swift",
        name=name[1] if name else "",
        version=f"tools {tools_version[1]}" if tools_version else "",
        tools=["SwiftPM"],
        dependencies={"Package.swift": folder.read_dependencies("Package.swift")},
    )
    # `swift build` builds for the machine that it runs on, which has no UIKit.
    is_for_devices_only = _DEVICE_PLATFORM.search(manifest) and ".macOS(" not in manifest
    if name and not is_for_devices_only:
        facts.commands["build"] = "swift build"
        if ".testTarget(" in manifest:
            facts.commands["test"] = "swift test"
    return facts
