# shellcheck shell=bash
# The parts of running an external etcd. Its keys are apart from Kubernetes', which `kubeadm reset` erases.

# With no $AUTHORITIES, the CA is made here. Other keys never leave the machine that they are made on.
make_keys() {
  local name
  install -d -m 700 "$STATE/pki"
  find "$STATE/pki" -type f ! -name 'ca.*' -delete
  put_authorities "$STATE/pki"
  for name in etcd-ca $CERTIFICATES; do configured init phase certs "$name"; done
  sync -f "$STATE/pki"
}

# For a machine that etcd does not count as a member.
start_member() {
  systemctl stop slipway-etcd 2>/dev/null || true
  put /etc/systemd/system/slipway-etcd.service "$UNIT"
  refuse_mounts_below /var/lib/etcd
  rm -rf /var/lib/etcd/member
  install -d -m 700 /var/lib/etcd
  [ -z "$RESTORING" ] || take_restored_data
  put "$STATE/etcd.env" "$SETTINGS"
  start_unit slipway-etcd
}

finish_member() {
  await 120 is_healthy || {
    journalctl -u slipway-etcd -n 20 --no-pager -o cat >&2
    fail "etcd did not become healthy." "The step's log ends with its journal."
  }
  # So that it never founds another cluster, should it lose its data.
  edit "$STATE/etcd.env" 's/^(ETCD_INITIAL_CLUSTER_STATE)=.*/\1=existing/'
  mark etcd-member "$(date +%s)"
}
