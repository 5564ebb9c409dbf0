# shellcheck shell=bash
# What the user's Python packages need besides: libraries of the OS, and the programs of a conda file.

# needs_library PACKAGE LIBRARY: the package * stands for any wheel whose bundled libraries link it.
needs_library() {
  local site=("$ENVIRONMENT"/lib/python*/site-packages)
  if [[ $1 == '*' ]]; then
    grep -rqsF "$2" "${site[0]}"/*.libs "${site[0]}"/*/.libs
  else
    (shopt -s nocaseglob && compgen -G "${site[0]}/${1//-/_}-*.dist-info" >/dev/null)
  fi
}

install_libraries() {
  local row name library apt yum present missing=()
  present=$(ldconfig -p)
  for row in "${LIBRARIES[@]}"; do
    read -r name library apt yum <<<"$row"
    ! grep -qF "$library" <<<"$present" || continue
    needs_library "$name" "$library" || continue
    if ! is_amazon; then missing+=("$apt"); elif [[ $yum ]]; then missing+=("$yum"); fi
  done
  install_packages "${missing[@]}"
}

# Packages that write the same module leave a mix of their files, and removing one takes the others' files along.
# So the first of them in the row is installed again, over an empty folder.
settle_modules() {
  local row words name present site=("$ENVIRONMENT"/lib/python*/site-packages)
  for row in "${SAME_MODULES[@]}"; do
    read -ra words <<<"$row"
    mapfile -t present < <(for name in "${words[@]:1}"; do grep "^$name==" "$RECORD/packages" || true; done)
    ((${#present[@]} > 1)) || [[ ${present[0]:-} && ! -e ${site[0]}/${words[0]}/__init__.py ]] || continue
    rm -rf "${site[0]:?}/${words[0]}"
    through_cache with_builds install --no-deps --reinstall -r "$RECORD/options.txt" "${present[0]}" ||
      fail_uv "Could not install ${present[0]}." "See the log, then run 'pulumi up' again."
    say "changed: ${words[0]} is that of ${present[0]}"
  done
}

# They get a prefix of their own, since conda would bring a second Python. Only their own commands go on the path.
install_programs() {
  local folder=$PREFIX/programs program file
  ! cmp -s <(lines "${PROGRAMS[@]}") <(cat "$RECORD/programs" 2>/dev/null) || return 0
  find "$ENVIRONMENT/bin" -lname "$folder/*" -delete
  rm -rf "$folder" "$RECORD/programs"
  ((${#PROGRAMS[@]})) || return 0
  conda_install "$folder" "${PROGRAMS[@]}"
  for program in "${PROGRAMS[@]##*::}"; do
    while read -r file; do
      [[ -e $ENVIRONMENT/$file ]] || as_login ln -s "$folder/$file" "$ENVIRONMENT/$file"
    done < <(grep -hoE '"bin/[^"/]+"' "$folder/conda-meta/${program%%[<>=!~]*}"-[0-9]*.json | tr -d '"' | sort -u)
  done
  record programs < <(lines "${PROGRAMS[@]}")
}
