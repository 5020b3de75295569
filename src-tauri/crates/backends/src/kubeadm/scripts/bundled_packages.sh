# shellcheck shell=bash disable=SC2317 # packages.sh calls the functions.
# Goes before packages.sh, and makes the files in $FOLDER its only repository. The machine's own settings are left alone.
mkdir -p "$FOLDER"/{lists/partial,none}
shopt -s nullglob
files=("$FOLDER"/*.{deb,rpm})
shopt -u nullglob

if [ "$FAMILY" = debian ]; then
  for file in "${files[@]}"; do
    dpkg-deb --field "$file"
    printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "${file##*/}" "$(stat -c %s "$file")" "$(sha256sum <"$file" | cut -d' ' -f1)"
  done >"$FOLDER/Packages"
  printf 'deb [trusted=yes] file:%s ./\n' "$FOLDER" >"$FOLDER/sources.list"
fi

apt-get() {
  command apt-get -o "Dir::Etc::SourceList=$FOLDER/sources.list" -o "Dir::Etc::SourceParts=$FOLDER/none" \
    -o "Dir::State::Lists=$FOLDER/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o APT::Sandbox::User=root "$@"
}

# A repository would need createrepo, so dnf is given all the files.
dnf() { ((${#files[@]} == 0)) || command dnf -y --disablerepo='*' --setopt=install_weak_deps=False install "${files[@]}"; }
