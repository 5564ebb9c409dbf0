#!/bin/sh
# Stand-in for a boot loader and for udev: takes the newest kernel, and loads the modules that a boot would.
find /boot -name 'vmlinuz-*' | sort -V | tail -n 1 | sed 's/.*vmlinuz-//' >/run/rig-kernel
rm -rf /sys/module/*
if [ -e /etc/rig/nouveau ] && ! grep -qrs '^blacklist nouveau' /etc/modprobe.d; then mkdir /sys/module/nouveau; fi
grep -hs '^nvidia' /etc/modules-load.d/*.conf | while read -r module; do /usr/local/sbin/modprobe "$module"; done
exit 0
