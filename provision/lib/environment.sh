# shellcheck shell=bash
# The framework's Python environment. It belongs to the login user, who can pip install into it.
# uv fills it from a lock; for a Python older than uv supports, pip does.

# generations.sh makes this link when it copies the environment.
ENVIRONMENT=$(readlink "$PREFIX/envs/$FRAMEWORK.current" || echo "$PREFIX/envs/$FRAMEWORK")
export ENVIRONMENT
export RECORD=$ENVIRONMENT/gpubox

trust_system_certificates() {
  local bundle
  for bundle in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt; do
    [[ ! -e $bundle ]] || export SSL_CERT_FILE=$bundle PIP_CERT=$bundle CONDA_SSL_VERIFY=$bundle
  done
}
trust_system_certificates
export UV_CACHE_DIR=$PREFIX/cache UV_PYTHON_DOWNLOADS=never UV_NO_PROGRESS=1 UV_HTTP_TIMEOUT=300
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_CACHE_DIR=1

has_lock() { [[ -e $ENVIRONMENT/pyvenv.cfg ]]; }

# release_of INTERPRETER: such as 3.12.3.
release_of() { as_login "$1" -ES -c 'import sys; print("%d.%d.%d" % sys.version_info[:3])'; }

# A lock for another patch release can hold a package that this Python cannot install, or lack one that it needs.
is_lock_complete() { [[ $LOCK_IS_COMPLETE_FOR == "$(release_of "$ENVIRONMENT/bin/python")" ]]; }

uv_pip() {
  local options=(--python "$ENVIRONMENT/bin/python")
  if [[ -s $RECORD/torch-backend && ($1 == compile || $1 == install) ]]; then
    options+=(--torch-backend "$(<"$RECORD/torch-backend")")
  fi
  # A build looks for ninja and nvcc on the path.
  as_login PATH="$ENVIRONMENT/bin:/usr/local/cuda/bin:$PATH" "$PREFIX/tools/bin/uv" pip "$1" "${options[@]}" "${@:2}"
}

old_pip() { as_login PATH="$ENVIRONMENT/bin:/usr/local/cuda/bin:$PATH" python -m pip "$@"; }

# record NAME <CONTENT: keeps a file with the environment. Succeeds if it changed.
record() {
  cat >"$STEP_DIR/draft"
  ! cmp -s "$STEP_DIR/draft" "$RECORD/$1" || return 1
  as_login tee "$RECORD/$1" <"$STEP_DIR/draft" >/dev/null
}

is_satisfied() {
  uv_pip install --dry-run --offline "$@" 2>&1 | grep 'Would make no changes' >/dev/null
}

# through_cache COMMAND...: uv does not flush what it unpacks. After a power cut its cache can hold empty files, which it
# would go on installing. So a cache that was being filled in an earlier boot is thrown away.
through_cache() {
  local mark=$STATE/cache.unflushed boot status=0
  boot=$(</proc/sys/kernel/random/boot_id)
  if [[ -L $mark && $(readlink "$mark") != "$boot" ]]; then rm -rf "$UV_CACHE_DIR"; fi
  # A link's target reaches the disk with its name.
  ln -sfn "$boot" "$mark"
  "$@" || status=$?
  sync
  rm "$mark"
  return "$status"
}

# Passes uv's output on, and tells the user how far the downloads have got. uv names each wheel of over 1 MiB twice:
# "Downloading torch (858.1MiB)", and " Downloaded torch".
count_downloads() {
  local line name total=0 whole=0 told=0
  local -A sizes=()
  local begins='^Downloading ([^ ]+) \(([0-9]+)\.([0-9])([MG])iB\)' ends='^ Downloaded ([^ ]+)'
  while IFS= read -r line; do
    printf '%s\n' "$line"
    if [[ $line =~ $begins && ! ${sizes[${BASH_REMATCH[1]}]:-} ]]; then
      name=${BASH_REMATCH[1]}
      sizes[$name]=${BASH_REMATCH[2]}
      if [[ ${BASH_REMATCH[4]} == G ]]; then sizes[$name]=$(((BASH_REMATCH[2] * 10 + BASH_REMATCH[3]) * 1024 / 10)); fi
      total=$((total + ${sizes[$name]}))
    elif [[ $line =~ $ends ]]; then
      whole=$((whole + ${sizes[${BASH_REMATCH[1]}]:-0}))
      # These lines are kept in Pulumi's state, so there are few of them.
      if (((whole - told) * 20 > total)); then
        told=$whole
        echo "progress: $whole of $total MB downloaded" >&3
      fi
    fi
  done
}

