"""Stand-in for the NVIDIA and kernel packages of Ubuntu's archive, with their real names and relations."""

from pathlib import Path

from tests.rig import debs
from tests.rig.cache import built

FILES = Path(__file__).with_name("guest_files")
DRIVER = "580.178.04"
#: Kernels with prebuilt modules; one whose modules are tied to an older driver; and a flavour with none.
CURRENT, OUTDATED, CUSTOM = "6.8.0-1040-aws", "6.8.0-1030-aws", "6.8.0-1040-custom"
OLD = "4.4.0-210-generic"


def nvidia_smi(version):
    return (FILES / "nvidia-smi.sh").read_text().replace("@VERSION@", version)


def dkms_script(version, name="nvidia"):
    """Like DKMS, it "builds" for each kernel that has its headers."""
    return (
        "for headers in /usr/src/linux-headers-*; do\n"
        f'  install -D /usr/src/nvidia-{version}/nvidia.ko "/lib/modules/${{headers#*headers-}}/updates/{name}.ko"\n'
        "done"
    )


def old_driver(folder, version):
    """The driver as Ubuntu 16.04 and NVIDIA's repositories for it package it."""
    branch = version.split(".")[0]
    files = {
        f"usr/src/nvidia-{version}/nvidia.ko": debs.kernel_module(version),
        "usr/bin/nvidia-smi": nvidia_smi(version),
    }
    debs.package(
        folder, f"nvidia-{branch}", f"{version}-0ubuntu1", files, postinst=dkms_script(version, f"nvidia_{branch}")
    )
    debs.package(folder, f"libcuda1-{branch}", f"{version}-0ubuntu1")


def _build(folder):
    def add(name, version=f"{DRIVER}-0ubuntu1", *rest, **more):
        debs.package(folder, name, version, *rest, **more)

    module = debs.kernel_module(DRIVER)
    for kernel in (CURRENT, OUTDATED, CUSTOM, OLD):
        add(f"linux-image-{kernel}", "1", {f"boot/vmlinuz-{kernel}": "", f"lib/modules/{kernel}/modules.order": ""})
        add(f"linux-headers-{kernel}", "1", {f"usr/src/linux-headers-{kernel}/Makefile": ""})
        add(f"linux-image-extra-{kernel}", "1")
    add("nvidia-kernel-common-580-server")
    add("nvidia-utils-580-server", files={"usr/bin/nvidia-smi": nvidia_smi(DRIVER)})
    add("nvidia-utils-535-server", "535.288.01-0ubuntu1", depends="nvidia-utils-580-server")
    add("nvidia-headless-no-dkms-535-server", "535.288.01-0ubuntu1", depends="nvidia-headless-no-dkms-580-server")
    add(f"linux-modules-nvidia-535-server-{CURRENT}", "1", depends=f"linux-modules-nvidia-580-server-{CURRENT}")
    unit = "[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n"
    for version in (DRIVER, "580.999.99"):
        add(
            "nvidia-fabricmanager-580", f"{version}-0ubuntu1", {"lib/systemd/system/nvidia-fabricmanager.service": unit}
        )
    for name in ("580-server", "580-server-open"):
        common = "nvidia-kernel-common-580-server"
        add(f"nvidia-headless-no-dkms-{name}", depends=f"{common} (>= {DRIVER})")
        add(f"nvidia-headless-{name}", depends=f"nvidia-dkms-{name}, nvidia-headless-no-dkms-{name}")
        add(f"nvidia-dkms-{name}", files={f"usr/src/nvidia-{DRIVER}/nvidia.ko": module}, postinst=dkms_script(DRIVER))
        for kernel, tie in ((CURRENT, f">= {DRIVER}"), (OUTDATED, "<= 580.95.05-1")):
            place = f"lib/modules/{kernel}/kernel"
            files = {f"{place}/nvidia-580srv/nvidia.ko": module, f"{place}/nvidia-535srv/bits/nvidia.ko.sig": ""}
            add(f"linux-modules-nvidia-{name}-{kernel}", "1", files, f"linux-image-{kernel}, {common} ({tie})")
        add(f"linux-modules-nvidia-{name}-aws", "1", depends=f"linux-modules-nvidia-{name}-{CURRENT}")
    old_driver(folder, "384.130")
    add("nvidia-367", "375.82-0ubuntu0.16.04.1", depends="nvidia-384")
    add("nvidia-modprobe", "361.28-1")


def archive():
    return built("ubuntu", _build, __file__, debs.__file__, FILES / "nvidia-smi.sh")
