"""Checks from "never commit to main" and "never push to main"."""

import re

from axiom_daemon.imports.rules.derived.rule import Fields, Rule, is_absolute
from axiom_daemon.imports.rules.grammar import NEVER

_BRANCH = r"`?(?:main|master|develop|trunk)`?"
_BAN = re.compile(
    rf"(?i){NEVER} (?:directly )?(?P<verbs>(?:commit|push)(?: or (?:commit|push))?)(?: directly| straight)? (?:to|on) (?:the )?"
    rf"(?P<branches>{_BRANCH}(?:(?: or |/){_BRANCH})*)(?: branch(?:es)?)?(?: directly)?(?P<rest>.*)"
)


def derive(rule: Rule) -> list[Fields]:
    """Return the checks on the branches that a rule says not to commit or push to."""
    match = _BAN.fullmatch(rule.clause)
    if match is None or rule.paths or not is_absolute(match["rest"]):
        return []
    branches = re.findall(r"main|master|develop|trunk", match["branches"].lower())
    checks: list[Fields] = []
    if "commit" in match["verbs"].lower():
        commit = {"writes": {"a.txt": "new"}, "run": ["git commit -am change"]}
        breaks = [commit | {"branch": branches[0]}]
        checks.append({"commit": {"never_on": branches}, "breaks": breaks, "keeps": [commit | {"branch": "topic"}]})
    if "push" in match["verbs"].lower():
        never = [f"git push {refspec}{branch}" for branch in branches for refspec in ("", "*:")]
        breaks_by_push = [f"git push origin {branches[0]}"]
        checks.append({"command": {"never": never}, "breaks": breaks_by_push, "keeps": ["git push origin topic"]})
    return checks
