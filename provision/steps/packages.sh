#!/usr/bin/env bash
# The user's own packages. They may add to the environment, but not change the framework or its libraries.
source "${STEP_DIR:?}/lib.sh"
source "$STEP_DIR/system.sh"
source "$STEP_DIR/environment.sh"

remedy="Change the package that the log names, or set framework to a version that it works with."

names() { sed -nE 's/^([A-Za-z0-9][A-Za-z0-9._-]*).*/\1/p' "$@" | sort -u; }

# Pins the framework and NVIDIA's libraries, for this step and for the user's own `pip install`.
protect_stack() {
  if has_lock; then cat "$RECORD/lock.txt"; else old_pip freeze; fi |
    grep -iE "^($FRAMEWORK([-_]gpu|lib|-cuda[^=]*)?|cupy[^=]*|nvidia-[^=]*)==" >stack || true
  record protected.txt < <(cat stack "$RECORD/constraints.txt") || true
  ensure "$ENVIRONMENT/pip.conf" <<<"[install]"$'\n'"constraint = $RECORD/protected.txt"
}

resolve() {
  # Starting from the framework's lock keeps its versions wherever they will do.
  as_login cp "$RECORD/lock.txt" "$RECORD/draft.txt"
  uv_pip compile --quiet --no-header --no-annotate --emit-index-url --emit-find-links \
    "$RECORD/requirements.txt" "$RECORD/wanted.txt" --constraints "$RECORD/protected.txt" \
    --overrides "$RECORD/overrides.txt" --output-file "$RECORD/draft.txt" ||
    fail "Your packages do not resolve beside $FRAMEWORK as it is installed." "$remedy"
  # The cu12 and cu13 wheels of one library have different names, and write the same files.
  names "$RECORD/draft.txt" | sed -nE 's/^(nvidia-.*)-cu[0-9]+$/\1/p' | sort | uniq -d >twice
  [[ ! -s twice ]] || fail "Your packages would put a second $(xargs <twice) over the one that $FRAMEWORK uses." \
    "A second framework needs an environment of its own: make one in the setup script."
}

install_with_uv() {
  resolve
  # Remove what an earlier list brought, and nothing that the user installed by hand.
  if [[ -e $RECORD/packages ]]; then
    comm -23 <(names "$RECORD/packages") <(names "$RECORD/draft.txt") >dropped
    if [[ -s dropped ]]; then
      mapfile -t gone <dropped
      uv_pip uninstall "${gone[@]}"
      say "changed: removed ${gone[*]}"
    fi
  fi
  record packages <"$RECORD/draft.txt" || true
  record added < <(grep -vxFf <(uv_pip freeze) "$RECORD/packages") || true
  if [[ -e $RECORD/added.unfinished ]]; then record added <"$RECORD/packages" || true; fi
  if [[ $(names "$RECORD/added") ]]; then
    say "installing $(names "$RECORD/added" | xargs | cut -c 1-200)"
    install_locked added
  fi
  rm "$RECORD/draft.txt"
}

install_with_pip() {
  [[ $(names "$RECORD/wanted.txt") ]] || return 0
  say "installing your Python packages"
  old_pip install --prefer-binary -r "$RECORD/wanted.txt" || fail "Could not install your packages." "$remedy"
}

install_packages "${SYSTEM_PACKAGES[@]}"
protect_stack
if cmp -s requirements "$RECORD/done.txt"; then
  [[ ${INSTALLED:-} ]] || skip "your packages are installed"
  exit 0
fi
rm -f "$RECORD/done.txt"
record wanted.txt <requirements || true
if [[ ! -e $RECORD/packages ]] && ! grep -qv '^\s*\(#\|$\)' requirements; then
  say "skipped: no Python packages are listed"
elif has_lock; then
  install_with_uv
else
  install_with_pip
fi
record done.txt <requirements
