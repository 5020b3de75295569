# shellcheck shell=bash
# Stops this machine being a node ($NODE) or a member of an external etcd ($ETCD), so that it can join afresh.
# The scripts of an interrupted operation go on, and these would start again what is stopped here.
for lock in "$RUN"/{init,join,etcd-join,etcd-guard,kubelet,settings,upgrade-*}.lock; do
  stop_step "$(basename "$lock" .lock)"
done
[ -z "$RESTORING" ] || mark restoring "$RESTORING"
# shellcheck disable=SC2086
(cd "$STATE/marks" && rm -f $MARKS && sync .)
if [ "$NODE" = true ] && [ -e "$STATE/marks/begun" ]; then
  # Or the old cluster would come back with the next boot.
  rm -f /etc/kubernetes/manifests/{etcd,kube-apiserver,kube-controller-manager,kube-scheduler}.yaml
  sync -f /etc
  stop_control_plane
fi
if [ "$ETCD" = true ] && [ -e "$STATE/etcd.env" ]; then systemctl disable -q --now slipway-etcd; fi
# A second restore after one that stopped short would keep only what the first had brought.
if [ -n "$RESTORING" ] && [ ! -e "$STATE/marks/data-kept" ] && [ -e /var/lib/etcd/member/snap/db ]; then
  install -d -m 700 /var/lib/slipway/snapshots
  (umask 077 && replace /var/lib/slipway/snapshots/before-restore.db </var/lib/etcd/member/snap/db)
  say "Kept etcd's present data as /var/lib/slipway/snapshots/before-restore.db."
fi
[ -z "$RESTORING" ] || mark data-kept yes
