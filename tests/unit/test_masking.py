"""A secret never reaches a log, however the output is cut into reads."""

import runpy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpubox.box.protocol import Order
from gpubox.core import paths
from gpubox.core.redaction import is_ordinary
from gpubox.jobs import sweeps

MASKING = runpy.run_path(str(paths.provision() / "agent/masking.py"))
VARIABLES = {"GPUBOX_ENV": "KEY LONGER SHORT", "KEY": "abcabd", "LONGER": "abcabdab\nsecond line", "SHORT": "ab"}


def logged(chunks):
    reads, log = iter([*chunks, b""]), []
    MASKING["copy"](lambda: next(reads), log.append)
    return b"".join(log)


def test_any_cut_gives_the_same_log(monkeypatch):
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)
    assert logged([b"ab abcabd abcabdab second line abca"]) == b"ab $KEY $LONGER $LONGER abca"

    @given(st.lists(st.sampled_from([b"a", b"ab", b"abc", b"abd", b"d", b"\r", b"\xff", b"second", b" line"])))
    def check(chunks):
        assert logged(chunks) == logged([b"".join(chunks)])
        assert b"abcabd" not in logged(chunks)

    check()


def test_a_plain_value_stays(monkeypatch):
    variables = {"SEED": "123456", "PIN": "765432", "GPUBOX_ENV": "SEED PIN", "GPUBOX_PLAIN_ENV": "SEED"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert logged([b"loss 0.1234567, 765432"]) == b"loss 0.1234567, $PIN"


def test_a_jobs_summary_is_masked_throughout(monkeypatch):
    monkeypatch.setenv("GPUBOX_ENV", "KEY")
    monkeypatch.setenv("KEY", "it's/secret")
    (run,) = sweeps.orders(Order(), ["train", "{k}"], ["k=it's/secret"], "", ["{k}.pt"])
    masked = MASKING["Masks"]().in_all({"script": run.script, "name": run.name, "keep": run.keep})
    assert masked == {"script": masked["script"], "name": "k=KEY", "keep": ["$KEY.pt"]}
    assert "$KEY" in masked["script"] and "secret" not in masked["script"]


@pytest.mark.parametrize(
    "entry",
    [
        "PRECISION=bfloat16", "WANDB_MODE=offline", "NCCL_DEBUG=WARNING", "MODEL=meta-llama/Llama-3.1-8B",
        "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True", "TOKENIZERS_PARALLELISM=false", "MAX_TOKENS=100000",
    ],
)  # fmt: skip
def test_an_ordinary_word_is_not_masked(entry):
    assert is_ordinary(*entry.split("="))


@pytest.mark.parametrize(
    "entry",
    [
        "HUB=hf_abcdefghijklmn", "HUB=xKqPzRtWvYbNmLcD", "WANDB=3f9a0c1d5e7b2a4c6d8e0f1a3b5c7d9e1f2a4b6c",
        "ID=AKIAIOSFODNN7EXAMPLE", "HF_TOKEN=banana", "PGPASSWORD=sunshine", "SECRET_ONE=banana",
        "DATABASE=postgres://me:sunshine@db/runs", "ID=123e4567-e89b-12d3-a456-426614174000",
    ],
)  # fmt: skip
def test_a_token_is_masked_though_it_was_not_set_as_a_secret(entry):
    assert not is_ordinary(*entry.split("="))
