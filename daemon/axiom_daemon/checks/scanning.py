"""Which files a scan looks at."""

from axiom_daemon.checks import content
from axiom_daemon.checks.change import Change, Version, absent
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import FileName
from axiom_daemon.checks.listing import is_vendored


def is_scanned(check_set: CheckSet, path: str) -> bool:
    """Tell whether a scan looks at a file. It looks at vendored code only where a check's paths name that folder."""
    if not content.is_checked(check_set, path) and not check_set.has_any(FileName):
        return False
    if not is_vendored(path):
        return True
    return any(path.startswith(folder) and is_vendored(folder) for folder in check_set.folders)


def as_scanned(check_set: CheckSet, change: Change) -> Change:
    """Return a change as a scan sees it, for which a file that comes from where it does not look is new."""

    def before() -> Version:
        old = change.before()
        return old if is_scanned(check_set, old.path) else absent(change.path)

    return change._replace(before=before)
