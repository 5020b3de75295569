# shellcheck shell=bash
# Takes the machine out of its cluster and puts back what Slipway replaced. Distribution packages stay.
owner=$(claimed_by)
[ "$owner" = "$CLUSTER" ] || { say "The machine does not carry this cluster's mark, so it is left as it is."; exit 0; }

for lock in "$RUN"/*.lock; do
  step=$(basename "$lock" .lock)
  [ "$step" = reset ] || stop_step "$step"
done
# From here on the machine is no working node, whatever stops this script.
find "$STATE/marks" -type f ! -name begun -delete

say "Stopping Kubernetes."
units=(slipway-backup.timer {slipway-backup,kubelet,slipway-routes,slipway-api-proxy,slipway-etcd,containerd}.service)
for unit in "${units[@]}"; do
  grep -qxF "/etc/systemd/system/$unit" "$STATE/files" || continue
  systemctl disable -q --no-reload "$unit" 2>/dev/null || true
  systemctl stop "$unit" 2>/dev/null || true
  # containerd leaves its shims running when it stops.
  systemctl kill --signal=KILL "$unit" 2>/dev/null || true
done
systemctl kill --signal=KILL kubepods.slice 'cri-containerd-*.scope' 2>/dev/null || true
systemctl stop kubepods.slice 'cri-containerd-*.scope' 2>/dev/null || true

data=(/var/lib/kubelet /run/containerd /var/lib/containerd /var/lib/etcd /etc/kubernetes /var/log/pods /var/log/containers)
# Until containerd was installed, whatever is in those folders was there before.
grep -qxF /etc/systemd/system/containerd.service "$STATE/files" || data=()
((${#data[@]})) || ! grep -qxF /etc/systemd/system/slipway-etcd.service "$STATE/files" || data=(/var/lib/etcd)
((${#data[@]} < 3)) || for folder in "${data[@]:0:3}"; do unmount_below "$folder"; done
refuse_mounts_below "${data[@]}" /usr/local/lib/slipway "${REPLACED%/*}" "$STATE"

say "Removing the pod network."
for namespace in /run/netns/cni-*; do [ ! -e "$namespace" ] || ip netns del "${namespace##*/}" || true; done
for link in slipway0 slipway-vx; do ip link del "$link" 2>/dev/null || true; done
ip route flush proto "$ROUTE_PROTOCOL" 2>/dev/null || true
for tables in iptables ip6tables; do
  command -v "$tables-save" >/dev/null || continue
  rules=$("$tables-save" 2>/dev/null) || continue
  ours='(^:|-A |-j |-g )(KUBE-|SLIPWAY-|CNI-)'
  if grep -qE "$ours" <<<"$rules"; then grep -vE "$ours" <<<"$rules" | "$tables-restore"; fi
done

say "Deleting the cluster's data."
for folder in "${data[@]}"; do
  [ -d "$folder" ] || continue
  # The folder itself may be a disk, or a link to one.
  find -H "$folder" -mindepth 1 -maxdepth 1 ! -name lost+found -exec rm -rf --one-file-system {} +
  rmdir "$folder" 2>/dev/null || true
done
rm -f /var/lib/cni/results/{slipway,cni-loopback}-*

say "Putting back what was replaced."
while read -r path; do
  rm -rf --one-file-system "$path" "$path.slipway-new"
  if [ -e "$REPLACED$path" ] || [ -L "$REPLACED$path" ]; then cp -a "$REPLACED$path" "$path"; fi
done <"$STATE/files"
tac "$STATE"/undo* | while IFS= read -r command; do
  (eval "$command") </dev/null >/dev/null 2>&1 || say "Could not undo: $command"
done
systemctl daemon-reload
systemctl reset-failed "${units[@]}" 2>/dev/null || true
rmdir /opt/cni/bin /opt/cni /opt/containerd/{bin,lib,} /etc/cni/net.d /etc/cni /var/lib/cni/results /var/lib/cni 2>/dev/null || true
: >"$STATE/files"
rm -rf /usr/local/lib/slipway "${REPLACED%/*}" "$STATE" "$RUN"
say "The machine is reset."
