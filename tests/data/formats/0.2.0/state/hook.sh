# Written by Axiom, and read by the hook entries in each agent's configuration.
# ["0.2.0", "/tmp/axiom-fixture/installation/packages/axiom_shims/__init__.py", "/tmp/axiom-fixture/installation/bin/python"]
if [ -x /tmp/axiom-fixture/installation/bin/python ] && [ -r /tmp/axiom-fixture/installation/packages/axiom_shims/hook.py ]; then
    if [ "$1" = axiomd ]; then shift; exec /tmp/axiom-fixture/installation/bin/python -E -P -Xutf8 -m axiom_daemon "$@"; fi
    if [ "$1" = axiomctl ]; then shift; exec /tmp/axiom-fixture/installation/bin/python -E -P -m axiom_client.cli "$@"; fi
    exec /tmp/axiom-fixture/installation/bin/python -I -S /tmp/axiom-fixture/installation/packages/axiom_shims/hook.py /tmp/axiom-fixture/home/.local/state/axiom/daemon.sock "$@"
fi
