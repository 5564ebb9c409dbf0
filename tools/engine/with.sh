#!/usr/bin/env bash
# Runs a command with Pulumi on its PATH.
set -euo pipefail
folders=$("$(dirname "$0")/folders.sh")
if [[ $folders == */tests/rig/plugins ]]; then
  # Nothing more can be downloaded here, and the program's other providers are of no use without a cloud.
  export PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true PULUMI_SKIP_UPDATE_CHECK=true
  echo "Using a Pulumi that was built here. For plain pulumi: $0 pulumi ..." >&2
fi
PATH=${folders:+$folders:}$PATH exec "$@"
