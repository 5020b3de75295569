# shellcheck shell=bash
# kubeadm writes admin.conf long before it is done, so only Slipway's own mark counts as finished.
[ ! -e "$STATE/marks/member" ] || { say "The control plane is up already."; exit 0; }
clear_unfinished
put "$STATE/kubeadm.yaml" "$CONFIG"
kubeadm init --config "$STATE/kubeadm.yaml" --skip-token-print >&2
mark_member
