# shellcheck shell=bash
# This node's own kubelet settings, which kubeadm lays over the shared ones at init, join and upgrade.
put "$STATE/patches/kubeletconfiguration.json" "$PATCH"
if [ -e "$STATE/marks/member" ]; then
  kubeadm upgrade node phase kubelet-config --patches "$STATE/patches" >&2
  start_unit kubelet
fi
