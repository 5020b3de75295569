title: Canal
purpose: Flannel's pod network over VXLAN, with Calico to enforce network policies.
home: https://github.com/projectcalico/calico
category: network
version: v3.32.1
kubernetes: {from: "1.33"}
namespace: kube-system
conflicts: [calico, cilium, flannel, kilo]

nodes:
  ports: [{protocol: udp, port: 8472}]
  modules: [vxlan, ip_set]

manifests:
  - url: https://raw.githubusercontent.com/projectcalico/calico/0ca9d1b93644778cafdf1812f3dda02ac0c361e8/manifests/canal.yaml
    sha256: aa58a7b245586a90d75d969b9184326f6218acea7e4951ce2931113cd8e91e39

patches:
  - kind: ConfigMap
    name: canal-config
    merge:
      data:
        net-conf.json: |
          {"Network": (( cluster.pods | tojson )), "Backend": {"Type": "vxlan", "Port": 8472}}
  - kind: DaemonSet
    name: canal
    merge:
      spec:
        template:
          spec:
            containers:
              - name: calico-node
                env: [{name: CALICO_IPV4POOL_CIDR, value: (( cluster.pods ))}]
    # Otherwise Flannel takes the interface of the default route. A merge would leave the variable with two sources.
    json:
      - {op: test, path: /spec/template/spec/containers/1/env/2/name, value: FLANNELD_IFACE}
      - op: replace
        path: /spec/template/spec/containers/1/env/2/valueFrom
        value: {fieldRef: {fieldPath: status.hostIP}}
