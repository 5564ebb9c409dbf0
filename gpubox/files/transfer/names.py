"""Names for the box's files on a disk that cannot hold their own: Windows forbids many, and it and macOS merge some."""

import os
import re
import sys
import tempfile
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from gpubox.core.digest import digest

#: Stands for a byte that is not UTF-8.
_NO_TEXT = r"[\udc80-\udcff]"
#: From Microsoft's "Naming Files, Paths, and Namespaces". With a colon, a file would become a hidden part of another.
_DEVICE = r"^(?=(CON|PRN|AUX|NUL|COM[0-9¹²³]|LPT[0-9¹²³]|CONIN\$|CONOUT\$) *(\.|\Z))."
_FORBIDDEN = {"win32": rf'(?i)[<>:"|?*\\\x00-\x1f]|[. ]\Z|{_DEVICE}|{_NO_TEXT}', "darwin": _NO_TEXT}


def legal(name: str) -> str:
    """One part of a path, with each character that this system forbids there written as in a URL."""
    forbidden = _FORBIDDEN.get(sys.platform)
    return re.sub(forbidden, lambda found: f"%{ord(found[0]) & 255:02X}", name) if forbidden else name


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def are_one(folder: str, name: str, other: str) -> bool:
    """Whether two names would be one file there. The disk is asked, since a system may have disks of either kind."""
    if name == other or folded(name) != folded(other):
        return name == other
    existing = next(place for place in Path(folder, name).absolute().parents if place.is_dir())
    with suppress(OSError), tempfile.TemporaryDirectory(prefix=".gpubox-partial-", dir=existing) as trial:
        os.makedirs(os.path.join(trial, name))
        return os.path.exists(os.path.join(trial, other))
    return False


def renamed(folder: str, names: Collection[str]) -> dict[str, str]:
    """Those that need another name below the folder. A folder comes before what it holds."""
    bases, rivals = {name: legal(name.rpartition("/")[2]) for name in names if name}, defaultdict(list)
    is_legal = all(name.rpartition("/")[2] == base for name, base in bases.items())
    if is_legal and len(set(map(folded, bases))) == len(bases):
        return {}
    for name, base in bases.items():
        rivals[name.rpartition("/")[0], folded(base)].append(name)
    for group in (group for group in rivals.values() if len(group) > 1):
        # The same one keeps its name in every pull.
        keeper = max(group, key=lambda name: (name.endswith(bases[name]), name))
        if any(are_one(folder, bases[one], bases[other]) for one in group for other in group if one < other):
            for name in set(group) - {keeper}:
                stem, suffix = os.path.splitext(bases[name])
                bases[name] = f"{stem}~{digest(name.rpartition('/')[2])[:6]}{suffix}"
    found: dict[str, str] = {}
    for name, base in bases.items():
        parent, slash, _ = name.rpartition("/")
        if (new := found.get(parent, parent) + slash + base) != name:
            found[name] = new
    return found
