# shellcheck shell=bash
# A Node that is made anew or restored may have another pod range. Flannel reads it only as it starts, and no pod starts
# while its bridge has an address of the old one.
has_range() { grep -qsxF "FLANNEL_SUBNET=$GATEWAY" /run/flannel/subnet.env; }
if [ -e /run/flannel/subnet.env ] && ! has_range; then pkill -x flanneld || true; fi
# Until then, a pod that starts would make the bridge again as it was.
until has_range; do
  [ "$SECONDS" -lt 280 ] ||
    fail "Flannel has not started with the node's range, $GATEWAY." "See its pod on this node, in the namespace kube-flannel."
  sleep 1
done

if [ -e "/sys/class/net/$BRIDGE" ] && [[ $(ip -o -4 address show dev "$BRIDGE") != *" $GATEWAY "* ]]; then
  # Each lease begins with a sandbox's id. The kubelet gives its pod a new one.
  for lease in /var/lib/cni/networks/cbr0/[0-9]*; do
    [ ! -e "$lease" ] || ctr --namespace k8s.io tasks kill --signal KILL "$(head -c 64 "$lease")" >&2 || true
  done
  ip link del "$BRIDGE"
  say "Removed $BRIDGE, which the next pod makes again as $GATEWAY."
fi
