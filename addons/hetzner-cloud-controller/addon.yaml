title: Hetzner cloud controller
purpose: Makes Hetzner load balancers for Services, and initialises nodes that wait for it. For a cluster whose controller Slipway does not run.
home: https://github.com/hetznercloud/hcloud-cloud-controller-manager
category: cloud
version: 1.35.0
kubernetes: {from: "1.33", to: "1.36"}
namespace: kube-system
providers: [hetzner, own]
conflicts:
  - aws-cloud-controller
  - azure-cloud-controller
  - digitalocean-cloud-controller
  - gce-cloud-controller
  - ncp-cloud-controller
  - openstack-cloud-controller
options:
  - {key: token, label: API token, help: With read and write access to the servers' project., type: secret, required: true}
  - key: location
    label: Balancers' location
    help: By default that of the machines. Where Slipway does not know it, each Service must name one in an annotation.
    type: text
    pattern: '[a-z0-9]+'
    example: fsn1
  - key: network
    label: Private network
    help: The name or id of the servers' network. Balancers then reach the nodes through it.
    type: text
    pattern: '[A-Za-z0-9][A-Za-z0-9 ._-]*'
checks:
  - unless: not cloud.controller
    cause: Slipway runs this cluster's cloud controller already, and two would undo each other's work.
    remedy: Remove this add-on.
  - unless: cloud.controller or 'hetzner' not in cloud.providers or options.network
    cause: Slipway's firewalls keep node ports closed on the servers' public addresses.
    remedy: Set the option network to the cluster's private network.
  - unless: "'own' not in cloud.providers"
    warn: true
    cause: The controller finds a node's machine by its provider id, and Slipway gives your own machines none.
    remedy: Set each node's spec.providerID to hcloud://SERVER-ID with `kubectl patch node`.
objects:
  # hetzner-volumes reads it too.
  - apiVersion: v1
    kind: Secret
    metadata: {name: hetzner-cloud-controller}
    stringData:
      HCLOUD_TOKEN: (( options.token ))
      HCLOUD_NETWORK: (( options.network ))
chart: {repository: "https://charts.hetzner.cloud", name: hcloud-cloud-controller-manager}
values:
  args:
    configure-cloud-routes: "false"
    # Slipway's kubelets do not wait for a controller, and report their own addresses. So there it only makes balancers.
    controllers: (( 'service-lb-controller' if cluster.backend == 'kubeadm' else none ))
  env:
    HCLOUD_TOKEN: {valueFrom: {secretKeyRef: {name: hetzner-cloud-controller, key: HCLOUD_TOKEN}}}
    HCLOUD_NETWORK_ROUTES_ENABLED: {value: "false"}
    HCLOUD_LOAD_BALANCERS_USE_PRIVATE_IP: {$when: options.network, value: "true"}
    HCLOUD_LOAD_BALANCERS_LOCATION:
      $when: options.location or cloud.provider == 'hetzner' and cloud.region
      value: (( options.location or cloud.region ))
  networking:
    $when: options.network
    enabled: true
    clusterCIDR: (( cluster.pods ))
    network: {valueFrom: {secretKeyRef: {name: hetzner-cloud-controller, key: HCLOUD_NETWORK}}}
  # It starts before the nodes that it initialises are ready.
  additionalTolerations: [{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoSchedule}]
  # With one replica it elects no leader, so two must never run.
  strategy: {type: Recreate}
  podAnnotations:
    slipway.dev/settings: (( [options.token, options.network] | tojson | sha256 ))
