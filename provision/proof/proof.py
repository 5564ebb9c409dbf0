"""Shows that a framework computes and trains on every GPU, or on the CPU of a box that has none.

Usage: python proof.py FRAMEWORK [--gpus N] [--expect VERSION]
It downloads nothing, and runs on Python 2.7 too.
"""

from __future__ import print_function

import argparse
import json
import sys
import time
import traceback

import diagnose
import found
from task import Backend, Failure, Task

MYPY = False
if MYPY:
    from typing import Any, Dict


def load(framework):
    # type: (str) -> Backend
    version = __import__(framework).__version__
    if framework == "tensorflow" and version < "2":
        from on_tensorflow1 import TensorFlow1

        return TensorFlow1()
    if framework == "tensorflow":
        from on_tensorflow import TensorFlow

        return TensorFlow()
    if framework == "torch":
        from on_torch import Torch

        return Torch()
    if framework == "jax":
        from on_jax import Jax

        return Jax()
    from on_chainer import Chainer, Chainer1

    return Chainer1() if version < "2" else Chainer()


def prove_on(backend, device, task):
    # type: (Backend, Any, Task) -> Dict[str, Any]
    start = time.time()
    error = task.check_product(backend.product(device, task.left, task.right))
    losses = task.check_losses(backend.train(device, task))
    compiled = backend.compiled(device, task.left)
    if compiled is not None:
        task.check_compiled(compiled)
    return {
        "device": backend.describe(device),
        "productError": error,
        "firstLoss": losses[0],
        "lastLoss": losses[-1],
        "compiled": compiled is not None,
        "seconds": round(time.time() - start, 2),
    }


def prove(framework, gpus, expect):
    # type: (str, int, str) -> Dict[str, Any]
    backend = load(framework)
    if expect and backend.version.split("+")[0].split(".")[:3] != expect.split(".")[:3]:
        raise Failure(
            "%s is %s, but the plan has %s." % (framework, backend.version, expect),
            "Something replaced it, perhaps the setup script. Choose its version with the framework setting.",
        )
    devices = backend.gpus() if gpus else [backend.cpu()]
    if len(devices) < gpus:
        cause, remedy = diagnose.missing_gpus(gpus, backend.complaint)
        raise Failure("%s sees %d of %d GPU(s): %s" % (framework, len(devices), gpus, cause), remedy)
    task = Task()
    return {
        "passed": True,
        "on": "gpu" if gpus else "cpu",
        "devices": [prove_on(backend, device, task) for device in devices],
        "software": found.software(framework, backend.version, bool(gpus)),
    }


def main():
    # type: () -> int
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("framework", choices=["tensorflow", "torch", "jax", "chainer"])
    parser.add_argument("--gpus", type=int, default=1, help="how many it must see at least; 0 uses the CPU")
    parser.add_argument("--expect", default="", help="the version that it must have")
    options = parser.parse_args()
    try:
        result = prove(options.framework, options.gpus, options.expect)
    except Failure as failure:
        print("failed: %s\nremedy: %s" % failure.args)
        return 1
    except Exception as error:
        traceback.print_exc()
        summary = " ".join(str(error).split())[:400]
        print("failed: %s raised %s: %s" % (options.framework, type(error).__name__, summary))
        print("remedy: " + diagnose.remedy_for(str(error)))
        return 1
    for entry in result["devices"]:
        print("passed: trained on %(device)s; the loss fell from %(firstLoss).2f to %(lastLoss).2f" % entry)
    print("proof: " + json.dumps(result, sort_keys=True))
    return 0


if __name__ == "__main__":
    sys.exit(main())
