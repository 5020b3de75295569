# shellcheck shell=bash
# A Node that is made anew gets another pod range, and no pod starts while Flannel's bridge has an address of the old one.
grep -qsxF "FLANNEL_SUBNET=$GATEWAY" /run/flannel/subnet.env || rm -f /run/flannel/subnet.env
if [ -e "/sys/class/net/$BRIDGE" ] && [[ $(ip -o -4 address show dev "$BRIDGE") != *" $GATEWAY "* ]]; then
  ip link del "$BRIDGE"
  say "Removed $BRIDGE, which the next pod makes again as $GATEWAY."
fi
