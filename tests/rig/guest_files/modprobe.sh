#!/bin/sh
# Stand-in: "loads" a module by noting its version in /sys/module, if the running kernel really has its file.
if [ "$1" = -r ]; then
  if [ "$2" = nouveau ] && grep -q busy /etc/rig/nouveau; then
    echo "modprobe: FATAL: Module nouveau is in use." >&2
    exit 1
  fi
  rm -r "/sys/module/${2:?}"
  exit
fi
file=$(find "/lib/modules/$(uname -r)" -regextype posix-extended -regex '.*/nvidia(-current|-tesla-[0-9]+|_[0-9]+)?\.ko(\.xz)?' | head -n 1)
if [ -z "$file" ]; then
  echo "modprobe: FATAL: Module $1 not found in directory /lib/modules/$(uname -r)" >&2
  exit 1
elif [ -d /sys/module/nouveau ] || [ -e /etc/rig/unsupported ]; then
  echo "NVRM: The NVIDIA GPU 0000:00:1e.0 installed in this system is not supported or is owned by another driver." >>/run/rig-dmesg
  echo "modprobe: ERROR: could not insert 'nvidia': No such device" >&2
  exit 1
fi
mkdir -p "/sys/module/$1"
[ -e "/sys/module/$1/version" ] || /usr/sbin/modinfo -F version "$file" >"/sys/module/$1/version"
# Debian's real nvidia-smi would look for real hardware.
if [ -L /usr/bin/nvidia-smi ]; then
  sed "s/@VERSION@/$(cat /sys/module/nvidia/version)/" /etc/rig/nvidia-smi.sh | install /dev/stdin /usr/local/bin/nvidia-smi
fi
