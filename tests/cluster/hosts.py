"""Machines for tests: each has its own processes, network, /tmp and home, and no way out.

`ray stop` kills every Ray process that it can see, so no test runs it anywhere else.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
HOME = "/tmp/home"
SUBNET = "10.77.0"
PROGRAMS = f"{Path(sys.executable).parent}:/usr/sbin:/usr/bin:/sbin:/bin"

# The first process of a host. It lasts until its input closes, as it does if the test is killed.
BOOT = r"""
set -e
disk=$1; shift
for kept; do mkdir -p "$disk/${kept#/tmp/}"; mount --rbind "$kept" "$disk/${kept#/tmp/}"; done
mount --rbind "$disk" /tmp
for folder in /dev/shm /run /var/log; do mount -t tmpfs none $folder; done
for file in /tmp/etc/*; do mount --bind $file ${file#/tmp}; done
mkdir /run/sshd
ip link set lo up
echo booted
cat >/dev/null
"""


def wait_for(condition, what, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.1)
    return found


def _hold(*command):
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert process.stdout.readline() == "booted\n"
    return process


class Network:
    """A switch in a namespace of its own."""

    def __init__(self, folder):
        self.folder, self.hosts = folder, []
        switch = "ip link add switch type bridge && ip link set switch up && echo booted && cat"
        self._process = _hold("unshare", "--net", "sh", "-c", switch)

    def add(self, name):
        host = Host(self.folder / name, f"{SUBNET}.{10 + len(self.hosts)}")
        self.hosts.append(host)
        self._ip(f"link add name {name} type veth peer name eth0 netns {host.pid}")
        self._ip(f"link set dev {name} master switch up")
        # Ray finds its own address by the default route. Nothing is at the other end.
        host.run(
            f"ip address add {host.ip}/24 dev eth0 && ip link set eth0 up"
            f" && ip route add default via {SUBNET}.254"
        )
        return host

    def close(self):
        for host in self.hosts:
            host.kill()
        self._process.communicate()

    def _ip(self, arguments):
        inside = ["nsenter", "--net", f"--target={self._process.pid}"]
        subprocess.run([*inside, "ip", *arguments.split()], check=True)


class Host:
    def __init__(self, disk, ip):
        self.disk, self.ip, self.home = disk, ip, disk / "home"
        self.environment = {"HOME": HOME, "PATH": PROGRAMS, "AUGBENCH_OFFLINE": "1"}
        # At Ray's usual low priority, workers would starve beside other tests.
        self.environment["RAY_worker_niceness"] = "0"
        self.home.mkdir(parents=True)
        self._write_etc()
        needed = {CHECKOUT, Path(sys.prefix), Path(sys.base_prefix)}
        kept = sorted(path for path in needed if path.is_relative_to("/tmp"))
        apart = ["--net", "--pid", "--mount", "--fork", "--mount-proc", "--kill-child"]
        self._process = _hold("unshare", *apart, "bash", "-c", BOOT, "boot", disk, *kept)
        self.pid = int(
            Path(f"/proc/{self._process.pid}/task/{self._process.pid}/children").read_text()
        )

    def start(self, command, **environment):
        inside = ["nsenter", "--net", "--pid", "--mount", f"--target={self.pid}"]
        return subprocess.Popen(
            [*inside, "bash", "-c", f"cd && {command}"],
            env=self.environment | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            text=True,
        )

    def run(self, command, status=0, **environment):
        return finish(self.start(command, **environment), status)

    def processes(self):
        listing = self.run("exec ps -e -o stat=,args=").splitlines()
        return [line.split(None, 1)[1] for line in listing[1:-1] if not line.startswith("Z")]

    def kill(self):
        if self._process.returncode is None:
            self._process.communicate()

    def _write_etc(self):
        users = [
            line for line in Path("/etc/passwd").read_text().splitlines() if line[:5] != "root:"
        ]
        files = {
            "passwd": "\n".join([f"root:x:0:0::{HOME}:/bin/bash", *users, ""]),
            "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
            "hosts": f"127.0.0.1 localhost\n{self.ip} {os.uname().nodename}\n",
            "profile": "export AUGBENCH_OFFLINE=1\n",
        }
        (self.disk / "etc").mkdir()
        for name, text in files.items():
            (self.disk / "etc" / name).write_text(text)


def finish(process, status=0, seconds=900):
    output, _ = process.communicate(timeout=seconds)
    assert process.returncode == status, output
    return output


def missing(*programs):
    """Why hosts with these programs cannot be made here, if so."""
    for program in ("unshare", "nsenter", "ip", "ps", *programs):
        if not shutil.which(program, path=PROGRAMS):
            return f"{program} is not installed"
    if subprocess.run(["unshare", "--net", "--pid", "--mount", "--fork", "true"]).returncode:
        return "making namespaces needs root"
    return None
