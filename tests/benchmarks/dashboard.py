"""The dashboard with 5,000 decisions and 100,000 audit events: `python -m tests.benchmarks.dashboard [FOLDER]`.

Given a folder, it saves a picture of each page there.
"""

import contextlib
import statistics
import sys
from datetime import UTC, datetime, timedelta
from functools import partial

from axiom_client.folders import current_folders
from axiom_client.protocol.decision_requests import AddDecisions
from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.envelope import AgentCall
from axiom_client.protocol.tools import AddDecision, Contradiction, ReviewDecision
from axiom_daemon.actor import Actor
from axiom_daemon.projects.registry import project_id
from axiom_daemon.store import audit
from axiom_daemon.store.database import Database
from tests.benchmarks import corpus
from tests.benchmarks.measuring import Report, ms, scratch_project, seconds
from tests.support.browser import browsing, dashboard, views
from tests.support.sandbox import saved_id

TYPES = ("technical", "architectural", "technical", "product", "technical", "constraint")


def fill(box):
    start = datetime.now(UTC) - timedelta(hours=5 * 5000)
    drafts = [
        Draft(**row, type=TYPES[number % 6], created=(start + timedelta(hours=5 * number)).isoformat())
        for number, row in enumerate(corpus.decisions(5000))
    ]
    keys = [f"{each.id}:{each.revision}" for each in box.call(AddDecisions(drafts), seconds=600)]
    box.ctl("stop")
    with contextlib.closing(Database(f"{current_folders().data}/axiom.db")) as db, db.transaction():
        for number in range(100_000 - db.run("SELECT count(*) FROM audit")[0][0]):
            record = partial(audit.record, db, project_id(str(box.project)))
            actor = Actor("claude", f"session-{number // 100}")
            if number % 50 == 0:
                record("briefing", actor, occasion="startup", shown=keys[:100], bytes=8000)
            elif number % 10 == 1:
                record(
                    "guard.blocked", actor, "code", rules=["force-push"], objections=["[force-push] `git push -f`: No."]
                )
            else:
                record("injection", actor, shown=keys[number % 4000 :][:3], bytes=400)
    return keys[0].partition(":")[0]


def main():
    report = Report()
    with scratch_project() as box:
        box.configure(model="none")
        first = fill(box)
        conflict = box.conflicts()[0].id
        verify = statistics.median(seconds(lambda: box.ctl("audit", "verify")) for _ in range(3))
        report.row("`audit verify`", f"{verify:.2f} s", "≤ 2 s", verify <= 2)
        with dashboard() as url, browsing(url) as page:
            times = {}
            for number, view in enumerate([*views(first, conflict), "decisions?q=refunds", f"audit?decision={first}"]):
                loads = []
                for _ in range(3):
                    page.goto("about:blank")
                    loads.append(seconds(partial(page.show, view)))
                times[view.replace(first, "ID").replace(conflict, "ID")] = statistics.median(loads)
                for folder in sys.argv[1:]:
                    page.screenshot(path=f"{folder}/large-{number:02}.png")
                    print(view, loads)
            slowest = max(times, key=times.get)
            result = f"median {ms(statistics.median(times.values()))}; slowest {ms(times[slowest])} (`{slowest}`)"
            report.row(f"Loading each of {len(times)} views in a fresh tab", result, "≤ 1 s", times[slowest] <= 1)

            page.show("overview")
            agent, delays = AgentCall("bench", "bench", "", ()), []
            for number in range(7):
                made = saved_id(box.call(AddDecision(f"Rule{number} holds"), agent=agent))
                page.wait_for_timeout(1000)
                box.call(ReviewDecision(made, (Contradiction(first, f"Clash number {number}"),)), agent=agent)
                delays.append(seconds(page.get_by_text(f"Clash number {number}").wait_for))
            report.row(
                "A new conflict appearing on the overview",
                f"{ms(statistics.median(delays))}; slowest {ms(max(delays))}",
                "≤ 1 s",
                max(delays) <= 1,
            )
            assert page.faults == [], page.faults
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
