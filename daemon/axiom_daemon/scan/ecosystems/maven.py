"""Maven projects and their modules."""

import re
from xml.etree.ElementTree import Element

from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.folder import Folder

_JAVA_PROPERTIES = ("maven.compiler.release", "java.version", "maven.compiler.source")
_VERSION = re.compile(r"\d[\w.-]*")
_RUN_GOAL_BY_PLUGIN = {"spring-boot-maven-plugin": "spring-boot:run", "quarkus-maven-plugin": "quarkus:dev"}


def read(folder: Folder) -> PackageFacts:
    """Describe the project or module that a folder's `pom.xml` declares."""
    pom = folder.read_xml("pom.xml")
    if pom is None:
        return PackageFacts("Java", tools=["Maven"])
    java_version = _java_version(pom)
    description = _text(pom, "description")
    used = set(_texts(pom, "dependencies/dependency/artifactId"))  # Not those whose versions it only manages.
    facts = PackageFacts(
        language="Java",
        name=_text(pom, "artifactId"),
        version=f"JVM {java_version}" if java_version else "",
        description="" if "${" in description else description,
        tools=["Maven"],
        dependencies={
            "pom.xml": [use for use in folder.read_dependencies("pom.xml") if use.name.split(":")[-1] in used]
        },
        commands=_commands(folder, pom),
    )
    if _text(pom, "parent/artifactId") == "spring-boot-starter-parent":
        version = _text(pom, "parent/version")
        facts.frameworks["Spring Boot"] = version if _VERSION.fullmatch(version) else ""
        facts.is_web_application = True
    return facts


def _texts(pom: Element, path: str) -> list[str]:
    in_any_namespace = "/".join(f"{{*}}{name}" for name in path.split("/"))
    return [(element.text or "").strip() for element in pom.iterfind(in_any_namespace)]


def _text(pom: Element, path: str) -> str:
    return next(iter(_texts(pom, path)), "")


def _java_version(pom: Element) -> str:
    values = (_text(pom, f"properties/{name}") for name in _JAVA_PROPERTIES)
    return next(filter(_VERSION.fullmatch, values), "")


def _commands(folder: Folder, pom: Element) -> dict[str, str]:
    wrapper = folder.nearest_with("mvnw")
    maven = f"{folder.way_up_to(wrapper)}mvnw" if wrapper else "mvn"
    aggregator = _aggregator(folder)
    if aggregator is not folder:
        # Run by itself, a module would look for its siblings in a repository.
        module = folder.path.removeprefix(aggregator.path_of(""))
        maven += f" -f {folder.way_up_to(aggregator)}pom.xml -pl {module} -am"
    has_modules = bool(_texts(pom, "modules/module"))
    commands = {"build": f"{maven} package"}
    if any("src/test/" in path for path in folder.files_under()):
        # One module's tests may need the jar of another, which `test` does not make.
        commands["test"] = f"{maven} verify" if has_modules or aggregator is not folder else f"{maven} test"
    if aggregator is not folder:
        return {} if has_modules else commands  # `-pl` would leave out the modules inside it.
    plugins = _texts(pom, "build/plugins/plugin/artifactId")
    if "spotless-maven-plugin" in plugins:
        commands["lint"] = f"{maven} spotless:check"
        commands["format"] = f"{maven} spotless:apply"
    for plugin, goal in _RUN_GOAL_BY_PLUGIN.items():
        if plugin in plugins and not has_modules:
            commands["run"] = f"{maven} {goal}"
    return commands


def _aggregator(folder: Folder) -> Folder:
    """Return the highest folder whose build has this one among its modules, or else the folder itself."""
    highest = folder
    for above in folder.upwards():
        pom = above.read_xml("pom.xml")
        if pom is None:
            continue
        modules = {above.path_of(module.removeprefix("./").rstrip("/")) for module in _texts(pom, "modules/module")}
        if highest.path in modules:
            highest = above
    return highest
