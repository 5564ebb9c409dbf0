#!/usr/bin/env bash
# The tools that later steps and everyday work need.
source "${STEP_DIR:?}/lib.sh"
source "$STEP_DIR/system.sh"

if is_amazon; then
  install_packages git rsync tar tmux xz
else
  install_packages ca-certificates curl git rsync tmux xz-utils
fi
[[ -d $PREFIX && $(stat -c %U "$PREFIX") == "$LOGIN" ]] || install -d -o "$LOGIN" -g "$(id -g "$LOGIN")" "$PREFIX"
[[ ${INSTALLED:-} ]] || skip "the base tools are installed"
