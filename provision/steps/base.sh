#!/usr/bin/env bash
# The tools that later steps and everyday work need.
source "${STEP_DIR:?}/lib.sh"
source "$STEP_DIR/system.sh"
source "$STEP_DIR/base-tools.sh"

install_base_tools
[[ ${INSTALLED:-} ]] || skip "the base tools are installed"
