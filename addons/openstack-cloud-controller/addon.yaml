title: OpenStack cloud controller
purpose: Makes Octavia balancers for Services, and initialises nodes that wait for it. For a cluster whose controller Slipway does not run.
home: https://github.com/kubernetes/cloud-provider-openstack
category: cloud
version: 2.36.0
kubernetes: {from: "1.33", to: "1.36"}
namespace: kube-system
providers: [openstack, own]
conflicts:
  - aws-cloud-controller
  - azure-cloud-controller
  - digitalocean-cloud-controller
  - gce-cloud-controller
  - hetzner-cloud-controller
  - ncp-cloud-controller
options:
  - key: authUrl
    label: Keystone's URL
    type: text
    required: true
    pattern: 'https?://[^\s"\\]+'
    example: https://keystone.example.com:5000/v3
  - key: credentialId
    label: Application credential's id
    type: text
    required: true
    pattern: '[A-Za-z0-9-]+'
    example: 0123456789abcdef0123456789abcdef
  - {key: credentialSecret, label: Application credential's secret, required: true, type: secret}
  - {key: region, label: Region, help: By default that of the machines., type: text, pattern: '[^"\\\n]+', example: RegionOne}
  - key: ca
    label: Certificate authority
    help: For a cloud with a private one. Its PEM file, in base64 on one line.
    type: text
    pattern: 'LS0tLS1[A-Za-z0-9+/]+={0,2}'
  - key: clusterName
    label: Cluster's name at the cloud
    help: Balancers are named after it, so keep the one that an earlier controller had. By default it is the cluster's id.
    type: text
    pattern: '[A-Za-z][A-Za-z0-9-]*'
  - {key: balancers, label: Make balancers, help: Turn it off on a cloud without Octavia., type: boolean, default: true}
  - {key: balancerProvider, label: Octavia's provider, type: choice, choices: [amphora, ovn], default: amphora}
  - {key: subnetId, label: Balancers' subnet id, help: By default that of the nodes., type: text, pattern: &id '[0-9a-f-]+'}
  - {key: floatingNetworkId, label: External network's id, help: For the balancers' floating addresses., type: text, pattern: *id}
  - key: manageSecurityGroups
    label: Open node ports to balancers
    help: The controller makes a security group for each Service. Every node needs its provider id.
    type: boolean
    default: true
checks:
  - unless: not cloud.controller
    cause: Slipway runs this cluster's cloud controller already, and two would undo each other's work.
    remedy: Remove this add-on.
  - unless: options.balancers or cluster.backend != 'kubeadm'
    cause: Without balancers, the controller has nothing to do in a cluster that Slipway built.
    remedy: Remove this add-on.
  - unless: "'own' not in cloud.providers or not options.manageSecurityGroups"
    warn: true
    cause: The controller finds a node's ports by its provider id, and Slipway gives your own machines none.
    remedy: Set each node's spec.providerID to openstack:///SERVER-ID with `kubectl patch node`, or turn manageSecurityGroups off.
objects:
  # openstack-cinder reads it too.
  - apiVersion: v1
    kind: Secret
    metadata: {name: openstack-cloud-controller}
    data: {$when: options.ca, ca.pem: (( options.ca ))}
    stringData:
      # In git-config's syntax, which lacks some of JSON's escapes.
      cloud.conf: |
        [Global]
        auth-url = "(( options.authUrl ))"
        application-credential-id = "(( options.credentialId ))"
        application-credential-secret = "(( options.credentialSecret | replace('\\', '\\\\') | replace('"', '\\"') ))"
        region = "(( options.region or (cloud.region if cloud.provider == 'openstack' else none) or '' ))"
        ca-file = "(( '/etc/config/ca.pem' if options.ca else '' ))"
        [LoadBalancer]
        enabled = (( options.balancers | tojson ))
        lb-provider = "(( options.balancerProvider ))"
        lb-method = "(( 'SOURCE_IP_PORT' if options.balancerProvider == 'ovn' else 'ROUND_ROBIN' ))"
        subnet-id = "(( options.subnetId or '' ))"
        floating-network-id = "(( options.floatingNetworkId or '' ))"
        manage-security-groups = (( options.manageSecurityGroups | tojson ))
        create-monitor = true
chart: {repository: "https://kubernetes.github.io/cloud-provider-openstack", name: openstack-cloud-controller-manager}
values:
  image:
    tag: (( 'v1.33.1' if cluster.minor <= 33 else 'v1.34.1' if cluster.minor == 34 else 'v1.35.0' if cluster.minor == 35 else 'v1.36.0' ))
  cluster:
    # The chart does not quote it, and an id may look like a number.
    name: (( (options.clusterName or cluster.id) | tojson ))
  secret: {create: false, name: openstack-cloud-controller}
  # Slipway's kubelets do not wait for a controller, and report their own addresses. So there it only makes balancers.
  enabledControllers: (( ['service'] if cluster.backend == 'kubeadm' else ['cloud-node', 'cloud-node-lifecycle', 'service'] ))
  # It starts before the pod network and DNS, which wait for the nodes that it initialises.
  dnsPolicy: Default
  tolerations: [{operator: Exists}]
  priorityClassName: system-cluster-critical
  # The chart would mount the cluster's keys, which the controller has no use for.
  extraVolumes: []
  extraVolumeMounts: []
  podAnnotations:
    slipway.dev/settings: (( options | tojson | sha256 ))
