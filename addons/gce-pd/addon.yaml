title: Google Persistent Disk
purpose: Gives each claim a Compute Engine disk, in the class gce-pd.
home: https://github.com/kubernetes-sigs/gcp-compute-persistent-disk-csi-driver
category: storage
version: 1.26.0
namespace: gce-pd-csi-driver
providers: [gce, tumblebug, own]
after: [gce-cloud-controller]
options:
  - key: serviceAccountKey
    label: Service account key
    help: >-
      The JSON key of an account with the roles compute.storageAdmin and iam.serviceAccountUser, that may also get instances
      and attach and detach their disks. Without it, the driver acts as its machine's service account.
    type: secret
  - key: diskType
    label: Disk type
    help: Newer machine series take only Hyperdisk.
    type: choice
    choices: [pd-balanced, pd-ssd, pd-standard, hyperdisk-balanced]
    default: pd-balanced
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
  - unless: options.serviceAccountKey or cluster.backend != 'kubeadm' or cloud.providers == ['own']
    cause: The machines that Slipway makes have no service account that may manage disks.
    remedy: Set serviceAccountKey to the key of one that may.
  - unless: "'own' not in cloud.providers and 'tumblebug' not in cloud.providers"
    warn: true
    cause: The driver starts only on Compute Engine instances, and Slipway cannot tell whether all the machines are.
    remedy: If they are not, use local-path or nfs.
manifests:
  - url: https://raw.githubusercontent.com/kubernetes-sigs/gcp-compute-persistent-disk-csi-driver/ca102dd697693b808e6d851a9ff331393911768c/deploy/kubernetes/base/controller/cluster_setup.yaml
    sha256: 128820a283dcfccdbf4a66b82d972b8d165a2013289314988f870cfd45a5eab7
  - url: https://raw.githubusercontent.com/kubernetes-sigs/gcp-compute-persistent-disk-csi-driver/ca102dd697693b808e6d851a9ff331393911768c/deploy/kubernetes/base/controller/v1_csidriver.yaml
    sha256: 0d88939b5339d9918cb2c56ee42a29e1b5c44931c81b7353688644a08030aa5e
  - url: https://raw.githubusercontent.com/kubernetes-sigs/gcp-compute-persistent-disk-csi-driver/ca102dd697693b808e6d851a9ff331393911768c/deploy/kubernetes/base/controller/controller.yaml
    sha256: ec37f0b0431ca1a9efcb6238fd4f70bcee8c36acb12c52a34600140fa74bf531
  - url: https://raw.githubusercontent.com/kubernetes-sigs/gcp-compute-persistent-disk-csi-driver/ca102dd697693b808e6d851a9ff331393911768c/deploy/kubernetes/base/node_linux/node.yaml
    sha256: c55811d9a51aee2b1227b8d941cfa32e4ecfa4db37d67545d3deaa2dc3781053
# These files are a kustomize base: their images have no tags, and their bindings' subjects no namespace.
patches:
  - kind: Deployment
    name: csi-gce-pd-controller
    merge:
      spec:
        # Its ports are the node's, so on one node a new pod cannot start beside the old.
        strategy: {type: Recreate}
        template:
          spec:
            containers:
              - {name: csi-provisioner, image: "registry.k8s.io/sig-storage/csi-provisioner:v6.0.0"}
              - {name: csi-attacher, image: "registry.k8s.io/sig-storage/csi-attacher:v4.8.1"}
              - {name: csi-resizer, image: "registry.k8s.io/sig-storage/csi-resizer:v2.0.0"}
              - {name: csi-snapshotter, image: "registry.k8s.io/sig-storage/csi-snapshotter:v8.2.1"}
              - &driver
                name: gce-pd-driver
                image: registry.k8s.io/cloud-provider-gcp/gcp-compute-persistent-disk-csi-driver:v1.26.0
    json:
      - {op: add, path: /spec/template/spec/containers/1/args/-, value: --default-fstype=ext4}
      # Deleting the cluster finds disks by this label.
      - $when: "'gce' in cloud.providers"
        op: add
        path: /spec/template/spec/containers/4/args/-
        value: --extra-labels=slipway-cluster=(( cluster.id ))
      # It lifts a taint that only the driver's optional webhook sets.
      - {op: test, path: /spec/template/spec/containers/5/name, value: taint-controller}
      - {op: remove, path: /spec/template/spec/containers/5}
  - kind: Deployment
    name: csi-gce-pd-controller
    when: options.serviceAccountKey
    merge: {spec: {template: {metadata: {annotations: {slipway.dev/settings: (( options.serviceAccountKey | sha256 ))}}}}}
  - kind: Deployment
    name: csi-gce-pd-controller
    when: not options.serviceAccountKey
    json:
      - {op: remove, path: /spec/template/spec/containers/4/env}
      - {op: remove, path: /spec/template/spec/containers/4/volumeMounts/1}
      - {op: remove, path: /spec/template/spec/volumes/1}
  - kind: Deployment
    name: csi-gce-pd-controller
    when: not options.snapshots
    json:
      - {op: test, path: /spec/template/spec/containers/3/name, value: csi-snapshotter}
      - {op: remove, path: /spec/template/spec/containers/3}
  - kind: DaemonSet
    name: csi-gce-pd-node
    merge:
      spec:
        template:
          spec:
            containers:
              - {name: csi-driver-registrar, image: "registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.13.0"}
              - *driver
  - kind: RoleBinding
    name: csi-gce-pd-controller-leaderelection-binding
    json: &subject [{op: add, path: /subjects/0/namespace, value: (( namespace ))}]
  - {kind: ClusterRoleBinding, name: csi-gce-pd-controller, json: *subject}
  - {kind: ClusterRoleBinding, name: csi-gce-pd-controller-provisioner-binding, json: *subject}
  - {kind: ClusterRoleBinding, name: csi-gce-pd-controller-attacher-binding, json: *subject}
  - {kind: ClusterRoleBinding, name: csi-gce-pd-controller-snapshotter-binding, json: *subject}
  - {kind: ClusterRoleBinding, name: csi-gce-pd-resizer-binding, json: *subject}
  - {kind: ClusterRoleBinding, name: csi-gce-pd-node, json: *subject}
  # For Windows, and for pod security policies, which Kubernetes no longer has.
  - {kind: ServiceAccount, name: csi-gce-pd-node-sa-win, omit: true}
  - {kind: ClusterRole, name: csi-gce-pd-node-deploy-win, omit: true}
  - {kind: ClusterRoleBinding, name: csi-gce-pd-node-win, omit: true}
  - {kind: ClusterRole, name: csi-gce-pd-controller-deploy, omit: true}
  - {kind: ClusterRoleBinding, name: csi-gce-pd-controller-deploy, omit: true}
objects:
  - apiVersion: v1
    kind: Namespace
    metadata: {name: (( namespace )), labels: {pod-security.kubernetes.io/enforce: privileged}}
  - $when: options.serviceAccountKey
    apiVersion: v1
    kind: Secret
    metadata: {name: cloud-sa}
    stringData: {cloud-sa.json: (( options.serviceAccountKey ))}
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      name: gce-pd
      annotations:
        storageclass.kubernetes.io/is-default-class: (( 'true' if options.defaultClass else 'false' ))
    provisioner: pd.csi.storage.gke.io
    parameters: {type: (( options.diskType ))}
    reclaimPolicy: (( options.reclaimPolicy ))
    volumeBindingMode: WaitForFirstConsumer
    allowVolumeExpansion: true
