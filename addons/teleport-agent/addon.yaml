title: Teleport agent
purpose: Joins the cluster to your Teleport, so that people reach its API with their own identity and it needs no open port.
home: https://goteleport.com
category: security
version: 18.8.3
after: [prometheus]
options:
  - key: proxy
    label: Teleport's proxy
    type: text
    required: true
    pattern: '[A-Za-z0-9][A-Za-z0-9.-]*:[0-9]{1,5}'
    example: teleport.example.com:443
    help: That Teleport must be release 18 or 19.
  - key: token
    label: Join token
    type: secret
    required: true
    help: From `tctl tokens add --type=kube`. Each replica uses it once, when it first starts.
  - key: environment
    label: Environment
    type: text
    pattern: '[A-Za-z0-9._-]+'
    example: production
    help: The cluster's label `env` in Teleport, whose roles grant access by labels.
  - {key: replicas, label: Replicas, type: integer, default: 2, min: 1, max: 10}
  - {key: enterprise, label: Enterprise edition, type: boolean, default: false}
# The chart would write the token into its YAML unquoted.
objects:
  - apiVersion: v1
    kind: Secret
    metadata: {name: teleport-join-token}
    stringData: {auth-token: (( options.token ))}
chart: {repository: "https://charts.releases.teleport.dev", name: teleport-kube-agent}
values:
  roles: kube
  proxyAddr: (( options.proxy ))
  # The chart leaves it unquoted, and a name such as `no` would not stay a text.
  kubeClusterName: (( cluster.name | tojson ))
  clusterDomain: (( cluster.domain ))
  enterprise: (( options.enterprise ))
  labels: {env: (( options.environment ))}
  joinTokenSecret: {create: false, name: teleport-join-token}
  highAvailability: {replicaCount: (( options.replicas ))}
  podMonitor: {enabled: (( 'prometheus' in addons ))}
  resources: {requests: {cpu: 50m, memory: 128Mi}}
