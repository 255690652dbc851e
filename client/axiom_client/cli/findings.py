"""A CI report as text, as GitHub's annotations, or as SARIF."""

from typing import Any, NamedTuple
from urllib.parse import quote

from axiom_client import __version__
from axiom_client.protocol.enforcement import CiReport
from axiom_client.text import one_line


class Finding(NamedTuple):
    rule: str
    summary: str
    level: str
    path: str
    line: int
    message: str


def findings_of(report: CiReport) -> list[Finding]:
    found = [
        Finding(
            each.decision,
            each.title,
            "error" if each.enforcement == "required" else "warning",
            each.path,
            each.line,
            each.message,
        )
        for each in report.violations
    ]
    for each in report.conflicts:
        message = f"“{each.b_title}” conflicts with {each.a} “{each.a_title}”. {each.reason} Settle it with `axiomctl review`."
        found.append(Finding("open-conflict", "Two decisions conflict", "error", report.files[each.b], 1, message))
    return found + [
        Finding("unreadable", "A record cannot be read", "error", e.path, e.line or 1, e.message)
        for e in report.problems
    ]


def as_text(finding: Finding) -> str:
    # A runner takes a line that starts with `::` for a command, so no line starts with a file's name.
    return one_line(f"{finding.level}: {finding.path}:{finding.line}: {finding.message}")


def as_annotation(finding: Finding) -> str:
    def escaped(text: str, signs: str = "") -> str:
        return "".join(f"%{ord(sign):02X}" if sign in f"%\r\n{signs}" else sign for sign in text)

    place = f"file={escaped(finding.path, ':,')},line={finding.line},title={escaped(f'Axiom: {one_line(finding.summary)}', ':,')}"
    return f"::{finding.level} {place}::{escaped(one_line(finding.message))}"


def as_sarif(findings: list[Finding]) -> dict[str, Any]:
    def text(words: str) -> dict[str, str]:
        # In a SARIF message, braces are placeholders and brackets make links.
        return {"text": words.translate({ord("{"): "{{", ord("}"): "}}", ord("["): "\\[", ord("]"): "\\]"})}

    rules = [
        {"id": rule, "shortDescription": text(summary)}
        for rule, summary in {e.rule: e.summary for e in findings}.items()
    ]
    results = [
        {
            "ruleId": each.rule,
            "level": each.level,
            "message": text(each.message),
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": quote(each.path)},
                        "region": {"startLine": each.line},
                    }
                }
            ],
        }
        for each in findings
    ]
    run = {"tool": {"driver": {"name": "Axiom", "version": __version__, "rules": rules}}, "results": results}
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
