#!/bin/sh
# Runs one of this folder's programs on the Python that lib/agent-install.sh has linked here.
# The options keep the user's packages and PYTHON* variables away from it.
# Usage: agent.sh NAME [ARGUMENT...]
#
# gpubox reads the next line before each call. gpubox/box/protocol.py has the same number.
# Protocol: 6
name=$1
shift
exec "${0%/*}/python3" -BES "${0%/*}/$name.py" "$@"
