#!/bin/sh
# Stand-in: the kernel's log is what the modprobe stand-in wrote.
cat /run/rig-dmesg 2>/dev/null
