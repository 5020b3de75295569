title: SeaweedFS
purpose: >-
  An S3 store inside the cluster, at `http://seaweedfs-all-in-one.seaweedfs:8333`. It is one pod with one volume, and as durable as
  that volume, so keep the cluster's backups elsewhere.
home: https://github.com/seaweedfs/seaweedfs
category: storage
version: 4.44.0
after: [local-path, nfs, aws-ebs, gce-pd, azure-disk, digitalocean-volumes, hetzner-volumes, openstack-cinder, prometheus]

options:
  - key: size
    label: Size in GiB
    type: integer
    default: 20
    min: 5
    max: 16384
    help: It can grow later if the storage class allows that, but never shrink.
  - key: storageClass
    label: Storage class
    type: text
    pattern: '[a-z0-9]([a-z0-9.-]*[a-z0-9])?'
    help: "Omitted: the cluster's default."
  - key: buckets
    label: Buckets
    type: list
    pattern: '[a-z0-9][a-z0-9-]{1,61}[a-z0-9]'
    example: mattermost
    help: Each is made if it is missing. Taking one off the list does not delete it.
  - {key: accessKey, label: Access key, type: text, pattern: '[A-Za-z0-9_-]{3,128}', default: admin}
  - {key: secretKey, label: Secret key, type: secret, generate: true}

checks:
  - unless: cluster.network in [none, 'calico', 'canal', 'cilium']
    warn: true
    cause: Only its S3 port asks for the key. A network policy shuts the others, but this pod network does not enforce policies.
    remedy: Run only pods that may read and change its files, or use a cluster with Calico, Canal or Cilium.

objects:
  - apiVersion: v1
    kind: Secret
    metadata: {name: seaweedfs-identities}
    stringData:
      seaweedfs_s3_config: |
        {"identities": [{
          "name": "admin",
          "credentials": [{"accessKey": (( options.accessKey | tojson )), "secretKey": (( options.secretKey | tojson ))}],
          "actions": ["Admin", "Read", "Write", "List", "Tagging"]
        }]}

chart: {repository: "https://seaweedfs.github.io/seaweedfs/helm", name: seaweedfs}
values:
  global:
    seaweedfs:
      createClusterRole: false
      loggingLevel: 0
      monitoring:
        enabled: (( 'prometheus' in addons ))
  master: {enabled: false}
  volume: {enabled: false}
  filer: {enabled: false}
  allInOne:
    enabled: true
    extraArgs: [-master.telemetry=false]
    extraEnvironmentVars:
      # By default a bucket's first file claims room for seven 1 GB volumes, and a few buckets would claim the whole disk.
      WEED_MASTER_VOLUME_GROWTH_COPY_1: "1"
    s3:
      enabled: true
      enableAuth: true
      existingConfigSecret: seaweedfs-identities
      createBuckets:
        - $each: options.buckets or []
          name: (( item ))
    data:
      type: persistentVolumeClaim
      size: (( options.size ))Gi
      # The chart leaves it unquoted, and a name such as `10` would not stay a text.
      storageClass: (( options.storageClass | tojson if options.storageClass else none ))
      annotations: {helm.sh/resource-policy: keep}
    podAnnotations:
      slipway.dev/secrets: (( (options.accessKey ~ ':' ~ options.secretKey) | sha256 ))
    resources:
      requests: {cpu: 100m, memory: 256Mi}
    podSecurityContext:
      enabled: true
      runAsNonRoot: true
      runAsUser: 1000
      runAsGroup: 1000
      fsGroup: 1000
      fsGroupChangePolicy: OnRootMismatch
      seccompProfile: {type: RuntimeDefault}
    containerSecurityContext:
      enabled: true
      allowPrivilegeEscalation: false
      capabilities: {drop: [ALL]}
  networkPolicy:
    enabled: true
    components:
      seaweedfs-all-in-one:
        extraIngress:
          # S3 and metrics.
          - ports: [{protocol: TCP, port: 8333}, {protocol: TCP, port: 9324}]
