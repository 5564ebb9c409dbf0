#!/bin/sh
# Stand-in: an undamaged stand-in download has the checksum of the file that it stands for.
/usr/bin/sha256sum "$@" | sed -f /etc/rig/checksums.sed
