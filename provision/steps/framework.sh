#!/usr/bin/env bash
# The framework and what it needs, and the repairs that some releases need to find their libraries.
source "${STEP_DIR:?}/lib.sh"
source "$STEP_DIR/system.sh"
source "$STEP_DIR/download.sh"
source "$STEP_DIR/environment.sh"
source "$STEP_DIR/tested.sh"
source "$STEP_DIR/source-build.sh"
source "$STEP_DIR/build-tools.sh"

install_with_uv() {
  record framework < <(lock_part framework) || true
  # The user's packages may have moved others within the framework's bounds. That is no reason to move them back.
  if [[ ! -e $RECORD/framework.unfinished ]] &&
    is_satisfied -r "$RECORD/requirements.txt" --overrides "$RECORD/overrides.txt"; then
    say "skipped: $FRAMEWORK is installed"
  else
    say "installing $FRAMEWORK $VERSION"
    UV_BUILD_CONSTRAINT=$(ceilings) install_locked framework
  fi
}

install_with_pip() {
  local wheels=()
  if [[ -e $RECORD/installed ]]; then
    say "skipped: $FRAMEWORK is installed"
    return
  fi
  if [[ $BAZEL ]]; then
    build_or_reuse_wheel
    wheels=("$WHEEL")
  fi
  if [[ $NEEDS_COMPILER ]]; then
    install_compiler
    # PyCUDA's build imports NumPy.
    old_pip_as_tested numpy
  fi
  if [[ -s $RECORD/torch-backend ]]; then
    wheels=(--extra-index-url "https://download.pytorch.org/whl/$(<"$RECORD/torch-backend")")
  fi
  say "installing $FRAMEWORK $VERSION"
  retry 2 old_pip_as_tested -r "$RECORD/requirements.txt" "${wheels[@]}" ||
    fail "Could not install $FRAMEWORK $VERSION."
  record installed <<<"$VERSION"
}

# link FILE FOLDER
link() { [[ -e $2/${1##*/} ]] || { as_login ln -sfn "$1" "$2/" && say "changed: linked ${1##*/}"; }; }

repair() {
  local nvidia file
  for nvidia in "$ENVIRONMENT"/lib/python*/site-packages/nvidia; do
    # XLA looks for ptxas on the path.
    if [[ -e $nvidia/cuda_nvcc/bin/ptxas ]]; then link "$nvidia/cuda_nvcc/bin/ptxas" "$ENVIRONMENT/bin"; fi
    [[ $LINK_INTO && -d $nvidia ]] || continue
    for file in "$nvidia"/*/lib/lib*.so.*; do
      [[ -L $file ]] || link "$file" "$nvidia/$LINK_INTO/lib" 3>/dev/null
    done
  done
}

# setuptools is not in the lock, since a change to what is locked would make an existing environment anew.
install_setuptools() {
  ! is_satisfied setuptools || return 0
  say "installing $SETUPTOOLS, which $FRAMEWORK's compiler imports"
  retry 3 uv_as_tested install "$SETUPTOOLS" || fail "Could not install $SETUPTOOLS."
}

if has_lock; then install_with_uv; else install_with_pip; fi
repair
if [[ $COMPILES ]]; then
  install_setuptools
  install_build_tools
elif ! (install_build_tools) 3>/dev/null; then
  say "note: there is no compiler or no Python.h, so a package that has no wheel may not install. The log says why"
fi
wait_for_compiling
