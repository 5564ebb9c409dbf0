"""One guest of the rig, on which each repository is installed in turn: by gpubox's own steps, or by hand."""

import os
import re
import shlex
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from uv import find_uv_bin

from bench.projects.repositories import Repository, interpreter
from gpubox import steps
from gpubox.planning.plan import Plan
from gpubox.steps import bundle
from tests.rig import synced
from tests.rig.box import Box
from tests.rig.cache import CACHE, conda
from tests.rig.guest import Guest

#: The caches of uv, of conda and of Python's bytecode. Between runs they lie here, and during one in the guest.
_KEPT = {name: CACHE.with_name("gpubox-projects") / name for name in ("cache", "conda", "bytecode")}
#: The cache of wheels is trimmed to this size before every third environment. One environment can add 7 GB.
_CACHE_BYTES = 16e9
_ON_BOX = Path(__file__).with_name("on_box")
_USERS_TOOLS = "build-essential git libgl1 libglib2.0-0 libsm6 libxrender1 libsndfile1 ffmpeg"
_INSTALL = ("python", "cuda", "cudnn", "framework", "packages")
#: Every environment has the same path and the same files from uv's cache, so they can share their bytecode.
_BYTECODE = 'import sys; sys.pycache_prefix = "/opt/gpubox/bytecode"; sys.dont_write_bytecode = False'
_NO_DRIVER = r"lib(cuda|nvidia-ml)\.so\.1: cannot open|no NVIDIA driver|0 active drivers"
_CALL = "HF_HUB_OFFLINE=1 WANDB_MODE=disabled NO_ALBUMENTATIONS_UPDATE=1 MPLBACKEND=agg timeout 600"


class Failed(Exception):
    """Its argument is the reason, on one line."""


class _Guest(Guest):  # type: ignore[misc]
    """Its wheels stay out of the cache that the tests' guests share. It starts with links to those."""

    def _borrow_wheels(self) -> None:
        super()._borrow_wheels()
        for name, folder in _KEPT.items():
            if folder.exists():
                shutil.rmtree(self.root / "opt/gpubox" / name, ignore_errors=True)
                folder.rename(self.root / "opt/gpubox" / name)

    def _return_wheels(self) -> None:
        for name, folder in _KEPT.items():
            folder.parent.mkdir(exist_ok=True)
            if (self.root / "opt/gpubox" / name).exists() and not folder.exists():
                (self.root / "opt/gpubox" / name).rename(folder)


class _Box(Box):  # type: ignore[misc]
    def new_guest(self, *arguments: object) -> Guest:
        return _Guest(*arguments)


@contextmanager
def started(folder: Path) -> Iterator["Machine"]:
    with closing(_Box(folder, "ubuntu-24.04")) as box:
        yield (machine := Machine(box))
        machine.clear()


