title: Azure cloud controller
purpose: Makes Azure load balancers for Services, and initialises nodes that wait for it. For a cluster whose controller Slipway does not run.
home: https://github.com/kubernetes-sigs/cloud-provider-azure
category: cloud
version: 1.36.0
kubernetes: {from: "1.33", to: "1.36"}
namespace: kube-system
providers: [azure, own]
conflicts:
  - aws-cloud-controller
  - digitalocean-cloud-controller
  - gce-cloud-controller
  - hetzner-cloud-controller
  - ncp-cloud-controller
  - openstack-cloud-controller
options:
  - key: tenantId
    label: Tenant id
    type: text
    required: true
    pattern: &id '[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}'
    example: 11111111-1111-1111-1111-111111111111
  - {key: subscriptionId, label: Subscription id, type: text, required: true, pattern: *id, example: 22222222-2222-2222-2222-222222222222}
  - key: clientId
    label: Client id
    help: Of a service principal, or of the machines' user-assigned identity. It must be a Contributor of the resource group.
    type: text
    pattern: *id
  - {key: clientSecret, label: Client secret, help: Leave it out to sign in as the machines' managed identity., type: secret}
  - {key: resourceGroup, label: The machines' resource group, type: text, required: true, pattern: &name '[\w().-]+', example: shop}
  - {key: location, label: Region, help: By default that of the machines., type: text, pattern: '[a-z0-9]+', example: westeurope}
  - {key: network, label: Virtual network, type: text, required: true, pattern: *name, example: shop-vnet}
  - {key: networkResourceGroup, label: The network's resource group, help: By default that of the machines., type: text, pattern: *name}
  - {key: subnet, label: Subnet, type: text, required: true, pattern: *name, example: nodes}
  - key: securityGroup
    label: Security group
    help: The controller opens each Service's ports in it.
    type: text
    required: true
    pattern: *name
    example: shop-nsg
  - {key: scaleSets, label: Some machines are in scale sets, type: boolean, default: false}
  - key: environment
    label: Azure cloud
    type: choice
    choices: [AzurePublicCloud, AzureUSGovernmentCloud, AzureChinaCloud]
    default: AzurePublicCloud
  - key: clusterName
    label: Cluster's name at the cloud
    help: Balancers are named after it, so keep the one that an earlier controller had. By default it is the cluster's id.
    type: text
    pattern: '[A-Za-z][A-Za-z0-9-]*'
checks:
  - unless: not cloud.controller
    cause: Slipway runs this cluster's cloud controller already, and two would undo each other's work.
    remedy: Remove this add-on.
  - unless: options.clientId or not options.clientSecret
    cause: A client secret alone does not say whose it is.
    remedy: Set the option clientId.
  - unless: cloud.controller or 'azure' not in cloud.providers or options.clientSecret
    cause: Slipway gives machines an identity only in a cluster that was created with a controller.
    remedy: Set clientId and clientSecret.
  - unless: options.location or cloud.provider == 'azure' and cloud.region
    cause: The profile does not say which Azure region has the machines.
    remedy: Set the option location.
  - unless: "'own' not in cloud.providers"
    warn: true
    cause: The controller finds a node's machine by the node's name, and deletes a node that is not ready if it finds none.
    remedy: Give each host the name that its machine has in Azure.
objects:
  # azure-disk reads it too. The controller watches it, so a change needs no restart.
  - apiVersion: v1
    kind: Secret
    metadata: {name: azure-cloud-provider}
    stringData:
      cloud-config: |
        {
          "cloud": (( options.environment | tojson )),
          "tenantId": (( options.tenantId | tojson )),
          "subscriptionId": (( options.subscriptionId | tojson )),
          (% if options.clientSecret %)
          "aadClientId": (( options.clientId | tojson )),
          "aadClientSecret": (( options.clientSecret | tojson )),
          (% else %)
          "useManagedIdentityExtension": true,
          "userAssignedIdentityID": (( (options.clientId or '') | tojson )),
          (% endif %)
          "resourceGroup": (( options.resourceGroup | tojson )),
          "location": (( (options.location or cloud.region) | tojson )),
          "vnetName": (( options.network | tojson )),
          "vnetResourceGroup": (( (options.networkResourceGroup or options.resourceGroup) | tojson )),
          "subnetName": (( options.subnet | tojson )),
          "securityGroupName": (( options.securityGroup | tojson )),
          "vmType": "(( 'vmss' if options.scaleSets else 'standard' ))",
          "loadBalancerSku": "standard",
          "disableOutboundSNAT": (( ('azure' in cloud.providers) | tojson )),
          "useInstanceMetadata": true
        }
chart: {repository: "https://raw.githubusercontent.com/kubernetes-sigs/cloud-provider-azure/master/helm/repo", name: cloud-provider-azure}
values:
  infra:
    clusterName: (( options.clusterName or cluster.id ))
  cloudControllerManager:
    # The chart chooses the image by the cluster's release, and knows none after 1.36.
    imageTag: &newest (( 'v1.36.0' if cluster.minor > 36 else none ))
    # It reads the Secret only if it has no file, and reloads.
    cloudConfig: ""
    cloudConfigSecretName: azure-cloud-provider
    enableDynamicReloading: "true"
    allocateNodeCidrs: "false"
    configureCloudRoutes: "false"
    clusterCIDR: (( cluster.pods ))
    # Its port is the node's, so on one control plane a new pod cannot start beside the old.
    updateStrategy: {type: Recreate}
    # It starts before the pod network, which waits for the nodes to be initialised.
    tolerations:
      - {key: node-role.kubernetes.io/control-plane, operator: Exists}
      - {key: node.cloudprovider.kubernetes.io/uninitialized, operator: Exists}
      - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoSchedule}
  cloudNodeManager:
    # Slipway's kubelets do not wait to be initialised, and report their own addresses.
    enabled: (( cluster.backend != 'kubeadm' ))
    imageTag: *newest
