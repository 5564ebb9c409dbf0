#!/usr/bin/env bash
# The user's own packages. They may add to the environment, but not change the framework or its libraries.
source "${STEP_DIR:?}/lib.sh"
source "$STEP_DIR/system.sh"
source "$STEP_DIR/download.sh"
source "$STEP_DIR/environment.sh"
source "$STEP_DIR/tested.sh"
source "$STEP_DIR/package-builds.sh"
source "$STEP_DIR/package-extras.sh"
source "$STEP_DIR/generations.sh"

remedy="Change the package that the log names, or set framework to a version that it works with."
# The lists name these, so that no login is ever on the disk or on a command line.
GPUBOX_PROJECT_URL=file://$(login_home)/project
export GPUBOX_PROJECT_URL ${VARIABLES[@]+"${VARIABLES[@]}"}

names() { sed -nE 's/^([A-Za-z0-9][A-Za-z0-9._-]*).*/\1/p' "$@" | sort -u; }

# Pins the framework and NVIDIA's libraries, for this step and for the user's own `pip install`.
protect_stack() {
  local name
  if has_lock; then cat "$RECORD/lock.txt"; else old_pip freeze; fi |
    grep -iE "^($FRAMEWORK([-_]gpu|lib|-cuda[^=]*)?|cupy[^=]*|nvidia-[^=]*)==" >stack || true
  # Another build of the framework has another name, and writes the same files. No release is below 0.
  for name in "${EXCLUDES[@]}" "${FRAMEWORK_NAMES[@]}"; do
    ! has_lock && ! grep -qi "^$FRAMEWORK" stack || grep -qi "^${name/-/[-_]}==" stack || echo "$name<0"
  done >others
  record protected.txt < <(cat stack others "$RECORD/constraints.txt" && lines "${COMPANIONS[@]}" "${BOUNDS[@]}") || true
  ensure "$ENVIRONMENT/pip.conf" <<<"[install]"$'\n'"constraint = $RECORD/protected.txt"
}

# The lock, with the framework and the libraries that this box has already.
take_lock() {
  record draft.txt < <(lines "${LOCK[@]}" | awk -F == 'NR == FNR { print; own[$1]; next } !($1 in own)' stack -) || true
}

resolve() {
  # uv keeps the versions that its output file has, wherever they will do.
  record draft.txt < <(lines "${LOCK[@]}" | first_versions - "$RECORD"/{packages,lock.txt}) || true
  record ours.txt < <(lines "${OURS[@]}" "${BOUNDS[@]}") || true
  [[ $AS_OF ]] || add_tested draft.txt "$RECORD"/{options,requirements,ours}.txt
  # Old packages import setuptools without asking for it. A server that is among the packages may be running from there.
  record implied.txt < <(
    names <(lines "${LOCK[@]}") | grep -x setuptools || true
    [[ ! -e $RECORD/packages ]] || names "$RECORD/packages" | grep -xFf <(lines "${SERVERS[@]}") || true
  ) || true
  record excludes.txt < <(names others) || true
  with_builds compile --quiet --no-header --no-annotate "$RECORD"/{options,requirements,wanted,implied}.txt \
    --constraints "$RECORD/protected.txt" --constraints "$RECORD/wanted-constraints.txt" \
    --overrides "$RECORD/overrides.txt" --overrides "$RECORD/wanted-overrides.txt" \
    --excludes "$RECORD/excludes.txt" --output-file "$RECORD/draft.txt" ||
    fail_uv "Your packages do not resolve beside $FRAMEWORK as it is installed." "$remedy"
}

# The cu12 and cu13 wheels of one library have different names, and write the same files.
refuse_second_library() {
  local library='s/^(nvidia-.*)-cu[0-9]+$/\1/p'
  comm -12 <(names stack | sed -nE "$library" | sort -u) <(names "$RECORD/draft.txt" | sed -nE "$library" | sort | uniq -d) >twice
  [[ ! -s twice ]] || fail "Your packages would put a second $(xargs <twice) over the one that $FRAMEWORK uses." \
    "If they are for another framework, set framework to that one."
}

