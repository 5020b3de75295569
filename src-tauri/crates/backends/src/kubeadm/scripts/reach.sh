# shellcheck shell=bash
# Tries each of $PORTS (address:port) and $URLS, and prints those that do not answer. It changes nothing.
for target in $PORTS; do
  while (($(jobs -rp | wc -l) >= 64)); do wait -n || true; done
  { [ "$(knock "${target%:*}" "${target#*:}" 3)" != filtered ] || printf 'port\t%s\t\n' "$target"; } &
done
for url in $URLS; do
  { said=$(curl -sSI --max-time 8 -o /dev/null "$url" 2>&1) || printf 'url\t%s\t%s\n' "$url" "${said%%$'\n'*}"; } &
done
wait
