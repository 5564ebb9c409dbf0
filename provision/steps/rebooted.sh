#!/usr/bin/env bash
# Waits for a scheduled reboot to end this very step. The caller then connects again, to the new boot.
source "${STEP_DIR:?}/lib.sh"
source "$STEP_DIR/nvidia.sh"

if [[ -e $REBOOT_MARK ]]; then
  say "waiting for the reboot"
  sleep 300
  fail "The machine has not rebooted after five minutes." "Reboot it yourself, then run 'pulumi up' again."
fi
[[ $GPU ]] || skip "this plan has no GPU"
retry 4 driver_works || fail_driver "The driver does not run the $GPU."
if [[ $(pci_ids 0x0680) ]]; then
  systemctl start nvidia-fabricmanager || fail "Fabric Manager does not start." "See journalctl -u nvidia-fabricmanager."
fi
say "ready: driver $(loaded_driver) runs $(nvidia-smi -L | grep -c '^GPU') GPU(s)"
