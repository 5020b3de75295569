title: DigitalOcean Volumes
purpose: >-
  Gives each claim a block storage volume, in the class do-block-storage. The driver takes its token only as an argument, so
  users of the machine that runs its controller can read it.
home: https://github.com/digitalocean/csi-digitalocean
category: storage
version: 4.16.0
namespace: kube-system
providers: [digitalocean, own]
after: [digitalocean-cloud-controller]
options:
  - key: token
    label: API token
    help: It must be allowed to manage volumes and tags, and to read Droplets. By default it is that of the cloud's controller.
    type: secret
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
  - unless: options.token or cloud.controller or 'digitalocean-cloud-controller' in addons
    cause: The cluster has no cloud controller whose token the driver could use.
    remedy: Set the option token.
  - unless: "'own' not in cloud.providers"
    warn: true
    cause: The driver starts only on Droplets, and Slipway cannot tell whether your machines are.
    remedy: If they are not, use local-path or nfs.
  - unless: "'digitalocean' not in cloud.providers or cloud.region"
    warn: true
    cause: The driver makes volumes only in the region where its controller runs, and deleting the cluster will not find them.
    remedy: Keep all the pools in one region.
manifests:
  - url: https://raw.githubusercontent.com/digitalocean/csi-digitalocean/a6e6a6c75c94a9011e0c907f0900b650c5e46d77/deploy/kubernetes/releases/csi-digitalocean-v4.16.0/driver.yaml
    sha256: 0d0aff7b4a6b207d38d4c46417b4bd3647905ab07a191fdcddce01cc172aae44
patches:
  - kind: StatefulSet
    name: csi-do-controller
    merge:
      spec:
        template:
          metadata:
            annotations:
              $when: options.token
              slipway.dev/settings: (( options.token | sha256 ))
          spec:
            containers:
              - name: csi-do-plugin
                env:
                  - name: DIGITALOCEAN_ACCESS_TOKEN
                    valueFrom:
                      secretKeyRef:
                        name: >-
                          (( 'digitalocean-volumes' if options.token else 'cloud-controller-manager-environment'
                          if cloud.controller else 'digitalocean-cloud-controller' ))
                        key: DO_ACCESS_TOKEN
    json:
      # Deleting the cluster finds volumes by this tag.
      - $when: cloud.provider == 'digitalocean' and cloud.region
        op: add
        path: /spec/template/spec/containers/4/args/-
        value: --do-tag=k8s:slipway-(( cluster.id ))-(( cloud.region ))
  - kind: StatefulSet
    name: csi-do-controller
    when: not options.snapshots
    json:
      - {op: test, path: /spec/template/spec/containers/2/name, value: csi-snapshotter}
      - {op: remove, path: /spec/template/spec/containers/2}
  - {kind: VolumeSnapshotClass, name: do-block-storage, when: not options.snapshots, omit: true}
  # Pods on tainted nodes have volumes too.
  - {kind: DaemonSet, name: csi-do-node, merge: {spec: {template: {spec: {tolerations: [{operator: Exists}]}}}}}
  - {kind: ClusterRole, name: csi-do-node-driver-registrar-role, json: [{op: remove, path: /metadata/namespace}]}
  - kind: StorageClass
    name: do-block-storage
    merge:
      metadata:
        annotations:
          storageclass.kubernetes.io/is-default-class: (( 'true' if options.defaultClass else 'false' ))
      reclaimPolicy: (( options.reclaimPolicy ))
objects:
  - $when: options.token
    apiVersion: v1
    kind: Secret
    metadata: {name: digitalocean-volumes}
    stringData: {DO_ACCESS_TOKEN: (( options.token ))}
