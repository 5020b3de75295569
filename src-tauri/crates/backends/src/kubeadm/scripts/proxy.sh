# shellcheck shell=bash
# Serves the cluster's API on this machine's loopback address.
put "$STATE/haproxy.cfg" "$CONFIG"
put /etc/systemd/system/slipway-api-proxy.service "$UNIT"
if [ "$SELINUX" = true ] && [[ $(getsebool haproxy_connect_any) == *off ]]; then
  on_reset setsebool -P haproxy_connect_any off
  setsebool -P haproxy_connect_any on
fi
relabel "$STATE"
start_unit slipway-api-proxy
say "HAProxy is running."
