"""What a sync leaves in a box's home folder, for a guest that has no agent. The real agent's side runs here."""

import shutil
import sys
from types import SimpleNamespace

from gpubox.box import agent_channel
from gpubox.files.sync import listing, sending
from tests.rig.cache import ROOT


def fill(home, project):
    """Makes `home` anew, with the project and its git repository. `cp -a HOME/. ~` gives both to another user."""
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir(parents=True)
    command = ["env", f"HOME={home}", sys.executable, "-BES", str(ROOT / "provision/agent/sync.py")]
    agent = SimpleNamespace(sync=lambda talk, held: agent_channel.converse(command, talk))
    sending.send(agent, lambda: listing.files_of(str(project.resolve()), home), folder=project)
    shutil.rmtree(home / ".local/state/gpubox/project")
