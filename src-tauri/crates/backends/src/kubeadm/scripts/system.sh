# shellcheck shell=bash
# Kernel modules, settings and swap. Each is looked at first: a container or a locked-down host may not change it.
put /etc/modules-load.d/slipway.conf $'overlay\nbr_netfilter\nvxlan\n'
for module in overlay br_netfilter vxlan; do
  [ -d "/sys/module/$module" ] || modprobe "$module" >&2 || say "Could not load $module; it may be built in."
done
if ! grep -qw overlay /proc/filesystems || [ ! -d /proc/sys/net/bridge ]; then
  fail "The kernel lacks overlay or br_netfilter." "Install the kernel's extra modules, or reboot into the installed kernel."
fi

put /etc/sysctl.d/99-slipway.conf $'net.ipv4.ip_forward = 1\nnet.bridge.bridge-nf-call-iptables = 1\n'
for setting in net/ipv4/ip_forward net/bridge/bridge-nf-call-iptables; do
  [ "$(<"/proc/sys/$setting")" = 1 ] || echo 1 >"/proc/sys/$setting"
  say "${setting//\//.} = 1"
done

if systemctl -q is-active NetworkManager; then
  put /etc/NetworkManager/conf.d/slipway.conf $'[device-slipway]\nmatch-device=interface-name:slipway*\nmanaged=0\n'
  systemctl reload NetworkManager >&2 || true
fi

# A container sees its host's swap, which is not ours to change.
if ! systemd-detect-virt -qc && [ "$(wc -l </proc/swaps)" -gt 1 ]; then
  while read -r unit _; do
    on_reset systemctl unmask "$unit"
    systemctl mask -q "$unit" || say "$unit is a file in /etc and stays; pods will not use its swap."
  done < <(systemctl list-units --type=swap --state=active --plain --no-legend)
  if [ -e /etc/fstab ]; then
    on_reset edit /etc/fstab 's/^#slipway# //'
    edit /etc/fstab 's/^\s*[^#[:space:]]\S*\s+\S+\s+swap(\s|$)/#slipway# &/'
  fi
  swapoff -a >&2
  say "Swap is off."
fi
