import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from axiom_daemon.checks.parser import pool
from axiom_daemon.checks.parser.pool import CpuBudget, ParseFailed
from tests.support.sandbox import eventually

# tomllib takes minutes over a key with this many parts.
ENDLESS = ("manifests.dependencies", ("Cargo.toml", "a" + ".a" * 200_000 + " = 1"))
IMPORT_OS = [("os", 1, "import")]


def parse_an_import():
    return pool.run("source.imports", ("python", b"import os", 9), CpuBudget())


def parsers():
    found = []
    for child in psutil.Process().children():
        try:
            if "axiom_daemon.checks.parser" in child.cmdline():
                found.append(child)
        except psutil.NoSuchProcess:
            continue
    return found


@pytest.fixture(autouse=True)
def empty_pool(monkeypatch):
    monkeypatch.setattr(pool, "_failures", {})
    while pool._idle:
        pool._idle.pop().close()
    yield
    while pool._idle:
        pool._idle.pop().close()


def test_one_process_serves_job_after_job_and_is_replaced_if_killed():
    assert [parse_an_import(), parse_an_import()] == [IMPORT_OS, IMPORT_OS]
    (process,) = parsers()
    process.kill()
    assert parse_an_import() == IMPORT_OS


def test_an_idle_process_ends_and_leaves_no_zombie(monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 2)
    parse_an_import()
    (process,) = parsers()
    eventually(lambda: not psutil.pid_exists(process.pid))
    assert parse_an_import() == IMPORT_OS


def test_the_process_ends_with_its_pipe_and_imports_little():
    command = [sys.executable, "-X", "importtime", "-m", "axiom_daemon.checks.parser", "300", "1"]
    imported = subprocess.run(command, input="", capture_output=True, text=True, timeout=60, check=True).stderr
    assert [name for name in ("msgspec", "subprocess", "ast_grep_py", "axiom_client") if name in imported] == []


def test_a_job_does_not_wait_for_another_and_one_that_is_held_up_still_gets_its_result():
    parse_an_import()
    (process,) = parsers()
    os.kill(process.pid, signal.SIGSTOP)
    with ThreadPoolExecutor() as threads:
        try:
            held_up = threads.submit(parse_an_import)
            eventually(lambda: not pool._idle)
            assert parse_an_import() == IMPORT_OS
            with pytest.raises(TimeoutError):
                held_up.result(timeout=pool.JOB_CPU_SECONDS * 1.5)
        finally:
            os.kill(process.pid, signal.SIGCONT)
        assert held_up.result() == IMPORT_OS


def test_a_job_that_ran_out_of_time_is_not_run_again_and_uses_up_the_budget():
    budget = CpuBudget(pool.JOB_CPU_SECONDS * 1.5)
    for _ in range(2):
        with pytest.raises(ParseFailed, match="takes too long"):
            pool.run(*ENDLESS, budget)
    with pytest.raises(ParseFailed, match="used up the time"):
        pool.run("source.imports", ("python", b"import os", 9), budget)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_memory_is_limited():
    parse_an_import()
    assert parsers()[0].rlimit(psutil.RLIMIT_AS)[0] == 512 << 20


def test_a_process_that_cannot_start_is_a_failure_to_parse(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/nonexistent")
    with pytest.raises(ParseFailed, match="could not start"):
        parse_an_import()
