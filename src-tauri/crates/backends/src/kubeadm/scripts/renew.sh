# shellcheck shell=bash
# The parts of renewing one machine's certificates. None needs the API.
KUBELET_PKI=/var/lib/kubelet/pki

renew_kubeadms() { configured certs renew all; sync -f "$PKI"; }

renew_etcds() {
  local name
  for name in $CERTIFICATES; do configured certs renew "$name"; done
  sync -f "$STATE/pki"
}

# put_kubelets KIND PEM, in the way of the kubelet's own rotation.
put_kubelets() {
  local file
  file=$KUBELET_PKI/kubelet-$1-$(date +%F-%H-%M-%S).pem
  mkdir -p "$KUBELET_PKI"
  printf '%s' "$2" | (umask 077 && replace "$file")
  ln -sfn "$file" "$KUBELET_PKI/kubelet-$1-current.pem"
}

renew_kubelets() {
  put_kubelets client "$CLIENT"
  put_kubelets server "$SERVER"
  sync "$KUBELET_PKI"
  start_unit kubelet
  verify_served "The kubelet" 10250 "$KUBELET_PKI/kubelet-server-current.pem"
}

# The control plane's programs read their client certificates only as they start.
take_up_certificates() {
  restart_control_plane true
  [ ! -e /etc/kubernetes/manifests/etcd.yaml ] || verify_served etcd 2379 "$PKI/etcd/server.crt"
  verify_served "The API server" 6443 "$PKI/apiserver.crt"
  await_api_server
}

restart_etcd() {
  local was_healthy=true
  is_healthy || was_healthy=false
  start_unit slipway-etcd
  verify_served etcd 2379 "$STATE/pki/etcd/server.crt"
  # Before the next one restarts. Where all had expired, the majority comes back only with that next one.
  ! $was_healthy || await 120 is_healthy || fail "etcd is not healthy again." "Look at the journal of slipway-etcd, and resume."
}

# The API server takes up a new certificate without a restart.
rename_api_server() {
  rm -rf "$RUN/names"
  mkdir "$RUN/names"
  trap 'rm -rf "$RUN/names"' EXIT
  cp "$PKI"/ca.{crt,key} "$RUN/names"
  configured init phase certs apiserver
  (umask 077 && replace "$PKI/apiserver.key" <"$RUN/names/apiserver.key")
  replace "$PKI/apiserver.crt" <"$RUN/names/apiserver.crt"
  verify_served "The API server" 6443 "$PKI/apiserver.crt"
  mark names "$NAMES"
}
