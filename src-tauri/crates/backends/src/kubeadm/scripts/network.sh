# shellcheck shell=bash
# Starts the unit that keeps this node's routes, and proves that they lead to the control plane's pods.
put "$STATE/routes.sh" "$AGENT"
put "$STATE/routes.env" "$SETTINGS"
put /etc/systemd/system/slipway-routes.service "$UNIT"
own /etc/cni/net.d/10-slipway.conflist
start_unit slipway-routes

until [ -e "$RUN/routed" ]; do
  if ((SECONDS > 90)); then
    journalctl -u slipway-routes -n 20 --no-pager -o cat >&2
    fail "The pod network did not come up." "The step's log ends with the journal of slipway-routes."
  fi
  sleep 0.1
done
deadline=$((SECONDS + 30))
until [ "$(knock "$TARGET" 10250 1)" != filtered ]; do
  ((SECONDS < deadline)) || fail "Pods here cannot reach pods on the control plane ($TARGET)." \
    "Let UDP port $VXLAN_PORT pass between all the machines, and resume."
  sleep 0.1
done
ip route show root "$PODS" >&2
