title: Cilium
purpose: An eBPF pod network over VXLAN that enforces network policies. Services stay with kube-proxy.
home: https://cilium.io
category: network
version: 1.20.0
kubernetes: {from: "1.33"}
namespace: kube-system
conflicts: [calico, canal, flannel, kilo]
provides: [cilium.io/v2]

# The second port is for its agents' checks of each other.
nodes:
  ports: [{protocol: udp, port: 8472}, {protocol: tcp, port: 4240}]
  modules: [vxlan]

chart: {repository: "https://helm.cilium.io", name: cilium}
values:
  # Each Node's own share of the pod range. The chart's default would take all of 10.0.0.0/8.
  ipam: {mode: kubernetes}
  k8s: {requireIPv4PodCIDR: true}
  kubeProxyReplacement: "false"
  routingMode: tunnel
  tunnelProtocol: vxlan
  tunnelPort: 8472
  # Its programs read their settings only when they start.
  rollOutCiliumPods: true
  envoy: {rollOutPods: true}
  operator:
    rollOutPods: true
    # Two cannot share a node.
    replicas: (( 2 if cluster.controlPlanes > 1 else 1 ))
  # Hubble needs a port of its own, and certificates that nothing would renew.
  hubble:
    enabled: false
    peerService: {clusterDomain: (( cluster.domain ))}

ready: {seconds: 900}
