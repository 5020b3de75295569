title: Flannel
purpose: A small pod network over VXLAN. It enforces no network policies.
home: https://github.com/flannel-io/flannel
category: network
version: v0.28.9
kubernetes: {from: "1.33"}
namespace: kube-flannel
conflicts: [calico, canal, cilium, kilo]

nodes:
  ports: [{protocol: udp, port: 8472}]
  modules: [vxlan]

manifests:
  - url: https://raw.githubusercontent.com/flannel-io/flannel/5cd0d52648e891d73a6dcb9bb2c67d7c365cf7aa/Documentation/kube-flannel.yml
    sha256: e875824be2f552b45711dbda91af81b17eb961d00025d914d9fef18fad8f09c0

patches:
  - kind: ConfigMap
    name: kube-flannel-cfg
    merge:
      data:
        net-conf.json: |
          {"Network": (( cluster.pods | tojson )), "Backend": {"Type": "vxlan", "Port": 8472}}
  - kind: DaemonSet
    name: kube-flannel-ds
    merge:
      spec:
        template:
          spec:
            # A pool's taints must not keep the network off its nodes.
            tolerations: [{operator: Exists}]
            containers:
              - name: kube-flannel
                # Otherwise it takes the interface of the default route.
                env: [{name: FLANNELD_IFACE, valueFrom: {fieldRef: {fieldPath: status.hostIP}}}]
