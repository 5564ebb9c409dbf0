"""A framework's modules are compiled ahead of its first import."""

import os
import subprocess
import sysconfig
import venv
from pathlib import Path

from gpubox.core import paths
from tests.rig.debs import write_tree

FILES = {
    "frame/__init__.py": "open('ran', 'w')\nimport os, helper\nfrom . import near\nfrom .deep.leaf import name\n"
    "try:\n    import frame.broken, missing\nexcept SyntaxError:\n    pass\ndef later():\n    import frame.unused\n",
    "frame/near.py": "",
    "frame/deep/__init__.py": "",
    "frame/deep/leaf.py": "from ..far import *\nname = 1\n",
    "frame/far.py": "import frame\n",
    "frame/broken.py": "print 'old'\n",
    "frame/unused.py": "",
    "helper.py": "",
}


def test_the_first_import_compiles_nothing_and_nothing_else_is_compiled_or_run(tmp_path):
    fetched, python = tmp_path / "fetched", tmp_path / "env/bin/python"
    venv.create(tmp_path / "env", symlinks=True)
    site = Path(sysconfig.get_path("purelib", "posix_prefix", {"base": tmp_path / "env"}))
    write_tree(fetched, FILES)

    def compiled():
        return {file.name.partition(".")[0] + file.parts[-3]: file.stat().st_ino for file in site.rglob("*.pyc")}

    subprocess.run([python, "-I", paths.provision() / "precompile.py", fetched, "frame"], cwd=tmp_path, check=True)
    before = compiled()
    assert len(before) == len(FILES) - 2
    assert not (tmp_path / "ran").exists()

    for name in FILES:
        os.link(fetched / name, site / name)
    subprocess.run([python, "-I", "-c", "import frame"], cwd=tmp_path, check=True)
    assert compiled() == before
