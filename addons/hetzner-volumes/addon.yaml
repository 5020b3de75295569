title: Hetzner Volumes
purpose: Gives each claim a Hetzner Cloud volume of 10 GB or more, in the class hcloud-volumes.
home: https://github.com/hetznercloud/csi-driver
category: storage
version: 2.22.1
kubernetes: {from: "1.33", to: "1.36"}
namespace: kube-system
providers: [hetzner, own]
after: [hetzner-cloud-controller]
options:
  - key: token
    label: API token
    help: With read and write access to the servers' project. By default it is that of the cloud's controller.
    type: secret
  - {key: defaultClass, label: Make it the default class, type: boolean, default: true}
  - key: reclaimPolicy
    label: When a claim is deleted
    help: Whether its volume and data go with it. Volumes that exist keep their policy.
    type: choice
    choices: [Delete, Retain]
    default: Delete
checks:
  - unless: options.token or cloud.controller or 'hetzner-cloud-controller' in addons
    cause: The cluster has no cloud controller whose token the driver could use.
    remedy: Set the option token.
  - unless: "'own' not in cloud.providers"
    warn: true
    cause: The driver starts only on Hetzner Cloud servers, and Slipway cannot tell whether your machines are.
    remedy: If they are not, use local-path or nfs.
objects:
  - $when: options.token
    apiVersion: v1
    kind: Secret
    metadata: {name: hetzner-volumes}
    stringData: {HCLOUD_TOKEN: (( options.token ))}
  # Not the chart's, since a change to a class means making it again, which Helm will not do.
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      name: hcloud-volumes
      annotations:
        storageclass.kubernetes.io/is-default-class: (( 'true' if options.defaultClass else 'false' ))
    provisioner: csi.hetzner.cloud
    reclaimPolicy: (( options.reclaimPolicy ))
    volumeBindingMode: WaitForFirstConsumer
    allowVolumeExpansion: true
chart: {repository: "https://charts.hetzner.cloud", name: hcloud-csi}
values:
  controller:
    hcloudToken:
      existingSecret:
        name: >-
          (( 'hetzner-volumes' if options.token else 'cloud-controller-manager-environment' if cloud.controller
          else 'hetzner-cloud-controller' ))
        key: HCLOUD_TOKEN
    extraEnvVars:
      - $when: cloud.controller
        name: HCLOUD_ENDPOINT
        valueFrom: {secretKeyRef: {name: cloud-controller-manager-environment, key: HCLOUD_ENDPOINT}}
    hcloudVolumeDefaultLocation: (( cloud.region if cloud.provider == 'hetzner' else none ))
    # Deleting the cluster finds volumes by this label.
    volumeExtraLabels:
      $when: "'hetzner' in cloud.providers"
      slipway-cluster: (( cluster.id ))
    podAnnotations:
      $when: options.token
      slipway.dev/settings: (( options.token | sha256 ))
    priorityClassName: system-cluster-critical
  node:
    priorityClassName: system-node-critical
    tolerations: [{operator: Exists}]
  storageClasses: []
