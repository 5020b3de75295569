title: Calico
purpose: A pod network over VXLAN that enforces network policies.
home: https://github.com/projectcalico/calico
category: network
version: v3.32.1
kubernetes: {from: "1.33"}
namespace: kube-system
conflicts: [canal, cilium, flannel, kilo]

# Not IP-in-IP, which Azure drops and for which several clouds' firewalls have no rule.
nodes:
  ports: [{protocol: udp, port: 4789}]
  modules: [vxlan, ip_set]

options:
  - key: encapsulation
    label: Encapsulation
    type: choice
    choices: [always, cross-subnet]
    default: always
    help: With cross-subnet, pods' packets travel as they are within a subnet. Calico reads this only when it first starts.

checks:
  - unless: options.encapsulation == 'always' or cloud.providers | reject('eq', 'own') | list | length == 0
    cause: A cloud's network drops packets that bear pods' addresses, so cross-subnet cannot work there.
    remedy: Leave `encapsulation` out.

manifests:
  - url: https://raw.githubusercontent.com/projectcalico/calico/0ca9d1b93644778cafdf1812f3dda02ac0c361e8/manifests/calico-vxlan.yaml
    sha256: c2ab4f9a4ecde01d66e6f040d6745cd7f174d5ded573164c809ffb9f40a9d566

patches:
  - kind: DaemonSet
    name: calico-node
    merge:
      spec:
        template:
          spec:
            containers:
              - name: calico-node
                env:
                  - {name: CALICO_IPV4POOL_CIDR, value: (( cluster.pods ))}
                  - name: CALICO_IPV4POOL_VXLAN
                    value: (( 'Always' if options.encapsulation == 'always' else 'CrossSubnet' ))
                  # Otherwise it takes the first interface that it finds.
                  - {name: IP_AUTODETECTION_METHOD, value: kubernetes-internal-ip}
