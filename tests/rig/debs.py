"""Builds small Debian packages, and a repository of them."""

import hashlib
import subprocess
import tempfile
from pathlib import Path


def compile_c(source, *options):
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "out"
        subprocess.run(["gcc", "-x", "c", "-", "-o", output, *options], input=source, text=True, check=True)
        return output.read_bytes()


def kernel_module(version):
    """A file from which the real modinfo reads this version."""
    return compile_c(f'__attribute__((section(".modinfo"))) const char info[] = "version={version}";', "-c")


def write_tree(root, files):
    """A value is a file's content, or a Path for a symbolic link."""
    for name, content in files.items():
        path = root / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            path.chmod(0o755 if path.read_bytes().startswith((b"#!", b"\x7fELF")) else 0o644)


def package(folder, name, version, files=None, depends="", postinst=None):
    control = f"Package: {name}\nVersion: {version}\nArchitecture: amd64\nMaintainer: rig\nDescription: stand-in\n"
    control += f"Depends: {depends}\n" if depends else ""
    scripts = {"DEBIAN/postinst": f"#!/bin/sh\nset -e\n{postinst}\n"} if postinst else {}
    folder.mkdir(parents=True, exist_ok=True)
    deb = folder / f"{name}_{version}.deb"
    with tempfile.TemporaryDirectory() as root:
        write_tree(Path(root), {"DEBIAN/control": control, **scripts, **(files or {})})
        Path(root).chmod(0o755)
        subprocess.run(["dpkg-deb", "-Zgzip", "--build", root, deb], check=True, stdout=subprocess.DEVNULL)
    checksum = hashlib.sha256(deb.read_bytes()).hexdigest()
    with (folder / "Packages").open("a") as index:
        index.write(f"{control}Filename: ./{deb.name}\nSize: {deb.stat().st_size}\nSHA256: {checksum}\n\n")
    return deb
