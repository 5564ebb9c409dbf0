"""When a project's authors last worked on it, by the real git."""

import os
from datetime import date, datetime, timedelta

import pytest

from gpubox.environment.history import last_work
from tests.rig.repository import Repository

LIST = "requirements.txt"


@pytest.fixture
def paper(tmp_path):
    repository = Repository(tmp_path / "paper").commit("2023-01-10", {LIST: "six\ntqdm==4\n", "train.py": "1"})
    return repository.commit("2023-03-01", {"train.py": "2"})


def day_of(repository):
    return str(last_work(repository.folder, [LIST], with_code=True).day)


def test_late_edits_of_the_docs_and_the_commits_of_bots_do_not_count(paper):
    paper.commit("2023-04-01", {"README.md": "New", "docs/conf.py": "1"})
    paper.commit("2023-05-01", {LIST: "six\ntqdm==5\n"}, GIT_AUTHOR_EMAIL="1+updates[bot]@example.org")
    assert day_of(paper) == "2023-03-01"


def test_a_users_commits_to_a_clone_do_not_count_even_once_they_are_pushed_to_a_fork(paper, tmp_path):
    clone = paper.clone(tmp_path / "clone")
    clone.commit("2023-03-20", {"train.py": "mine", LIST: "six\ntqdm==5\n"})
    clone.git("push", "origin", "HEAD:mine")
    clone.commit("2023-04-20", {"train.py": "from my other laptop"}, GIT_AUTHOR_EMAIL="other@example.org")
    assert day_of(clone) == "2023-03-01"


def test_a_few_commits_after_a_long_pause_do_not_count_unless_they_change_a_dependency(paper):
    paper.commit("2025-06-01", {"train.py": "3", LIST: "six\ntqdm==4  # and\nrich\n"})
    work = last_work(paper.folder, [LIST], with_code=True)
    assert (str(work.day), work.words) == ("2023-03-01", {"six", "tqdm", "4"})
    assert str(work.added_on) == "2025-06-01"
    assert day_of(paper.commit("2025-06-02", {LIST: "six\ntqdm==5\n"})) == "2025-06-02"


@pytest.mark.parametrize(
    ("subject", "day"),
    [
        ("Fix warning with torch.amp.custom_fwd", "2025-06-01"),
        ("Replace a deprecated call", "2025-06-01"),
        ("Link the diffusers port in the README", "2023-03-01"),
        ("Fix keypoint scores", "2023-03-01"),
    ],
)
def test_a_late_commit_counts_if_it_adapts_the_code_to_its_packages(paper, subject, day):
    assert day_of(paper.commit("2025-06-01", {"train.py": "3"}, subject)) == day


def test_a_live_project_has_the_date_of_its_code_however_old_its_list_is(paper):
    for days in range(8):
        paper.commit(date(2026, 3, 1) + timedelta(days), {"train.py": f"day {days}"})
    assert day_of(paper) == "2026-03-08"


def test_a_project_in_a_folder_of_a_repository_has_its_own_date(paper):
    paper.commit("2023-02-01", {f"part/{LIST}": "six"}).commit("2023-04-01", {"train.py": "3"})
    assert str(last_work(paper.folder / "part", [LIST], with_code=True).day) == "2023-02-01"


@pytest.mark.parametrize("by_user", [True, False])
def test_moving_a_project_into_a_folder_does_not_move_its_date(paper, tmp_path, by_user):
    mover = paper.clone(tmp_path / "clone") if by_user else paper
    (mover.folder / "part").mkdir()
    mover.git("mv", LIST, "train.py", "part")
    mover.commit("2026-01-01", {"README.md": "Moved"})
    work = last_work(mover.folder / "part", [LIST], with_code=True)
    assert (str(work.day), work.words) == ("2023-03-01", {"six", "tqdm", "4"})


def test_an_archive_keeps_the_time_of_its_files_once_it_is_committed(tmp_path):
    mine = Repository(tmp_path).commit("2026-01-01", {LIST: "six", "train.py": "1", "model.py": "1"})
    mine.commit("2026-01-02", {LIST: "six\nrich"})
    for day, expected in (("2025-12-01", "2026-01-02"), ("2022-05-05", "2022-05-05")):
        for name in ("train.py", "model.py"):
            os.utime(tmp_path / name, (datetime.fromisoformat(f"{day}T12:00+00:00").timestamp(),) * 2)
        assert day_of(mine) == expected
    assert last_work(tmp_path, [LIST], with_code=True).words == {"six"}


def test_a_shallow_clone_that_ends_at_an_edit_of_the_readme_is_known_to_be_too_late(paper, tmp_path):
    first = last_work(paper.clone(tmp_path / "first", "--depth=1").folder, [LIST], with_code=True)
    paper.commit("2026-01-01", {"README.md": "New"}, "Update README.md")
    second = last_work(paper.clone(tmp_path / "second", "--depth=1").folder, [LIST], with_code=True)
    assert (str(first.day), first.is_too_late, second.is_too_late) == ("2023-03-01", False, True)


def test_an_unpacked_archive_has_the_time_of_its_files_and_a_new_folder_has_none(tmp_path):
    for name in (LIST, "train.py", "README.md"):
        (tmp_path / name).write_text("six")
    assert last_work(tmp_path, [LIST], with_code=True) is None
    for name in ("train.py", "README.md"):
        os.utime(tmp_path / name, (datetime.fromisoformat("2022-05-05T12:00+00:00").timestamp(),) * 2)
    assert str(last_work(tmp_path, [LIST], with_code=True).day) == "2022-05-05"
