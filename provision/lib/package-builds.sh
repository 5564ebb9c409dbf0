# shellcheck shell=bash
# Runs uv on the user's packages, some of which must be built. It builds each in an empty environment, where a
# setup.py that imports the framework or NumPy fails. Such a package is built again in the box's own.

NO_ISOLATION=() SUPPLIED=() REPAIRED=()
if [[ -x /usr/local/cuda/bin/nvcc && $CUDA_CAPABILITY ]]; then
  # The driver may not be loaded yet, so a build cannot ask the card what it is.
  export TORCH_CUDA_ARCH_LIST=$CUDA_CAPABILITY FORCE_CUDA=1
  # PyTorch checks the compiler that setuptools chooses, which would be the system's newer one.
  if [[ -x /usr/local/cuda/bin/g++ ]]; then export CC=/usr/local/cuda/bin/gcc CXX=/usr/local/cuda/bin/g++; fi
fi

# The date of the lock also holds for what a build needs, such as setuptools, Cython and NumPy.
DATED=()
if [[ $AS_OF ]]; then
  DATED=(--exclude-newer "$AS_OF")
  for own_date in "${LATER[@]}"; do DATED+=(--exclude-newer-package "$own_date"); done
fi

# at_date <LIST: pins each of the REPOSITORIES to the commit that its main branch had on the date of the lock.
at_date() {
  local line commit clone=$RECORD/history pattern='^(.*git\+)([^]@#[ ]+)(@(main|master))?([[# ].*)?$' parts
  while IFS= read -r line; do
    if [[ $line =~ $pattern ]] && parts=("${BASH_REMATCH[@]}") && among "${parts[2]}" "${REPOSITORIES[@]}"; then
      rm -rf "$clone"
      # If this fails, uv fails too, and says why.
      if as_login GIT_TERMINAL_PROMPT=0 git clone --quiet --bare --filter=tree:0 --single-branch \
        ${parts[4]:+--branch "${parts[4]}"} -- "${parts[2]}" "$clone" </dev/null >&2 &&
        commit=$(as_login git -C "$clone" rev-list -1 --first-parent --before="$AS_OF" HEAD) && [[ $commit ]]; then
        say "note: ${parts[2]} is taken at ${commit:0:7}, as it was on ${AS_OF%T*}" >&2
        line=${parts[1]}${parts[2]}@$commit${parts[5]}
      fi
      rm -rf "$clone"
    fi
    printf '%s\n' "$line"
  done
}

# Prints the build tools that still have what a failed build missed. The bounds are from their changelogs.
older_build_tools() {
  if grep -q 'use_2to3 is invalid' said; then
    echo 'setuptools<58'
  elif grep -qE "'(extras_require|install_requires)' must be|InvalidVersion|InvalidRequirement|ParserSyntaxError" said; then
    lines 'setuptools<66' 'wheel<0.39'
  elif grep -qE "No module named '?pkg_resources" said; then
    echo 'setuptools<81'
  elif grep -qE 'Cython.Compiler.Errors.CompileError|AttributeError.*cython_sources' said; then
    echo 'cython<3'
  fi
}

# The name of the package whose build has failed.
failed_build() { sed -nE 's/.*Failed to (download and )?build `([a-z0-9-]+)(==| @).*/\2/p' said | head -n 1; }

# Succeeds if a failed build names a tool of the OS, or is known to need a package of it, and has not had that yet.
install_build_needs() {
  local name needs=()
  name=$(failed_build)
  [[ $name ]] && ! is_amazon || return 1
  read -ra needs < <(lines "${BUILD_NEEDS[@]}" | sed -n "s/^$name //p") || true
  for name in cmake swig pkg-config; do
    if grep -qiw "$name" said && ! has "$name"; then needs+=("$name"); fi
  done
  for name in "${needs[@]}"; do
    is_installed "$name" || { install_packages "${needs[@]}" && return; }
  done
  return 1
}

