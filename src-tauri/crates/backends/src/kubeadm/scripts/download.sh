# shellcheck shell=bash
# Installs $DOWNLOADS, a "url sha256 destination" a line. An archive's destination is a folder, which gets its top two levels.
# Files are staged beside their destination: temporary folders may be small, or on another disk.
fetch() {
  local url=$1 expected=$2 destination=$3 staging status=0
  [[ $url == *gz ]] && staging=$destination || staging=${destination%/*}
  staging+=/.slipway-${url##*/}
  own "$staging"
  rm -rf "$staging"
  mkdir -p "$staging/files"
  say "Downloading $url"
  curl -fsSL --connect-timeout 15 --speed-limit 1024 --speed-time 30 -o "$staging/download" "$url" || status=$?
  case $status in
    0) ;;
    23) fail "There is no room for $url." "Free some space in ${staging%/*}, and resume." ;;
    60 | 77) fail "The machine does not trust the certificate of $url." "Check its clock and its CA certificates." ;;
    *) fail "Could not download $url (curl status $status)." "Check the machine's way to the internet." 75 ;;
  esac
  [ "$(sha256 <"$staging/download")" = "$expected" ] || {
    rm -rf "$staging"
    fail "$url does not match its maker's checksum, and was not installed." "Look for a proxy that alters downloads."
  }
  say "Verified ${url##*/}: sha256 $expected"
  if [[ $url == *gz ]]; then
    tar -xzf "$staging/download" --no-same-owner -C "$staging/files"
  else
    chmod 755 "$staging/download"
    mv "$staging/download" "$staging/files/${destination##*/}"
  fi
  local files=()
  mapfile -t files < <(find "$staging/files" -maxdepth 2 -type f)
  own "${files[@]/#*\//${staging%/*}/}"
  sync "${files[@]}"
  mv -f "${files[@]}" "${staging%/*}"
  rm -rf "$staging"
  relabel "$destination"
}

# Programs write a message in pieces, which jobs that run side by side would shuffle.
whole_lines() { while IFS= read -r line; do say "$line"; done; }

jobs=()
while read -r url checksum destination; do
  fetch "$url" "$checksum" "$destination" 2> >(whole_lines) &
  jobs+=($!)
done <<<"$DOWNLOADS"
wait_for "${jobs[@]}"
