"""A job that asks git about its code gets the answers of the user's checkout, and little else is sent."""

import json
import subprocess
import zlib
from pathlib import Path

import pytest

from gpubox.files.sync import repositories, sending
from gpubox.jobs import waiting
from tests.rig.agent import GATE
from tests.rig.cache import conda
from tests.rig.windows import as_linux, run_on_linux

#: The last two are how GitPython tells whether a checkout is dirty.
QUESTIONS = """
git diff-index --name-status HEAD
git symbolic-ref --short HEAD 2>/dev/null || git rev-parse HEAD
git log -1
git describe --always --dirty
git status --porcelain
git diff
git diff HEAD
git diff --cached --abbrev=40 --full-index --raw
git diff --abbrev=40 --full-index --raw
"""
IDENTITY = "git rev-parse HEAD; git describe --always --dirty; git status --porcelain"


@pytest.fixture(autouse=True)
def committed(desk, monkeypatch):
    monkeypatch.setattr(waiting, "_POLL_SECONDS", 0.1)
    desk.write({"train.py": "of an earlier commit\n"})
    commit(desk, "An earlier message")
    desk.write({"train.py": "lr = 1\n", "lib/net é.py": "net\n", "lib.py": "", ".env": "TOKEN=hush\n"})
    commit(desk, "Train\n\nThe reason.")
    desk.git("checkout", "-b", "paper/v2")


def commit(desk, message="More", cwd="."):
    desk.git("add", ".", cwd=cwd)
    desk.git("commit", "-m", message, cwd=cwd)


def ask(folder, script):
    return run_on_linux("sh", "-ec", script, cwd=folder, HOME="/nowhere")


def here(desk, script=QUESTIONS):
    """On Windows, Linux's git must first renew the times in an index that the other git has written."""
    return ask(
        desk.repository, f"for top in . clone; do [ ! -d $top ] || git -C $top status >/dev/null; done; {script}"
    )


def answers(desk, script=QUESTIONS, *options):
    """Of a job, whose output goes to a file since its log would be masked and marked."""
    desk.write({"questions.sh": script}, desk.box.parent)
    desk.gpubox("run", *options, "sh -e ~/questions.sh >~/answers 2>&1")
    desk.gpubox("jobs", "--wait")
    return (desk.box.parent / "answers").read_text("utf-8")


def stored(desk):
    """All that the box has, with git's objects unpacked."""
    files = [path for path in desk.box.parent.rglob("*") if path.is_file()]
    return b"".join(
        zlib.decompress(p.read_bytes()) if p.parts[-3] == "objects" and len(p.name) == 38 else p.read_bytes()
        for p in files
    )


def use_project(desk, setting):
    desk.write({"infra/Pulumi.yaml": f"name: research\nconfig:\n  project: {setting}\n"})
    desk.remember(synced_folder=setting)


def edit(desk):
    desk.write({"train.py": "lr = 2\n"})


def stage(desk):
    desk.write({"train.py": "lr = 2\n", "added.py": "new\n", "intended.py": "soon\n"})
    desk.git("add", "train.py", "added.py")
    desk.git("add", "-N", "intended.py")
    desk.write({"train.py": "lr = 300\n"})


