"""A path in a rule or a ban, as an agent spells it."""

import pytest

from axiom_client.protocol.decisions import Forbids
from axiom_client.protocol.tools import AddRule


@pytest.mark.parametrize("glob", ["./gen/**", "./gen/", "./gen/a.py", "{root}/gen/**"])
@pytest.mark.parametrize("kind", ["rule", "decision"])
def test_a_path_from_the_dot_or_from_the_disks_root_binds(axiom, kind, glob):
    globs = (glob.format(root=axiom.project),)
    if kind == "rule":
        axiom.tool(AddRule("It is generated.", read_only=globs))
    else:
        axiom.add("Leave generated code alone", enforcement="required", forbids=Forbids(paths=globs))
    writes = [{"file_path": str(axiom.project / name), "content": "x"} for name in ("gen/a.py", "src/a.py")]
    assert [axiom.before("Write", write).verdict for write in writes] == ["deny", "pass"]
