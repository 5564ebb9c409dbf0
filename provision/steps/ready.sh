#!/usr/bin/env bash
# Waits for the first boot to end, starts the watcher, and checks that this is the machine that was planned for.
source "${STEP_DIR:?}/lib.sh"
source "$STEP_DIR/nvidia.sh"
source "$STEP_DIR/system.sh"
source "$STEP_DIR/download.sh"
source "$STEP_DIR/tested.sh"
source "$STEP_DIR/agent-install.sh"

wait_for_cloud_init() {
  # Its generator makes the folder even when it is switched off, and then there will be no result.
  [[ -d /run/cloud-init && ! -e /run/cloud-init/disabled && ! -e /run/cloud-init/result.json && ! $HOST ]] || return 0
  say "waiting for the first boot to end"
  until [[ -e /run/cloud-init/result.json ]]; do sleep 0.5; done
}

check_system() {
  local found glibc
  found=$(os_name)
  glibc=$(getconf GNU_LIBC_VERSION | cut -d ' ' -f 2)
  [[ $(uname -m) == x86_64 ]] || fail "This machine is $(uname -m)." "gpubox supports only x86-64."
  [[ $found == ubuntu-* || $found == debian-* || $found == amazon-* ]] ||
    fail "This machine runs $found." "gpubox supports Ubuntu, Debian and Amazon Linux."
  [[ ! $OS || $found == "$OS" ]] ||
    fail "The plan is for $OS, but this machine runs $found." "Set os: $found, or os: auto."
  at_least "$glibc" "$LEAST_GLIBC" ||
    fail "The planned software needs glibc $LEAST_GLIBC, and $found has $glibc." "Set os: $found to plan for this machine."
}

# Prints the catalog's name for a PCI id, or nothing.
gpu_name() { printf '%s\n' "${KNOWN_GPUS[@]}" | sed -n "s/^$1=//p"; }

check_gpus() {
  local ids id name
  mapfile -t ids < <(pci_ids 0x03)
  if [[ ! $GPU ]]; then
    [[ $GPU_UNSET && ${#ids[@]} != 0 ]] || return 0
    name=$(gpu_name "${ids[0]}")
    fail "This machine has an NVIDIA GPU, but gpu is not set, so it would train on the CPU." \
      "Set gpu: ${name:-to the nearest card in docs/reference/compatibility.md}, or gpu: none if you mean that."
  fi
  ((${#ids[@]})) || fail "The plan is for a $GPU, but this machine has no NVIDIA GPU on its PCI bus." \
    "Check the gpu or size setting. Nothing has been installed."
  for id in "${ids[@]}"; do
    name=$(gpu_name "$id")
    [[ $name ]] || say "note: the catalog does not know GPU 10de:$id, so it is taken for a $GPU"
    [[ $name && $name != "$GPU" ]] || return 0
  done
  fail "The plan is for a $GPU, but this machine has a $name." "Set gpu: $name. Nothing has been installed."
}

# Keys outside the home folder keep login working when /data is missing or came from another box.
keep_keys() {
  local changed=
  [[ ! $HOST ]] || return 0
  ensure "/etc/ssh/gpubox-keys/$LOGIN" < <(printf '%s\n' "${PUBLIC_KEYS[@]}")
  if put /etc/ssh/sshd_config.d/10-gpubox.conf <<<'AuthorizedKeysFile .ssh/authorized_keys /etc/ssh/gpubox-keys/%u'; then
    changed=1
  fi
  # This step came in with the box's own host key, so the one from the user data has done its job.
  if grep -qs ' gpubox-boot-key$' /etc/ssh/ssh_host_ecdsa_key.pub; then
    rm -f /etc/ssh/ssh_host_ecdsa_key{,.pub}
    changed=1
  fi
  [[ ! $changed ]] || systemctl reload ssh.service || systemctl reload sshd.service
  # At a boot with no answer from the metadata service, cloud-init takes the machine for a new one with no user data.
  # It would replace the host key, and never bring the pinned one back.
  ensure /etc/cloud/cloud.cfg.d/90-gpubox-host-keys.cfg <<<'ssh_deletekeys: false'
}

# Two things that a system does by default would end the work that runs under our units.
spare_work() {
  local units=.
  # After an unattended upgrade, needrestart restarts whatever has an old library open. A rented box gets a new start
  # often enough; on the user's own machine, only our units and the driver's are spared.
  if [[ $HOST ]]; then units='^(gpubox|nvidia)-'; fi
  ensure /etc/needrestart/conf.d/gpubox.conf <<<"\$nrconf{override_rc}{qr($units)} = 0;"
  # When the last session ends, logind empties the user's shared memory, which a DataLoader's workers are using.
  has_systemd || return 0
  if put /etc/systemd/logind.conf.d/gpubox.conf <<<$'[Login]\nRemoveIPC=no'; then
    systemctl kill --kill-who=main --signal=HUP systemd-logind || true
  fi
}

wait_for_cloud_init
# The watcher comes before anything else that can fail, so that a box whose install has failed stops too.
# If no Python can be installed for it, the failsafe stops the box.
find_agent_python || check_system
has_systemd || [[ $HOST ]] ||
  fail "This box cannot stop itself, because $(os_name) has no systemd. Run 'gpubox stop' now." "Use another image."
[[ ! $HOST ]] || rm watcher.json
install_agent
keep_keys
check_system
check_gpus
spare_work
[[ -d $PREFIX && $(stat -c %U "$PREFIX") == "$LOGIN" ]] || install -d -o "$LOGIN" -g "$(id -g "$LOGIN")" "$PREFIX"
say "ready: $(os_name), ${GPU:-no GPU}"
