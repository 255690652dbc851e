"""Finding a folder's checkout from git's own files."""

import os
from concurrent.futures import ThreadPoolExecutor

from axiom_shims.location import checkout_at


def test_a_pipe_in_place_of_one_of_gits_files_is_not_waited_on(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git/HEAD").write_text("ref: refs/heads/main\n")
    os.mkfifo(tmp_path / ".git/commondir")
    with ThreadPoolExecutor() as pool:
        try:
            assert pool.submit(checkout_at, str(tmp_path)).result(timeout=10).project == str(tmp_path)
        finally:  # Frees a reader that waits.
            os.close(os.open(tmp_path / ".git/commondir", os.O_RDWR))
