title: Kilo
purpose: An encrypted WireGuard mesh between all nodes, for a cluster that spans clouds. It enforces no network policies.
home: https://github.com/squat/kilo
category: network
version: 0.7.0
kubernetes: {from: "1.33"}
namespace: kube-system
conflicts: [calico, canal, cilium, flannel]

# Kilo listens on the port of the endpoint that Slipway writes on each Node, which is this one.
nodes:
  ports: [{protocol: udp, port: 51820}]
  modules: [wireguard]

options:
  - key: mtu
    label: MTU
    type: integer
    default: 1380
    min: 1280
    max: 8920
    help: The smallest MTU on any way between two nodes, less 60. Pods that exist keep the one that they have.
  - key: meshRange
    label: The mesh's own addresses
    type: text
    pattern: '((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])\.){3}0/(1[2-9]|2[0-4])'
    default: 198.19.0.0/16
    help: One for each node's WireGuard device. Neither the cluster nor the nodes' networks may use this range.

manifests:
  - url: https://raw.githubusercontent.com/squat/kilo/d09d28465aa2307899d80eaaa8c2dd55d4fc5247/manifests/crds.yaml
    sha256: 4d377db1ad0bc3aed7d4b75e643615b97ea251871b715e1356994faf739ff1fc
  - url: https://raw.githubusercontent.com/squat/kilo/d09d28465aa2307899d80eaaa8c2dd55d4fc5247/manifests/kilo-kubeadm.yaml
    sha256: 89d9fdc26992b8f6e85338b85a45b638ffd62e03953bd437e084538f83c17a4f

patches:
  # Kilo adds each node's own pod range to this.
  - kind: ConfigMap
    name: kilo
    merge:
      data:
        cni-conf.json: |
          {"cniVersion": "0.4.0", "name": "kilo", "plugins": [
            {"type": "bridge", "bridge": "kube-bridge", "mtu": (( options.mtu )), "hairpinMode": true,
             "isDefaultGateway": true, "forceAddress": true, "ipam": {"type": "host-local"}},
            {"type": "portmap", "capabilities": {"portMappings": true}}]}
  - kind: DaemonSet
    name: kilo
    merge:
      spec:
        template:
          spec:
            priorityClassName: system-node-critical
            containers:
              - name: kilo
                env: [{name: NODE_IP, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}]
    json:
      # With every node a place of its own, nothing needs IP-in-IP.
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --mesh-granularity=full}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --encapsulate=never}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --internal-cidr=$(NODE_IP)/32}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: "--listen=$(NODE_IP):1107"}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --service-cidr=(( cluster.services ))}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --subnet=(( options.meshRange ))}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --mtu=(( options.mtu ))}
      # ufw forwards nothing by itself.
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --iptables-forward-rules}
