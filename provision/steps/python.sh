#!/usr/bin/env bash
# Python, the framework's empty environment, and the lock that the next three steps install from.
source "${STEP_DIR:?}/lib.sh"
source "$STEP_DIR/system.sh"
source "$STEP_DIR/download.sh"
source "$STEP_DIR/environment.sh"
source "$STEP_DIR/tested.sh"
source "$STEP_DIR/base-tools.sh"
source "$STEP_DIR/build-tools.sh"

uv_version=0.13.15 oldest_for_uv=3.8
# Of that release's wheel for manylinux on x86-64, as the public index lists it on its page for uv.
uv_sha256=58264a947daa2a6da71cd7d63542c0cb3369e70aec905fa13d936d7c67c93b28

is_new_enough() { at_least "$(release_of "$INTERPRETER")" "$(lines "${LEAST_PYTHONS[@]}" | grep -F "$VERSION.")"; }

install_venv() {
  ! "$INTERPRETER" -c 'import ensurepip' || return 0
  install_base_tools
  install_packages "python$VERSION-venv"
}

# Sets VERSION and INTERPRETER. The OS's own Python is best, since the OS keeps it patched.
choose_python() {
  for VERSION in "${PYTHONS[@]}"; do
    if at_least "$VERSION" "$oldest_for_uv" && INTERPRETER=$(command -v "python$VERSION") && is_new_enough; then
      # The base step installs the venv of python3. Before 3.10, uv itself needs the distutils that come with it.
      { [[ $INTERPRETER -ef /usr/bin/python3 ]] && at_least "$VERSION" 3.10; } || install_venv
      return
    fi
  done
  VERSION=${PYTHONS[0]}
  INTERPRETER=$PREFIX/pythons/$VERSION/bin/python
}

# The quick way, with no pip. It fails on a box whose pip has an index or a proxy of its own.
fetch_uv() {
  local status=0
  [[ $INDEX ]] && at_least "$VERSION" 3.10 || return 1
  as_login "$INTERPRETER" -I - "$INDEX" "$uv_version" "$uv_sha256" "$PREFIX/tools/bin" <fetch_uv.py || status=$?
  ((status != 3)) || fail "uv's wheel does not have the SHA-256 $uv_sha256." "Run 'pulumi up' again. If it stays so, report it."
  return "$status"
}

has_uv() { [[ $(as_login "$PREFIX/tools/bin/uv" --version) == "uv $uv_version"* ]]; }

install_uv() {
  ! has_uv || return 0
  rm -rf "$PREFIX/tools"
  if fetch_uv && has_uv; then return; fi
  rm -rf "$PREFIX/tools"
  install_venv
  # Debian and Ubuntu keep a wheel of pip, which runs as it is. That takes half the time of making a venv for it.
  ! as_login PYTHONPATH="$(echo /usr/share/python-wheels/pip-*.whl)" "$INTERPRETER" -m pip install --quiet \
    --only-binary :all: --target "$PREFIX/tools" "uv==$uv_version" || return 0
  as_login "$INTERPRETER" -m venv --clear "$PREFIX/tools"
  retry 3 as_login "$PREFIX/tools/bin/python" -m pip install --quiet --only-binary :all: "uv==$uv_version" ||
    fail "Could not install uv." "Check that the box can reach the Python package index, then run 'pulumi up' again."
}

make_venv() {
  rm -rf "$ENVIRONMENT"
  as_login "$PREFIX/tools/bin/uv" venv --no-project --python "$INTERPRETER" "$ENVIRONMENT"
}

make_environment() {
  # A Python from conda-forge is downloaded with curl, and nothing is downloaded without the system's certificates.
  if [[ $INTERPRETER == "$PREFIX"/* || ! ${SSL_CERT_FILE:-} ]]; then
    install_base_tools
    trust_system_certificates
  fi
  if ! at_least "$VERSION" "$oldest_for_uv"; then
    conda_as_tested "$ENVIRONMENT" "python=$VERSION" pip
    return
  fi
  if [[ $INTERPRETER == "$PREFIX"/* ]] && ! as_login "$INTERPRETER" -c 'import pip'; then
    conda_as_tested "$PREFIX/pythons/$VERSION" "python=$VERSION" pip
  fi
  install_uv
  # The base step may be in the middle of updating this Python, or have yet to add a module that uv needs.
  ! make_venv || return 0
  install_base_tools
  make_venv || fail "Could not make an environment with $INTERPRETER."
}

lock() {
  as_login mkdir "$RECORD"
  record requirements.txt < <(lines "${REQUIRES[@]}")
  record constraints.txt < <(lines "${CONSTRAINTS[@]}")
  record overrides.txt < <(lines "${OVERRIDES[@]}")
  record torch-backend < <(printf %s "$TORCH_BACKEND")
  has_lock || return 0
  # uv keeps the versions that its output file has, so this is the framework's part of the whole lock.
  record lock.txt < <(lines "${LOCK[@]}") || true
  record bounds.txt < <(lines "${BOUNDS[@]}") || true
  is_lock_complete || [[ $AS_OF ]] || add_tested lock.txt "$RECORD/requirements.txt" --constraints "$RECORD/bounds.txt"
  retry 2 uv_pip compile --quiet --no-header --no-annotate "$RECORD/requirements.txt" --constraints "$RECORD/bounds.txt" \
    --constraints "$RECORD/constraints.txt" --overrides "$RECORD/overrides.txt" --output-file "$RECORD/lock.txt" ||
    fail "Could not resolve ${REQUIRES[*]} for Python $VERSION." "The log says what is in the way."
}

activate() {
  [[ $(readlink "$PREFIX/env") == "$ENVIRONMENT" ]] || as_login ln -sfn "$ENVIRONMENT" "$PREFIX/env"
  ensure "$PREFIX/env.sh" < <(lines "# Written by gpubox." "gpubox_toolkit=$CUDA_HOME" && sed 1d activate.sh)
  has_lock || return 0
  ensure "$PREFIX/bin/uv" 755 <uv.sh
  [[ $(readlink "$PREFIX/bin/uvx") == "$PREFIX/tools/bin/uvx" ]] || ln -sfn "$PREFIX/tools/bin/uvx" "$PREFIX/bin/uvx"
}

choose_python
lines "$VERSION" "$TORCH_BACKEND" "${REQUIRES[@]}" "${CONSTRAINTS[@]}" "${OVERRIDES[@]}" >wanted
if cmp -s wanted "$RECORD/made-for"; then
  say "skipped: the Python $VERSION environment is as planned"
else
  # Wheels of different CUDA versions write to the same files, so an environment is never reused for another plan.
  if [[ -d $ENVIRONMENT ]]; then
    refuse_if_job "The environment must be made anew"
    say "note: the environment is made anew, without what you installed into it by hand"
  fi
  wait_for_compiling
  # A removal that is cut short must not leave the old record beside half of the old files.
  if [[ -e $RECORD/made-for ]]; then rm "$RECORD/made-for" && sync; fi
  make_environment
  # Chainer comes as source.
  UV_BUILD_CONSTRAINT=$(ceilings) lock
  # After a power cut, this record must not be on the disk without the files that it vouches for.
  sync
  record made-for <wanted
  say "changed: made a Python $VERSION environment in $ENVIRONMENT"
fi
activate
start_build_tools
