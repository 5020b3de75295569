title: Azure Disk
purpose: Gives each claim a managed disk, in the class azure-disk. It signs in as the cloud's controller does, unless you give it a client secret.
home: https://github.com/kubernetes-sigs/azuredisk-csi-driver
category: storage
version: 1.34.5
namespace: kube-system
providers: [azure, own]
after: [azure-cloud-controller]
options:
  - key: clientSecret
    label: Client secret
    help: Of a service principal that is a Contributor of the machines' resource group. It needs the next five options too.
    type: secret
  - {key: clientId, label: Client id, type: text, pattern: &id '[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}'}
  - {key: tenantId, label: Tenant id, type: text, pattern: *id}
  - {key: subscriptionId, label: Subscription id, type: text, pattern: *id}
  - {key: resourceGroup, label: The machines' resource group, type: text, pattern: '[\w().-]+'}
  - {key: location, label: Region, help: By default that of the machines., type: text, pattern: '[a-z0-9]+', example: westeurope}
  - key: environment
    label: Azure cloud
    type: choice
    choices: [AzurePublicCloud, AzureUSGovernmentCloud, AzureChinaCloud]
    default: AzurePublicCloud
  - key: diskType
    label: Disk type
    type: choice
    choices: [StandardSSD_LRS, StandardSSD_ZRS, Premium_LRS, Premium_ZRS, Standard_LRS]
    default: StandardSSD_LRS
  - {key: defaultClass, label: Make it the default class, type: boolean, default: true}
  - key: reclaimPolicy
    label: When a claim is deleted
    help: Whether its volume and data go with it. Volumes that exist keep their policy.
    type: choice
    choices: [Delete, Retain]
    default: Delete
  - key: snapshots
    label: Volume snapshots
    help: The cluster must have the snapshot controller and its custom resources already.
    type: boolean
    default: false
checks:
  - unless: options.clientSecret or cloud.controller or 'azure-cloud-controller' in addons or cluster.backend != 'kubeadm'
    cause: The cluster has no cloud controller whose identity the driver could use.
    remedy: Set clientSecret, clientId, tenantId, subscriptionId and resourceGroup.
  - unless: >-
      not options.clientSecret or options.clientId and options.tenantId and options.subscriptionId and options.resourceGroup
      and (options.location or cloud.provider == 'azure' and cloud.region)
    cause: A client secret alone does not say whose it is, or where the machines are.
    remedy: Set clientId, tenantId, subscriptionId, resourceGroup and location too.
  - unless: "'own' not in cloud.providers"
    warn: true
    cause: The driver works only on Azure machines whose nodes are named after them, and Slipway cannot tell whether yours are.
    remedy: If they are not, use local-path or nfs.
# Not its chart, which cannot mount the Secret of the controller that Slipway runs.
manifests:
  - url: https://raw.githubusercontent.com/kubernetes-sigs/azuredisk-csi-driver/fb4981e375c55d93dab0cfcfd0b4644921d095b7/deploy/v1.34.5/rbac-csi-azuredisk-controller.yaml
    sha256: df673ac2ae5016a500e65d1a0cb9e930e0dc57f43a1a8ce8f2fd070ad437e4c7
  - url: https://raw.githubusercontent.com/kubernetes-sigs/azuredisk-csi-driver/fb4981e375c55d93dab0cfcfd0b4644921d095b7/deploy/v1.34.5/rbac-csi-azuredisk-node.yaml
    sha256: ce96533b7eeaa439b2ccb6664e8843591090e3de97be49dfcba2c87796033038
  - url: https://raw.githubusercontent.com/kubernetes-sigs/azuredisk-csi-driver/fb4981e375c55d93dab0cfcfd0b4644921d095b7/deploy/v1.34.5/csi-azuredisk-driver.yaml
    sha256: e9d47846ae9ac890be1d524b08211c42a16f55361e5ae8a3dd6114c1d996edc1
  - url: https://raw.githubusercontent.com/kubernetes-sigs/azuredisk-csi-driver/fb4981e375c55d93dab0cfcfd0b4644921d095b7/deploy/v1.34.5/csi-azuredisk-controller.yaml
    sha256: da5af9aadfa4c34b090720f3e06053fca527fb1cc71adf04ed0c0a8a08ee228e
  - url: https://raw.githubusercontent.com/kubernetes-sigs/azuredisk-csi-driver/fb4981e375c55d93dab0cfcfd0b4644921d095b7/deploy/v1.34.5/csi-azuredisk-node.yaml
    sha256: 5d2bb0d4f976f8d712f37d48c13594b478ccc6dcb3f6d5fe638de35c1dd4c2c8
# Left alone, the driver reads the Secret azure-cloud-provider, or else the node's /etc/kubernetes/azure.json.
patches:
  - kind: Deployment
    name: csi-azuredisk-controller
    # Its ports are the node's, so on one node a second pod could not start.
    merge: {spec: {replicas: 1, strategy: {type: Recreate}}}
  - kind: Deployment
    name: csi-azuredisk-controller
    when: options.clientSecret
    merge:
      spec:
        template:
          metadata:
            annotations:
              slipway.dev/settings: >-
                (( [options.clientSecret, options.clientId, options.tenantId, options.subscriptionId, options.resourceGroup,
                options.location, options.environment] | tojson | sha256 ))
    json: [{op: add, path: /spec/template/spec/containers/5/args/-, value: --cloud-config-secret-name=azure-disk}]
  - kind: Deployment
    name: csi-azuredisk-controller
    when: cloud.controller and not options.clientSecret
    # Only control planes have the managed identity.
    merge: {spec: {template: {spec: {nodeSelector: {node-role.kubernetes.io/control-plane: ""}}}}}
    json:
      - {op: test, path: /spec/template/spec/volumes/1/name, value: azure-cred}
      - op: replace
        path: /spec/template/spec/volumes/1
        value: {name: azure-cred, secret: {secretName: cloud-controller-manager-files}}
  - kind: Deployment
    name: csi-azuredisk-controller
    when: not options.snapshots
    json:
      - {op: test, path: /spec/template/spec/containers/2/name, value: csi-snapshotter}
      - {op: remove, path: /spec/template/spec/containers/2}
  # A node needs no credentials: its machine's metadata gives its zone and size.
  - kind: DaemonSet
    name: csi-azuredisk-node
    json:
      - {op: test, path: /spec/template/spec/volumes/3/name, value: azure-cred}
      - {op: replace, path: /spec/template/spec/volumes/3, value: {name: azure-cred, configMap: {name: azure-disk-node}}}
objects:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: azure-disk-node}
    data: {azure.json: '{"useInstanceMetadata": true}'}
  - $when: options.clientSecret
    apiVersion: v1
    kind: Secret
    metadata: {name: azure-disk}
    stringData:
      cloud-config: |
        {
          "cloud": (( options.environment | tojson )),
          "tenantId": (( options.tenantId | tojson )),
          "subscriptionId": (( options.subscriptionId | tojson )),
          "aadClientId": (( options.clientId | tojson )),
          "aadClientSecret": (( options.clientSecret | tojson )),
          "resourceGroup": (( options.resourceGroup | tojson )),
          "location": (( (options.location or cloud.region) | tojson ))
        }
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      name: azure-disk
      annotations:
        storageclass.kubernetes.io/is-default-class: (( 'true' if options.defaultClass else 'false' ))
    provisioner: disk.csi.azure.com
    parameters: {skuName: (( options.diskType ))}
    reclaimPolicy: (( options.reclaimPolicy ))
    volumeBindingMode: WaitForFirstConsumer
    allowVolumeExpansion: true
