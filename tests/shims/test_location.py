"""Finding a folder's checkout from git's own files."""

import itertools
import os
from concurrent.futures import ThreadPoolExecutor

from axiom_shims.location import checkout_at
from axiom_shims.spelling import real_path


def test_a_pipe_in_place_of_one_of_gits_files_is_not_waited_on(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git/HEAD").write_text("ref: refs/heads/main\n")
    os.mkfifo(tmp_path / ".git/commondir")
    with ThreadPoolExecutor() as pool:
        try:
            assert pool.submit(checkout_at, str(tmp_path)).result(timeout=10).project == str(tmp_path)
        finally:  # Frees a reader that waits.
            os.close(os.open(tmp_path / ".git/commondir", os.O_RDWR))


def test_a_real_path_is_what_the_library_gives(tmp_path, monkeypatch):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "link").symlink_to("a/b")
    (tmp_path / "a/gone").symlink_to("nowhere")
    monkeypatch.chdir(tmp_path)
    for names in itertools.product(["a", "b", "link", "gone", ".", "..", ""], repeat=3):
        for path in (f"{tmp_path}/{'/'.join(names)}", "/".join(names)):
            assert real_path(path) == os.path.realpath(path)
