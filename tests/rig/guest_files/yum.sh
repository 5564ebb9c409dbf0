#!/usr/bin/env bash
# Stand-in for Amazon Linux's yum and rpm, on top of apt.
names=()
for word; do
  case $word in
    -* | install) ;;
    gcc-c++) names+=(g++) ;;
    xz) names+=(xz-utils) ;;
    kernel-devel-*) names+=("linux-headers-${word#kernel-devel-}") ;;
    kernel-modules-extra-*) names+=("linux-image-extra-${word#kernel-modules-extra-}") ;;
    *) names+=("$word") ;;
  esac
done
if [[ ${0##*/} == rpm ]]; then
  dpkg-query -W -f '${Status}' "${names[@]}" 2>/dev/null | grep -q 'ok installed'
else
  apt-get -qq update && apt-get -qq install -y --no-install-recommends "${names[@]}"
fi
