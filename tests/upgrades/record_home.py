"""Has a release's own commands use a box that really boots, and packs what they leave, for test_homes.py.

The box is a spot machine in one of `regions`, with a project, a budget and a results bucket. Job 1 has succeeded and
job 2 has failed. The cloud took the box while job 3 ran and job 4 waited, and `gpubox watch` has looked at it once.

    computer/    GPUBOX_HOME, with the private state and its passphrase, and the user's own files of the project
    data/        the job records, the project and the meter, from the box's /data
    bucket/      the results bucket
    cloud.json   the calls that made the box, for replay.py

The keys and the passphrase in it were made for this recording, and open nothing else. The state's secrets stay
encrypted, except for the steps' scripts.
"""

import base64
import io
import json
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

from tests.rig.cache import CACHE, ROOT
from tests.rig.guest import wait_for
from tests.upgrades.home import IMAGE, STEP, USER_FOLDER, new_bucket, plain_pulumi, serve_image, use_private_state
from tests.upgrades.listen import images_in, needed

_OS = "debian-12"
#: The disks go on using up the budget for as long as the recording is kept. This one lasts for centuries.
_SHARED = {"os": _OS, "spot": True, "dataDiskGb": 32, "project": "code", "budget": 50_000}
SETTINGS = {
    "aws": {
        "size": "m6i.large",
        "fallback": [{"size": "m7i.large"}],
        "regions": ["us-west-2"],
        "framework": "jax",
    },
    "azure": {
        "size": "Standard_D2s_v5",
        "fallback": [{"size": "Standard_D4s_v5"}],
        "regions": ["westus2"],
        "container": IMAGE,
    },
}
_OWN_REGIONS = {"aws": "us-east-1", "azure": "eastus"}
#: The job "long" saves a checkpoint when the cloud takes the box, and can end only by going on from that.
_TRAINER = """
echo "training $1"
[ "$1" != broken ] || exit 3
if [ "$1" = long ] && [ ! -e model.txt ]; then
  trap 'printf "half, then " >model.txt; exit' TERM
  echo waiting
  while :; do sleep 1; done
fi
echo "trained $1" >>model.txt
"""
_ON_DATA = (".gpubox/meter-*", "home/gpubox/project", "home/gpubox/.local/state/gpubox")
#: Downloads, and Pulumi's checksums and copies of earlier states.
_LEFT_OUT = shutil.ignore_patterns("images", "conda", "backups", "history", "*.bak", "*.attrs")
_REGISTRIES = r"pypi\.org|pythonhosted\.org|anaconda\.org|debian\.org|npmjs\.org"


def record_home(project, calls, cleanup):
    cloud, folder = project.cloud, project.root.parent
    use_private_state(project)
    bucket, packed = new_bucket(project, cleanup), folder / "recording"
    (project.root / "code").mkdir()
    (project.root / "code/train.sh").write_text(_TRAINER)
    project.set(results=bucket.setting, **_SHARED, **SETTINGS[cloud.name])
    if cloud.name == "aws":
        _leave_a_destroyed_box(project)
        calls.clear()
        (project.root / "code/requirements.txt").write_text("tqdm\n")
        with plain_pulumi(project):
            project.init().pulumi("config", "set", "--secret", "--path", "env.TOKEN", "the rig's token")
    else:
        serve_image(folder, cleanup, "the recorded image")

    cloud.market.regional_limits[_OWN_REGIONS[cloud.name]] = dict.fromkeys(cloud.market.limits, 0)
    project.gpubox("up", "--yes", "--beside", "0123456789")
    launch = list(calls)
    (box_folder,) = project.home.glob("boxes/*")
    box_id = box_folder.name.rpartition("-")[2]
    project.run(".venv/bin/gpubox", "gpus", "--cloud", cloud.name, "--region", *SETTINGS[cloud.name]["regions"])
    _run_jobs_until_the_notice(project, bucket, box_id)
    if cloud.name == "aws":
        project.gpubox("bench", "nbody", "--steps", "1")
    _copy_data(cloud.guest, packed / "data")
    cloud.spot_is_full = True
    cloud.evict(cloud.machine)
    assert "Others are tried from" in project.gpubox("watch", "--once")

    with plain_pulumi(project):
        decrypted = project.resources("--show-secrets")
    _copy_computer(project, packed / "computer", decrypted)
    for key, content in bucket.files().items():
        (packed / "bucket" / key).parent.mkdir(parents=True, exist_ok=True)
        (packed / "bucket" / key).write_bytes(content)
    made = {"boxId": box_id, "os": _OS, "images": images_in(launch), "calls": needed(launch, decrypted)}
    (packed / "cloud.json").write_text(json.dumps(made, indent=1))
    _refuse_traces(packed, decrypted, folder)
    return _archive(packed)


