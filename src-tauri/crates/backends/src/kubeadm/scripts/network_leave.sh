# shellcheck shell=bash
# Removes what a pod network's add-on has left. The reset runs it once the pods are gone; one failure spares nothing else.
status=0
for pattern in $DEVICES; do
  for device in /sys/class/net/$pattern; do
    [ ! -e "$device" ] || ip link del "${device##*/}" || status=1
  done
done
ip route flush root "$PODS" || status=1

for tables in iptables ip6tables; do
  saved=$("$tables-save" 2>/dev/null) || continue
  if grep -qE "$RULES" <<<"$saved"; then grep -vE "$RULES" <<<"$saved" | "$tables-restore" || status=1; fi
done

for path in $DATA; do
  unmount_below "$path"
  if [ -z "$(mounts_below "$path")" ]; then rm -rf --one-file-system "$path" || status=1; else status=1; fi
done
rmdir /var/lib/cni/networks 2>/dev/null || true
exit "$status"
