"""The values that each step gets. The scripts are in provision/steps."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from gpubox import catalog
from gpubox.core.digest import digest
from gpubox.core.money import Budget
from gpubox.core.versions import minor
from gpubox.planning import requirements, services
from gpubox.planning.plan import Plan
from gpubox.providers.resources import Rclone
from gpubox.providers.sources import Fetch
from gpubox.providers.spec import Spec
from gpubox.resolver.installable import cudnn_download, toolkit_for
from gpubox.resolver.model import software_record
from gpubox.steps import cluster, container, driver, fetch, packages
from gpubox.steps.common import Values, download, fitting_values, flag

_MINUTES = {"driver": 60, "cuda": 60, "cudnn": 60, "framework": 60, "packages": 120, "rebooted": 60, "setup": 360}
_MINUTES |= {"docker-install": 60, "docker-image": 360}


@dataclass(frozen=True)
class MachineFacts:
    """What the steps need to know of the machine, beyond the plan."""

    user: str
    public_keys: tuple[str, ...] = ()
    #: Paths at which each disk may appear. They may hold wildcards.
    data_devices: tuple[str, ...] = ()
    scratch_devices: tuple[str, ...] = ()
    #: The disks' sizes. A change in them is what makes the disks step look again.
    disk_gb: tuple[int, ...] = ()
    box_id: str = ""
    hourly_price: float | None = None
    can_stop: bool = True
    #: A secret of the box's. Without it, a weak password in `env` could be guessed from its digest.
    salt: str = field(default="", repr=False)
    #: None for a box on its own.
    node: cluster.Node | None = None
    budget: Budget | None = None
    #: What a message calls the box.
    label: str = ""
    results: Rclone | None = None
    #: Those of `env` that are not masked in a log.
    plain_variables: tuple[str, ...] = ()
    #: A move has made the data disk, so it is never formatted. Until that move is finished, it is verified.
    data_is_copy: bool = False
    verifies_data: bool = False
    #: What the box has once the last step has run.
    revision: str = ""
    #: The sources of `data` that the box fetches, by their paths.
    fetches: Mapping[str, Fetch] = field(default_factory=dict)


@dataclass(frozen=True)
class CudnnSource:
    """Where the box gets the user's own archive."""

    #: Changes when the archive does.
    origin: str
    url: str = ""
    upload: str = ""


@dataclass(frozen=True)
class Step:
    name: str
    values: Values
    minutes: int
    #: Files of the user's, by the name that the script reads them under.
    files: dict[str, str] = field(default_factory=dict)
    #: Values that differ on every run, such as a signed address. They do not make the step run again.
    transient: Values = field(default_factory=dict)
    #: More files of provision/ to send, which depend on the settings.
    programs: tuple[str, ...] = ()


