title: NFS
purpose: Gives each claim a folder on an NFS server of yours, in the class nfs-client. Pods on several nodes can share one.
home: https://github.com/kubernetes-csi/csi-driver-nfs
category: storage
version: 4.13.4
namespace: kube-system
options:
  - key: server
    label: Server
    help: A name or address that every node can reach.
    type: text
    required: true
    pattern: '[A-Za-z0-9:]([A-Za-z0-9.:-]*[A-Za-z0-9])?'
    example: nfs.example.com
  - key: path
    label: Exported path
    help: The nodes' root must be allowed to make folders in it.
    type: text
    required: true
    # The driver joins a volume's id with hash signs.
    pattern: '/[^#\n]*'
    example: /srv/kubernetes
  - key: nfsVersion
    label: NFS version
    help: For v3, each node needs its distribution's NFS client, which the profile's packages can install.
    type: choice
    choices: [v3, v4.0, v4.1, v4.2]
    default: v4.1
  - key: defaultClass
    label: Make it the default class
    help: With auto, it is the default unless the cluster has another storage add-on, or EKS's class ebs.
    type: choice
    choices: [auto, always, never]
    default: auto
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
manifests:
  - url: https://raw.githubusercontent.com/kubernetes-csi/csi-driver-nfs/f09798c0f1e7d1ae3b32dc8dfef67f6e848e8761/deploy/v4.13.4/rbac-csi-nfs.yaml
    sha256: 312de689d07627330d8280e50d7b51357e0b5f5ca0d8aa75794aec460ee4cff0
  - url: https://raw.githubusercontent.com/kubernetes-csi/csi-driver-nfs/f09798c0f1e7d1ae3b32dc8dfef67f6e848e8761/deploy/v4.13.4/csi-nfs-driverinfo.yaml
    sha256: fa2bba4674821b3317d1e016f3c9d54abe04fcdc6fed3fce9e58994c8311c4a0
  - url: https://raw.githubusercontent.com/kubernetes-csi/csi-driver-nfs/f09798c0f1e7d1ae3b32dc8dfef67f6e848e8761/deploy/v4.13.4/csi-nfs-controller.yaml
    sha256: dcc1aa5188c93bea3a3239175ce4e9ac577702818c4fb9fa611a0039aa5ab255
  - url: https://raw.githubusercontent.com/kubernetes-csi/csi-driver-nfs/f09798c0f1e7d1ae3b32dc8dfef67f6e848e8761/deploy/v4.13.4/csi-nfs-node.yaml
    sha256: b66104b44d4569c926e11af5c6c3858fbc38fd16099b206fc4a0dc0f7fcd94d2
patches:
  - kind: Deployment
    name: csi-nfs-controller
    when: not options.snapshots
    json:
      - {op: test, path: /spec/template/spec/containers/2/name, value: csi-snapshotter}
      - {op: remove, path: /spec/template/spec/containers/2}
objects:
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      name: nfs-client
      annotations:
        $when: >-
          options.defaultClass == 'always' or options.defaultClass == 'auto' and not cluster.hasDefaultClass
          and not addons | select('in',
          ['aws-ebs', 'azure-disk', 'digitalocean-volumes', 'gce-pd', 'hetzner-volumes', 'local-path', 'openstack-cinder']) | list
        storageclass.kubernetes.io/is-default-class: "true"
    provisioner: nfs.csi.k8s.io
    parameters:
      server: (( options.server ))
      share: (( options.path ))
    mountOptions: ["nfsvers=(( options.nfsVersion[1:] ))"]
    reclaimPolicy: (( options.reclaimPolicy ))
    allowVolumeExpansion: true
