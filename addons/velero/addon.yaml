title: Velero
purpose: Backs up the cluster's objects, and if you wish the files in its volumes, to an S3 bucket on a schedule.
home: https://velero.io
category: backup
version: 12.1.0
after: [prometheus]
provides: [velero.io/v1]
options:
  - key: bucket
    label: Bucket
    type: text
    required: true
    pattern: '[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]'
    help: It must exist. Keep it private, since backups hold the cluster's Secrets.
    example: cluster-backups
  - key: prefix
    label: Folder in it
    type: text
    pattern: '[A-Za-z0-9._-]+(/[A-Za-z0-9._-]+)*'
    help: "Omitted: the cluster's name."
  - key: endpoint
    label: S3 endpoint
    type: text
    pattern: 'https?://[A-Za-z0-9.-]+(:[0-9]{1,5})?'
    example: https://s3.example.com
    help: "Omitted: AWS."
  - {key: region, label: Region, type: text, default: us-east-1, pattern: '[A-Za-z0-9-]+'}
  - {key: accessKey, label: Access key, type: text, pattern: '[!-~]+', help: "Omitted: the role that AWS gives the pods or nodes."}
  - {key: secretKey, label: Secret key, type: secret}
  - key: schedule
    label: Schedule
    type: text
    default: 0 3 * * *
    pattern: '[0-9*/,-]+( [0-9A-Za-z*/,-]+){4}'
    help: Cron's five fields, in UTC.
  - {key: retentionDays, label: Days to keep a backup, type: integer, default: 30, min: 1, max: 3650}
  - {key: volumes, label: Back up the files in volumes, type: boolean, default: false, help: By an agent on every node. It cannot read hostPath volumes.}
  - key: volumesPassword
    label: Password that encrypts those files
    type: secret
    help: A restore needs it, so keep a copy away from this computer. It cannot be changed after the first backup.
checks:
  - unless: (not options.accessKey) == (not options.secretKey)
    cause: Only one of `accessKey` and `secretKey` is set.
    remedy: Set both, or neither.
  - unless: options.accessKey or not options.endpoint
    cause: A store other than AWS needs keys.
    remedy: Set `accessKey` and `secretKey`.
  - unless: options.volumesPassword or not options.volumes
    warn: true
    cause: The volumes' files would be encrypted with the password that every Velero has.
    remedy: Set `volumesPassword` before the first backup.
objects:
  # The chart would run the keys through Helm's templates.
  - $when: options.accessKey
    apiVersion: v1
    kind: Secret
    metadata: {name: velero-bucket}
    stringData:
      cloud: |
        [default]
        aws_access_key_id = (( options.accessKey ))
        aws_secret_access_key = (( options.secretKey | lines | join ))
  - $when: options.volumesPassword
    apiVersion: v1
    kind: Secret
    metadata: {name: velero-repo-credentials}
    stringData: {repository-password: (( options.volumesPassword ))}
chart: {repository: "https://vmware-tanzu.github.io/helm-charts", name: velero}
values:
  initContainers:
    - name: aws-plugin
      image: docker.io/velero/velero-plugin-for-aws:v1.14.2
      volumeMounts: [{name: plugins, mountPath: /target}]
  credentials:
    useSecret: (( options.accessKey is not none ))
    existingSecret: (( 'velero-bucket' if options.accessKey else none ))
  podAnnotations:
    slipway.dev/keys: (( [cluster.id, options.accessKey, options.secretKey] | tojson | sha256 ))
  snapshotsEnabled: false
  deployNodeAgent: (( options.volumes ))
  nodeAgent: {tolerations: [{operator: Exists}], resources: {requests: {cpu: 20m, memory: 64Mi}}}
  configuration:
    defaultVolumesToFsBackup: (( options.volumes ))
    backupStorageLocation:
      - name: default
        default: true
        provider: aws
        bucket: (( options.bucket ))
        prefix: (( options.prefix or cluster.name ))
        config:
          region: (( options.region ))
          s3Url: (( options.endpoint ))
          s3ForcePathStyle: (( 'true' if options.endpoint else none ))
          # Ceph, Backblaze and others refuse the checksums that the plugin would add.
          checksumAlgorithm: (( '' if options.endpoint else none ))
  schedules:
    cluster:
      schedule: (( options.schedule ))
      template: {ttl: (( options.retentionDays * 24 ))h}
  metrics: {serviceMonitor: {enabled: (( 'prometheus' in addons ))}}
  resources: {requests: {cpu: 100m, memory: 128Mi}}