def step(name: str, plan: Plan, facts: MachineFacts, cudnn: CudnnSource | None = None, context: str = "") -> Step:
    """`context` is the fingerprint of the files that a Dockerfile takes."""
    choice, build, gpu = plan.settings, plan.resolution.framework, plan.gpu or ""
    host = flag(not plan.provider.owns_machine)
    values: Values = {"LOGIN": facts.user}
    files: dict[str, str] = {}
    transient: Values = {}
    programs: tuple[str, ...] = ()
    if facts.node:
        values |= cluster.values(name, facts.node)
    if name in ("python", "cuda", "cudnn", "framework", "packages", "proof", "cluster", "services"):
        # An environment with no framework is built around pip, which it always has.
        values["FRAMEWORK"] = build.name if plan.has_framework or name == "proof" else "pip"
    if plan.container and name in container.STEPS:
        values |= container.values(name, plan, plan.container, context)
    match name:
        case "ready":
            values |= _ready(plan) | {"HOST": host, "PUBLIC_KEYS": list(facts.public_keys)}
            files |= plan.provider.box_files() | {"watcher.json": _watcher(plan, facts)}
            files["jobs.json"] = _jobs(facts.box_id, plan.gpus, facts.hourly_price, bool(plan.container))
        case "disks":
            values |= {"HOST": host, "DISK_GB": [str(gb) for gb in facts.disk_gb]}
            values |= {
                "DATA_DEVICES": list(facts.data_devices),
                "DATA_IS_COPY": flag(facts.data_is_copy),
                "SCRATCH_DEVICES": list(facts.scratch_devices),
                "VARIABLES_DIGEST": digest(facts.salt, choice.env),
                "PLAIN_VARIABLES": list(facts.plain_variables),
            }
            transient = {"VARIABLES": _exports(choice.env, facts.plain_variables)}
            transient["VERIFY"] = flag(facts.verifies_data)
        case "fetch":
            values |= fetch.values(facts.fetches) | download("MICROMAMBA", catalog.micromamba())
            files["data.json"] = fetch.settings(facts.fetches, bool(facts.node))
        case "driver":
            values |= {"HOST": host, "GPU": gpu} | (driver.values(plan) if gpu else {})
        case "python":
            values |= _python(plan)
            transient = packages.for_python(plan)
        case "cuda":
            values |= _cuda(plan)
            transient = {"WILL_COMPILE": flag(plan.toolkit)}
        case "cudnn":
            values |= _cudnn(plan, cudnn)
            transient = {"ARCHIVE_URL": cudnn.url} if cudnn else {}
        case "framework":
            values |= _framework(plan)
        case "packages":
            values |= packages.values(plan) | download("MICROMAMBA", catalog.micromamba())
            values["DEPENDENCIES_DIGEST"] = plan.environment.digest
            files, transient = packages.files(plan), packages.transient(plan)
        case "docker-image":
            transient = {"LOGINS": container.docker_logins(plan)}
            if plan.container and plan.container.dockerfile:
                files["Dockerfile"] = plan.container.dockerfile.text
        case "rebooted":
            values |= {"HOST": host, "GPU": gpu, "MODULES": driver.modules(plan)}
        case "setup":
            files["script"] = container.setup_script(plan.setup) if plan.container else plan.setup
        case "proof":
            values |= {"GPU": gpu, "GPUS": str(plan.gpus), "VERSION": build.version}
            of_the_image = {"cuda": None} if plan.container else {}
            values["SOFTWARE"] = software_record(plan.software | of_the_image)
            values["CONTAINER"] = flag(plan.container)
            values |= packages.to_import(plan)
            transient = packages.to_start(plan)
        case "services":
            programs = services.programs(choice)
            values |= {"SERVICES": list(choice.services), "PORT_80": flag(80 in choice.open_ports)}
            values |= {"BOX_ID": facts.box_id, "VARIABLES_DIGEST": digest(facts.salt, choice.env)}
            values |= {"REVISION": facts.revision, "FETCHES": flag(facts.fetches)}
            values["DIGITS_FILES"] = [path.rpartition("/")[2] for path in programs]
            values["DIGITS_TOKEN"] = digits_token(facts.salt)
            if "jupyter" in choice.services:
                programs += ("jupyter_server_config.py",)
            own = {name: value for name, value in choice.env.items() if name.startswith("JUPYTER")}
            values["JUPYTER_DIGEST"] = digest(facts.salt, own)
            values |= {"CLUSTER": flag(facts.node), "CONTAINER": flag(plan.container), "HOST": host}
            values["REPORTS"] = " and ".join(["results"] * bool(facts.results) + ["notify"] * bool(choice.notify))
            values["SERVERS"] = [] if plan.container else services.servers(choice)
            if values["REPORTS"] or values["SERVERS"]:
                values |= download("MICROMAMBA", catalog.micromamba())
                programs += ("conda_prefix.py",)
            if values["REPORTS"]:
                files["reporter.json"] = _reporter(plan, facts)
                transient = {"NOTIFY": "\n".join(choice.notify)}
        case "ray":
            values["VARIABLES_DIGEST"] = digest(facts.salt, choice.env)
            values["NODES"] = "" if facts.node and facts.node.number else str(choice.nodes)
        case "cluster":
            values |= {"NODES": str(choice.nodes), "GPUS": str(plan.gpus)}
    if name in ("ready", "fetch", "python", "framework", "packages", "services"):
        transient |= _as_tested()
    # A disk that was made from a snapshot fetches each block when it is first read, so its check can take hours.
    is_slow = (name == "framework" and choice.build_from_source) or (name == "disks" and facts.data_is_copy)
    return Step(name, values, 480 if is_slow else _MINUTES.get(name, 20), files, transient, programs)


def agent_update(provider: Spec, box_id: str, gpus: int, hourly_price: float | None) -> Step:
    """Installs the agent as the ready step does, but needs no plan."""
    files = provider.box_files() | {"jobs.json": _jobs(box_id, gpus, hourly_price)}
    values = download("MICROMAMBA", catalog.micromamba())
    return Step("agent", values, 20, files, _as_tested())


def digits_token(salt: str) -> str:
    """What the digits app asks of each request. `salt` is that of the box's MachineFacts."""
    return digest(salt, "the digits app's token")


def _as_tested() -> Values:
    """For the steps that install gpubox's own choices. A later date is no reason to install anything on a box."""
    known = catalog.tested()
    return {
        "TESTED_ON": known.cutoff,
        "CEILINGS": catalog.ceilings(known.index),
        "CONDA_CEILINGS": catalog.ceilings(known.conda),
        "PYTHON_PATCHES": known.pythons,
    }


def _exports(env: dict[str, str], plain: tuple[str, ...]) -> str:
    # The list of names tells a log which values to hide.
    variables = {**env, "GPUBOX_ENV": " ".join(env)} if env else {}
    variables |= {"GPUBOX_PLAIN_ENV": " ".join(plain)} if plain else {}
    return "".join(f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())


