"""A job's code does not change under it, and its results do not change after it ends. The real agent runs them."""

import json
import os
import runpy
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

from gpubox.box import lookup
from gpubox.box.agent import AgentFailure
from gpubox.box.protocol import Job, Order
from gpubox.cli.main import app
from gpubox.core.errors import UserError
from gpubox.files import project_sync
from gpubox.jobs import logs, sweeps, waiting
from gpubox.providers.local.client import LocalClient
from gpubox.providers.local.spec import LocalSpec
from tests.rig.agent import GATE
from tests.rig.cache import ROOT
from tests.rig.windows import as_linux


@pytest.fixture(autouse=True)
def elsewhere(desk, monkeypatch):
    """Files are pulled to a folder outside the project."""
    monkeypatch.setattr(waiting, "_POLL_SECONDS", 0.1)
    monkeypatch.chdir(desk.place / "home")
    desk.write(["train.py"])


def jobs(*words):
    done = CliRunner().invoke(app, ["jobs", "--json", *words], catch_exceptions=False)
    return done.exit_code, {job["job"]: job for job in json.loads(done.stdout)["jobs"]}


def wait(*words):
    status, found = jobs("--wait", *words)
    return status, {number: job["status"] for number, job in found.items()}


def log(desk, number):
    return (desk.box.parent / f".local/state/gpubox/jobs/{number}/log").read_text().strip()


def go(desk):
    desk.write(["go"], desk.box.parent)


def pulled(desk, job):
    desk.gpubox("pull", str(job), "--to", folder := f"pulled-{time.monotonic_ns()}")
    return {path.name: path.read_text().strip() for path in Path(folder).rglob("[!.]*") if path.is_file()}


def test_a_plain_job_keeps_its_own_results_and_the_next_one_sees_them(desk):
    desk.gpubox("run", "--keep", "*.pt", "echo a >model.pt; echo a >first.pt")
    desk.gpubox("run", "--keep", "*.pt", "cat model.pt; echo b >model.pt")
    assert (pulled(desk, 1), pulled(desk, 2)) == ({"model.pt": "a", "first.pt": "a"}, {"model.pt": "b"})
    assert log(desk, 2) == "a" and (desk.box / "model.pt").read_text() == "b\n"


def test_plain_jobs_at_the_same_time_keep_their_own_results(desk):
    desk.gpubox("run", "-d", "--keep", "*.pt", f"echo a >model.pt; touch ~/saved; {GATE}")
    desk.gpubox("run", "--cwd", ".", "until [ -e saved ]; do sleep 0.02; done")
    desk.gpubox("run", "--keep", "*.pt", "echo b >model.pt; echo b >other.pt")
    go(desk)
    wait()
    assert (pulled(desk, 1), pulled(desk, 3)) == ({"model.pt": "a"}, {"model.pt": "b", "other.pt": "b"})


def test_on_a_full_disk_a_plain_job_gets_no_result_of_the_one_beside_it(desk):
    desk.gpubox("run", "-d", "--keep", "*.pt", f"echo a >model.pt; touch ~/saved; {GATE}")
    desk.gpubox("run", "--cwd", ".", "until [ -e saved ]; do sleep 0.02; done")
    # Nothing can be written to it. A link to /dev/full would also be read, without end.
    (notes := desk.box.parent / ".local/state/gpubox/jobs/1/foreign").mkdir()
    desk.gpubox("run", "--keep", "*.pt", "echo b >other.pt")
    notes.rmdir()
    go(desk)
    wait()
    assert (pulled(desk, 1), pulled(desk, 3)) == ({"model.pt": "a"}, {"other.pt": "b"})


