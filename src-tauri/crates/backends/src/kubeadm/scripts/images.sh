# shellcheck shell=bash
# Pulls the images whose names match $WANTED, all at once and before kubeadm asks for them.
pull() {
  local said
  said=$(ctr -n k8s.io images pull --hosts-dir /etc/containerd/certs.d "$1" 2>&1 >/dev/null) ||
    fail "Could not pull $1: ${said##*$'\n'}" "Check the machine's way to the registry." 75
  say "Pulled $1"
}

images=$(kubeadm config images list --kubernetes-version "$VERSION" | grep -E "$WANTED")
jobs=()
for image in $images; do
  pull "$image" &
  jobs+=($!)
done
wait_for "${jobs[@]}"
