"""Run a command on a pseudo-terminal."""

import contextlib
import os
import pty
import subprocess
import sys


def on_terminal(*command, typed=""):
    """Everything that the command drew, escape codes included."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "110"}
    controlled = [sys.executable, "-c", "import os, sys; os.login_tty(os.dup(0)); os.execvp(sys.argv[1], sys.argv[1:])"]
    with subprocess.Popen([*controlled, *command], stdin=theirs, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        os.write(ours, typed.encode())
        chunks = []
        with contextlib.suppress(OSError):  # Linux reports the end of output as an error.
            while chunk := os.read(ours, 65536):
                chunks.append(chunk)
    os.close(ours)
    return b"".join(chunks).decode()
