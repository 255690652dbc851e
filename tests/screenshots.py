"""Pictures of the dashboard, with the demo's project some weeks on.

`python -m tests.screenshots` makes the README's. Given a folder, it puts every page there, empty and full, in both themes.
"""

import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from axiom_client.cli.commands import demo
from axiom_client.protocol.coordination import ChangeJob
from axiom_client.protocol.decision_requests import Check, Resolve
from axiom_client.protocol.tools import AddDecision, AddRule, CompleteSession, Jobs, Notepad, Remember
from tests.benchmarks.measuring import scratch_project
from tests.support.browser import browsing, dashboard, views
from tests.support.sandbox import REPOSITORY

EARLIER = [
    (
        "FastAPI for the HTTP API",
        {"type": "architectural", "alternatives": ("Flask: no async views",), "confidence": 0.9},
    ),
    ("Use requests for outgoing HTTP", {}),
    ("Checks run at most once a minute", {"type": "product", "rationale": "The free plan's targets are small sites."}),
    ("Store every timestamp in UTC", {"type": "constraint", "enforcement": "required", "confidence": 1}),
    ("Use pytest for tests", {"paths": ("tests/**",)}),
    ("Alert by email first, then by SMS after five minutes", {"type": "product", "confidence": 0.7}),
    (
        "Use httpx for outgoing HTTP",
        {"enforcement": "required", "alternatives": ("requests: it blocks the event loop",)},
    ),
    ("Serve the status page from FastAPI", {"paths": ("app/status/**",)}),
]


def fill(box):
    """Returns the ids of an agent's decision and of its open conflict."""
    box.write("app/ping.py", "import requests\n")
    box.write("app/workers/tasks.py", "import celery\nimport requests\n")
    box.write("CLAUDE.md", "- Never run `alembic downgrade`. It drops columns.\n")
    box.commit()
    for weeks, (title, fields) in enumerate(EARLIER):
        added = box.add(title, created=(datetime.now(UTC) - timedelta(weeks=9 - weeks)).isoformat(), **fields)
        for conflict in added.conflicts:
            box.call(Resolve(conflict.id, "keep", added.id, "Pings must not block each other."))
    box.ctl("import", "CLAUDE.md")
    first, second = "7c1e52a0-monday-41d9", "b93f07d4-thursday-8e25"
    for session, task, decision in [
        (first, "Choose storage for the ping results", demo.SQLITE),
        (second, "Run the pings in parallel", demo.CELERY),
    ]:
        box.hook("SessionStart", session)
        box.hook("UserPromptSubmit", session, prompt=task)
        box.tool(decision, session)
    box.tool(AddDecision("Keep raw ping results for 30 days", type="product", confidence=0.8), first)
    box.tool(AddRule("It takes the monitor down.", commands=("terraform destroy",)), first)
    box.tool(Remember("feedback", "A timeout is not an outage", "Retry once before alerting."), first)
    box.tool(CompleteSession("The results table is in place.", ("Add the daily roll-up",)), first)
    box.call(ChangeJob("post", title="Add the daily roll-up", priority="high"))
    box.call(
        ChangeJob("complete", box.call(ChangeJob("post", title="Create the results table")).id, outcome="One table.")
    )
    box.tool(Jobs("claim"), second)
    box.tool(Notepad("The results table now has a latency_ms column."), first)
    box.before("Write", {"file_path": "app/workers/tasks.py", "content": ""}, session=second)
    box.after("Write", {"file_path": "app/workers/tasks.py", "content": ""}, session=second)
    box.bash("pip install requests", session=second)
    box.bash("git push --force origin main", session=first)
    box.call(Check(), seconds=600)
    (conflict,) = box.conflicts()
    return conflict.b, conflict.id


def shoot(url, names, path_of, **options):
    with browsing(url, **options) as page:
        for view in names:
            page.show(view)
            page.wait_for_timeout(600)
            page.screenshot(path=path_of(view))
        assert page.faults == [], page.faults


def shoot_all(url, folder, state, names):
    narrow = {"viewport": {"width": 420, "height": 860}}
    for look, options in {"light": {}, "dark": {"color_scheme": "dark"}, "narrow": narrow}.items():
        shoot(url, names, lambda view, look=look: folder / f"{state}-{look}-{names.index(view):02}.png", **options)


def main():
    folder = Path(sys.argv[1]).resolve() if sys.argv[1:] else None
    with scratch_project("pingwatch") as box, dashboard() as url:
        if folder:
            shoot_all(url, folder, "empty", views())
        ids = fill(box)
        if folder:
            shoot_all(url, folder, "full", views(*ids))
        else:
            shoot(url, ["overview"], lambda _: REPOSITORY / "docs/dashboard.png")


if __name__ == "__main__":
    main()
