# shellcheck shell=bash
# The tools that later steps and everyday work need. It needs system.sh.

# The python step runs beside the base step, and calls this only if it cannot do without them. The lock makes it wait
# for that step, where it could otherwise end up in apt's queue behind the driver's build.
install_base_tools() {
  local tools=(git rsync tar tmux xz)
  if ! is_amazon; then
    tools=(ca-certificates curl git rsync tmux xz-utils)
    if python3 -c 'import sys; sys.exit(sys.version_info < (3, 8))' && ! python3 -c 'import ensurepip' 2>/dev/null; then
      tools+=(python3-venv)
    fi
  fi
  {
    flock 4
    install_packages "${tools[@]}" 4>&-
  } 4>>"$STATE/base-tools.lock"
}
