# shellcheck shell=bash
# NVIDIA's own CUDA installers. Each holds a driver as well as the toolkit.

# enrol_repository URL [SHA256...]: installs the package that adds NVIDIA's local or network repository.
enrol_repository() {
  local mark=$STATE/enrolled/${1##*/} key
  [[ ! -e $mark ]] || return 0
  install_packages apt-transport-https
  download "$@"
  retry 4 locked dpkg -i "$DOWNLOADED" || fail "Could not add NVIDIA's repository." "See the log."
  for key in /var/cuda-repo-*/*.pub; do [[ ! -e $key ]] || apt-key add "$key"; done
  rm -f /run/gpubox/lists
  install -D /dev/null "$mark"
}

# pinned PACKAGE VERSION_PREFIX: prints PACKAGE=VERSION for the newest such version in any source.
pinned() {
  apt-cache madison "$1" | awk -v p="$2" 'index($3, p) == 1 && !n++ { print $1 "=" $3 } END { exit !n }'
}

# run_installer FILE OPTION...
run_installer() {
  local work status=0
  # /tmp may be too small. The installers load Perl modules from their own folder, which Perl 5.26 stopped doing.
  work=$(mktemp -d /var/tmp/gpubox.XXXXXX)
  PERL5LIB=. TMPDIR=$work sh "$@" --tmpdir="$work" </dev/null 3>&- || status=$?
  rm -rf "$work"
  return "$status"
}
