"""Run a shell script beside a real `systemd --user`, in namespaces of its own."""

SYSTEMD = "/lib/systemd/systemd"
_SET_UP = f"""
set -eu
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /sys/fs/cgroup
export XDG_RUNTIME_DIR=/run/user/0
mkdir -p /run/systemd/system "$XDG_RUNTIME_DIR" ~/.config/systemd/user/axiomd.service.d
printf '[Service]\\nKillMode=process\\n' > ~/.config/systemd/user/axiomd.service.d/test.conf
own=$(sed -n 's/^[0-9]*:name=systemd://p; s/^0:://p' /proc/self/cgroup | head -1)
for group in "" init.scope app.slice app.slice/axiomd.socket app.slice/axiomd.service; do
    mkdir -p "/sys/fs/cgroup/systemd/$own/$group"
    : > "/sys/fs/cgroup/systemd/$own/$group/cgroup.procs"
done
{SYSTEMD} --user --log-target=console > ~/systemd.log 2>&1 &
for _ in $(seq 200); do systemctl --user show-environment >/dev/null 2>&1 && break; sleep 0.1; done
trap 'cat ~/systemd.log >&2' EXIT
"""


def beside_systemd(box, script):
    return box.run("unshare", "-Urmpnf", "--mount-proc", "--kill-child", "sh", "-c", _SET_UP + script, timeout=180)
