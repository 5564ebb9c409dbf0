"""gpubox in an environment of its own, and the files of an earlier release."""

import io
import shutil
import site
import subprocess
import sys
import tarfile

from gpubox.catalog import tested
from gpubox.scaffold.wheel import stack_text
from tests.rig.cache import ROOT

UV = ROOT / ".venv/bin/uv"
RELEASE = "5fe6ced"


def run(*words, cwd=None):
    result = subprocess.run(words, cwd=cwd, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def install(requirement, folder, with_dependencies=False):
    """The gpubox command in a new environment. Unless told to install them, it borrows our dependencies."""
    run(UV, "venv", "-q", "--python", sys.executable, folder)
    options = [f"--exclude-newer={tested().cutoff}", *([] if with_dependencies else ["--no-deps"])]
    run(UV, "pip", "install", "-q", "--python", folder, requirement, *options)
    if not with_dependencies:
        # Python does not follow the .pth files of a folder that is added so, and one of those names the checkout.
        (packages,) = folder.glob("lib/*/site-packages")
        (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    return folder / "bin/gpubox"


def copy_checkout(folder):
    """The working tree, with no trace of anybody's stacks."""
    listing = subprocess.check_output(["git", "ls-files", "-coz", "--exclude-standard"], cwd=ROOT, text=True)
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for path in folder.glob("stacks/*.yaml"):
        path.write_text(stack_text(path) or "")
    return folder


def unpack_release(folder, commit=RELEASE):
    folder.mkdir(exist_ok=True)
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", commit, ":!tests"])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder)
    return folder
