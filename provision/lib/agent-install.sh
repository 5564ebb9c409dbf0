# shellcheck shell=bash
# Installs or upgrades the agent's programs and their Python, without disturbing a job.
# It needs system.sh, download.sh and tested.sh.

AGENT_CHANGED=

# can_run_agent PYTHON: Debian's minimal Python lacks the modules that this imports.
can_run_agent() { "$1" -BES -c 'import ctypes, ssl, sys, urllib.request; sys.exit(sys.version_info < (3, 8))' 2>/dev/null; }

# The OS's Python is best, since the OS keeps it patched. Fails if there is none that will do.
find_agent_python() {
  can_run_agent "$AGENT_PYTHON" || { can_run_agent /usr/bin/python3 && link_agent_python /usr/bin/python3; }
}

link_agent_python() { mkdir -p "$AGENT" && ln -sfn "$1" "$AGENT_PYTHON" && AGENT_CHANGED=1; }

# This Python belongs to root, and shares no file with the user's environments.
install_agent_python() {
  local folder=$AGENT-python cache=$DOWNLOADS/agent-python python=python=3.12
  has curl || install_packages ca-certificates curl
  download "$MICROMAMBA_URL" "${MICROMAMBA_SHA256[@]}"
  chmod 755 "$DOWNLOADED"
  say "installing $python from conda-forge for gpubox's agent, since this system has no Python of 3.8 or later"
  rm -rf "$AGENT_PYTHON" "$folder" "$cache"
  retry 3 env HOME="$cache" MAMBA_PINNED_PACKAGES="$(conda_pins "$python")" "$DOWNLOADED" create --yes --no-rc \
    --root-prefix "$cache" --prefix "$folder" --channel conda-forge "$python" ||
    fail "Could not install a Python for gpubox's agent." \
      "Check that the box can reach conda-forge, or give it a /usr/bin/python3 of 3.8 or later. Then run 'pulumi up' again."
  rm -rf "$cache"
  # After a power cut, the link must not be on the disk without the files.
  sync
  link_agent_python "$folder/bin/python3"
}

jobs_folder() { echo "$(login_home)/.local/state/gpubox/jobs"; }

# Whether the box is to have a watcher. The user's own machine has none.
is_watched() { [[ -e watcher.json || (-e /etc/gpubox/watcher.json && ! ${HOST:-}) ]]; }

put_agent_file() { if put "$@" 3>/dev/null; then AGENT_CHANGED=1; fi; }

# Programs that are running have loaded their modules already, so this does not affect them.
put_agent_files() {
  local file services=(cuda job@ monitor queue reporter)
  # A stack with cloud: host brings no provider.py. If another stack rents its machine, that stack's watcher needs one.
  [[ -e provider.py || -e $AGENT/provider.py || ! -e /etc/gpubox/watcher.json ]] ||
    fail "Another stack rents this machine, and has an older agent on it." "Run 'gpubox up' for that stack first."
  for file in *.py scrub.sh; do put_agent_file "$AGENT/$file" 755 <"$file"; done
  for file in "$AGENT"/*.py; do [[ -e ${file##*/} || $file == */provider.py ]] || rm "$file"; done
  [[ ! -e jobs.json ]] || put_agent_file /etc/gpubox/jobs.json <jobs.json
  if is_watched; then services+=(watcher poweroff); fi
  if has_systemd; then
    for file in "${services[@]}"; do
      put_agent_file "/etc/systemd/system/gpubox-$file.service" < <(sed "s/@LOGIN@/$LOGIN/" "gpubox-$file.service")
    done
  fi
  put_agent_file "$AGENT/agent.sh" 755 <agent.sh
  [[ $AGENT_CHANGED ]] || return 0
  # Compiling at each start would cost every job time and memory.
  rm -rf "$AGENT/__pycache__"
  "$AGENT_PYTHON" -ES -m compileall -q "$AGENT"
}

# With no systemd, a dispatcher starts jobs on its own Python, which may be too old for the new programs.
restart_dispatcher() {
  [[ -d $(jobs_folder) ]] || return 0
  flock "$(jobs_folder)" pkill -u "$LOGIN" -f "^[^ ]+ -B[A-Z]* $AGENT/jobs.py dispatch\$" || return 0
  flock "$(jobs_folder)/../queue.lock" true
  in_session setsid bash -c ". $PREFIX/env.sh; exec $AGENT/agent.sh jobs dispatch" </dev/null &>/dev/null &
}

start_watcher() {
  systemctl enable --no-reload gpubox-watcher gpubox-poweroff
  systemctl start gpubox-poweroff
  # This comes last, because it tells the user data's failsafe that the watcher has taken over.
  if [[ -e watcher.json ]] && put /etc/gpubox/watcher.json <watcher.json; then AGENT_CHANGED=1; fi
  if [[ $AGENT_CHANGED ]]; then systemctl restart gpubox-watcher; else systemctl start gpubox-watcher; fi
}

protocol_of() { sed -n 's/^# Protocol: //p' "$1" 2>/dev/null || true; }

refuse_downgrade() {
  local installed
  installed=$(protocol_of "$AGENT/agent.sh")
  ((${installed:-0} <= $(protocol_of agent.sh))) ||
    fail "A newer gpubox has set up this box, so its agent was left as it is." \
      "Upgrade gpubox, as docs/getting-started/install.md shows. If only the project's copy is old, run: gpubox upgrade"
}

# Takes jobs.json and watcher.json from the step's folder. If one is not there, the box keeps the settings that it has.
install_agent() {
  local jobs
  jobs=$(jobs_folder)
  [[ -d $jobs ]] || jobs=.
  {
    flock 5
    refuse_downgrade
    find_agent_python || install_agent_python
    {
      # Jobs start under this lock, so none of them loads a mixture of old and new modules.
      flock -w 120 6 || true
      put_agent_files
    } 6<"$jobs"
  } 5>>"$STATE/agent.lock"
  if [[ $AGENT_CHANGED ]] && has_systemd; then
    # Each job has a unit of its own, which is never restarted.
    systemctl daemon-reload
    systemctl try-restart gpubox-monitor gpubox-queue gpubox-reporter
    systemctl try-restart gpubox-tensorboard-runs 2>/dev/null || true
  elif [[ $AGENT_CHANGED ]]; then
    restart_dispatcher
    # The jobs' supervisors start the new one.
    pkill -u "$LOGIN" -f "^[^ ]+ -B[A-Z]* $AGENT/monitor.py\$" || true
  fi
  if is_watched; then start_watcher; fi
}
