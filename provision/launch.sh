#!/usr/bin/env bash
# Runs as the login user, in the folder that a step's files were unpacked into, and hands over to root.
set -eo pipefail
here=$PWD
trap 'rm -rf "$here"' EXIT

# The proof runs in exactly this environment, so that it sees what a plain SSH command sees.
env -0 >session.env

if ((EUID == 0)); then
  bash runner.sh
elif sudo -n true 2>/dev/null; then
  sudo -n bash runner.sh
else
  echo "failed: $(id -un) cannot use sudo without a password."
  echo "Give that user a NOPASSWD rule with visudo, or set user: root."
  exit 1
fi
