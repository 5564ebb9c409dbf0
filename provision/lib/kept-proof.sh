# shellcheck shell=bash
# A proof that has passed is kept, so that a change of a setting such as `budget` does not train beside a job.

# What a proof holds for, besides the installed software: its programs and values, the container, and the hardware.
circumstances() {
  {
    cat step.sh ./*.py /etc/gpubox/container.json "$STATE/steps/setup/stamp" 2>/dev/null || true
    grep -vE '^(IMPORTS|OPTIONAL|SCRIPTS)=' values.env
    uname -r
    grep -m 1 '^model name' /proc/cpuinfo
    pci_ids 0x03
    cat /sys/module/nvidia/version 2>/dev/null || true
  } | sha256sum
}

# Each installed package as NAME-VERSION, once more if it is compiled, and each name on the user's list.
inventory() {
  local wheels=("$PREFIX"/env/lib/python*/site-packages/*.dist-info/WHEEL)
  {
    lines "${wheels[@]}" "${IMPORTS[@]//-/_}"
    grep -sL '^Tag: .*-none-any' "${wheels[@]}" | sed 's/$/ compiled/' || true
  } | sed -E 's|.*/([^/]*)\.dist-info/WHEEL|\1|' | sort
}

# keep_proof FILE <RESULT
keep_proof() {
  { circumstances && grep '^proof: '; } >"$1"
  inventory >"$1.packages"
  rm -f "${1%/*}/voided-by"
}

# training_holds FILE: whether only packages have changed that are pure Python, and that the framework does not need.
# It leaves the entries of the inventory that have come and gone in the files `added` and `removed`.
training_holds() {
  local voided=${1%/*}/voided-by
  [[ ! $CONTAINER && -s $voided && -e $1.packages && -e $PREFIX/env/gpubox/lock.txt ]] && still_holds "$1" || return 1
  ! grep -qvxE 'packages|setup' "$voided" || return 1
  comm -13 "$1.packages" <(inventory) >added
  comm -23 "$1.packages" <(inventory) >removed
  [[ -s added || -s removed ]] && ! grep -q ' compiled$' added removed || return 1
  ! grep -qixFf <(sed 's/[=@ ].*//; s/[-.]/_/g' "$PREFIX/env/gpubox/lock.txt") <(sed -n 's/-.*//p' added removed)
}

# still_holds FILE
still_holds() { [[ -s $1 && $(head -n 1 "$1") == "$(circumstances)" ]]; }

is_working() { gpu_is_in_use || [[ $(as_login "$AGENT/agent.sh" jobs running) ]]; }

# repeat_proof FILE WHY: ends the step with the result that the caller reads.
repeat_proof() {
  say "skipped: $2"
  sed 1d "$1" >&3
  exit 0
}
