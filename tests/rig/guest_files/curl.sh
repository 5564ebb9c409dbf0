#!/usr/bin/env bash
# Stand-in for the internet: serves https://HOST/PATH from /etc/rig/downloads/HOST/PATH, and nothing else.
while (($#)); do
  case $1 in
    --config) url=$(sed 's/^url = "https\?:..\([^?]*\).*"$/\1/' "$2") ;;
    --output) output=$2 ;;
  esac
  shift
done
echo "$url" >>/etc/rig/fetched
cp "/etc/rig/downloads/$url" "$output" || exit 22
