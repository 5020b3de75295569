# shellcheck shell=bash
# A pod network for the lab, which has no image of a real one. A pod runs it with the machine's own programs.
# Like Flannel, it reads its node's range once. Like Kilo, it finds a peer at the endpoint on its Node, if there is one,
# and then carries that peer's private address too.
set -eu
row='{.metadata.name} {.spec.podCIDR} {.status.addresses[?(@.type=="InternalIP")].address}'
row+=' {.metadata.annotations.kilo\.squat\.ai/force-endpoint}{"\n"}'
nodes() { kubectl --kubeconfig /etc/kubernetes/kubelet.conf --cache-dir '' get nodes -o "jsonpath={range .items[*]}$row{end}"; }
mac() { printf '02:00:00:00:00:%02x' "$(cut -d. -f3 <<<"$1")"; }
rule() { iptables -w -t "$1" -C "${@:2}" 2>/dev/null || iptables -w -t "$1" -A "${@:2}"; }

until read -r _ own own_address _ < <(nodes | grep "^$NODE [0-9.]*/"); do sleep 1; done
ip link del "$TUNNEL" 2>/dev/null || true
ip link add "$TUNNEL" address "$(mac "$own")" mtu 1450 up type vxlan id 1 dstport "$PORT" nolearning
ip address add "${own%/*}/32" dev "$TUNNEL"

for table in nat filter; do iptables -w -t "$table" -N "$CHAIN" 2>/dev/null || true; done
rule nat "$CHAIN" -s "$own" ! -d "$PODS" ! -o "$TUNNEL" -j MASQUERADE
rule nat POSTROUTING -j "$CHAIN"
rule filter "$CHAIN" -s "$PODS" -j ACCEPT
rule filter "$CHAIN" -d "$PODS" -j ACCEPT
rule filter FORWARD -j "$CHAIN"

until iptables -w -t nat -S KUBE-SERVICES 2>/dev/null | grep -q KUBE-SVC-; do sleep 1; done
mkdir -p /etc/cni/net.d
cat >"/etc/cni/net.d/$FILE" <<END
{"cniVersion": "1.0.0", "name": "$NETWORK", "plugins": [{"type": "bridge", "bridge": "$BRIDGE", "mtu": 1450,
 "isDefaultGateway": true, "hairpinMode": true, "ipam": {"type": "host-local", "subnet": "$own"}}]}
END
if [ "$NETWORK" = cbr0 ]; then mkdir -p /run/flannel && echo "FLANNEL_SUBNET=${own%.*}.1/${own#*/}" >/run/flannel/subnet.env; fi

while true; do
  nodes | while read -r name range address endpoint; do
    [[ $name != "$NODE" && $range == */* ]] || continue
    endpoint=${endpoint:-$address}
    bridge fdb replace "$(mac "$range")" dev "$TUNNEL" dst "${endpoint%:*}" self permanent
    ip neigh replace "${range%/*}" lladdr "$(mac "$range")" dev "$TUNNEL" nud permanent
    ip route replace "$range" via "${range%/*}" dev "$TUNNEL" onlink
    [ "${endpoint%:*}" = "$address" ] || ip route replace "$address" via "${range%/*}" dev "$TUNNEL" onlink src "$own_address"
  done
  sleep 3
done
