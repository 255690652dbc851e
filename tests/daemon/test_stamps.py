import time

from axiom_daemon.guard.made_files import MadeFiles
from axiom_daemon.stamps import file_time, is_touched_since
from axiom_shims.location import Location
from tests.daemon.shell.test_walk import activity


def test_a_file_written_just_after_a_moment_is_touched_since(tmp_path):
    for number in range(2000):
        moment = file_time()
        (tmp_path / f"{number}.py").touch()
        assert is_touched_since(str(tmp_path), f"{number}.py", moment)


def test_a_command_has_made_its_file_however_far_the_clock_of_files_lags(box, monkeypatch):
    real_time = time.time
    monkeypatch.setattr(time, "time", lambda: real_time() + 1)
    root = str(box.project)
    made_files = MadeFiles("s1", Location(root, root, None))
    made_files.note_call(activity("./generate.py"), "call")
    made = box.write("generated/a.py", "x")
    made_files.note_end("call")
    assert made_files.has_made(str(made))
