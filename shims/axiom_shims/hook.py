"""The script that hooks run: `python -I -S -Xutf8 hook.py SOCKET HOST MOMENT`.

Python compiles a script at every run, and caches only what it imports. So the work is in `relay.py`, and
this file has no f-string, which is slow to compile. `-Xutf8` spares Python a look at the locale.
"""

import posix
import sys

if __name__ == "__main__":
    try:
        # Found in its own folder, `relay` spares Python the package and a listing of all that is installed beside that.
        sys.path += [__file__.rsplit("/", 1)[0], __file__.rsplit("/", 2)[0]]
        from relay import relay  # type: ignore[import-not-found]

        code = relay(*sys.argv[1:4])
    except Exception as error:  # Some hosts block the tool on any failure, so a bug here must not look like one.
        print("axiom: the hook failed:", repr(error), file=sys.stderr, flush=True)
        code = 0
    posix._exit(code)  # Skips the interpreter's teardown, which costs more than the exchange.
