"""The Python requirements that give a plan its framework, at exactly its CUDA and cuDNN."""

from gpubox.plan import Plan
from gpubox.versions import minor

#: NVIDIA's wheels whose version is that of their toolkit.
_IN_STEP = ("cuda-cupti", "cuda-nvcc", "cuda-nvrtc", "cuda-runtime", "nvjitlink")


def requirements(plan: Plan) -> list[str]:
    build, cuda = plan.resolution.framework, plan.resolution.cuda
    extras = ["pip", *build.series.also]
    if plan.settings.build_from_source:
        return extras
    if build.series.wheel_url:
        return [
            build.series.wheel_url.format(version=build.version, device="gpu" if cuda else "cpu"),
            *extras,
        ]
    if not cuda or not build.variant.requires:
        return [f"{build.name}=={build.version}", *extras]
    digits = minor(cuda.version).replace(".", "")
    return [*(line.format(version=build.version, cuda=digits) for line in build.variant.requires), *extras]


def overrides(plan: Plan) -> list[str]:
    """Left alone, a framework that sets only lower bounds would get whatever NVIDIA published last."""
    build, cuda, cudnn = plan.resolution.framework, plan.resolution.cuda, plan.resolution.cudnn
    if not cuda or not cudnn or build.variant.libraries != "wheels":
        return []
    version = minor(cuda.version)
    if build.variant.tested == (version, cudnn.version):
        return []  # The release pins these itself.
    if not build.known:
        # Its needs are unknown, so only the user's own choices are forced on it.
        return _cuda_wheels(plan) * ("cuda" in plan.pins) + _cudnn_wheel(plan) * ("cudnn" in plan.pins)
    return _cuda_wheels(plan) + _cudnn_wheel(plan)


def _cuda_wheels(plan: Plan) -> list[str]:
    cuda = plan.resolution.cuda
    assert cuda
    version = minor(cuda.version)
    if not version.startswith("12."):
        # From CUDA 13 on the names have no suffix, and cuBLAS has a version of its own.
        return [f"nvidia-{name}=={version}.*" for name in (*_IN_STEP, "cuda-crt", "nvvm")]
    # JAX needs a newer compiler than its oldest runtime.
    names = [n for n in (*_IN_STEP, "cublas") if (n, plan.resolution.framework.name) != ("cuda-nvcc", "jax")]
    pins = {**dict.fromkeys(names, f"{version}.*"), **cuda.wheels}
    return [f"nvidia-{name}-cu12=={pin}" for name, pin in pins.items()]


def _cudnn_wheel(plan: Plan) -> list[str]:
    cuda, cudnn = plan.resolution.cuda, plan.resolution.cudnn
    assert cuda
    assert cudnn
    return [f"nvidia-cudnn-cu{cuda.version.split('.')[0]}=={cudnn.version}.*"]
