#!/usr/bin/env bash
# The user's set-up script: as the login user, in the home folder, with the framework on the path.
source "${STEP_DIR:?}/lib.sh"

[[ -s script ]] || skip "there is no setup script"
copy=/run/gpubox/setup
trap 'rm -f "$copy"' EXIT
install -D -m 700 -o "$LOGIN" script "$copy"
# /run may forbid execution, so name the interpreter as the kernel would.
interpreter=(bash -e)
if [[ $(head -c 2 script) == '#!' ]]; then read -ra interpreter < <(sed -n '1s/^#!//p' script); fi

say "running your setup script"
in_session "${interpreter[@]}" "$copy" </dev/null ||
  fail "Your setup script ended with status $?." "Mend it, then run 'pulumi up' again. It starts from the top."
