# shellcheck shell=bash
# Prints the names of the packages that packages.sh would have to fetch. It changes nothing.
is_installed() {
  if [ "$FAMILY" = rhel ]; then rpm -q --whatprovides "$1" >/dev/null; else
    [[ $(dpkg-query -Wf '${db:Status-Status} ' "$1" 2>/dev/null) =~ (^| )installed ]]
  fi
}

read -ra named <<<"$PACKAGES"
if [ "$FAMILY" = rhel ] && [ "$SELINUX" = true ]; then named+=(container-selinux); fi
for package in "${named[@]}"; do is_installed "$package" || echo "$package"; done
for program in $PROGRAMS; do command -v "$program" >/dev/null || echo "$program"; done
[ -e /etc/ssl/certs/ca-certificates.crt ] || [ -e /etc/pki/tls/certs/ca-bundle.crt ] || echo ca-certificates
if [ "$FAMILY" = rhel ] && ! { [ -d /proc/sys/net/bridge ] || modprobe -qn br_netfilter; }; then
  echo kernel-modules-extra
fi
