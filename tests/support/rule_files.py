"""Rule files for tests, read in this process."""

from axiom_daemon.imports.rulefiles import read_checkout


def write_files(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def proposed(root, files):
    """The proposals from some files, or from the text of one `AGENTS.md`."""
    write_files(root, files if isinstance(files, dict) else {"AGENTS.md": files})
    return [proposal for from_file in read_checkout(str(root)).proposals.values() for proposal, _ in from_file]