def test_a_sync_changes_no_code_under_a_plain_job(desk):
    desk.write({"eval.sh": "echo old", "gone.sh": "echo there"})
    desk.gpubox("run", "echo earlier >notes")
    desk.gpubox("run", "-d", f"{GATE}; sh eval.sh; sh gone.sh")
    desk.write({"eval.sh": "echo new"})
    desk.remove("gone.sh")
    assert "when job 2 has ended" in desk.gpubox("run", "sh eval.sh; cat notes; ls *.sh; echo made >made")
    assert log(desk, 3).split() == ["new", "earlier", "eval.sh"] and (desk.box / "made").read_text() == "made\n"
    with pytest.raises(UserError, match=r"eval\.sh is not up to date"):
        desk.gpubox("run", "sh ~/project/eval.sh")
    (outcome := project_sync.sync(lookup.find(""))).check_script("sh my-eval.sh")
    with pytest.raises(UserError, match=r"setup script uses eval\.sh"):
        outcome.check_script("sh ./eval.sh")
    go(desk)
    assert wait() == (0, {2: 0}) and log(desk, 2).split() == ["old", "there"]
    desk.gpubox("run", "--no-sync", "pwd; sh eval.sh; ls *.sh")
    assert log(desk, 4).split() == [as_linux(desk.box), "new", "eval.sh"]


def test_wait_reports_each_outcome_once(desk, monkeypatch):
    desk.gpubox("run", "false")
    with monkeypatch.context() as patch:
        patch.setattr(logs, "stream", lambda *_, **__: 130)
        desk.gpubox("run", "exit 4")
    assert wait() == (1, {2: 4})
    assert wait() == (0, {}) and wait("2") == (1, {2: 4})


def test_a_second_sweep_does_not_hide_the_first(desk):
    desk.gpubox("run", "--each", "wd=1,2", "echo {wd} >w.pt; [ {wd} = 1 ] || [ -e ~/go ]")
    desk.gpubox("run", "--each", "wd=2,3", "echo {wd} >score")
    assert wait() == (1, {1: 0, 2: 1, 3: 0, 4: 0})
    assert {n: (job["sweep"], job["values"]) for n, job in jobs("wd=*")[1].items()} == {
        3: (3, {"wd": "2"}),
        4: (3, {"wd": "3"}),
    }
    go(desk)
    assert wait("--retry") == (0, {5: 0})
    assert [list(jobs(word)[1]) for word in ("sweep-1", "sweep-1:wd=2", "sweep", "wd=2")] == [[1, 5], [5], [3, 4], [3]]


def test_a_queued_job_finds_the_inputs_and_no_other_job_s_checkpoint(desk):
    desk.write({"corpus/a.csv": "pushed ", "ckpt/base.pt": "base "}, desk.place / "home")
    desk.gpubox("push", "corpus", "ckpt", "project/")
    desk.write({"datasets/b": "outside "}, desk.box.parent)
    desk.write({"data/about": "synced "})
    (desk.repository / "sets").symlink_to("../datasets")
    desk.gpubox("run", "printf 'fetched ' >data/c; echo plain | tee last.pt ckpt/last.pt")
    script = "cat corpus/*.csv ckpt/* data/* sets/b ../datasets/b && [ ! -e last.pt ] && echo {n} >ckpt/last.pt"
    desk.gpubox("run", "--each", "n=1,2", "--keep", "*.pt", script)
    assert wait() == (0, {2: 0, 3: 0})
    assert log(desk, 2) == log(desk, 3) == "pushed base synced fetched outside outside"
    assert pulled(desk, 3) == {"last.pt": "2"} and (desk.box / "ckpt/last.pt").read_text() == "plain\n"


def test_a_job_does_not_start_from_an_input_that_an_earlier_one_has_rewritten(desk):
    desk.write({"model.pt": "base"}, desk.place / "home")
    desk.gpubox("push", "model.pt", "project/")
    desk.gpubox("run", "--each", "n=1,2", "echo {n} >model.pt")
    assert wait() == (1, {1: 0, 2: 1}) and "model.pt has been rewritten" in log(desk, 2)


def test_a_job_runs_the_user_s_file_or_is_refused(desk):
    desk.write({"config.yaml": "first\n"})
    desk.gpubox("run", "echo added >>config.yaml")
    desk.gpubox("run", "--queue", "cat config.yaml")
    desk.write({"config.yaml": "second\n"})
    desk.gpubox("run", "--queue", "cat config.yaml")
    assert (log(desk, 2), log(desk, 3)) == ("first", "second")
    with pytest.raises(UserError, match=r"own version of config\.yaml"):
        desk.gpubox("run", "true")
    desk.sync("--force")
    desk.gpubox("run", "cat config.yaml")
    assert log(desk, 4) == "second"