# repair_bounds OPTION...: succeeds if it has built a wheel without the last dot of a bound such as >=3., which old
# pips took and uv refuses. The source is the one that uv has checked and unpacked.
repair_bounds() {
  local name version unpacked copy=$RECORD/repaired/source
  grep -q 'Failed to parse metadata from built wheel' said || return 1
  read -r name version < <(sed -nE 's/.*Failed to download and build .([a-z0-9-]+)==([0-9a-z.]+).*/\1 \2/p' said) || return 1
  mapfile -t unpacked < <(compgen -G "$UV_CACHE_DIR/sdists-v*/pypi/$name/$version/*/src/setup.py")
  ((${#unpacked[@]})) && ! among "$name bounds" "${SUPPLIED[@]}" || return 1
  SUPPLIED+=("$name bounds")
  say "repairing a bound in the setup.py of $name $version"
  rm -rf "$copy"
  as_login mkdir -p "${copy%/*}" && as_login cp -r "${unpacked[0]%/*}" "$copy" &&
    as_login sed -i -E "s/([<>]=?[0-9.]*[0-9])\.([\"'])/\1\2/g" "$copy/setup.py" &&
    as_login "$PREFIX/tools/bin/uv" build --quiet --wheel --python "$ENVIRONMENT/bin/python" "$@" -o "${copy%/*}" "$copy" ||
    return 1
  rm -rf "$copy"
  [[ ! -e $RECORD/hashes.txt ]] || as_login sed -i "/^$name==/d" "$RECORD/hashes.txt"
  REPAIRED=(--find-links "${copy%/*}")
}

# add_for_build NAME: installs it, in the version that the environment is to have if there is one.
add_for_build() {
  local pin
  ! is_satisfied "$1" || return 0
  if pin=$(lines "${LOCK[@]}" | grep "^$1=="); then
    uv_pip install "$pin"
  else
    { [[ $AS_OF ]] && uv_pip install "$1" "${DATED[@]}"; } || uv_as_tested install "$1"
  fi
}

# Succeeds if a failed build imports something that its authors had installed first, and has not had that yet.
build_without_isolation() {
  local name module option
  module=$(sed -nE "s/.*No module named '?(torch|$FRAMEWORK|numpy|Cython|pybind11|pip)('|$).*/\L\1/p" said | tail -n 1)
  name=$(failed_build)
  [[ $module ]] && ! among "$name $module" "${SUPPLIED[@]}" || return 1
  SUPPLIED+=("$name $module")
  option=--no-build-isolation${name:+-package=$name}
  among "$option" "${NO_ISOLATION[@]}" || NO_ISOLATION+=("$option")
  say "building ${name:-your package} against the installed $module"
  for name in setuptools wheel packaging ninja psutil "$module"; do
    [[ $name == torch || $name == "$FRAMEWORK" ]] || add_for_build "$name" || return 1
  done
}

# with_builds COMMAND ARGUMENT...: leaves what uv said in the file `said`.
with_builds() {
  local tries=0 dated=("${DATED[@]}") older limits=$RECORD/build-constraints.txt
  record build-constraints.txt < <(lines "${BUILD_CONSTRAINTS[@]}") || true
  until uv_pip "$@" "${NO_ISOLATION[@]}" "${REPAIRED[@]}" "${dated[@]}" --build-constraints "$limits" 2>&1 |
    tee said | count_downloads; do
    if grep -qE 'Failed to (fetch|download `)|Request failed' said && ((++tries < 3)); then
      sleep $((tries * 2))
    elif grep -q 'unable to detect version' said && [[ ! ${SETUPTOOLS_SCM_PRETEND_VERSION:-} ]]; then
      # The project has no commit, from which setuptools-scm and hatch-vcs would take its version.
      export SETUPTOOLS_SCM_PRETEND_VERSION=0.0.0
    elif repair_bounds "${dated[@]}" --build-constraints "$limits" || install_build_needs || build_without_isolation; then
      continue
    elif older=$(older_build_tools | grep -vxFf <(grep . "$limits")); then
      say "building again with ${older//$'\n'/ and }"
      record build-constraints.txt < <(cat "$limits" && echo "$older")
      # A build that has the framework uses the environment's own tools.
      if ((${#NO_ISOLATION[@]})); then uv_pip install -r "$limits" || return 1; fi
    elif ((${#dated[@]})) && ! grep -qE 'Hash mismatch|Failed to fetch|error: command|ninja: build stopped' said; then
      say "note: that did not work with the packages of ${AS_OF%T*}, so later ones may be used for what is not locked"
      dated=()
    else
      return 1
    fi
  done
}

# fail_uv CAUSE REMEDY: reports a failure of `with_builds`. A more exact cause in uv's output replaces both.
fail_uv() {
  local name
  name=$(sed -nE 's/.*Failed to (download and build|build|download) .([^`]+).*/\2/p' said | head -n 1)
  if grep -q 'Hash mismatch' said; then
    fail "$name does not have the hash that your list gives." "Make the list again, or find out why the index has another file."
  elif grep -qE 'Failed to fetch|Request failed|Git operation failed|authentication credentials' said; then
    fail "The box cannot fetch ${name:-your packages}." \
      "Check the address and the login that the log names. The box has none of your SSH keys."
  elif grep -qE 'CUDA_HOME|nvcc' said && [[ ! -x /usr/local/cuda/bin/nvcc ]]; then
    fail "${name:-A package} needs nvcc to build." "Set toolkit: true."
  elif [[ $name && $name != *" @ file://$(login_home)/project"* ]]; then
    fail "$name does not build." "Ask for a release that has a wheel, or add what the log asks for to systemPackages."
  fi
  fail "$1" "$2"
}
