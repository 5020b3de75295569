# shellcheck shell=bash
# Prints what preflight and the plan need, one "name<TAB>value" a line. It changes nothing.
fact() { printf '%s\t%s\n' "$1" "$2"; }
each() { while read -r line; do fact "$1" "$line"; done; }
has() { command -v "$1" >/dev/null; }

printf 'time\t%(%s)T000\n' -1
(
  # shellcheck disable=SC1091
  . /etc/os-release
  fact os "${PRETTY_NAME:-}"
  fact os-ids "${ID:-} ${ID_LIKE:-}"
)
fact hostname "$HOSTNAME"
fact machine "$(uname -m)"
fact kernel "$(uname -r)"
fact libc "$(getconf GNU_LIBC_VERSION)"
fact cores "$(nproc)"
while read -r name size _; do [ "$name" != MemTotal: ] || fact memory-kib "$size"; done </proc/meminfo
fact disk-kib "$(df -k --output=avail /var/lib | tail -n 1)"
fact disk-size-kib "$(df -k --output=size /var/lib | tail -n 1)"
[ ! -d /run/systemd/system ] || fact systemd yes
if systemd-detect-virt -qc; then fact container yes; else tail -n +2 /proc/swaps | cut -d' ' -f1 | each swap; fi

if [ -e /sys/fs/cgroup/cgroup.controllers ]; then
  fact cgroup-v2 yes
  tr ' ' '\n' </sys/fs/cgroup/cgroup.controllers | each controller
else
  while read -r name _ _ enabled; do [ "$enabled" != 1 ] || fact controller "$name"; done </proc/cgroups
fi

available() { [ -d "/sys/module/$1" ] || modprobe -qn "$1"; }
grep -qw overlay /proc/filesystems || available overlay || fact no-module overlay
[ -d /proc/sys/net/bridge ] || available br_netfilter || fact no-module br_netfilter
available vxlan || fact no-module vxlan

for name in curl tar gzip openssl age iptables haproxy ip flock docker dockerd containerd crio kubelet k3s rke2 k0s microk8s; do
  if has "$name"; then fact program "$name"; fi
done
units=(containerd kubelet docker crio firewalld systemd-resolved NetworkManager slipway-{api-proxy,routes,etcd,backup.timer})
systemctl is-active "${units[@]}" | for unit in "${units[@]}"; do
  read -r state && [ "$state" = active ] && fact active "$unit"
done
if has ufw && ufw status | grep -q '^Status: active'; then fact active ufw; fi
[ "$(cat /sys/fs/selinux/enforce 2>/dev/null)" != 1 ] || fact selinux yes

ip -o -4 addr show | each address
ip -o -4 route show | grep -v " proto $ROUTE_PROTOCOL " | each route # Not Slipway's own, of which there is one for each node.
ss -Hlntup | each socket

for path in /etc/kubernetes/{admin.conf,kubelet.conf,manifests/*.yaml} /var/lib/etcd/member /etc/cni/net.d/*.{conf,conflist,json}; do
  [ ! -e "$path" ] || fact remains "$path"
done
for folder in /etc/kubernetes /var/lib/{etcd,kubelet,containerd}; do
  [ -z "$(find -H "$folder" -mindepth 1 -name lost+found -prune -o ! -type d -print -quit 2>/dev/null)" ] || fact occupied "$folder"
done
for path in /usr/local/bin/{kubeadm,kubectl,runc,ctr} /opt/cni/bin/bridge; do
  [ ! -e "$path" ] || fact present "$path"
done
[ ! -e /var/lib/kubelet/pki/kubelet-server-current.pem ] || fact serving yes
[ ! -d /var/lib/etcd/member/wal ] || fact etcd-data yes
[ ! -e /etc/kubernetes/manifests/etcd.yaml ] || grep -q cluster-state=existing /etc/kubernetes/manifests/etcd.yaml || fact etcd-unguarded yes

# "path base64" of each file's first certificate, and never of a key.
files=()
for path in /etc/{kubernetes,slipway}/pki/{,etcd/}*.crt /etc/kubernetes/*.conf /var/lib/kubelet/pki/kubelet-*-current.pem; do
  [ ! -r "$path" ] || files+=("$path")
done
((${#files[@]} == 0)) || awk '
  function found(text) { if (!seen[FILENAME]++) print "certificate\t" FILENAME " " text }
  FNR == 1 { inside = 0 }
  $1 == "client-certificate-data:" { found($2) }
  /END CERTIFICATE/ { found(body); inside = 0 }
  inside { body = body $1 }
  /BEGIN CERTIFICATE/ { inside = 1; body = "" }' "${files[@]}"

[ ! -e /etc/slipway/cluster ] || fact cluster "$(</etc/slipway/cluster)"
for mark in /etc/slipway/marks/*; do
  [[ ! -e $mark || $mark == *-new ]] || fact mark "${mark##*/} $(<"$mark")"
done
exit 0
