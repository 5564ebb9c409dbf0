"""Takes out of a user's lists what belongs to another computer, or is the stack's to install."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from packaging.specifiers import SpecifierSet
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from gpubox import catalog
from gpubox.core.versions import cuda_of_tag, minor
from gpubox.environment import history
from gpubox.environment.model import Dependency, Environment, Index, Wish, holds_on_box

_SHOWN = 6


def screen(environment: Environment, has_gpu: bool) -> None:
    environment.indexes = [index for index in environment.indexes if _keeps_index(environment, index, has_gpu)]
    dropped: dict[str, list[Dependency]] = defaultdict(list)
    for group in (environment.dependencies, environment.locked, environment.constraints, environment.overrides):
        kept = []
        for found in (found for found in group if holds_on_box(found.marker)):
            if meant := catalog.packages().misnamed.get(found.name):
                environment.warnings.append(f"{found.origin}: {found.line} is taken as {meant}.")
                # The placeholders on the index have the version 0.0.
                specifier = SpecifierSet() if found.version.startswith("0.0") else found.specifier
                found = replace(found, name=meant, specifier=specifier, hashes=())
            if found.name == "python":
                environment.pythons.append(Wish(found.origin, found.line, _whole_series(found), is_firm=False))
                continue
            if not (reason := _why_dropped(environment, found)):
                kept.append(_plain(environment, found, has_gpu))
            elif group is environment.dependencies:
                dropped[reason].append(found)
        group[:] = kept
    for reason, group in dropped.items():
        more = f" and {len(group) - _SHOWN} more" if len(group) > _SHOWN else ""
        names = ", ".join(found.line for found in group[:_SHOWN])
        environment.warnings.append(f"{group[0].origin}: left out {names}{more}, since {reason}.")
    environment.dependencies = [_beside_torch(environment, found) for found in environment.dependencies]
    environment.warnings = list(dict.fromkeys(environment.warnings))


def _beside_torch(environment: Environment, found: Dependency) -> Dependency:
    """Authors who replaced their torch, and kept a torchvision that they hardly used, left both in their freeze."""
    row = catalog.packages().companions.get(found.name)
    if not row or found.version not in row.torch or not environment.project:
        return found
    torches = [each.version for each in environment.dependencies if each.name == "torch" and not each.marker]
    if len(torches) != 1 or not torches[0]:
        return found
    fitting = [version for version, torch in row.torch.items() if SpecifierSet(torch).contains(torches[0])]
    if not fitting or found.version in fitting:
        return found
    work = history.last_work(environment.project, [found.origin.source], with_code=False)
    if not work or not work.has_long_had(found) or torches[0].replace(".", "-") not in work.old_words:
        return found
    environment.warnings.append(f"{found.origin}: {found.line} is taken as {fitting[-1]}, which is for its torch.")
    return replace(found, specifier=SpecifierSet(f"=={fitting[-1]}"), hashes=())


def _whole_series(python: Dependency) -> SpecifierSet:
    return SpecifierSet(f"=={minor(python.version)}.*") if python.version else python.specifier


def _wish_for_cuda(environment: Environment, source: Dependency | Index, version: str, is_firm: bool) -> None:
    text = source.url if isinstance(source, Index) else source.line
    environment.cudas.append(Wish(source.origin, text, SpecifierSet(f"=={version}.*"), is_firm))


def _keeps_index(environment: Environment, index: Index, has_gpu: bool) -> bool:
    """The plan names the framework's index. Another would swap its build, and hide newer releases of other packages."""
    if not any(part in index.url for part in catalog.packages().framework_indexes.addresses):
        return True
    if cuda := cuda_of_tag(index.url):
        _wish_for_cuda(environment, index, cuda, is_firm=False)
    elif has_gpu and re.search(r"/(cpu|rocm|xpu)", index.url):
        environment.warnings.append(f"{index.origin}: left out {index.url}, whose builds cannot use this box's GPU.")
    return False


def _why_dropped(environment: Environment, found: Dependency) -> str:
    known = catalog.packages()
    if known.other_systems.has(found.name):
        return "they are for Windows, macOS, or the tools of conda or Debian"
    if known.standard_library.has(found.name):
        return "they come with Python"
    if known.cuda_libraries.has(found.name) and found.version:
        if found.name.startswith("nvidia-cuda-runtime"):
            _wish_for_cuda(environment, found, minor(found.version), is_firm=False)
        return "the plan's CUDA and cuDNN decide those versions"
    return ""


def _plain(environment: Environment, found: Dependency, has_gpu: bool) -> Dependency:
    """A framework's build, as in torch==2.5.1+cu121, becomes a version and a wish for that CUDA."""
    known = catalog.packages()
    is_built_nightly = known.framework_of(found.name) or found.name in known.companions or known.nightly.has(found.name)
    if is_built_nightly and (nightly := re.fullmatch(r"([\d.]+)(\.dev\d*|a0)(\+.*)?", found.version)):
        environment.warnings.append(
            f"{found.origin}: {found.line} is a nightly build, which indexes do not keep. It is taken as {nightly[1]}."
        )
        found = replace(found, specifier=SpecifierSet(f"=={nightly[1]}"), hashes=())
    if not known.framework_of(found.name) and found.name not in known.companions:
        return found
    with suppress(InvalidWheelFilename):
        version = parse_wheel_filename(unquote(urlsplit(found.url).path.rpartition("/")[2]))[1]
        found = replace(found, url="", specifier=SpecifierSet(f"=={version}"))
    for extra in found.extras:
        if major := re.match(r"cuda(1\d)", extra):
            _wish_for_cuda(environment, found, major[1], is_firm=False)
    release, _, build = found.version.partition("+")
    # conda's 0.15.0 stands for 0.15.0.*.
    asked = release or str(found.specifier).removeprefix("==").removesuffix(".*")
    if found.name in known.companions and (twin := known.companions[found.name].twins.get(asked)):
        environment.warnings.append(f"{found.origin}: {found.line} is taken as {twin}, which is for the same torch.")
        release = twin
    elif not build:
        return found
    if cuda := cuda_of_tag(build):
        _wish_for_cuda(environment, found, cuda, is_firm=True)
    elif has_gpu and build and not build.startswith("cuda"):
        environment.warnings.append(
            f"{found.origin}: {found.line} cannot use this box's GPU, so it gets the CUDA build."
        )
    return replace(found, specifier=SpecifierSet(f"=={release}"), hashes=())
