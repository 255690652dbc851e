import os
import subprocess

from axiom_daemon.sessions.process import process_of
from axiom_daemon.sessions.table import SessionTable
from axiom_shims.location import Location


def test_a_killed_session_is_forgotten_and_an_idle_one_is_not():
    table, here = SessionTable(), Location("/project", "/project")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as host:
        processes = {"killed": process_of(host.pid), "idle": process_of(os.getpid())}
    for name, process in processes.items():
        table.get_or_add(name, "claude", here).process = process
    for session in table.in_project("/project"):
        session.active_at -= 3600
    table.get_or_add("new", "claude", here)
    assert [each.id for each in table.in_project("/project")] == ["idle", "new"]


def test_a_purge_erases_a_sessions_words_and_leaves_it_alive():
    table = SessionTable()
    table.get_or_add("working", "claude", Location("/project", "/project")).handoff.task = "Private"
    table.purge(None)
    assert (table.get("working").task, table.is_live(table.get("working"))) == ("", True)
