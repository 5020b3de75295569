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
for url in $URLS; do
  # containerd pulls images without the proxy that a login may have.
  [[ $url == */v2/ ]] && direct=(--noproxy '*') || direct=()
  { said=$(curl "${direct[@]}" -sSI --max-time 8 -o /dev/null "$url" 2>&1) || printf 'url\t%s\t%s\n' "$url" "${said%%$'\n'*}"; } &
done
wait
