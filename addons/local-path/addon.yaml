title: Local path
purpose: Gives each claim a folder on the node of its pod, in the class local-path. Sizes are not enforced, and the data is lost with the node.
home: https://github.com/rancher/local-path-provisioner
category: storage
version: 0.0.37
namespace: local-path-storage
options:
  - key: path
    label: Folder on each node
    help: Volumes that exist stay where they are.
    type: text
    default: /opt/local-path-provisioner
    pattern: '(/[^/\s]+)+'
  - key: defaultClass
    label: Make it the default class
    help: With auto, it is the default unless the cluster has a cloud's storage add-on, or EKS's class ebs.
    type: choice
    choices: [auto, always, never]
    default: auto
  - key: reclaimPolicy
    label: When a claim is deleted
    help: Whether its volume and data go with it. Volumes that exist keep their policy.
    type: choice
    choices: [Delete, Retain]
    default: Delete
  - key: helperImage
    label: Helper image
    help: Makes and removes the folders. It needs a shell.
    type: text
    default: docker.io/library/busybox:1.37.0
    pattern: '\S+'
manifests:
  - url: https://raw.githubusercontent.com/rancher/local-path-provisioner/49b2be8e26d6d34c9afaa21fa33108d2e82f8955/deploy/local-path-storage.yaml
    sha256: 9781b39c24f3f651bd6d6e41b561e04e4904bbdb6d4f8c7a6009df3a702dcd65
patches:
  # The helper pods mount the node's folder.
  - {kind: Namespace, name: local-path-storage, merge: {metadata: {labels: {pod-security.kubernetes.io/enforce: privileged}}}}
  - kind: StorageClass
    name: local-path
    merge: {reclaimPolicy: (( options.reclaimPolicy ))}
  - kind: StorageClass
    name: local-path
    when: >-
      options.defaultClass == 'always' or options.defaultClass == 'auto' and not cluster.hasDefaultClass
      and not addons | select('in',
      ['aws-ebs', 'azure-disk', 'digitalocean-volumes', 'gce-pd', 'hetzner-volumes', 'openstack-cinder']) | list
    merge: {metadata: {annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}
  - kind: ConfigMap
    name: local-path-config
    merge:
      data:
        config.json: |
          {"nodePathMap": [{"node": "DEFAULT_PATH_FOR_NON_LISTED_NODES", "paths": [(( options.path | tojson ))]}]}
        # It must run on a full disk too, since deleting a volume is how room is made.
        helperPod.yaml: |
          apiVersion: v1
          kind: Pod
          metadata: {name: helper-pod}
          spec:
            containers: [{name: helper-pod, image: (( options.helperImage | tojson )), imagePullPolicy: IfNotPresent}]
            priorityClassName: system-node-critical
            tolerations: [{operator: Exists, effect: NoSchedule}]
  # It reads the helper's template only when it starts.
  - kind: Deployment
    name: local-path-provisioner
    merge: {spec: {template: {metadata: {annotations: {slipway.dev/settings: (( options.helperImage | sha256 ))}}}}}
