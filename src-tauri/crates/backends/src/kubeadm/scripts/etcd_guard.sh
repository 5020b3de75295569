# shellcheck shell=bash
# A founding member that lost its data would start again as a cluster of one, and serve an empty Kubernetes.
manifest=/etc/kubernetes/manifests/etcd.yaml
flag=--initial-cluster-state=existing
if ! grep -qe "$flag" $manifest; then
  # The kubelet ignores files whose names begin with a dot.
  sed -E "s/^(\s*- )--initial-cluster=.*/&\n\1$flag/" $manifest | (umask 077 && replace "${manifest%/*}/.etcd.yaml")
  # Left to itself, the kubelet takes a minute over this, asking an API server that has no etcd, and goes NotReady.
  restart_control_plane mv "${manifest%/*}/.etcd.yaml" $manifest
fi
await_api_server