class Machine:
    def __init__(self, box: Box) -> None:
        self.box, self.log, self._cleared = box, "", 0
        box.guest.write({f"/opt/judge/{file.name}": file.read_text() for file in _ON_BOX.glob("*.py")})
        variables = {name: value for name, value in os.environ.items() if name.endswith("_proxy")}
        # Some packages compute as they are imported, and JAX's CUDA plugin finds no GPU here.
        variables["JAX_PLATFORMS"] = "cpu"
        box.guest.write({"/etc/environment": "".join(f"{name}={value}\n" for name, value in variables.items())})
        shutil.copy(find_uv_bin(), box.guest.root / "opt/judge/uv")
        # The stand-ins for Ubuntu's packages are empty, and some have the names of real libraries.
        box.guest.run("rm /etc/apt/sources.list.d/stand-in.list")
        box.up(box.plan(framework="none"), until="base")
        # The guest is a Debian, whose own Python 3.11 the steps must not find: Ubuntu 24.04 has none.
        box.guest.run("cd /usr/bin && mv python3.11 python3-debian && ln -sf python3-debian python3")

    def install(self, plan: Plan, project: Path) -> None:
        """NVIDIA's toolkit is not on a package registry, so a plan that has it is installed without it."""
        self._begin()
        synced.fill(self.box.guest.root / "opt/judge/home", project)
        self._ssh("cp -a /opt/judge/home/. ~")
        for name in (name for name in _INSTALL if name in steps.graph(plan)):
            step = steps.step(name, plan, self.box.facts)
            self._step(replace(step, values=step.values | ({"CUDA_HOME": ""} if name == "cuda" else {})))
        self._share_bytecode()

    def prove(self, plan: Plan) -> None:
        """The proof's step, less its training, which needs a GPU."""
        step = steps.step("proof", plan, self.box.facts)
        step = replace(step, files=step.files | {"proof.py": "print('proof: {}')"})
        self.box.guest.run("rm -f /var/log/gpubox/proof.log")
        start = len(self.log)
        try:
            self._step(step)
        except Failed:
            if not re.search(_NO_DRIVER, self.log[start:]):
                raise
            with self._stubs_of_driver():
                self._step(replace(step, values=step.values | {"GPUS": "0"}))

    @contextmanager
    def _stubs_of_driver(self) -> Iterator[None]:
        """NVIDIA's own, which let a library that links the driver load, and which find no GPU."""
        prefix = conda("driver-stubs", "cuda-driver-dev_linux-64=12.9", "cuda-nvml-dev=12.9")
        names = ("libcuda.so", "libnvidia-ml.so")
        copies = {name: self.box.guest.root / f"usr/lib/x86_64-linux-gnu/{name}.1" for name in names}
        try:
            for name, copy in copies.items():
                shutil.copy(prefix / "targets/x86_64-linux/lib/stubs" / name, copy)
            yield
        finally:
            for copy in copies.values():
                copy.unlink(missing_ok=True)

    def install_by_hand(self, repository: Repository, project: Path, python: str) -> None:
        """With the versions of its lock file, if it has one, and with the OS's compiler and libraries in place."""
        self._begin()
        shutil.copytree(project, self.box.guest.root / "opt/judge/home/project", symlinks=True)
        self._ssh("sudo chmod -R a+rX /opt/judge/home && cp -a /opt/judge/home/project ~")
        install = f"sudo apt-get update && sudo apt-get install -y --no-install-recommends {_USERS_TOOLS}"
        self._ssh(f"dpkg -s {_USERS_TOOLS} || {{ {install}; }}")
        uv = "SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt UV_CACHE_DIR=/opt/gpubox/cache timeout 300 /opt/judge/uv"
        self._ssh(f"{uv} venv -p {interpreter(python)} /opt/gpubox/envs/own && ln -sfn envs/own /opt/gpubox/env")
        names = [pin.partition("==")[0] for pin in repository.pins]
        pins = [pin for pin, name in zip(repository.pins, names, strict=True) if names.count(name) == 1]
        self._ssh(f"printf '%s\\n' {shlex.join(pins)} >/tmp/pins.txt")
        command = f"{uv} pip install -p /opt/gpubox/env {repository.by_hand}"
        # A user does without a lock that is out of date.
        self._ssh(f"cd project && {{ {command} -c /tmp/pins.txt{f' || {command}' if pins else ''}; }}")
        self._share_bytecode()

    def call(self, repository: Repository) -> None:
        self._python(f"/opt/judge/calls.py {' '.join(repository.calls)}")
        if repository.origin and repository.own_modules:
            self._python(f"-c 'import {', '.join(repository.own_modules)}'", folder="project")

    def check_soundness(self, repository: Repository, capability: str) -> None:
        self._python(f"/opt/judge/soundness.py {repository.framework} {capability}")

    def _python(self, arguments: str, folder: str = '"$(mktemp -d)"') -> None:
        self._ssh(f"cd {folder} && PATH=/opt/gpubox/env/bin:$PATH {_CALL} python {arguments}")

    def clear(self) -> None:
        self.box.guest.run(
            "cd /opt/gpubox && rm -rf env envs programs cache/.tmp* /tmp/tmp.* /opt/judge/home "
            "/home/*/{project,.local/state/gpubox/git} "
            f"/var/lib/gpubox/steps/{{{','.join(_INSTALL)},proof}}"
        )
        self._cleared += 1
        if isinstance(self.box, _Box) and self._cleared % 3 == 1:
            self._trim_cache()

    def _begin(self) -> None:
        self.log = ""
        self.clear()

    def _trim_cache(self) -> None:
        """Removes the unpacked wheels that were linked into an environment longest ago. uv fetches them again."""
        cache = self.box.guest.root / "opt/gpubox/cache"
        command = [
            "find",
            str(cache),
            "-path",
            f"{cache}/archive-*",
            "-type",
            "f",
            "-links",
            "1",
            "-printf",
            r"%s %C@ %P\n",
        ]
        sizes, times = Counter[str](), dict[str, float]()
        for line in subprocess.run(command, capture_output=True, text=True).stdout.splitlines():
            size, time, path = line.split(" ", 2)
            wheel = "/".join(path.split("/")[:2])
            sizes[wheel] += int(size)
            times[wheel] = float(time)
        excess = sizes.total() - _CACHE_BYTES
        for wheel in sorted(times, key=times.__getitem__):
            if excess > 0:
                shutil.rmtree(cache / wheel)
                excess -= sizes[wheel]

    def _share_bytecode(self) -> None:
        self._ssh(f"cd /opt/gpubox/env/lib/python3.*/site-packages && echo {shlex.quote(_BYTECODE)} >0-bytecode.pth")

    def _step(self, step: steps.Step) -> None:
        done = self.box.ssh("bash -s", bundle.pack(step, []).text)
        self.log += done.stdout + done.stderr
        if done.returncode:
            self.log += self.box.guest.run(f"tail -n 150 /var/log/gpubox/{step.name}.log")
            raise Failed("; ".join(re.findall(r"(?m)^failed: (.*)", done.stdout)) or _reason(done.stdout))

    def _ssh(self, command: str) -> None:
        done = self.box.ssh(command)
        self.log += f"$ {command[:300]}\n{done.stderr}"
        if done.returncode:
            raise Failed(_reason(done.stderr) or f"It ended with status {done.returncode}.") from OSError(done.stderr)


def _reason(output: str) -> str:
    """uv's error, or the last exception."""
    of_uv = re.search(r"(?ms)^\s*(?:error:|×) (.*)", output)  # noqa: RUF001
    exceptions = re.findall(r"(?m)^[\w.]*(?:Error|Exception|Exit|Found)\b.*(?:\n.*)?", output)
    return " ".join((of_uv[1] if of_uv else exceptions[-1] if exceptions else output[-300:]).split())[:300]
