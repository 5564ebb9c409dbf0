#!/usr/bin/env bash
# Runs a command as root, with the system packages and the engine that the rig needs.
set -euo pipefail
project=$(cd "$(dirname "$0")/../.." && pwd)
as_root=()
((EUID == 0)) || as_root=(sudo --preserve-env=PATH)

# Waits ten minutes for another apt. DPkg::Lock::Timeout would cover neither the lists' lock nor the archives'.
apt_get() {
  local said deadline=$((SECONDS + 600))
  until said=$("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive LC_ALL=C apt-get -qq "$@" 2>&1); do
    printf '%s\n' "$said" >&2
    [[ $said == *'Could not get lock'* ]] && ((SECONDS < deadline)) || return 1
    echo "Waiting for the other package manager to end." >&2
    sleep 5
  done
}

missing=()
for package in systemd-container mmdebstrap debian-archive-keyring openssh-client rsync gcc libc6-dev procps shellcheck \
  chromium slirp4netns iproute2 qemu-system-x86 qemu-utils fdisk zsh fish fuse3; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
done
if ((${#missing[@]})); then
  apt_get update
  apt_get install -y --no-install-recommends "${missing[@]}"
fi

folders=$("$project/tools/engine/folders.sh")
# A shell's background job ignores SIGINT, and so would every program that a test sends Ctrl-C to.
exec "${as_root[@]}" env --default-signal=INT PATH="${folders:+$folders:}$PATH" "$@"
