#!/bin/bash
# Keeps this node's pod network true to the cluster's Node objects: a bridge for its own pods, and a route to
# every other node's. Nodes with the same segment annotation route directly; all others go over VXLAN.
set -uo pipefail
: "${NODE:?}" "${ADDRESS:?}" "${PODS:?}" "${VXLAN_PORT:?}" "${ROUTE_PROTOCOL:?}" # From routes.env.
saved=/var/lib/slipway/nodes
conflist=/etc/cni/net.d/10-slipway.conflist
# One line for a Node found at the path NODE: name|pod range|address|segment.
row='{NODE.metadata.name}|{NODE.spec.podCIDR}|{NODE.status.addresses[?(@.type=="InternalIP")].address}'
row+='|{NODE.metadata.annotations.slipway\.dev/segment}{"\n"}'
declare -A nodes=()
admitting=''

get_nodes() { exec kubectl --kubeconfig /etc/kubernetes/kubelet.conf --cache-dir /run/slipway/cache get nodes "$@"; }

# Made from the pod range, so that every node knows every other's without being told.
set_mac() {
  local a b c d
  IFS=. read -r a b c d <<<"${1%/*}"
  printf -v mac '02:53:%02x:%02x:%02x:%02x' "$a" "$b" "$c" "$d"
}

ensure_rule() { iptables -w -t "$1" -C "${@:2}" 2>/dev/null || iptables -w -t "$1" -A "${@:2}"; }

# This file makes the node Ready. A pod that dials the API before kube-proxy has its rules hangs for half a minute.
admit_pods() {
  local deadline=$((SECONDS + 60))
  until [[ $(iptables -w -t nat -S KUBE-SERVICES 2>/dev/null) == *KUBE-SVC-* ]] || ((SECONDS > deadline)); do sleep 0.2; done
  echo "$1" >"$conflist.new" && mv "$conflist.new" "$conflist"
}

ensure_local() {
  local range=$1 uplink mtu mac config
  read -r _ uplink _ < <(ip -o -4 addr show to "$ADDRESS/32") || return
  # Pods leave room for the VXLAN header even where routes are direct, since the next node's may not be.
  mtu=$(($(<"/sys/class/net/$uplink/mtu") - 50))
  set_mac "$range"
  [ -e /sys/class/net/slipway-vx ] ||
    ip link add slipway-vx address "$mac" type vxlan id 83 dstport "$VXLAN_PORT" local "$ADDRESS" nolearning || return
  if [ "$(</sys/class/net/slipway-vx/address)" != "$mac" ]; then
    # The Node was made anew and has another range.
    ip link del slipway-vx && ip link del slipway0
    return 1
  fi
  ip link set slipway-vx mtu "$mtu" up && ip addr replace "${range%/*}/32" dev slipway-vx || return

  iptables -w -t nat -N SLIPWAY-EGRESS 2>/dev/null
  iptables -w -t filter -N SLIPWAY-FORWARD 2>/dev/null
  ensure_rule nat SLIPWAY-EGRESS -s "$range" ! -d "$PODS" -j MASQUERADE --random-fully &&
    ensure_rule nat POSTROUTING -j SLIPWAY-EGRESS &&
    ensure_rule filter SLIPWAY-FORWARD -s "$PODS" -j ACCEPT &&
    ensure_rule filter SLIPWAY-FORWARD -d "$PODS" -j ACCEPT &&
    ensure_rule filter FORWARD -j SLIPWAY-FORWARD || return

  config='{"cniVersion": "1.0.0", "name": "slipway", "plugins": [
  {"type": "bridge", "bridge": "slipway0", "isDefaultGateway": true, "hairpinMode": true, "mtu": '$mtu',
   "ipam": {"type": "host-local", "dataDir": "/run/slipway/addresses", "ranges": [[{"subnet": "'$range'"}]]}},
  {"type": "portmap", "capabilities": {"portMappings": true}}]}'
  [ "$(cat "$conflist" 2>/dev/null)" = "$config" ] || kill -0 "$admitting" 2>/dev/null || {
    admit_pods "$config" &
    admitting=$!
  }
}