def _jobs(box_id: str, gpus: int, hourly_price: float | None, in_container: bool = False) -> str:
    container = {"container": True} if in_container else {}
    return json.dumps({"box": box_id, "gpus": gpus, "hourlyPrice": hourly_price, **container})


def _watcher(plan: Plan, facts: MachineFacts) -> str:
    choice = plan.settings
    box = {"box": facts.box_id, "login": facts.user, "spot": choice.spot}
    limits = {"idleMinutes": plan.idle_minutes, "maxHours": choice.max_hours, "canStop": facts.can_stop}
    peers = {"node": facts.node.number, "head": facts.node.head} if facts.node else {}
    # The head counts the cost for all.
    budget = {"budget": facts.budget.as_json()} if facts.budget and not (facts.node and facts.node.number) else {}
    return json.dumps({**box, **limits, **peers, **budget, "hourlyPrice": facts.hourly_price}, sort_keys=True)


def _reporter(plan: Plan, facts: MachineFacts) -> str:
    secrets = digest(facts.salt, plan.settings.env, plan.settings.notify)
    results = asdict(facts.results) if facts.results else None
    # A machine that gpubox cannot stop says when it is idle.
    idle = {} if plan.provider.owns_machine else {"idleMinutes": 60}
    return json.dumps({"box": facts.box_id, "name": facts.label, "results": results, "secretsDigest": secrets, **idle})


def _cuda_home(plan: Plan) -> str:
    cuda = plan.resolution.cuda
    return f"/usr/local/cuda-{minor(cuda.version)}" if cuda and plan.system_toolkit else ""


def _ready(plan: Plan) -> Values:
    resolution = plan.resolution
    glibcs = [resolution.framework.series.glibc, resolution.cuda.glibc if resolution.cuda else ""]
    return {
        "OS": plan.software["os"] or "",
        "LEAST_GLIBC": "0" if plan.container else max(glibcs),
        "GPU": plan.gpu or "",
        "GPU_UNSET": flag(not plan.provider.owns_machine and not plan.settings.gpu),
        "KNOWN_GPUS": [f"{pci}={gpu.name}" for gpu in catalog.gpus().values() for pci in gpu.pci],
        **download("MICROMAMBA", catalog.micromamba()),
    }


def _python(plan: Plan) -> Values:
    python = plan.resolution.python
    others = [v for v in fitting_values(plan, "python") if v != python] if "python" in plan.as_found else []
    return {
        "PYTHONS": [python, *others],
        "REQUIRES": requirements.requirements(plan),
        "CONSTRAINTS": requirements.constraints(plan),
        "OVERRIDES": requirements.overrides(plan),
        "TORCH_BACKEND": plan.resolution.framework.variant.torch_backend if plan.gpu else "",
        "CUDA_HOME": _cuda_home(plan),
        **download("MICROMAMBA", catalog.micromamba()),
    }


def _cuda(plan: Plan) -> Values:
    cuda = plan.resolution.cuda
    os = None if "os" in plan.as_found else plan.resolution.os
    toolkit = toolkit_for(cuda, os) if cuda and plan.system_toolkit else None
    return {
        "CUDA": minor(cuda.version) if cuda else "",
        "RELEASE": cuda.version if cuda else "",
        "CUDA_HOME": _cuda_home(plan),
        "METHOD": toolkit.method if toolkit else "",
        **download("TOOLKIT", toolkit),
    }


def _cudnn(plan: Plan, own: CudnnSource | None) -> Values:
    cuda, cudnn = plan.resolution.cuda, plan.resolution.cudnn
    from_system = plan.resolution.framework.variant.libraries == "system"
    row = cudnn_download(cudnn, cuda) if cuda and cudnn and from_system and not own else None
    return {
        "CUDNN": cudnn.version if cudnn else "",
        "CUDA_HOME": _cuda_home(plan),
        "ORIGIN": own.origin if own else row.sha256[0] if row else "",
        "UPLOAD": own.upload if own else "",
        **download("ARCHIVE", row),
    }


def _framework(plan: Plan) -> Values:
    resolution = plan.resolution
    build = resolution.framework
    values: Values = {
        "VERSION": build.version,
        "LINK_INTO": build.series.link_into.get(build.version, "") if plan.gpu else "",
        "NEEDS_COMPILER": flag(any(r.startswith("pycuda") for r in requirements.requirements(plan))),
        "COMPILES": flag(requirements.compiles(plan)),
        "SETUPTOOLS": requirements.setuptools(plan),
        "BAZEL": "",
    }
    if plan.settings.build_from_source and resolution.gpu:
        values |= {
            "BAZEL": build.series.bazel,
            "SOURCE_TAG": f"v{build.version}",
            "CAPABILITY": resolution.gpu.cc,
            "CUDA_HOME": _cuda_home(plan),
            "BUILT_WITH": f"cuda{plan.software['cuda']}-cudnn{plan.software['cudnn']}",
            **download("MICROMAMBA", catalog.micromamba()),
        }
    return values
