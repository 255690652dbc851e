import os
import sys
from pathlib import Path

import psutil

from tests.support.sandbox import CELERY, REPOSITORY, SQLITE


def assert_tells_the_story(output):
    before, _, after = output.partition("\n6. ")
    assert "`total = float(plan.price) * months` breaks the required decision" in before
    assert before.count("Axiom stopped this.") == before.count("It goes ahead.") == 1
    assert "one writer lock" in before
    assert CELERY in before
    assert SQLITE in after.partition("\n7. ")[0]
    assert SQLITE in after.partition("\n7. ")[2]
    assert CELERY not in after


def test_a_built_wheel_runs_the_demo_and_leaves_nothing_behind(box):
    box.run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", box.folder, REPOSITORY)
    venv = box.folder / "venv"
    box.run(sys.executable, "-m", "venv", "--without-pip", venv)
    (wheel,) = box.folder.glob("*.whl")
    box.run(sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-deps", "--no-index", wheel)
    # Borrows the dependencies. A folder named in a .pth file does not have its own .pth files read, so not the checkout.
    (next(venv.glob("lib/*/site-packages")) / "borrowed.pth").write_text(str(Path(psutil.__file__).parents[1]))
    (scratch := box.folder / "tmp").mkdir()
    os.environ["TMPDIR"] = str(scratch)
    before = sorted(box.home.rglob("*"))

    assert_tells_the_story(box.run(venv / "bin/axiomctl", "demo").stdout)

    assert str(venv) in box.run(venv / "bin/python", "-c", "import axiom_daemon; print(axiom_daemon.__file__)").stdout
    assert sorted(box.home.rglob("*")) == before
    assert not list(scratch.glob("axiom-demo-*"))
    commands = (process.info["cmdline"] or [""] for process in psutil.process_iter(["cmdline"]))
    assert not [command for command in commands if Path(command[0]).is_relative_to(venv) and "--detach" not in command]