# install_locked NAME: installs exactly what the recorded list NAME holds.
install_locked() {
  local mark=$RECORD/$1.unfinished again=()
  # A package whose install was cut short can look whole.
  if [[ -e $mark ]]; then again=(--reinstall); fi
  touch "$mark"
  through_cache retry 3 uv_pip install --no-deps "${again[@]}" -r "$RECORD/$1" 2>&1 | count_downloads ||
    fail "Could not install the Python packages of $1."
  rm "$mark"
}

# writing_behind COMMAND...: Linux begins to write files out once they fill a tenth of the memory, or are 30 seconds old.
# A cloud's disk is slower than its network, so it must not stand idle for that long.
writing_behind() {
  local status=0 writer
  (while kill -0 $$ && sleep 1 && sync -f "$PREFIX"; do :; done) >/dev/null 2>&1 3>&- &
  writer=$!
  "$@" || status=$?
  kill "$writer" 2>/dev/null || true
  return "$status"
}

# fetch_and_compile FOLDER: the framework's modules are compiled in the background, while the disk takes the wheels.
fetch_and_compile() {
  # uv has no command that only downloads. What fails here is tried again, and reported, by the step that needs it.
  writing_behind uv_pip install --no-deps --target "$1" -r "$RECORD/lock.txt" 2>&1 | count_downloads || true
  {
    flock 8
    {
      as_login timeout 120 "$ENVIRONMENT/bin/python" -I - "$1" "$FRAMEWORK" <&4 || true
      rm -rf "$1"
    } 3>&- &
  } 4<"$STEP_DIR/precompile.py" 8>>"$STATE/precompile.lock"
}

# Comes before anything that may remove packages from the environment.
wait_for_compiling() { flock "$STATE/precompile.lock" true; }

# Fills uv's cache with the whole lock. One wheel keeps only one core busy, so three steps in turn would be slower.
fetch_lock() {
  say "downloading the $(grep -c '^[a-z]' "$RECORD/lock.txt") wheels of $FRAMEWORK and its libraries"
  wait_for_compiling
  through_cache fetch_and_compile "$UV_CACHE_DIR/fetched"
}

# install_part NAME: installs the list on standard input, which is a part of the lock.
install_part() {
  record "$1" || true
  if [[ ! -e $RECORD/$1.unfinished ]] && is_satisfied --no-deps -r "$RECORD/$1"; then
    say "skipped: the wheels of $1 are installed"
  else
    say "installing $(wc -l <"$RECORD/$1") wheel(s) of $1"
    install_locked "$1"
  fi
}

# lock_part cuda|cudnn|framework: the lines of the lock that a step installs.
lock_part() {
  awk -v want="$1" '{ part = /^nvidia-cudnn/ ? "cudnn" : /^nvidia-/ ? "cuda" : "framework" } part == want' \
    "$RECORD/lock.txt"
}

# Tries the download. A wrong checksum does not count: that is reported, and not worked around.
is_micromamba_out_of_reach() {
  ! (
    trap 'exit "${CURL_STATUS:-0}"' EXIT
    download "$MICROMAMBA_URL" "${MICROMAMBA_SHA256[@]}"
  ) 3>/dev/null
}

# conda_install FOLDER PACKAGE...: for programs that the OS lacks.
conda_install() {
  local folder=$1
  shift
  if is_micromamba_out_of_reach && rattler_install "$folder" "$@"; then return; fi
  download "$MICROMAMBA_URL" "${MICROMAMBA_SHA256[@]}"
  [[ -x $DOWNLOADED ]] || chmod 755 "$DOWNLOADED"
  say "installing $* from conda-forge"
  rm -rf "$folder"
  # The disks step may be moving the user's home folder meanwhile. With --quiet, the log would not say what has failed.
  retry 2 as_login HOME="$PREFIX" "$DOWNLOADED" create --yes --no-rc --root-prefix "$PREFIX/conda" --prefix "$folder" \
    --channel conda-forge "$@" || fail "Could not install $*."
}

# The same, for a box that reaches the package registries and not micromamba's address.
rattler_install() {
  local tools=$PREFIX/rattler
  [[ -e $STEP_DIR/conda_prefix.py ]] && as_login python3 -m venv "$tools" &&
    as_login "$tools/bin/pip" install --quiet --only-binary :all: py-rattler==0.30.0 || return 1
  say "installing ${*:2} from conda-forge"
  rm -rf "$1"
  as_login "$tools/bin/python" - "$PREFIX/conda" "$@" <"$STEP_DIR/conda_prefix.py"
}
