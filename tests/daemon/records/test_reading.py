import os

import pytest

from axiom_daemon.records.reading import relative_to


@pytest.mark.parametrize("root", ["/p", "/"])
@pytest.mark.parametrize(
    "path", ["/p", "/p/", "/p/a/b", "/p/a/.", "/p/a/", "/p/a/../.env", "/p/../q", "/p//a", "/pq/a"]
)
def test_a_relative_path_is_what_the_library_gives(root, path):
    assert relative_to(root, path) == os.path.relpath(path, root)