CASES = {
    "clean": lambda desk: None,
    "edited": edit,
    "staged": stage,
    "untracked": lambda desk: desk.write(["notes/new.py"]),
    "detached": lambda desk: desk.git("checkout", "--detach"),
    "tagged": lambda desk: desk.git("tag", "-a", "v1.0", "-m", "Release"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_job_gets_the_answers_of_the_checkout(desk, case):
    CASES[case](desk)
    assert answers(desk) == answers(desk, QUESTIONS, "--queue") == here(desk)


def untag(desk):
    desk.git("tag", "-d", "v1.0")


def test_the_answers_follow_the_checkout(desk):
    steps = [
        *CASES.values(),
        untag,
        commit,
        lambda desk: desk.remove("lib"),
        lambda desk: desk.git("checkout", "-f", "-"),
    ]
    for step in steps:
        step(desk)
        desk.sync()
        assert ask(desk.box, QUESTIONS) == here(desk)
    assert ask(desk.box, "git rev-parse --show-toplevel") == f"{as_linux(desk.box)}\n"
    desk.git("checkout", "--orphan", "unborn")
    desk.sync()
    assert not (desk.box / ".git").exists()


def test_each_job_keeps_the_commit_that_it_was_submitted_with(desk):
    script, expected = f"{GATE}; ({IDENTITY}) >~/$GPUBOX_JOB", []
    for number, options in enumerate([["-d"], ["-d"], ["--each", "n=1"], ["--each", "n=2,3"]]):
        desk.gpubox("run", *options, script + " # {n}" * ("--each" in options))
        expected += [here(desk, IDENTITY)] * (1 + (number == 3))
        desk.write({"train.py": str(number)})
        if number != 1:
            commit(desk)
    desk.sync()
    desk.write(["go"], desk.box.parent)
    desk.gpubox("jobs", "--wait")
    assert [(desk.box.parent / str(number)).read_text() for number in range(1, 6)] == expected
    assert answers(desk, IDENTITY, "--no-sync") == here(desk, IDENTITY)


def test_history_settings_and_private_files_stay_here(desk):
    desk.git("remote", "add", "origin", "https://me:password@localhost/lab")
    desk.git("branch", "another-branch")
    desk.write({"train.py": "stashed\n", ".git/hooks/post-merge": "my hook"})
    desk.git("stash")
    desk.write({"keys.json": "withdrawn", "gone.txt": "deleted"})
    commit(desk)
    desk.git("rm", "--cached", "keys.json", "gone.txt")
    desk.remove("gone.txt")
    desk.write({".env": "TOKEN=staged\n", ".git/info/exclude": "keys.json", "train.py": "lr = 2\n"})
    desk.write({"infra/Pulumi.yaml": "name: research\nconfig:\n  project: ..\n# edited\n"})
    desk.git("add", ".env")
    assert answers(desk, "git status --porcelain") == "D  gone.txt\nD  keys.json\n M train.py\n"
    found = stored(desk)
    assert b"lr = 1" in found
    private = "earlier|password|another-branch|stashed|my hook|withdrawn|deleted|TOKEN|name: research"
    assert [words for words in private.split("|") if words.encode() in found] == []


def test_the_repository_is_no_result_and_is_never_pulled(desk, monkeypatch):
    script = "git status; echo made >out; echo more >>train.py; git diff >patch"
    desk.gpubox("run", "--queue", script)
    desk.gpubox("run", "--after", "1", "--in", "1", "--keep", ".*", "git status --porcelain >.status")
    desk.gpubox("run", "--keep", ".*", "git status; touch out")
    desk.gpubox("jobs", "--wait")
    assert not list(desk.box.parent.glob(".local/state/gpubox/jobs/**/*git"))
    (desk.place / "home/pulled").mkdir()
    monkeypatch.chdir(desk.place / "home/pulled")
    for word in ("1", "2", "project"):
        desk.gpubox("pull", word)
    assert sorted(path.name for path in Path("1").iterdir()) == ["out", "patch", "train.py"]
    assert "+more" in Path("1/patch").read_text() and Path("2/.status").read_text() == " M train.py\n"
    assert Path("project/out").exists() and not list(Path().rglob(".git"))
    assert answers(desk) == here(desk), "a result makes no checkout dirty"


def test_an_edit_on_the_box_makes_it_dirty(desk):
    desk.write({"large.bin": "x" * (repositories.MAX_FILE_BYTES + 1)})
    commit(desk)
    desk.sync()
    desk.write({"train.py": "lr = 9\n"}, desk.box)
    assert ask(desk.box, "git status --porcelain") == " M train.py\n"
    desk.write({"large.bin": "y"}, desk.box)
    said = answers(desk)
    assert "-dirty" in said and "+lr = 9" in said and "Binary files a/large.bin and b/large.bin differ" in said
    assert answers(desk, QUESTIONS, "--queue") == here(desk)


def test_the_old_contents_of_a_large_file_are_not_sent(desk, monkeypatch):
    monkeypatch.setattr(repositories, "MAX_FILE_BYTES", 3)
    edit(desk)
    assert answers(desk, IDENTITY) == here(desk, IDENTITY)
    assert "Binary files" in answers(desk) and b"lr = 1" not in stored(desk)


def test_a_repository_that_was_made_on_the_box_stays(desk):
    desk.box.mkdir()
    ask(desk.box, "git init -q . && git -c user.name=a -c user.email=a@localhost commit -q --allow-empty -m Mine")
    before = {path: path.read_bytes() for path in (desk.box / ".git").rglob("*") if path.is_file()}
    assert answers(desk, QUESTIONS, "--queue") == here(desk)
    desk.git("checkout", "--orphan", "unborn")
    desk.sync()
    assert before == {path: path.read_bytes() for path in (desk.box / ".git").rglob("*") if path.is_file()}


def test_a_commit_on_the_box_gives_way_and_is_not_lost(desk):
    desk.git("rm", "-r", "--cached", ".env", "infra")
    desk.write({".git/info/exclude": ".env\ninfra\n"})
    commit(desk)
    desk.sync()
    ask(desk.box, "git -c user.name=a -c user.email=a@localhost commit -q --allow-empty -m Mine; git remote add my url")
    assert answers(desk) == here(desk)
    assert "Mine" in ask(desk.box, "git reflog") and ask(desk.box, "git remote") == "my\n"


@pytest.mark.parametrize("folder", ["lib", "uncommitted"])
def test_a_project_in_a_subfolder_has_the_commit_and_nothing_around_it(desk, folder):
    desk.write({f"{folder}/net é.py": "net\n", "train.py": "outside"})
    use_project(desk, f"../{folder}")
    assert answers(desk, "git log -1") == here(desk, "git log -1")
    assert answers(desk, "git status --porcelain -z", "--queue") == ("" if folder == "lib" else "?? net é.py\0")
    assert b"train.py" not in stored(desk)
    commit(desk)
    desk.write({f"{folder}/net é.py": "wider\n"})
    assert "-net\n+wider\n" in answers(desk, "git diff HEAD")
    assert answers(desk, "git describe --always --dirty") == here(desk, "git describe --always --dirty")


def test_a_repository_inside_answers_for_itself(desk):
    for name in ("../source", "clone", "unborn"):
        desk.write({f"{name}/a.py": name})
        desk.git("init", cwd=name)
        if name != "unborn":
            commit(desk, cwd=name)
    desk.git("submodule", "add", as_linux(desk.place / "source"), "third/party")
    desk.git("commit", "-m", "Add it")
    script = (
        f"{QUESTIONS}(cd third/party; {QUESTIONS}); (cd clone; {QUESTIONS}); ! git -C unborn rev-parse -q --verify HEAD"
    )
    for _ in range(2):
        assert answers(desk, script) == answers(desk, script, "--queue") == here(desk, script)
        desk.write({"third/party/a.py": "edited"})
    desk.git("submodule", "deinit", "-f", "third/party")
    assert answers(desk) == here(desk) and not (desk.box / "third/party/.git").exists()


def test_line_endings_and_filters_do_not_make_it_dirty(desk):
    desk.git("config", "core.autocrlf", "true")
    desk.write({".gitattributes": "*.txt ident\r\n", "id.txt": "$Id$\r\n", "a.py": "a\r\nb\r\n", "run.sh": "true\r\n"})
    commit(desk)
    desk.remove("id.txt")
    desk.git("checkout", "id.txt")
    assert answers(desk) == answers(desk, QUESTIONS, "--queue") == here(desk)
    desk.write({"a.py": "a\r\nc\r\n"})
    assert answers(desk) == here(desk)


def test_a_conflict_is_dirty(desk):
    edit(desk)
    commit(desk)
    desk.git("checkout", "-")
    desk.write({"train.py": "lr = 3\n"})
    commit(desk)
    with pytest.raises(subprocess.CalledProcessError):
        desk.git("merge", "paper/v2")
    assert answers(desk, "git status --porcelain") == " M train.py\n"


@pytest.mark.parametrize("kind", ["partial", "worktree", "sha256"])
def test_other_kinds_of_checkout(desk, kind):
    other = desk.place / "other"
    if kind == "partial":
        desk.git("config", "uploadpack.allowFilter", "true")
        ask(desk.place, f"git clone -q --filter=blob:none --sparse 'file://{as_linux(desk.repository)}' other")
        ask(other, "git remote set-url origin /nowhere")
    elif kind == "worktree":
        ask(desk.repository, "git worktree add -q ../other")
    else:
        desk.git("init", "--object-format=sha256", "../other")
        desk.write(["train.py"], other)
        commit(desk, cwd="../other")
    desk.write({"train.py": "lr = 2\n"}, other)
    use_project(desk, "../../other")
    desk.sync("-s", "local")
    assert ask(desk.box, QUESTIONS) == ask(other, f"git status >/dev/null; {QUESTIONS}")


def test_an_unchanged_sync_sends_and_writes_nothing_of_git(desk, monkeypatch):
    monkeypatch.setattr(sending, "_COARSEST_CLOCK_SECONDS", -1)
    desk.sync()
    store = desk.box.parent / ".local/state/gpubox/git"
    before = {path: path.stat().st_mtime_ns for path in store.rglob("*")}
    monkeypatch.setattr(repositories, "describe", None)
    assert "no change" in desk.sync()
    assert before == {path: path.stat().st_mtime_ns for path in store.rglob("*")}


def test_a_deleted_store_is_made_again(desk):
    desk.sync()
    run_on_linux("rm", "-r", desk.box.parent / ".local/state/gpubox/git")
    assert answers(desk) == here(desk)


def test_a_repository_that_git_cannot_read_gives_no_answer(desk):
    desk.sync()
    tree = here(desk, "git rev-parse HEAD:lib").strip()
    run_on_linux("rm", "-f", desk.repository / ".git/objects" / tree[:2] / tree[2:])
    edit(desk)
    desk.gpubox("run", "true")
    assert not (desk.box / ".git").exists()
    assert json.loads(desk.gpubox("jobs", "--json"))["jobs"][0]["dirty"]


@pytest.mark.slow
def test_on_the_oldest_python(desk):
    desk.connect(python=conda("python3.8", "python=3.8") / "bin/python")
    stage(desk)
    assert answers(desk) == answers(desk, QUESTIONS, "--queue") == here(desk)