@pytest.mark.parametrize(
    "values",
    [["[64,64]", "[128,128]"], ["(1,2)", "(3,)"], ['{"a":[1,2],"b":"x,]"}', "{}"], ["a)", "b"], ["[[1,2],[3]]", "4"]],
)
def test_a_list_is_one_value(values):
    orders = sweeps.orders(Order(), ["echo", "{v}"], ["v=" + ",".join(values)], "", [])
    assert [order.values["v"] for order in orders] == values


def test_an_absolute_folder_in_the_project_is_in_each_job_s_copy(desk):
    desk.write(["src/a"])
    desk.gpubox("run", "--cwd", as_linux(desk.box / "src"), "--each", "n=1,2", "echo {n} >>out")
    wait()
    assert (pulled(desk, 1), pulled(desk, 2)) == ({"out": "1"}, {"out": "2"})


def test_a_job_records_its_commit(desk):
    desk.git("add", "train.py")
    desk.git("commit", "-m", "First")
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=desk.repository, text=True).strip()
    desk.gpubox("run", "echo $GPUBOX_COMMIT")
    desk.write(["new/file"])
    desk.gpubox("run", "--no-sync", "true")
    desk.gpubox("run", "--queue", "true")
    assert [(job["commit"], job["dirty"]) for job in jobs()[1].values()] == [(commit, n == 3) for n in (1, 2, 3)]
    assert log(desk, 1) == commit


def test_a_large_file_is_stored_once_and_no_job_changes_it_for_another(desk):
    with open(desk.repository / "large", "wb") as file:
        file.truncate(40_000_000)
    desk.gpubox("run", "--each", "n=1,2", f"{GATE}; stat -c %s large; [ {{n}} = 2 ] || echo >>large")
    frozen = next(desk.box.parent.glob(".local/state/gpubox/code/*/large"))
    assert frozen.samefile(desk.box / "large")
    desk.gpubox("run", "echo plain >>large")
    go(desk)
    wait()
    assert log(desk, 1) == log(desk, 2) == "40000000"
    assert [os.listdir(desk.box.parent / f".local/state/gpubox/jobs/{n}/project") for n in (1, 2)] == [["large"], []]


def test_removing_files_asks_only_if_they_exist_nowhere_else(desk):
    desk.gpubox("run", "--each", "n=1,2", "echo {n} >model.pt")
    wait()
    pulled(desk, 1)
    assert "Removed the files of 1 job" in desk.gpubox("jobs", "1", "--rm")
    with pytest.raises(UserError, match="--yes"):
        desk.gpubox("jobs", "sweep-1", "--rm")
    assert pulled(desk, 2) == {"model.pt": "2"}
    desk.gpubox("jobs", "2", "--rm", "--yes")
    state = desk.box.parent / ".local/state/gpubox"
    assert not [*state.rglob("model.pt"), *state.rglob("train.py")]
    assert [(job["status"], job["removed"]) for job in jobs()[1].values()] == [(0, True)] * 2
    with pytest.raises(UserError, match="have been removed"):
        desk.gpubox("run", "--in", "1", "true")


def test_a_chain_passes_files_on_and_stops_at_a_failure(desk):
    desk.gpubox("run", "-d", "--queue", "--name", "train", f"{GATE}; echo x >>ckpt; [ $(wc -l <ckpt) = 2 ]")
    desk.write({"eval.sh": "wc -l <ckpt >score; echo spoiled >>ckpt"})
    desk.gpubox("run", "-d", "--in", "train", "sh eval.sh")
    desk.gpubox("run", "-d", "--after", "2", "echo done >report")
    go(desk)
    assert wait() == (1, {1: 1, 2: None, 3: None})
    assert jobs("2")[1][2]["why"] == "not run, because job 1 did not succeed"
    with pytest.raises(UserError, match="did not succeed"):
        desk.gpubox("run", "--after", "train", "true")
    assert wait("--retry", "--resume") == (0, {4: 0, 5: 0, 6: 0})
    assert [pulled(desk, n).get("ckpt") for n in (1, 4)] == ["x", "x\nx"] and pulled(desk, 5)["score"] == "2"
    assert (desk.box / "report").read_text() == "done\n"


def test_a_retry_without_resume_starts_afresh_after_one_with_it(desk):
    desk.gpubox("run", "-d", "--queue", "echo x >>ckpt; wc -l <ckpt; false")
    for options in ([], ["--retry", "--resume"], ["--retry"]):
        wait(*options)
    assert [log(desk, number) for number in (1, 2, 3)] == ["1", "2", "1"]


