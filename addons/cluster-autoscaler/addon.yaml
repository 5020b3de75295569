title: Cluster Autoscaler
purpose: >-
  Adds nodes when pods do not fit, and removes idle ones, by resizing node groups: AWS auto scaling groups, Azure scale sets,
  Google's managed instance groups or Cluster API's machine deployments. The pools of a kubeadm cluster are none of these.
home: https://github.com/kubernetes/autoscaler/tree/master/cluster-autoscaler
category: scaling
version: 9.59.0
kubernetes: {from: "1.32", to: "1.36"}
namespace: kube-system
after: [prometheus]

options:
  - {key: provider, label: Node groups are in, type: choice, choices: [aws, azure, gce, cluster-api], required: true}
  - key: clusterName
    label: Cluster's name there
    type: text
    pattern: '[A-Za-z0-9][A-Za-z0-9._-]*'
    help: >-
      Groups are found by it, and keep their own limits. AWS: the tags `k8s.io/cluster-autoscaler/enabled` and
      `k8s.io/cluster-autoscaler/NAME`. Azure: the tags `cluster-autoscaler-enabled=true`, `cluster-autoscaler-name=NAME`, `min` and
      `max`. Cluster API: the Cluster's name. Omitted: its name in Slipway.
  - key: groups
    label: Groups
    type: list
    pattern: '[A-Za-z0-9][A-Za-z0-9._-]*'
    help: Names the groups instead. On Google Cloud it is required, and each is the start of a name.
  - {key: minNodes, label: Fewest nodes in a named group, type: integer, default: 1, min: 0, max: 1000}
  - {key: maxNodes, label: Most nodes in a named group, type: integer, default: 10, min: 1, max: 1000}
  - key: idleMinutes
    label: Minutes before an idle node goes
    type: integer
    default: 10
    min: 1
    max: 1440
  - key: awsRegion
    label: AWS region
    type: text
    pattern: '[a-z]+(-[a-z]+)+-[0-9]+'
    example: eu-west-1
    help: "Omitted: that of the cluster's pools."
  - key: awsRole
    label: AWS role
    type: text
    pattern: 'arn:aws[a-z-]*:iam::[0-9]{12}:role/[\w+=,.@/-]+'
    example: arn:aws:iam::123456789012:role/cluster-autoscaler
    help: >-
      A role that trusts the service account `kube-system/cluster-autoscaler`. Omitted: EKS Pod Identity, or else the node's role.
  - key: azureSubscription
    label: Azure subscription
    type: text
    pattern: '[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}'
  - key: azureResourceGroup
    label: Azure resource group
    type: text
    pattern: '[\w.()-]+'
    help: The one that holds the scale sets. The nodes' managed identity must be allowed to resize them.
  - key: managementKubeconfig
    label: Cluster API's kubeconfig
    type: secret
    help: "Reaches the management cluster from inside this one. Omitted: this cluster manages itself."

checks:
  - unless: cluster.backend not in ['kubeadm', 'nested', 'ack']
    cause: This cluster's nodes are in no group that the autoscaler can resize, so it could never add one.
    remedy: Remove the add-on, and scale by changing a pool's `count`. It works on EKS, kOps, Cluster API and imported clusters.
  - unless: cluster.backend != 'eks' or options.provider == 'aws'
    cause: An EKS cluster's nodes are in AWS auto scaling groups.
    remedy: Set `provider` to `aws`.
  - unless: options.provider != 'aws' or options.awsRegion or cloud.region
    cause: The region of the auto scaling groups is not known.
    remedy: Set `awsRegion`.
  - unless: options.provider != 'azure' or (options.azureSubscription and options.azureResourceGroup)
    cause: The scale sets cannot be found without their subscription and resource group.
    remedy: Set `azureSubscription` and `azureResourceGroup`.
  - unless: options.provider != 'gce' or options.groups
    cause: Managed instance groups are found only by name.
    remedy: List the start of each group's name in `groups`.
  - unless: options.provider != 'cluster-api' or not options.groups
    cause: With Cluster API, groups and their limits come from annotations, so `groups` would be ignored.
    remedy: >-
      Remove `groups`. Annotate each MachineDeployment with `cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size` and
      `cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size`.
  - unless: options.provider == 'cluster-api' or not options.managementKubeconfig
    cause: Only Cluster API has a management cluster.
    remedy: Remove `managementKubeconfig`, or set `provider` to `cluster-api`.
  - unless: options.minNodes <= options.maxNodes
    cause: "`minNodes` is more than `maxNodes`."
    remedy: Lower `minNodes`, or raise `maxNodes`.

objects:
  - $when: options.managementKubeconfig
    apiVersion: v1
    kind: Secret
    metadata: {name: cluster-autoscaler-management}
    stringData:
      mgmt-kubeconfig: (( options.managementKubeconfig ))

chart: {repository: "https://kubernetes.github.io/autoscaler", name: cluster-autoscaler}
values:
  fullnameOverride: cluster-autoscaler
  cloudProvider: (( 'clusterapi' if options.provider == 'cluster-api' else options.provider ))
  image:
    # It simulates the scheduler, so its minor must be the cluster's.
    tag: "(( {32: 'v1.32.7', 33: 'v1.33.6', 34: 'v1.34.5', 35: 'v1.35.2'}[cluster.minor] | default('v1.36.1') ))"
  autoDiscovery:
    # On Google Cloud the name is not used, but the chart makes no Deployment without one.
    $when: not options.groups or options.provider == 'gce'
    clusterName: (( options.clusterName or cluster.name ))
  autoscalingGroups:
    - $each: options.groups if options.groups and options.provider != 'gce' else []
      name: (( item ))
      minSize: (( options.minNodes ))
      maxSize: (( options.maxNodes ))
  autoscalingGroupsnamePrefix:
    - $each: options.groups if options.groups and options.provider == 'gce' else []
      name: (( item ))
      minSize: (( options.minNodes ))
      maxSize: (( options.maxNodes ))
  awsRegion: (( (options.awsRegion or cloud.region) if options.provider == 'aws' else none ))
  azureSubscriptionID: (( options.azureSubscription ))
  azureResourceGroup: (( options.azureResourceGroup ))
  azureUseManagedIdentityExtension: (( options.provider == 'azure' ))
  clusterAPIMode: (( 'incluster-kubeconfig' if options.managementKubeconfig else 'incluster-incluster' ))
  clusterAPIKubeconfigSecret: (( 'cluster-autoscaler-management' if options.managementKubeconfig else none ))
  podAnnotations:
    $when: options.managementKubeconfig
    slipway.dev/secrets: (( options.managementKubeconfig | sha256 ))
  rbac:
    serviceAccount:
      annotations:
        eks.amazonaws.com/role-arn: (( options.awsRole ))
    additionalRules:
      # To grow a group from no nodes, it reads what a machine would have.
      - $when: options.provider == 'cluster-api' and not options.managementKubeconfig
        apiGroups: [infrastructure.cluster.x-k8s.io]
        resources: ["*"]
        verbs: [get, list, watch]
  extraArgs:
    v: 2
    expander: least-waste
    balance-similar-node-groups: true
    scale-down-unneeded-time: (( options.idleMinutes ))m
  resources:
    requests: {cpu: 100m, memory: 300Mi}
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    fsGroup: 65532
    seccompProfile: {type: RuntimeDefault}
  containerSecurityContext:
    allowPrivilegeEscalation: false
    capabilities: {drop: [ALL]}
  serviceMonitor:
    enabled: (( 'prometheus' in addons ))
    namespace: (( namespace ))
