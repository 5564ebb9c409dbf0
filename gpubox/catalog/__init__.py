"""Facts about hardware and software, read from the TOML files beside this module."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import tomli

from gpubox.catalog import rows
from gpubox.core.errors import unknown_name


@cache
def _read(name: str) -> dict[str, Any]:
    return tomli.loads(files(__name__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def gpus() -> dict[str, rows.Gpu]:
    return {name: rows.Gpu(name=name, **row) for name, row in _read("gpus").items()}


@cache
def systems() -> dict[str, rows.Os]:
    """Operating systems, in order of preference."""
    return {name: rows.Os(name=name, **row) for name, row in _read("systems").items()}


def drivers() -> list[str]:
    return list(_read("nvidia")["drivers"]["branches"])


def long_term_driver() -> str:
    return str(_read("nvidia")["drivers"]["long_term"])


def pythons() -> list[str]:
    return list(_read("python")["versions"])


@cache
def cudas() -> list[rows.Cuda]:
    return [rows.Cuda(**row) for row in _read("nvidia")["cuda"]]


@cache
def cudnns() -> list[rows.Cudnn]:
    return [
        rows.Cudnn(**_without("versions", row), version=v) for row in _read("nvidia")["cudnn"] for v in row["versions"]
    ]


@cache
def defects() -> list[rows.Defect]:
    return [rows.Defect(**row) for row in _read("nvidia")["defects"]]


FRAMEWORKS = ("tensorflow", "torch", "jax", "chainer")


@cache
def series(framework: str) -> list[rows.Series]:
    return [rows.Series(**row) for row in _read(framework)["series"]]


def why_none_older(framework: str) -> str:
    return str(_read(framework).get("why_none_older", ""))


@cache
def ray() -> rows.Ray:
    return rows.Ray(**_read("ray"))


@cache
def packages() -> rows.Packages:
    return rows.Packages(**_read("packages"))


@cache
def imports() -> dict[str, list[str]]:
    """By the name of a module, the package that is added for it, and then the others that have it."""
    return dict(_read("imports")["modules"])


@cache
def uses() -> list[rows.Use]:
    return [rows.Use(**row) for row in _read("imports")["uses"]]


@cache
def mismatches() -> rows.Mismatches:
    return rows.Mismatches(**_read("mismatches"))


@cache
def repositories() -> dict[str, str]:
    """By the name of a module, the line for pip of a well-known package that is only in git."""
    return dict(_read("imports")["repositories"])


def is_compiled(package: str) -> bool:
    """Whether it must suit the framework and its CUDA."""
    return any(name == package or row.has(package) for name, row in compiled().items())


@cache
def compiled() -> dict[str, rows.Compiled]:
    return {name: rows.Compiled(**row) for name, row in _read("compiled").items()}


@cache
def containers() -> rows.Containers:
    return rows.Containers(**_read("containers"))


@cache
def tested() -> rows.Tested:
    return rows.Tested(**_read("tested"))


def ceilings(versions: dict[str, str]) -> list[str]:
    """Constraints that pip, uv and conda all read."""
    return [f"{name}<={version}" for name, version in versions.items()]


def micromamba() -> rows.Download:
    return rows.Download(**_read("downloads")["micromamba"])


@cache
def toolkits() -> list[rows.Toolkit]:
    return [rows.Toolkit(**row) for row in _read("downloads")["toolkit"]]


@cache
def grid_drivers() -> list[rows.GridDriver]:
    return [rows.GridDriver(**row) for row in _read("downloads")["grid"]]


@cache
def cudnn_downloads() -> list[rows.CudnnDownload]:
    return [rows.CudnnDownload(**row) for row in _read("downloads")["cudnn"]]


@cache
def recipes() -> dict[str, rows.Recipe]:
    return {name: rows.Recipe(name=name, **row) for name, row in _read("recipes").items()}


SIZE_COLUMNS = ("vcpus", "gpus", "memory_gb", "gpu_memory_gb")


@cache
def sizes(cloud: str) -> dict[str, rows.Size]:
    return sizes_in(_read(cloud)["family"])


def sizes_in(families: list[dict[str, Any]]) -> dict[str, rows.Size]:
    """Each of a family's `sizes` is [vCPUs, GPUs, GiB of RAM, GB of one GPU], of which the last two are optional."""
    return {name: _size(family, name, row) for family in families for name, row in family["sizes"].items()}


def _size(family: dict[str, Any], name: str, row: list[float]) -> rows.Size:
    fields: dict[str, Any] = _without("sizes", family) | dict(zip(SIZE_COLUMNS, row, strict=False))
    if card := gpus().get(fields.get("gpu", "")):
        fields.setdefault("gpu_memory_gb", card.memory_gb[0])
    return rows.Size(name=name, **fields)


def _without(key: str, row: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name != key}


def spelled(what: str, word: str, known: Iterable[str]) -> str:
    """The catalog's spelling of a name, whatever its letter case and separators."""

    def plain(name: str) -> str:
        return "".join(filter(str.isalnum, name.lower()))

    names = list(known)
    for name in names:
        if plain(name) == plain(word):
            return name
    raise unknown_name(what, word, names)


def gpu(word: str) -> rows.Gpu:
    name = word.lower()
    for brand in ("nvidia", "tesla", "grid", "geforce"):
        name = name.removeprefix(brand).strip()
    name = name.partition(" blackwell")[0]
    return gpus()[spelled("GPU", name.upper(), gpus())]
