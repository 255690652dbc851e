"""Saying what no longer holds when another decision takes the place of a required one."""

from axiom_client.text import one_line
from axiom_client.titles import list_globs
from axiom_daemon.enforcement.builder import CheckBuilder
from axiom_daemon.enforcement.loosening import is_kept
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.stances import Stances
from axiom_daemon.projects.view import View, loser_status
from axiom_daemon.records.narrowing import includes

_LIST_BYTES = 300


def dropped_by(stances: Stances, view: View, record: DecisionRecord) -> tuple[str, ...]:
    """Return a sentence for each required decision that `record` superseded and does not carry on in full."""
    sentences = [what_is_dropped(stances, view, old, record) for old in view.replaced_by.get(record.id, ())]
    return tuple(sentence for sentence in sentences if sentence)


def what_is_dropped(stances: Stances, view: View, old: DecisionRecord, new: DecisionRecord) -> str:
    """Say what `old` requires that does not hold with `new` in its place, or return nothing if all of it does."""
    if not old.is_required:
        return ""
    clauses = []
    inherits = not new.states_enforcement and loser_status(old, new) == "superseded"
    if not new.is_required and not inherits:
        clauses.append(f"it is only {new.decision.enforcement}, so breaking it is not denied")
    builder = CheckBuilder(stances)
    new_checks = builder.checks_of(new, view)
    lifted = [check for check in builder.checks_of(old, view) if not is_kept(check, new_checks)]
    if bans := [str(check) for check in lifted if not check.key]:
        clauses.append(f"it does not forbid {one_line(', '.join(bans), _LIST_BYTES)}")
    if with_files := [str(check) for check in lifted if check.key]:
        clauses.append(f"it lacks the {one_line(' and the '.join(with_files), _LIST_BYTES)}")
    if narrowing := _narrowing(old.decision.paths, new.decision.paths):
        clauses.append(narrowing)
    if not clauses:
        return ""
    successor = "Its new text" if new.id == old.id else new.id
    return f"{successor} holds less than the required {old.id}: {'; '.join(clauses)}."


def _narrowing(old_globs: tuple[str, ...], new_globs: tuple[str, ...]) -> str:
    """Return a clause on the paths that the old globs select and the new ones may not, or nothing."""
    if includes(new_globs, old_globs):
        return ""
    old_included = [glob for glob in old_globs if not glob.startswith("!")]
    new_included = [glob for glob in new_globs if not glob.startswith("!")]
    if new_included and not old_included:
        return f"it applies only in {list_globs(new_included, _LIST_BYTES)}"
    left = [glob[1:] for glob in new_globs if glob.startswith("!") and glob not in old_globs]
    if new_included:
        whole_folders = tuple(glob.removesuffix("**") for glob in new_included if glob.endswith(("/**", "/")))
        left += [glob for glob in old_included if glob not in new_included and not glob.startswith(whole_folders)]
    return f"its paths leave out {list_globs(left, _LIST_BYTES)}" if left else ""
