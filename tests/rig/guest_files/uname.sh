#!/bin/sh
# Stand-in: a container has no kernel of its own, so this reports the one that boot.sh "booted".
if [ "$*" = -r ]; then cat /run/rig-kernel; else exec /usr/bin/uname "$@"; fi
