# shellcheck shell=bash
# Downloads over HTTPS, checked where a checksum is known.

DOWNLOADS=/var/cache/gpubox

# download URL [SHA256...]: sets DOWNLOADED. Any one of the checksums will do.
# The driver and the toolkit can come from one file, which is then fetched once.
download() {
  local url=$1 name=${1%%\?*} sum
  shift
  name=${name##*/}
  DOWNLOADED=$DOWNLOADS/$name
  mkdir -p "$DOWNLOADS"
  {
    flock 7
    if [[ ! -f $DOWNLOADED ]]; then
      say "downloading $name"
      # An address can hold a signature, so it stays off the command line and out of the log.
      url=${url//\\/\\\\}
      printf 'url = "%s"\n' "${url//\"/\\\"}" >"$STEP_DIR/curlrc"
      retry 3 curl --config "$STEP_DIR/curlrc" --globoff --fail --silent --show-error --location \
        --proto =https --proto-redir =https --connect-timeout 20 --speed-limit 1000 --speed-time 60 \
        --output "$DOWNLOADED.part" ||
        fail "Could not download $name." "Check that the box can reach its address, then run 'pulumi up' again."
      sum=$(sha256sum "$DOWNLOADED.part" | cut -d ' ' -f 1)
      if (($# == 0)); then
        say "note: no checksum is known for $name, so HTTPS alone vouches for it"
      elif ! among "$sum" "$@"; then
        rm "$DOWNLOADED.part"
        fail "$name has the SHA-256 $sum, but should have $1." "Run 'pulumi up' again. If it stays so, report it."
      fi
      mv "$DOWNLOADED.part" "$DOWNLOADED"
    fi
  } 7>"$DOWNLOADS/$name.lock"
}
