# shellcheck shell=bash
# The parts of one node's move to $VERSION, whose programs are in $STAGING. Each is safe to repeat.

# Taken once: after an interrupted upgrade, the first one is the one from before it.
snapshot() {
  [ ! -e "$SNAPSHOT" ] || { say "$SNAPSHOT is there already."; return; }
  install -d -m 700 "${SNAPSHOT%/*}"
  snapshot_to "$SNAPSHOT.partial"
  sync "$SNAPSHOT.partial"
  mv "$SNAPSHOT.partial" "$SNAPSHOT"
  # Each holds all of the cluster's Secrets, and takes room: only the newest is kept.
  find "${SNAPSHOT%/*}" -name 'before-*.db' ! -path "$SNAPSHOT" -delete
}

upgrade_node() {
  local how=(node)
  [ "$(cat "$STATE/marks/upgraded" 2>/dev/null)" != "$VERSION" ] || { say "kubeadm has done this already."; return; }
  [ "$FIRST" != true ] || how=(apply "$VERSION" --yes)
  # From here on the cluster cannot go back, though this node may not have arrived.
  mark upgrading "${VERSION#v}"
  forget_proxies
  "$STAGING/kubeadm" upgrade "${how[@]}" --patches "$STATE/patches" >&2
  sync -f /etc/kubernetes /var/lib/kubelet
  mark upgraded "$VERSION"
}

restart_kubelet() {
  local name
  for name in kubeadm kubelet kubectl; do
    cp "$STAGING/$name" "/usr/local/bin/$name.slipway-new"
    sync "/usr/local/bin/$name.slipway-new"
    mv -f "/usr/local/bin/$name.slipway-new" "/usr/local/bin/$name"
  done
  relabel /usr/local/bin
  start_unit kubelet
  # Its kubectl may be two minors behind otherwise.
  [ ! -e "$STATE/routes.env" ] || systemctl try-restart slipway-routes
}

finish() {
  sync /usr/local/bin
  mark version "${VERSION#v}"
  rm -rf "$STAGING"
}
