# shellcheck shell=bash
# kubeadm writes admin.conf long before it is done, so only Slipway's own mark counts as finished.
[ ! -e "$STATE/marks/member" ] || { say "The control plane is up already."; exit 0; }
clear_unfinished
put "$STATE/kubeadm.yaml" "$CONFIG"
# A new kubelet delays a first probe by up to one period, which is 10 s. An unready pod still gets its 30 s.
put "$STATE/patches/corednsdeployment.json" '{"spec": {"template": {"spec": {"containers": [
  {"name": "coredns", "readinessProbe": {"periodSeconds": 1, "failureThreshold": 30}}]}}}}'
put_authorities "$PKI"
flags=(--skip-token-print)
[ -z "$RESTORING" ] || mark restoring "$RESTORING"
if [ -n "$RESTORING" ] && [ "$STACKED" = true ]; then
  take_restored_data
  # The data is there on purpose.
  flags+=(--ignore-preflight-errors DirAvailable--var-lib-etcd)
fi
kubeadm init --config "$STATE/kubeadm.yaml" "${flags[@]}" >&2
mark_member
