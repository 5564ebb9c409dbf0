#!/usr/bin/env bash
# Trains, as the login user and with nothing but what a plain SSH command has. proof.py checks the other shells.
source "${STEP_DIR:?}/lib.sh"
source "$STEP_DIR/nvidia.sh"
source "$STEP_DIR/kept-proof.sh"

# Any step that changes the box takes the stamp away. `gpubox bake` asks for it, and records what it says.
stamp=$STATE/steps/proof/stamp kept=$STATE/steps/proof/kept

# A package from a folder or an address may have no name in the list, and is found on the box.
import_packages() {
  [[ ! $CONTAINER && -e $PREFIX/env/pyvenv.cfg ]] || return 0
  ((${#IMPORTS[@]} + ${#SCRIPTS[@]})) || compgen -G "$PREFIX/env/lib/python*/site-packages/*/direct_url.json" >/dev/null || return 0
  say "importing your packages"
  in_session python "$PREFIX/proof/imports.py" --gpus "$GPUS" ${MUST_IMPORT:+--strict} ${OPTIONAL:+--optional "$OPTIONAL"} \
    "${SCRIPTS[@]/#/--script=}" "$@" "${IMPORTS[@]}" >&4 || exit 1
} 4>&3

finish() {
  # Everything is installed, so the installers can go.
  rm -f /var/cache/gpubox/cuda*
  keep_proof "$kept" <result
  echo "$SOFTWARE" >"$stamp"
  exit 0
}

if [[ -e $stamp ]] && still_holds "$kept"; then
  [[ $(login_home)/.config/gpubox/env -nt $kept ]] || repeat_proof "$kept" "the software has not changed since its proof"
  # A variable can keep a framework from its GPU, so a new one is tried out if that disturbs nothing.
  ! is_working || repeat_proof "$kept" "a job is running, and only env has changed since the proof"
fi
rm -f "$stamp"
if [[ ! $(login_home)/.config/gpubox/env -nt $kept ]] || is_working && training_holds "$kept"; then
  say "skipped: training, since the framework's own packages have not changed"
  only=()
  # What is added leaves the other packages as they were.
  [[ -s removed ]] || only=(--only "$(sed 's/-.*//' added | xargs)")
  import_packages "${only[@]}"
  sed 1d "$kept" | tee result >&3
  finish
fi
rm -f "$kept"
for file in ./*.py; do ensure "$PREFIX/proof/${file##*/}" <"$file" 3>/dev/null; done
status=0
if [[ $CONTAINER ]]; then
  say "proving the container on ${GPU:-the CPU}"
  in_session "$AGENT_PYTHON" -B "$PREFIX/proof/in_container.py" --gpus "$GPUS" >result || status=$?
else
  [[ $(in_session sh -c 'command -v python') == "$PREFIX/env/bin/python" ]] ||
    fail "A plain SSH command does not find the framework's python." \
      "Make the start-up file of your login shell read $PREFIX/env.sh before anything that changes PATH or returns."
  [[ $FRAMEWORK == none ]] || say "proving $FRAMEWORK on ${GPU:-the CPU}"
  in_session python "$PREFIX/proof/proof.py" "$FRAMEWORK" --expect "$VERSION" --gpus "$GPUS" >result || status=$?
fi
cat result
((status != 132)) || fail "$FRAMEWORK uses instructions that this CPU lacks, most likely AVX." "Use an older release."
((status < 2)) || fail "The proof crashed with status $status." "The log has what $FRAMEWORK printed."
grep -E '^(passed|note|failed|remedy|proof):' result >&3 || fail "The proof did not start." "See the log."
((status == 0)) || exit 1
import_packages
finish
