# shellcheck shell=bash
# Tries each of $PORTS and $UDP_PORTS (address:port) and $URLS, and prints those that do not answer. It changes nothing.
for target in $PORTS; do
  while (($(jobs -rp | wc -l) >= 64)); do wait -n || true; done
  { [ "$(knock "${target%:*}" "${target#*:}" 3)" != filtered ] || printf 'port\t%s\t\n' "$target"; } &
done
for target in $UDP_PORTS; do
  # Nothing listens yet, so a datagram that arrives is refused.
  { [[ $( (exec 3<>"/dev/udp/${target/://}" && echo >&3 && read -rt 1 <&3) 2>&1) == *refused* ]] || printf 'udp\t%s\t\n' "$target"; } &
done
set -a
eval "$PROXY_SETTINGS"
set +a
trusted() { cat /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt 2>/dev/null || true; printf '%s' "$AUTHORITIES"; }
try() {
  local options=(-sSI --max-time 8 -o /dev/null)
  # containerd pulls images without the proxy that a login may have.
  [[ -n $PROXY_SETTINGS || $1 != */v2/* ]] || options+=(--noproxy '*')
  if [ -z "$AUTHORITIES" ]; then curl "${options[@]}" "$1"; else
    curl "${options[@]}" --cacert <(trusted) --proxy-cacert <(trusted) "$1"
  fi
}
for url in $URLS; do
  { said=$(try "$url" 2>&1) || printf 'url\t%s\t%s\n' "$url" "${said%%$'\n'*}"; } &
done
wait
