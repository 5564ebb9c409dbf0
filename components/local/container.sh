#!/usr/bin/env bash
# Makes, runs and removes a Debian container that boots like a cloud machine. Runs as root.
# Usage: container.sh FOLDER VERB [ARGUMENT...], with cloud-init's user data in USER_DATA.
set -euo pipefail
export PATH=$PATH:/usr/sbin:/sbin
readonly folder=$1 name=gpubox-${1##*/} running=/run/gpubox-local/${1##*/}
readonly root=$folder/root

# image SUITE PACKAGES CACHE: sets IMAGE to a tar of the base system, which is built once and then kept.
image() {
  IMAGE=$3/$1-$(cksum <<<"$2" | cut -d ' ' -f 1).tar
  [[ -d $3 ]] || install -d -o "${SUDO_UID:-0}" "$3"
  {
    flock 8
    if [[ ! -s $IMAGE ]]; then
      echo "Building a Debian $1 image. This is done once, and takes a minute or two."
      mmdebstrap --quiet --variant=apt --format=tar --include="$2" "$1" "$IMAGE.part" </dev/null
      mv "$IMAGE.part" "$IMAGE"
    fi
  } 8<"$3"
}

make-data() {
  # Other users of this machine must not reach the container's setuid programs.
  install -d -m 750 -g "${SUDO_GID:-0}" "$folder"
  mkdir -p "$folder/data"
}

# create SUITE PACKAGES CACHE PORT TOKEN
create() {
  local seed=$root/var/lib/cloud/seed/nocloud unit
  remove
  make-data
  image "$1" "$2" "$3"
  mkdir "$root"
  tar -xf "$IMAGE" -C "$root" --numeric-owner --exclude='./dev/*'
  rm -f "$root"/etc/ssh/ssh_host_* "$root/etc/machine-id"
  systemd-machine-id-setup --root="$root" 2>/dev/null
  echo gpubox >"$root/etc/hostname"
  echo '127.0.0.1 localhost gpubox' >"$root/etc/hosts"
  install -d -m 700 "$seed"
  echo "instance-id: $name" >"$seed/meta-data"
  printf %s "$USER_DATA" >"$seed/user-data"
  # It shares this machine's network: it must not configure it, ask a metadata service, or listen beyond loopback.
  printf '%s\n' 'datasource_list: [NoCloud]' 'network: {config: disabled}' 'apt: {preserve_sources_list: true}' \
    'growpart: {mode: "off"}' 'resize_rootfs: false' 'locale: C.UTF-8' >"$root/etc/cloud/cloud.cfg.d/90-gpubox.cfg"
  echo "ListenAddress 127.0.0.1:$4" >"$root/etc/ssh/sshd_config.d/00-listen.conf"
  for unit in networking.service systemd-networkd.service systemd-networkd-wait-online.service console-getty.service; do
    ln -sf /dev/null "$root/etc/systemd/system/$unit"
  done
  # Behind a proxy that inspects TLS, it needs this machine's authorities.
  if [[ -f /etc/ssl/certs/ca-certificates.crt ]]; then
    cp /etc/ssl/certs/ca-certificates.crt "$root/usr/local/share/ca-certificates/host.crt"
    cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs/"
  fi
  printf '%s\n' "--bind=$folder/data:/data" >"$folder/options"
  echo "$5" >"$folder/built"
}

# Control groups of its own, which systemd would give it if this machine ran systemd.
groups() {
  findmnt -rn -t cgroup2,cgroup -o TARGET,FSTYPE,OPTIONS | awk -v name="$name" '/ cgroup2 |name=systemd/ { print $1 "/" name }'
}

# supervise FOLDER NAME TOKEN_FILE [CGROUP...]
supervise() {
  local group options status=133
  for group in "${@:4}"; do mkdir -p "$group/supervisor" && echo $$ >"$group/supervisor/cgroup.procs"; done
  echo $$ >"$1/supervisor"
  # Status 133 is the container asking for a reboot.
  while ((status == 133)); do
    mapfile -t options <"$1/options"
    systemd-nspawn --quiet --boot --register=no --keep-unit --link-journal=no --console=read-only \
      --machine="$2" --directory="$1/root" --resolv-conf=replace-host --drop-capability=CAP_MKNOD \
      "${options[@]}" >>"$1/console.log" 2>&1 &
    echo $! >"$1/nspawn"
    wait $!
    status=$?
  done
  rm -f "$3" "$1/nspawn" "$1/supervisor"
}

# start TOKEN
start() {
  local groups=() launcher=(systemd-run --quiet --scope --collect --unit="$name" --property=Delegate=yes)
  stop
  if [[ ! -d /run/systemd/system ]]; then
    launcher=()
    mapfile -t groups < <(groups)
  fi
  install -D -m 644 <(echo "$1") "$running"
  { declare -f supervise && echo 'supervise "$@"'; } >"$folder/supervise.sh"
  setsid --fork "${launcher[@]}" bash "$folder/supervise.sh" "$folder" "$name" "$running" "${groups[@]}" \
    </dev/null >>"$folder/console.log" 2>&1
  sleep 1
  if [[ ! -e $running ]]; then
    echo "The container did not start:" >&2
    tail -n 10 "$folder/console.log" >&2
    exit 1
  fi
}

# is_ours ROLE: whether the process id in that file is still a process of this container.
is_ours() { [[ -s $folder/$1 ]] && grep -qaF "$name" "/proc/$(<"$folder/$1")/cmdline"; } 2>/dev/null

stop() {
  local tries group
  for ((tries = 0; tries < 300; tries++)); do
    is_ours supervisor || break
    # Its first signal is a request to shut down, and a later one kills the container.
    if ((tries % 150 == 0)) && is_ours nspawn; then kill "$(<"$folder/nspawn")"; fi
    sleep 0.2
  done
  if is_ours supervisor; then
    echo "The container does not stop. Its process is $(<"$folder/nspawn")." >&2
    exit 1
  fi
  for group in $(groups); do [[ ! -d $group ]] || find "$group" -depth -type d -delete; done
  rm -f "$running"
  rmdir "${running%/*}" 2>/dev/null || true
}

remove() {
  stop
  rm -rf --one-file-system "$root"
  rm -f "$folder"/{built,options,console.log,supervise.sh}
}

remove-data() {
  remove
  rm -rf --one-file-system "$folder"
  rmdir "${folder%/*}" 2>/dev/null || true
}

"${@:2}"
