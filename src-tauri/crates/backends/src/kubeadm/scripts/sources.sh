# shellcheck shell=bash
# Sets up $AUTHORITIES, $PROXY_SETTINGS and $MIRRORS (a "registry address" a line), and withdraws those that are empty.
PROXY_FILE=$STATE/proxy.env
DROP_IN=/etc/systemd/system/containerd.service.d/slipway-proxy.conf
HOSTS=/etc/containerd/certs.d
WRITTEN='# Written by Slipway.'
if [ "$FAMILY" = rhel ]; then
  anchor=/etc/pki/ca-trust/source/anchors/slipway.crt refresh=(update-ca-trust extract)
else
  anchor=/usr/local/share/ca-certificates/slipway.crt refresh=(update-ca-certificates --fresh)
fi
# So that a later apply finds something to withdraw, should this one stop halfway.
mark sources unfinished

withdraw() {
  grep -qxF "$1" "$STATE/files" || return 0
  rm -f "$1"
  if [ -e "$REPLACED$1" ]; then cp -a "$REPLACED$1" "$1"; fi
}

# keep PATH TEXT. What a change calls for is noted first, so that it still follows after an interruption.
keep() {
  [ "$(cat "$1" 2>/dev/null)" != "${2%$'\n'}" ] || return 0
  touch "$STATE/sources-changed"
  if [ -n "$2" ]; then put "$1" "$2"; else withdraw "$1"; fi
}

[ -z "$AUTHORITIES" ] || on_reset "${refresh[@]}"
[ -z "$PROXY_SETTINGS" ] || on_reset rmdir --ignore-fail-on-non-empty "${DROP_IN%/*}"
keep "$anchor" "$AUTHORITIES"
# Only root can read the file, whereas systemd shows a unit's own variables to anyone.
(umask 077 && keep "$PROXY_FILE" "$PROXY_SETTINGS")
keep "$DROP_IN" "${PROXY_SETTINGS:+[Service]$'\n'EnvironmentFile=-$PROXY_FILE$'\n'}"

# containerd reads these at each pull.
wanted=
while read -r registry address; do
  [ -n "$registry" ] || continue
  printf -v text '%s\n[host."%s"]\ncapabilities = ["pull", "resolve"]\noverride_path = true\n' "$WRITTEN" "$address"
  on_reset rmdir --ignore-fail-on-non-empty "$HOSTS/$registry" "$HOSTS"
  put "$HOSTS/$registry/hosts.toml" "$text"
  wanted+=" $HOSTS/$registry/hosts.toml "
  say "Images of $registry come from $address."
done <<<"$MIRRORS"
for file in "$HOSTS"/*/hosts.toml; do
  if [[ $wanted != *" $file "* ]] && grep -qsxF "$WRITTEN" "$file"; then withdraw "$file"; fi
done

if [ -e "$STATE/sources-changed" ]; then
  # Where it is missing, installing ca-certificates does this.
  if grep -qxF "$anchor" "$STATE/files" && command -v "${refresh[0]}" >/dev/null; then "${refresh[@]}" >&2; fi
  relabel /etc/systemd/system
  systemctl daemon-reload
  if systemctl -q is-active containerd; then start_unit containerd; fi
  rm "$STATE/sources-changed"
fi
