"""Stand-ins for what the 2015 recipes download or build, and which cannot be had or compiled here."""

import io
import subprocess
import zipfile

from gpubox import catalog
from tests.rig import debs

# It asks for whatever the environment does not tell it, as TensorFlow 0.6's does.
_CONFIGURE = """#!/bin/bash
for name in PYTHON_BIN_PATH TF_NEED_CUDA CUDA_TOOLKIT_PATH CUDNN_INSTALL_PATH TF_CUDA_COMPUTE_CAPABILITIES; do
  [[ ${!name} ]] || read -rp "Please specify $name: " "$name" || exit 1
done
[[ -e $CUDA_TOOLKIT_PATH/lib64/libcudart.so.7.0 && -e $CUDNN_INSTALL_PATH/lib64/libcudnn.so.6.5 ]] || exit 1
if [[ $TF_UNOFFICIAL_SETTING == 1 ]]; then echo "$TF_CUDA_COMPUTE_CAPABILITIES"; else echo 3.5; fi >capability
"""
_BAZEL_INSTALLER = """#!/bin/bash
javac -version 2>&1 | grep -F 1.8 || exit 1
install -D /dev/stdin "${1#--prefix=}/bin/bazel" <<'EOF'
#!/bin/bash
command -v swig && [[ $* == *--config=cuda* ]] || exit 1
echo "bazel built for $(<capability)"
install -D package.sh bazel-bin/tensorflow/tools/pip_package/build_pip_package
EOF
"""


def wheel(name, version):
    packed, info = io.BytesIO(), f"{name}-{version}.dist-info"
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(f"{name}/__init__.py", f"__version__ = '{version}'\n")
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.0\nName: {name}\nVersion: {version}\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py2-none-any\n")
        archive.writestr(f"{info}/RECORD", "")
    return packed.getvalue()


def publish_wheels(guest):
    """PyCUDA needs the real toolkit to compile, and the first TensorFlows are not in a package registry."""
    guest.write(
        {
            "/etc/rig/wheels/pycuda-2015.1.3-py2-none-any.whl": wheel("pycuda", "2015.1.3"),
            "/etc/pip.conf": "[global]\nfind-links = /etc/rig/wheels\n",
        }
    )


def publish_source(guest):
    (series,) = (series for series in catalog.series("tensorflow") if series.bazel)
    bazel, version = series.bazel, series.versions[0]
    url = f"https://github.com/bazelbuild/bazel/releases/download/{bazel}/bazel-{bazel}-installer-linux-x86_64.sh"
    guest.serve(url, _BAZEL_INSTALLER)
    source, built = guest.root / "etc/rig/tensorflow", f"tensorflow-{version}-py2-none-any.whl"
    package = f'#!/bin/sh\nmkdir -p "$1" && cp {built} "$1"\n'
    debs.write_tree(source, {"configure": _CONFIGURE, "package.sh": package, built: wheel("tensorflow", version)})
    git = "git -c user.name=rig -c user.email=rig@localhost"
    subprocess.run(
        f"git init -q && git add . && {git} commit -qm source && git tag v{version}", shell=True, cwd=source, check=True
    )
    rewrite = (
        '[url "/etc/rig/tensorflow"]\ninsteadOf = https://github.com/tensorflow/tensorflow\n[safe]\ndirectory = *\n'
    )
    guest.write({"/etc/gitconfig": rewrite})
