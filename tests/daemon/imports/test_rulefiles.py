from axiom_client.protocol.adoption import DecideAll
from axiom_client.protocol.decision_requests import GetAgenda
from axiom_client.protocol.exchange import Import

RULES = """# Tidepool

The poller reads buoys. See `docs/` for more.

## Tech stack
- PostgreSQL for storage
- Lots of coffee

## Rules
- **IMPORTANT**: Never run `terraform destroy`. It takes
  production down.
- Never run `make deploy` on a Friday.
- Do not edit `dist/` by hand.
- Don't use `git stash` without asking.
- Never use moment; use date-fns.

### Never
- Commit generated files

```sh
# Never run this example
```
"""


def proposed(box):
    box.call(Import((".",)))
    return {each.draft.title: each for each in box.call(GetAgenda()).captured}


def test_statements_become_proposals_and_the_plain_ones_come_with_checks(axiom):
    axiom.write("AGENTS.md", RULES)
    axiom.write(
        ".cursor/rules/ui.mdc", "---\nglobs: *.tsx,*.{css,scss}\nalwaysApply: false\n---\nAlways use named exports.\n"
    )
    axiom.write("api/CLAUDE.md", "Prefer small handlers.\n")
    found = proposed(axiom)
    assert {title: (len(each.checks), each.draft.paths) for title, each in found.items()} == {
        "Always use named exports": (0, ("*.tsx", "*.{css,scss}")),
        "Never run `terraform destroy`": (1, ()),
        "Never run `make deploy` on a Friday": (0, ()),
        "Do not edit `dist/` by hand": (1, ()),
        "Don't use `git stash` without asking": (1, ()),
        "Never use moment; use date-fns": (0, ()),
        "Never commit generated files": (0, ()),
        "Prefer small handlers": (0, ("api/**",)),
    }
    destroy = found["Never run `terraform destroy`"]
    assert (destroy.draft.origin, destroy.draft.rationale) == ("AGENTS.md:10", "It takes production down.")
    commands = ("terraform destroy", "npm install moment")
    assert [axiom.bash(each).verdict for each in commands] == ["ask", "pass"]
    for each in (destroy, found["Never use moment; use date-fns"]):
        axiom.call(DecideAll(True, (each.id,)))
    assert [axiom.bash(each).verdict for each in commands] == ["deny", "deny"]


def test_a_rejected_statement_does_not_return_and_a_deleted_one_is_withdrawn(axiom):
    axiom.write("CLAUDE.md", "Always squash.\n\nAlways rebase.\n")
    axiom.call(DecideAll(False, (proposed(axiom)["Always squash"].id,)))
    axiom.write("CLAUDE.md", "Always squash.\n\nAlways merge.\n")
    assert list(proposed(axiom)) == ["Always merge"]
