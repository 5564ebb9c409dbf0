"""The one list of the unit tests that do not run on Windows. tests/e2e/test_windows.py runs all the others there."""

import io
import os
import sys
from fnmatch import fnmatch

import pytest

from tests.rig.cache import ROOT
from tests.rig.windows import IS_WINDOWS

#: These test what runs only on the box, and run it in their own process or as their own child.
ON_THE_BOX = [
    *("test_activity", "test_budget", "test_container_activation", "test_endings", "test_fetched_data"),
    *("test_generations", "test_gpu_check", "test_gpu_faults", "test_idle_message", "test_keeping", "test_launchers"),
    *("test_masking", "test_metrics", "test_notifier", "test_old_pythons", "test_parking", "test_pauses"),
    *("test_pipelines", "test_proof_imports", "test_rclone", "test_rehearsal", "test_stop_timing", "test_timeout"),
    *("test_receipt", "test_sweep_guard", "test_usage", "test_uv_on_the_box"),
    *("test_built_for::test_nvcc_gets*", "test_cluster::test_the_judge*", "test_cluster::test_the_watchers*"),
    *("test_move_guards::*check_of_a_copy*", "test_up_display::test_uvs_own_lines*"),
    *("test_job_records::*imports_the_head_s_project", "test_job_records::*path_into_the_project*"),
]
#: These concern the user's computer, but need what Windows or Wine lacks. FILE::PATTERN names some tests of a file.
NEEDS_LINUX = {
    "a Unix terminal": ["test_completion", "test_interactive", "test_cli::*asked_on_the_terminal*"],
    "a Unix socket, for a shared connection": ["test_ssh_reuse"],
    "signals or process ids that Linux's programs know": [
        "test_engine::*ctrl_c*",
        "test_engine::*living_up*",
        "test_following",
    ],
    "variables to reach a script, which the relay does not pass on": [
        "test_engine::*passphrase_is_asked*",
        "test_jobs::*holds_a_value_of_env*",
    ],
    "links, in what it pulls": ["test_pull::*look_alike*"],
    "a device's file": ["test_stack_files::*/dev/zero*"],
    "the rig's Chromium": ["test_workload_report::*draws_to_scale*", "test_workload_report::*at_any_width"],
    "WSL, which is Linux": ["test_other_systems::test_in_wsl*"],
    "the rig's programs for Linux": ["test_time_to_ready"],
}

if IS_WINDOWS:
    import _winapi

    del _winapi.CopyFile2  # Wine 8 lacks it, and shutil can do without.
    _REASONS = dict.fromkeys(ON_THE_BOX, "It tests the box.")
    _REASONS |= {name: f"It needs {need}." for need, names in NEEDS_LINUX.items() for name in names}

    def pytest_ignore_collect(collection_path):
        return collection_path.stem in _REASONS or None

    def pytest_runtest_setup(item):
        for pattern, reason in _REASONS.items():
            if item.path.stem == pattern or fnmatch(f"{item.path.stem}::{item.name}", pattern):
                pytest.skip(reason)

    def _is_called_by_a_test():
        frame = sys._getframe(2)
        while frame.f_globals["__name__"] == "pathlib":
            frame = frame.f_back
        return frame.f_globals["__name__"].startswith("tests.")

    @pytest.fixture(autouse=True)
    def as_on_linux(monkeypatch):
        """Keeps a test's own set-up meaning what it does on Linux. The product still meets Windows' defaults."""

        def symlink(*_, **__):
            """Wine claims to make a link, and makes none. Windows refuses, unless Developer Mode is on."""
            if _is_called_by_a_test():
                pytest.skip("It makes a link.")
            raise OSError(0, "A required privilege is not held by the client", None, 1314)

        def text_encoding(encoding, *_):
            return encoding or ("utf-8" if _is_called_by_a_test() else "locale")

        def setenv(name, value, prepend=None, plainly=monkeypatch.setenv):
            for alias in (name, "USERPROFILE") if name == "HOME" else (name,):
                plainly(alias, value, prepend)

        monkeypatch.setenv("PYTHONPATH", str(ROOT), os.pathsep)  # This Python has no editable install.
        monkeypatch.setattr(os, "symlink", symlink)
        monkeypatch.setattr(io, "text_encoding", text_encoding)
        monkeypatch.setenv = setenv
