title: CloudNativePG
purpose: Runs PostgreSQL in the cluster, with replicas and failover. Each database is a `Cluster` resource that you then make.
home: https://cloudnative-pg.io
category: database
version: 0.29.0
kubernetes: {from: "1.30", to: "1.36"}
namespace: cnpg-system
after: [prometheus]
provides: [postgresql.cnpg.io/v1]

options:
  - key: replicas
    label: Operator replicas
    type: integer
    default: 2
    min: 1
    max: 3
    help: One works and the others stand by. While none runs, databases keep serving but do not fail over.

checks:
  - unless: cluster.minor >= 34
    warn: true
    cause: CloudNativePG 1.30 is tested on this Kubernetes release, but supported only from 1.34.
    remedy: Upgrade the cluster before you keep data that matters in it.

chart: {repository: "https://cloudnative-pg.github.io/charts", name: cloudnative-pg}
values:
  replicaCount: (( options.replicas ))
  config:
    data:
      KUBERNETES_CLUSTER_DOMAIN: (( cluster.domain ))
  resources:
    requests: {cpu: 100m, memory: 128Mi}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels: {app.kubernetes.io/name: cloudnative-pg}
  monitoring:
    podMonitorEnabled: (( 'prometheus' in addons ))
