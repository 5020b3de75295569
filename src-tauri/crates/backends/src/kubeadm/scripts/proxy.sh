# shellcheck shell=bash
# Serves the cluster's API on this machine's loopback address.
put "$STATE/haproxy.cfg" "$CONFIG"
put /etc/systemd/system/slipway-api-proxy.service "$UNIT"
if [ "$SELINUX" = true ] && [[ $(getsebool haproxy_connect_any) == *off ]]; then
  on_reset setsebool -P haproxy_connect_any off
  setsebool -P haproxy_connect_any on
fi
relabel "$STATE"
if systemctl -q is-active slipway-api-proxy; then
  # A reload keeps the connections that are open.
  haproxy -c -q -f "$STATE/haproxy.cfg" >&2
  systemctl daemon-reload
  systemctl reload slipway-api-proxy >&2
else
  start_unit slipway-api-proxy
fi
say "HAProxy is running."
