title: Minimal
purpose: CPU and memory figures, and volumes on the nodes' own disks. An imported or kOps cluster keeps the storage that it has.
category: preset
needs:
  - metrics-server
  # There it would displace the cluster's own default class.
  - {addon: local-path, when: "cluster.backend not in ['imported', 'kops']"}
