# shellcheck shell=sh
# Lets Slipway in, and shows it a host key that it knows. Some clouds run this at every boot.
set -eu
[ ! -e /var/lib/slipway-first-boot ] || exit 0
umask 077
id "$LOGIN" >/dev/null 2>&1 || useradd --create-home --shell /bin/bash --password '*' "$LOGIN"
home=$(getent passwd "$LOGIN" | cut -d: -f6)
mkdir -p "$home/.ssh" /etc/sudoers.d
echo "$PUBLIC_KEY" >"$home/.ssh/authorized_keys"
chown -R "$LOGIN:" "$home/.ssh"
echo "$LOGIN ALL=(ALL) NOPASSWD:ALL" >/etc/sudoers.d/slipway
printf %s "$HOST_KEY" >/etc/ssh/ssh_host_ed25519_key
ssh-keygen -y -f /etc/ssh/ssh_host_ed25519_key >/etc/ssh/ssh_host_ed25519_key.pub
! command -v restorecon >/dev/null || restorecon -R "$home/.ssh" /etc/ssh
touch /var/lib/slipway-first-boot
systemctl try-reload-or-restart ssh 2>/dev/null || systemctl try-reload-or-restart sshd