def _leave_a_destroyed_box(project):
    stack, settings = project.stack, project.file.read_text()
    project.switch_to("earlier", framework="none")
    project.gpubox("up", "--yes")
    _queue(project, "old")
    project.gpubox("jobs", "--wait")
    project.gpubox("stop")
    project.gpubox("destroy", "--yes", "--no-snapshot")
    project.stack = stack
    assert project.file.read_text() == settings


def _queue(project, name):
    project.gpubox("run", "-d", "--queue", "--name", name, "--keep", "model.txt", "--", "sh", "train.sh", name)


def _run_jobs_until_the_notice(project, bucket, box_id):
    for name in ("first", "broken", "long", "next"):
        _queue(project, name)
    wait_for(lambda: "waiting" in project.gpubox("logs", "long"), "the third job")
    project.gpubox("pull", "first")
    project.cloud.notices.add(project.cloud.machine)

    def is_saved():
        files = bucket.files()
        report = files.get(f"gpubox/{box_id}/box.json", b"")
        return f"gpubox/{box_id}/jobs/3/files/model.txt" in files and b'"interrupted"' in report

    wait_for(is_saved, "the checkpoint's copy")
    project.gpubox("status")


def _copy_data(guest, goal):
    goal.mkdir(parents=True)
    data = Path(f"/proc/{guest.init_pid()}/root/data")
    names = [path.relative_to(data) for pattern in _ON_DATA for path in data.glob(pattern)]
    subprocess.run(["cp", "-a", "--parents", *names, goal], cwd=data, check=True)


def _without_index(script):
    """The python step's values have the public index's address. Without it, that step installs uv with pip."""

    def blank(encoded):
        return base64.b64encode(re.sub(rb"(?m)^INDEX=.*", b"INDEX=", base64.b64decode(encoded[0]))).decode()

    return script | {"plaintext": re.sub(r"(?<=echo )\S+(?= \| base64 -d >values\.env)", blank, script["plaintext"])}


def _copy_computer(project, goal, decrypted):
    shutil.copytree(project.home, goal / project.home.name, ignore=_LEFT_OUT)
    own = goal / project.root.name
    shutil.copytree(project.root / "code", own / "code")
    (own / "stacks").mkdir()
    shutil.copy(project.file, own / "stacks")
    shutil.copy(project.root / "__main__.py", own)
    scripts = {r["urn"]: _without_index(r["inputs"]["stdin"]) for r in decrypted if r["type"] == STEP}
    for file in goal.glob("*/state/.pulumi/stacks/*/*.json"):
        state = json.loads(file.read_text())
        for resource in state["checkpoint"]["latest"].get("resources", []):
            # These name the files of the program and of Pulumi's SDK.
            for key in ("sourcePosition", "stackTrace"):
                resource.pop(key, None)
            # Pulumi also reads a secret that is not encrypted. In that form the scripts compress to a tenth.
            if script := scripts.get(resource["urn"]):
                resource["inputs"]["stdin"] = resource["outputs"]["stdin"] = script
        file.write_text(json.dumps(state, indent=4))
    for file in filter(Path.is_file, goal.rglob("*")):
        file.write_text(file.read_text().replace(str(project.root.parent), USER_FOLDER))


def _refuse_traces(packed, decrypted, folder):
    """A recording must not tell where it was made, not even in the state's secrets."""
    traces = "|".join([*(re.escape(str(path)) for path in (folder, ROOT, CACHE)), _REGISTRIES])
    texts = {file: file.read_text(errors="replace") for file in packed.rglob("*") if file.is_file()}
    texts["A secret"] = "\n".join(re.findall(r'"plaintext": .*', json.dumps(decrypted, indent=1)))
    for name, text in texts.items():
        found = re.search(traces, text)
        assert not found, f"{name} has: {text[max(0, found.start() - 80) : found.end() + 80]!r}"


def _archive(packed):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:xz") as archive:
        for part in sorted(packed.iterdir()):
            archive.add(part, part.name, filter=lambda entry: entry.replace(uname="", gname="", deep=False))
    return content.getvalue()