def test_jobs_that_have_a_whole_copy_from_an_earlier_release_open_and_resume(desk):
    order = {"box": desk.record.box_id, "batch": "b", "script": "cat ckpt train.py", "folder": "project"}
    order |= {"restart": True, "stopAfter": False, "queue": True, "detached": True, "copy": True, "started": 5}
    for number, status in ((1, 0), (2, 1)):
        folder = desk.box.parent / f".local/state/gpubox/jobs/{number}"
        progress = json.dumps({"started": 5, "ended": 6, "status": status})
        record = {"order.json": json.dumps(order | {"name": f"lr=1e-{number},seed=7"}), "progress.json": progress}
        desk.write(record | {"log": "", "project/train.py": "old", "copied": ""}, folder)
        time.sleep(0.02)
        desk.write({"project/ckpt": f"step {number} of "}, folder)
    assert [job["values"] for job in jobs("sweep-1")[1].values()] == [{"lr": f"1e-{n}", "seed": "7"} for n in (1, 2)]
    assert pulled(desk, 1) == {"ckpt": "step 1 of"}
    assert wait("--retry", "--resume") == (0, {3: 0}) and log(desk, 3) == "step 2 of train.py"
    assert list(jobs("sweep-1")[1]) == [1, 3]


def test_a_job_on_a_cluster_imports_the_head_s_project(desk):
    """A worker's own copy, which its editable install names, may have missed a sync."""
    desk.gpubox("run", "true")
    desk.write({"site/project.pth": f"{desk.box}/src\n", "nodes": "2"}, desk.place)
    program = (
        f"import job_store, paths, project_copy; project_copy._SITE = '{desk.place}/site/'\n"
        f"for paths.CLUSTER_NODES in ('/none', '{desk.place}/nodes'):\n"
        "    print(project_copy.import_paths(job_store.find(paths.HOME, '1'), '', ''))"
    )
    options = {"cwd": ROOT / "provision/agent", "env": {"HOME": desk.box.parent}, "text": True}
    assert subprocess.check_output([sys.executable, "-BS", "-c", program], **options) == f"[]\n['{desk.box}/src']\n"


def test_a_job_can_start_from_what_a_plain_job_left(desk):
    desk.gpubox("run", "echo first >model.pt")
    desk.gpubox("run", "echo second >model.pt")
    desk.gpubox("run", "--in", "1", "cp model.pt seen")
    desk.gpubox("run", "--in", "3", "cat model.pt seen")
    assert pulled(desk, 3) == {"seen": "first"} and log(desk, 4).split() == ["first", "first"]


def test_no_job_runs_on_a_stopped_box_and_wait_gives_up_on_a_broken_agent(desk, monkeypatch):
    power = ["running"]
    monkeypatch.setattr(LocalClient, "powers", lambda *_: power)
    monkeypatch.setattr(LocalSpec, "prepare", lambda *_: None)
    desk.gpubox("run", "-d", GATE)
    script = desk.place / "installed/agent.sh"
    script.write_text(script.read_text().replace("# Protocol:", "#"))
    with pytest.raises(AgentFailure, match="could not be updated"):
        desk.gpubox("jobs", "--wait")
    desk.box.parent.rename(desk.place / "away")
    power[0] = "stopped"
    status, found = jobs("--wait")
    assert (status, found[1]["state"]) == (3, "unknown")


def test_a_path_into_the_project_leads_to_the_job_s_copy(desk, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", f"{desk.box}/src:{desk.box}-other")
    desk.gpubox("run", "--queue", '[ "$PYTHONPATH" = "$PWD/src:$GPUBOX_PROJECT-other" ]')
    assert jobs()[1][1]["status"] == 0


def test_the_agent_and_the_commands_name_a_job_s_fields_alike():
    fields = runpy.run_path(str(ROOT / "provision/agent/records.py"))["Summary"].__annotations__
    known = set(Job.__struct_encode_fields__)
    # The first kind is for the agent alone, and the second is added when an old record is read.
    assert (set(fields) - known, known - set(fields)) == (
        {"batch", "code", "inThisBoot", "submitted"},
        {"outcomeGiven"},
    )
