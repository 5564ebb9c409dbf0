# shellcheck shell=bash
# A C and a C++ compiler, and Python.h for the environment's interpreter. torch.compile and Triton use them at run time,
# and pip for a package that has no wheel.

has_python_headers() {
  as_login "$ENVIRONMENT/bin/python" -c 'import os, sys, sysconfig
sys.exit(not os.path.exists(os.path.join(sysconfig.get_paths()["include"], "Python.h")))'
}

has_build_tools() { has gcc && has g++ && has_python_headers; }

# Only a Python of the OS comes without its headers. One from conda-forge has them.
headers_package() {
  local version
  version=$(as_login "$ENVIRONMENT/bin/python" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
  if ! is_amazon; then
    echo "python$version-dev"
  elif [[ $ENVIRONMENT/bin/python -ef /usr/bin/python3 ]]; then
    echo python3-devel
  else
    echo "python$version-devel"
  fi
}

# Waits for an installation that `start_build_tools` began, and installs whatever is then missing.
install_build_tools() {
  local packages=()
  {
    flock 8
    if ! has gcc || ! has g++; then
      if is_amazon; then packages+=(gcc gcc-c++ make); else packages+=(gcc g++ libc6-dev make); fi
    fi
    has_python_headers || packages+=("$(headers_package)")
    install_packages "${packages[@]}" 8>&-
  } 8>>"$STATE/build-tools.lock"
}

# Installs them in the background, while the next steps download the wheels. The driver may hold apt for minutes,
# and the wheels must not wait for that. What fails here is tried again, and reported, by the step that needs it.
start_build_tools() {
  local folder
  ! has_build_tools || return 0
  say "installing a compiler and Python's headers, beside the next steps"
  # This step's own folder goes when it ends.
  folder=$(mktemp -d -p /run/gpubox)
  (
    trap 'rm -rf "$folder"' EXIT
    cd "$folder" || exit
    export STEP_DIR=$folder
    install_base_tools
    install_build_tools
  ) 3>/dev/null &
}
