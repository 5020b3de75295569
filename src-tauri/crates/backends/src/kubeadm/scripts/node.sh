# shellcheck shell=bash disable=SC2034,SC2317 # Other scripts use $PKI, and `await` calls the inner functions.
# What the scripts around kubeadm share.
PKI=/etc/kubernetes/pki
RESTORED=/var/lib/slipway/restore

# kubeadm flushes nothing that it writes, and the mark must not reach the disk first.
mark_member() {
  # Without it, an upgrade leaves a member that would found an empty cluster if it lost its data.
  [ ! -e /etc/kubernetes/manifests/etcd.yaml ] || put "$STATE/patches/etcd+json.json" \
    '[{"op": "add", "path": "/spec/containers/0/command/-", "value": "--initial-cluster-state=existing"}]'
  sync -f /etc/kubernetes /var/lib/kubelet /var/lib/containerd
  mark version "$VERSION"
  mark names "$NAMES"
  mark member "$(date +%s)"
}

# Clears what an init or join that Slipway began, and that never finished, left behind.
clear_unfinished() {
  forget_proxies
  if [ -e "$STATE/marks/begun" ]; then
    say "Clearing what the unfinished attempt left."
    systemctl stop kubelet
    unmount_below /var/lib/kubelet
    refuse_mounts_below /var/lib/kubelet /var/lib/etcd /etc/kubernetes
    # Slipway has taken it out of etcd already, through a member that is healthy.
    kubeadm reset --force --skip-phases remove-etcd-member --cri-socket unix:///run/containerd/containerd.sock >&2
    [ -e "$STATE/marks/etcd-member" ] || rm -rf /var/lib/etcd/member
    rm -f "$STATE/patches/etcd+json.json"
  elif [ -e /etc/kubernetes/kubelet.conf ]; then
    fail "Something else made this machine a Kubernetes node meanwhile." "Slipway leaves it alone; use another machine."
  fi
  mark begun yes
}

# put_authorities FOLDER: from $AUTHORITIES, a "name base64" a line.
put_authorities() {
  local name text
  while read -r name text; do
    [ -n "$name" ] || continue
    mkdir -p "$(dirname "$1/$name")"
    base64 -d <<<"$text" | (umask 077 && replace "$1/$name")
  done <<<"$AUTHORITIES"
}

# Makes the data of the restore $RESTORING this machine's etcd's.
take_restored_data() {
  mark restoring "$RESTORING"
  mkdir -p /var/lib/etcd
  chmod 700 /var/lib/etcd
  cp -a "$RESTORED/data/member" /var/lib/etcd
  sync -f /var/lib/etcd
}

# Runs a command of kubeadm's with $CONFIG.
configured() {
  printf '%s' "$CONFIG" >"$RUN/kubeadm.$$.yaml"
  kubeadm "$@" --config "$RUN/kubeadm.$$.yaml" >&2
  rm "$RUN/kubeadm.$$.yaml"
}

# Stops the kubelet and the control plane's containers. Other pods run on.
stop_control_plane() {
  local id ids filter='labels."io.kubernetes.pod.namespace"==kube-system'
  filter+=',labels."io.kubernetes.container.name"~="^(etcd|kube-apiserver|kube-controller-manager|kube-scheduler)$"'
  systemctl stop kubelet
  systemctl start containerd
  ids=$(ctr -n k8s.io containers ls -q "$filter")
  [ -n "$ids" ] || return 0
  signal() { for id in $ids; do ctr -n k8s.io tasks kill -s "$1" "$id" 2>/dev/null || true; done; }
  stopped() { ! ctr -n k8s.io tasks ls | grep RUNNING | grep -F "$ids" >/dev/null; }
  signal SIGTERM
  # An API server would wait a minute for its watches.
  await 5 stopped || { signal SIGKILL && await 30 stopped; }
}

# restart_control_plane COMMAND...: runs the command while it is stopped.
restart_control_plane() {
  trap 'systemctl start kubelet' EXIT
  stop_control_plane
  "$@"
  systemctl start kubelet
}

await_api_server() {
  await 240 curl -fsk --noproxy '*' --max-time 3 -o /dev/null https://127.0.0.1:6443/readyz ||
    fail "The API server did not become ready." "Check that a majority of etcd's members is up, and resume."
}

# serves PORT FILE: whether a TLS client on this machine is shown the certificate that is in the file.
serves() {
  local shown
  shown=$(timeout 5 openssl s_client -connect "127.0.0.1:$1" </dev/null 2>/dev/null | openssl x509 2>/dev/null) || true
  [ "$shown" = "$(openssl x509 -in "$2")" ]
}

# verify_served WHO PORT FILE
verify_served() {
  await 180 serves "$2" "$3" || fail "$1 does not serve its new certificate on port $2." "Look at its log, and resume."
  openssl x509 -in "$3" -noout -checkend $((30 * 86400)) >/dev/null ||
    fail "$1 serves a certificate that expires within 30 days." "Check the machine's clock, and the dates of the cluster's CA."
  say "$1 serves a certificate that lasts until $(openssl x509 -in "$3" -noout -enddate | cut -d= -f2)."
}
