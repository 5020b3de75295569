title: Thanos
purpose: >-
  Receives Prometheus's metrics, keeps them for years in an S3 bucket, and answers queries over all of them.
  Grafana gets it as a data source.
home: https://thanos.io
category: monitoring
version: 0.38.0
kubernetes: {from: "1.30"}
needs: [prometheus]
options:
  - key: bucket
    label: Bucket
    type: text
    pattern: '[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]'
    help: It must exist, and serve no other cluster's Thanos. Without one, Thanos keeps only the last 15 days, by itself.
  - key: endpoint
    label: S3 endpoint
    type: text
    pattern: 'https?://[A-Za-z0-9.-]+(:[0-9]{1,5})?'
    example: https://s3.eu-west-1.amazonaws.com
  - {key: region, label: Region, type: text, pattern: '[A-Za-z0-9-]+', help: "Omitted: the store is asked."}
  - {key: accessKey, label: Access key, type: text, pattern: '[!-~]+', help: "Omitted: the role that AWS gives the pods or nodes."}
  - {key: secretKey, label: Secret key, type: secret}
  - key: retentionDays
    label: Days to keep metrics in the bucket
    type: integer
    default: 365
    min: 14
    max: 36500
    help: Older ones are deleted from it.
  - key: disk
    label: Disk of each part, in GiB
    type: integer
    min: 2
    max: 65536
    help: >-
      It needs a storage class, and cannot be changed later. Without disks, what is not yet in the bucket goes when its pod does.
  - {key: storageClass, label: Storage class, type: text, pattern: '[a-z0-9]([a-z0-9.-]*[a-z0-9])?', help: "Omitted: the cluster's default."}
checks:
  - unless: (not options.bucket) == (not options.endpoint)
    cause: Only one of `bucket` and `endpoint` is set.
    remedy: Set both, or neither.
  - unless: (not options.accessKey) == (not options.secretKey)
    cause: Only one of `accessKey` and `secretKey` is set.
    remedy: Set both, or neither.
  - unless: options.disk or not options.storageClass
    cause: A storage class is named, but there is no disk to make with it.
    remedy: Set `disk`, or leave out `storageClass`.
  - unless: options.bucket
    warn: true
    cause: Thanos has no bucket, so it keeps only the last 15 days.
    remedy: Set `bucket` and `endpoint`.
# The chart would run the keys through Helm's templates. An empty file tells Thanos to upload nothing.
objects:
  - apiVersion: v1
    kind: Secret
    metadata: {name: thanos-objstore}
    stringData:
      objstore.yml: |-
        (% if options.bucket -%)
        type: S3
        config:
          bucket: (( options.bucket | tojson ))
          endpoint: (( options.endpoint | split('://') | last | tojson ))
          insecure: (( options.endpoint is startingwith('http:') ))
          region: (( (options.region or '') | tojson ))
          access_key: (( (options.accessKey or '') | tojson ))
          secret_key: (( (options.secretKey or '') | tojson ))
        (%- endif %)
chart: {url: "oci://ghcr.io/thanos-community/helm-charts/thanos"}
values:
  fullnameOverride: thanos
  global:
    clusterDomain: (( cluster.domain ))
    objstore: {createSecret: false, secretName: thanos-objstore, secretKey: objstore.yml}
    podAnnotations:
      slipway.dev/bucket: (( [cluster.id, options.bucket, options.endpoint, options.region, options.accessKey, options.secretKey] | tojson | sha256 ))
    serviceMonitor: {enabled: true}
  receive:
    replicaCount: 1
    tsdb: {retention: (( '24h' if options.bucket else '15d' ))}
    persistence: &persistence
      enabled: (( options.disk is not none ))
      size: (( options.disk ~ 'Gi' if options.disk else none ))
      storageClass: (( options.storageClass ))
    vpa: {enabled: false}
    resources: {requests: {cpu: 100m, memory: 512Mi}}
  query:
    resources: {requests: {cpu: 25m, memory: 96Mi}}
  storegateway:
    enabled: (( options.bucket is not none ))
    replicaCount: 1
    persistence: *persistence
    resources: {requests: {cpu: 25m, memory: 256Mi}}
  compactor:
    enabled: (( options.bucket is not none ))
    retention:
      resolutionRaw: (( options.retentionDays ))d
      resolution5m: (( options.retentionDays ))d
      resolution1h: (( options.retentionDays ))d
    persistence: *persistence
    vpa: {enabled: false}
    resources: {requests: {cpu: 50m, memory: 256Mi}}