# Removes what an earlier list brought, and nothing that the user installed by hand.
remove_dropped() {
  local gone
  [[ -e $RECORD/packages ]] || return 0
  mapfile -t gone < <(comm -23 <(names "$RECORD/packages") <(names "$RECORD/draft.txt") | grep -vx setuptools)
  ((${#gone[@]})) || return 0
  uv_pip uninstall "${gone[@]}"
  say "changed: removed ${gone[*]}"
}

install_added() {
  local mark=$RECORD/added.unfinished again=()
  record packages <"$RECORD/draft.txt" || true
  # A package whose install was cut short can look whole.
  if [[ -e $mark ]]; then
    again=(--reinstall)
    grep -vxFf <(uv_pip freeze | grep -vxFf "$RECORD/added") "$RECORD/packages" >due || true
  else
    grep -vxFf <(uv_pip freeze) "$RECORD/packages" >due || true
  fi
  record added <due || true
  [[ -s due ]] || return 0
  say "installing $(names due | xargs | cut -c 1-200)"
  record hashes.txt < <(grep -h -e --hash= requirements constraints | sed 's/\[[^]]*\]//') || true
  touch "$mark" && sync
  through_cache with_builds install --no-deps "${again[@]}" -r "$RECORD/options.txt" -r "$RECORD/added" \
    --constraints "$RECORD/hashes.txt" || fail_uv "Could not install your packages." "See the log, then run 'pulumi up' again."
  rm "$mark"
}

# A setup.py can ask for more on the box than it did when its author made the archive.
builds_need_more() {
  ((${#SOURCES[@]})) || return 1
  uv_pip check >unmet 2>&1 || true
  grep -qFf <(printf "The package \`%s\` requires\n" "${SOURCES[@]}") unmet
}

# For another build of the framework, under a name that we do not know.
restore_framework() {
  local site=("$ENVIRONMENT"/lib/python*/site-packages) intruders
  mapfile -t intruders < <(grep -l "^$FRAMEWORK/__init__.py," "${site[0]}"/*.dist-info/RECORD |
    sed -E 's|.*/([^/-]*)-[^/]*/RECORD|\1|' | grep -vixE "$FRAMEWORK(_gpu)?")
  [[ ${#intruders[@]} != 0 || ! -e ${site[0]}/$FRAMEWORK/__init__.py ]] || return 0
  refuse_if_job "$FRAMEWORK must be installed again"
  if ((${#intruders[@]})); then uv_pip uninstall "${intruders[@]}"; fi
  through_cache uv_pip install --no-deps --reinstall "$(grep -iE "^$FRAMEWORK(-gpu)?==" stack)"
  say "changed: restored the files of $FRAMEWORK"
  ((${#intruders[@]} == 0)) ||
    fail "${intruders[*]} overwrote the files of $FRAMEWORK, and was removed." "Take it off your list, or what brings it."
}

install_project() {
  local line unasked
  record own.txt <own || true
  if [[ -s own ]]; then
    say "installing the packages in your project"
    through_cache with_builds install --no-deps -r "$RECORD/options.txt" -r "$RECORD/own.txt" ||
      fail_uv "Could not install a package in your project." "Fix the error in the log, then run 'pulumi up' again."
  fi
  mapfile -t unasked < <(grep -vxFf own itself)
  for line in "${unasked[@]}"; do
    record itself.txt <<<"$line" || true
    through_cache with_builds install --no-deps -r "$RECORD/options.txt" -r "$RECORD/itself.txt" ||
      go_on_without "${line#*\}}"
  done
}

# go_on_without [/FOLDER]: a job starts in the project's folder, and can import what is there. It cannot import from src/,
# or what is not compiled. Whether it needs an inner folder's package is for the proof to find.
go_on_without() {
  local folder
  folder=$(login_home)/project
  if [[ ! $1 ]] && { compgen -G "$folder/src/*/__init__.py" >/dev/null || grep -qs ext_modules "$folder/setup.py"; }; then
    fail_uv "Your project does not build as a package, so its jobs could not import it." \
      "Fix the error in the log, then run 'pulumi up' again."
  fi
  say "note: your project$1 does not build as a package, so only its dependencies are installed. The log says why"
}

install_with_uv() {
  record options.txt < <(lines "${INDEXES[@]}" && grep -e '^--' requirements) || true
  record wanted-overrides.txt <overrides || true
  if is_lock_complete; then take_lock; else resolve; fi
  refuse_second_library
  remove_dropped
  install_added
  if is_lock_complete && builds_need_more; then
    resolve
    install_added
  fi
  settle_modules
  restore_framework
  rm "$RECORD/draft.txt"
  install_project
}

install_with_pip() {
  record options.txt < <(lines "${INDEXES[@]}" "${PIP_OPTIONS[@]}" && cat own itself) || true
  grep -qv '^--' requirements own itself || return 0
  say "installing your Python packages"
  local install=(install --prefer-binary -r "$RECORD/options.txt" -r "$RECORD/wanted.txt")
  install+=(-c "$RECORD/protected.txt" -c "$RECORD/wanted-constraints.txt")
  if [[ -s $RECORD/torch-backend ]]; then
    install+=(--extra-index-url "https://download.pytorch.org/whl/$(<"$RECORD/torch-backend")")
  fi
  # A list with hashes is a lock itself, and pip takes no line without one beside it.
  if ((${#LOCK[@]})) && ! grep -q -e --hash= requirements; then
    record locked.txt < <(first_versions stack <(lines "${LOCK[@]}")) || true
    ! old_pip "${install[@]}" -r "$RECORD/locked.txt" || return 0
    ! is_lock_complete || fail "Could not install your packages." "$remedy"
    say "note: what could not be locked does not go with the rest, so pip resolves all of your packages"
  fi
  old_pip "${install[@]}" || fail "Could not install your packages." "$remedy"
}

# For an environment or a lock that was made before a conflict was known.
apply_bounds() {
  has_lock && ((${#BOUNDS[@]})) && ! is_satisfied "${BOUNDS[@]}" || return 0
  through_cache retry 3 uv_as_tested install "${BOUNDS[@]}" || fail "Could not install ${BOUNDS[*]}."
  say "changed: installed ${BOUNDS[*]}, since later releases are known to break this environment"
  INSTALLED=1
}

# A job finds its environment by this record. Dependencies that differ can come to the same packages.
note_installed() {
  record installed-for < <(grep -svx "$DEPENDENCIES_DIGEST" "$RECORD/installed-for" || true && echo "$DEPENDENCIES_DIGEST") || true
}

install_packages "${SYSTEM_PACKAGES[@]}"
{ cat requirements constraints overrides own itself indexes && lines "${PROGRAMS[@]}"; } >asked
if cmp -s asked "$RECORD/done.txt"; then
  protect_stack
  note_installed
  apply_bounds
  install_libraries
  [[ ${INSTALLED:-} ]] || skip "your packages are installed"
  exit 0
fi
begin_revision
spare_jobs
rm -f "$RECORD"/{done.txt,installed-for}
protect_stack
at_date <requirements >dated
record wanted.txt <dated || true
record wanted-constraints.txt <constraints || true
install_programs
if [[ ! -e $RECORD/packages && ! -s asked ]]; then
  say "skipped: no Python packages are listed"
elif has_lock; then
  install_with_uv
else
  install_with_pip
fi
apply_bounds
install_libraries
note_installed
record done.txt <asked
