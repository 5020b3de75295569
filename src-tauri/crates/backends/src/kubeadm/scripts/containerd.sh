# shellcheck shell=bash
# Configures and starts containerd, and readies the kubelet's unit for kubeadm to start.
pause=$(kubeadm config images list --kubernetes-version "$(kubeadm version -o short)" | grep /pause:)
put /etc/containerd/config.toml "${CONFIG/@PAUSE@/$pause}"
put /etc/systemd/system/containerd.service "$CONTAINERD_UNIT"
put /etc/systemd/system/kubelet.service "$KUBELET_UNIT"
mkdir -p /etc/cni/net.d /etc/kubernetes/manifests
systemctl enable -q kubelet
start_unit containerd
effective=$(containerd config dump)
[[ $effective == *'SystemdCgroup = true'* ]] ||
  fail "A file in /etc/containerd/conf.d turns the systemd cgroup driver off." "Remove that setting, and resume."
say "containerd is running, with $pause for sandboxes."
