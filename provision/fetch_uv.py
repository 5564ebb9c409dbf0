"""Unpacks uv's programs from its wheel. It needs no pip, so it does not wait for apt to install one.

Usage: python fetch_uv.py INDEX VERSION SHA256 FOLDER
It ends with 3 if the wheel's checksum is wrong. After any other failure, pip may still succeed.
"""

import configparser
import gzip
import hashlib
import html
import io
import os
import re
import sys
import zipfile
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import Request, urlopen

WRONG_CHECKSUM = 3
#: pip's options that say where packages come from, or how to get there. urllib obeys https_proxy and no_proxy itself.
_ROUTES = re.compile(r"index|pypi|find.links|proxy|cert|trusted")
_SECONDS = 15


def pip_files() -> list[Path]:
    """By the page "Configuration" of pip's manual."""
    home, variables = Path.home(), os.environ
    folders = [*(variables.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":"), variables.get("XDG_CONFIG_HOME")]
    files = [Path(folder or home / ".config", "pip/pip.conf") for folder in folders]
    files += [Path("/etc/pip.conf"), home / ".pip/pip.conf", Path(sys.prefix, "pip.conf")]
    return files + [Path(name) for name in filter(None, [variables.get("PIP_CONFIG_FILE")])]


def pip_routes() -> list[str]:
    """The names of those of pip's settings that only pip can follow."""
    settings = configparser.RawConfigParser()
    settings.read(pip_files())
    names = [name for section in settings.values() for name in section]
    # The step sets PIP_CERT and SSL_CERT_FILE to the same file.
    names += [name for name in os.environ if name.startswith("PIP_") and name != "PIP_CERT"]
    return [name for name in names if _ROUTES.search(name.lower())]


def get(url: str) -> tuple[str, bytes]:
    """The address that answered, and its content."""
    with urlopen(
        Request(url, headers={"Accept": "text/html, */*;q=0.1", "Accept-Encoding": "gzip"}), None, _SECONDS
    ) as answer:
        content = answer.read()
        return answer.url, gzip.decompress(content) if answer.headers["Content-Encoding"] == "gzip" else content


def main(index: str, version: str, sha256: str, folder: str) -> None:
    if routes := pip_routes():
        sys.exit(f"pip has settings of its own: {', '.join(routes)}")
    url, page = get(f"{index.rstrip('/')}/uv/")
    link = re.search(
        rf'href="([^"]*\buv-{re.escape(version)}-py3-none-manylinux[\w.]*_x86_64\.whl[^"]*)"', page.decode()
    )
    if not link:
        sys.exit(f"The index lists no wheel of uv {version}.")
    _, wheel = get(urljoin(url, html.unescape(link[1])))
    if (found := hashlib.sha256(wheel).hexdigest()) != sha256:
        print(f"The wheel has the SHA-256 {found}.")
        sys.exit(WRONG_CHECKSUM)
    Path(folder).mkdir(parents=True)
    with zipfile.ZipFile(io.BytesIO(wheel)) as archive:
        # Once uv runs, both count as installed.
        for name in ("uvx", "uv"):
            Path(folder, name).write_bytes(archive.read(f"uv-{version}.data/scripts/{name}"))
            Path(folder, name).chmod(0o755)


if __name__ == "__main__":
    main(*sys.argv[1:])
