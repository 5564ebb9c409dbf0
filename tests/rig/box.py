"""A guest with keys, standing for a user's own machine. It runs steps over OpenSSH, as the engine would."""

import secrets
import subprocess

from gpubox import steps
from gpubox.core import paths
from gpubox.core.keys import KeyPair
from gpubox.planning.plan import make_plan
from gpubox.settings.parse import parse
from gpubox.steps import bundle
from gpubox.steps.cloud_init import LOGIN, cloud_config
from tests.rig.guest import Guest, Hardware, wait_for

#: Every file's size, mode, owner and time of change, less logs, caches, and the runner's and the watcher's books.
_SNAPSHOT = r"""
find / /data -xdev \( -path /var/log -o -path /var/cache -o -path /var/tmp -o -path /tmp \
  -o -path /var/lib/gpubox/steps -o -path /var/lib/gpubox/unproven -o -path /var/lib/apt/lists \
  -o -path /var/lib/systemd \
  -o -path /opt/gpubox/cache -o -path /etc/rig -o -path /data/.gpubox -o -name 'rpmdb.sqlite-*' \) -prune \
  -o ! -type d -printf '%p %s %m %U %T@\n' 2>/dev/null
awk '{ print $2 }' /proc/mounts | grep -v ^/run
"""


#: The statuses of ssh, of the runner and of a signal.
_CUT_OFF = (255, 75, 129, 137, 143)


class Box:
    #: How long a boot may take.
    patience = 120

    def __init__(self, folder, os_name="debian-12", before_boot=None, **hardware):
        self.folder = folder / secrets.token_hex(3)
        login, self.host_key = KeyPair.new(), KeyPair.new()
        self.key_file = self.folder / "my key"
        paths.write_private(self.key_file, login.private)
        paths.write_private(self.folder / "known_hosts", f"box {self.host_key.public}\n")
        self.facts = steps.MachineFacts(LOGIN, (login.public,))
        self.guest = self.new_guest(cloud_config(login.public, self.host_key), os_name, Hardware(**hardware))
        try:
            if before_boot:
                before_boot(self.guest)
            self.guest.start()
            self.wait()
        except BaseException:
            self.close()
            raise

    def new_guest(self, user_data, os_name, hardware):
        return Guest(user_data, os_name, hardware)

    def close(self):
        self.guest.remove()

    def wait(self):
        wait_for(lambda: self.ssh("test -e /run/cloud-init/result.json").returncode == 0, "SSH", self.patience)

    def ssh_command(self, *more):
        options = ["HostKeyAlias=box", f"UserKnownHostsFile={self.folder}/known_hosts", "BatchMode=yes"]
        options += ["ConnectTimeout=60", "ServerAliveInterval=20"]
        words = ["ssh", "-F", "none", "-i", self.key_file, "-p", str(self.guest.port), *(f"-o{o}" for o in options)]
        return [*words, *more, f"{LOGIN}@127.0.0.1"]

    def ssh(self, command, stdin=""):
        return subprocess.run([*self.ssh_command(), command], input=stdin, capture_output=True, text=True)

    def plan(self, **settings):
        own = {} if "cloud" in settings else {"cloud": "host", "address": "127.0.0.1", "user": LOGIN}
        return make_plan(parse(own | settings), self.folder)

    def attempt(self, plan, name, cudnn=None):
        packed = bundle.pack(steps.step(name, plan, self.facts, cudnn), steps.followers(plan, name))
        return self.ssh("bash -s", packed.text)

    def step(self, plan, name, ok=True, cudnn=None):
        """Like the engine, it connects again when a reboot cuts the step off."""
        result, printed = self.attempt(plan, name, cudnn), ""
        while result.returncode in _CUT_OFF and name == "rebooted":
            printed += result.stdout
            self.wait_for_reboot()
            result = self.attempt(plan, name, cudnn)
        assert (result.returncode == 0) == ok, f"{name}: {printed}{result.stdout}{result.stderr}"
        return printed + result.stdout

    def wait_for_reboot(self):
        wait_for(lambda: self.ssh("test ! -e /run/gpubox/reboot-needed").returncode == 0, "the reboot", self.patience)

    def up(self, plan, until="services"):
        """Runs the steps in order, and returns what each printed."""
        names = list(steps.graph(plan))
        return {name: self.step(plan, name) for name in names[: names.index(until) + 1]}

    def start_driver(self, plan, ok=True):
        """Runs the driver's three steps, and returns what they printed."""
        return self.step(plan, "driver") + self.step(plan, "reboot") + self.step(plan, "rebooted", ok)

    def changes_on_second_run(self, plan, until="services"):
        """Takes the stamps away, so that every script really runs, and lists what then differs."""
        # Only the framework step waits for what the steps before it have begun.
        self.guest.run("cd /var/lib/gpubox && flock build-tools.lock true && flock precompile.lock true")
        runs = self.guest.step_runs()
        before = set(self.guest.run(_SNAPSHOT, check=False).splitlines())
        self.guest.run("rm -f /var/lib/gpubox/steps/*/stamp")
        printed = self.up(plan, until)
        assert all(self.guest.step_runs()[name] == runs[name] + 1 for name in printed)
        said = [line for text in printed.values() for line in text.splitlines() if line.startswith("changed")]
        return said + sorted(before ^ set(self.guest.run(_SNAPSHOT, check=False).splitlines()))
