# shellcheck shell=bash
# Readies a node for a pod network that is an add-on, and tells the reset what its pods will leave here.
read -ra paths <<<"$FILES"
own "${paths[@]}"
printf '%s' "$LEAVE" | replace "$STATE/leave-network.sh"
on_reset bash "$STATE/leave-network.sh"

put /etc/modules-load.d/slipway-network.conf "${MODULES// /$'\n'}"$'\n'
for module in $MODULES; do
  [ -d "/sys/module/$module" ] || modprobe "$module" >&2 ||
    fail "The kernel's $module module could not be loaded." "Install the kernel's extra modules, or reboot into the installed kernel."
done

if systemctl -q is-active NetworkManager; then
  put /etc/NetworkManager/conf.d/slipway-network.conf \
    $'[device-slipway-network]\n'"match-device=interface-name:${DEVICES// /;interface-name:}"$'\nmanaged=0\n'
  systemctl reload NetworkManager >&2 || true
fi

for device in $TRUSTED; do
  for when in '' --permanent; do
    command=(firewall-cmd ${when:+"$when"} --zone=trusted)
    "${command[@]}" "--query-interface=$device" >/dev/null && continue
    on_reset "${command[@]}" "--remove-interface=$device"
    "${command[@]}" "--add-interface=$device" >/dev/null
  done
done