reconcile() {
  local own_range own_segment name range address segment mac routes='' forwarding=''
  local -A wanted=()
  IFS='|' read -r own_range _ own_segment <<<"${nodes[$NODE]:-}"
  [ -n "$own_range" ] && ensure_local "$own_range" || return
  for name in "${!nodes[@]}"; do
    IFS='|' read -r range address segment <<<"${nodes[$name]}"
    address=${address%% *}
    # A kubelet writes its own Node, so nothing in it is trusted to be an address.
    [[ $name != "$NODE" && $range =~ ^[0-9.]+/[0-9]+$ && $address =~ ^[0-9.]+$ ]] || continue
    wanted[$range]=1
    if [[ $segment == */* && $segment == "$own_segment" ]]; then
      routes+="route replace $range via $address proto $ROUTE_PROTOCOL"$'\n'
    else
      set_mac "$range"
      forwarding+="fdb replace $mac dev slipway-vx dst $address self permanent"$'\n'
      routes+="neigh replace ${range%/*} lladdr $mac dev slipway-vx nud permanent"$'\n'
      routes+="route replace $range via ${range%/*} dev slipway-vx onlink proto $ROUTE_PROTOCOL"$'\n'
    fi
  done
  while read -r range _; do
    [ -n "${wanted[$range]:-}" ] || routes+="route del $range proto $ROUTE_PROTOCOL"$'\n'
  done < <(ip -4 route show proto "$ROUTE_PROTOCOL")
  bridge -force -batch - <<<"$forwarding"
  ip -force -batch - <<<"$routes"
  touch /run/slipway/routed
}

load() {
  local name rest
  nodes=()
  while IFS='|' read -r name rest; do [ -z "$name" ] || nodes[$name]=$rest; done
}

save() {
  local name
  for name in "${!nodes[@]}"; do printf '%s|%s\n' "$name" "${nodes[$name]}"; done >"$saved.new" && mv "$saved.new" "$saved"
}

# A burst of events is one reconciliation. Quiet spells have one too, as other programs flush routes; and the rules,
# which a firewall's reload drops, are looked at more often.
follow() {
  local event name rest changed='' due=$((SECONDS + 30)) status patience
  while true; do
    [ -n "$changed" ] && patience=0.1 || patience=2
    IFS='|' read -r -t "$patience" event name rest
    status=$?
    ((status == 0 || status > 128)) || return
    if ((status > 128 || SECONDS >= due)); then
      [ -z "$changed" ] || save
      if [ -n "$changed" ] || ((SECONDS >= due)) || ! iptables -w -t nat -C POSTROUTING -j SLIPWAY-EGRESS 2>/dev/null; then
        reconcile
        changed='' due=$((SECONDS + 30))
      fi
      # Half an event was read when the time ran out: start again from a list.
      ((status == 0)) || [ -z "$event" ] || return
    fi
    if ((status != 0)) || [ -z "$name" ]; then continue
    elif [ "$event" = DELETED ]; then unset 'nodes[$name]'; changed=yes
    elif [ "${nodes[$name]:-}" != "$rest" ]; then nodes[$name]=$rest changed=yes; fi
  done
}

install -d -m 700 "${saved%/*}" /run/slipway
# After a reboot, pods are reachable as they were even while the API is not.
[ ! -e "$saved" ] || { load <"$saved"; reconcile; }
while true; do
  if list=$(get_nodes --request-timeout=60s -o "jsonpath={range .items[*]}${row//NODE/}{end}"); then
    load <<<"$list"
    save
    reconcile
    exec 3< <(get_nodes --watch --output-watch-events -o "jsonpath={.type}|${row//NODE/.object}")
    watch=$!
    follow <&3
    kill "$watch" 2>/dev/null
  fi
  sleep 1
done
