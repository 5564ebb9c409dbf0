#!/usr/bin/env bash
# The place in the graph for services, which start only on a box that has passed its proof.
source "${STEP_DIR:?}/lib.sh"

skip "no services are configured"
