"""What `cloud: local` needs of this computer."""

import os
import platform
import shutil
import socket
import subprocess
import sys
from pathlib import Path

from gpubox.errors import UserError

BOXES = Path("/var/lib/gpubox-local")
#: Holds a file for each container that is running.
RUNNING = Path("/run/gpubox-local")
#: What a cloud's image would come with.
IMAGE_PACKAGES = (
    "systemd,systemd-sysv,dbus,libpam-systemd,openssh-server,sudo,cloud-init,locales,ca-certificates,"
    "e2fsprogs,kmod,curl,git,rsync,less,xz-utils"
)


def as_root() -> list[str]:
    return [] if os.geteuid() == 0 else ["sudo", "-n"]


def require_linux() -> None:
    if sys.platform != "linux" or platform.machine() != "x86_64":
        raise UserError(
            "The local stack is a container, and needs Linux on x86-64.",
            "For a small box with no GPU quota needed, type: gpubox up -s aws-cpu",
        )


def missing_packages() -> list[str]:
    """By their names in Debian and Ubuntu."""
    found = {
        "systemd-container": shutil.which("systemd-nspawn"),
        "mmdebstrap": shutil.which("mmdebstrap"),
        "debian-archive-keyring": Path("/usr/share/keyrings/debian-archive-keyring.gpg").exists(),
        "openssh-client": shutil.which("ssh"),
    }
    return [package for package, present in found.items() if not present]


def require_support() -> None:
    require_linux()
    if missing := missing_packages():
        raise UserError(f"The local stack needs {', '.join(missing)}.", "'make up' installs them with apt.")
    if subprocess.run([*as_root(), "true"], capture_output=True).returncode:
        raise UserError("A container needs root, and sudo wants a password.", "Run 'sudo -v' first, or use 'make up'.")


def prepare() -> None:
    """Asks for the sudo password while there is still a terminal to ask on, and installs what is missing."""
    require_linux()
    sudo = as_root()[:1]
    if sudo and (not shutil.which("sudo") or subprocess.run(["sudo", "true"]).returncode):
        raise UserError("A container needs root, and sudo did not give it.", "Run this as a user who may use sudo.")
    if (missing := missing_packages()) and shutil.which("apt-get"):
        print(f"Installing {', '.join(missing)}.", flush=True)
        apt = [
            *sudo,
            "env",
            "DEBIAN_FRONTEND=noninteractive",
            "apt-get",
            "-qq",
            "-o",
            "DPkg::Lock::Timeout=300",
        ]
        subprocess.run([*apt, "update"], stdout=subprocess.DEVNULL)
        subprocess.run([*apt, "install", "-y", "--no-install-recommends", *missing], stdout=subprocess.DEVNULL)


def free_port() -> int:
    """One below the range that the kernel hands out, so that it is still free after a reboot."""
    for port in range(22200 + os.getpid() % 5000, 32000):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)):
                return port
    raise UserError("No port is free for the container's SSH.", "Stop something that listens on this machine.")
