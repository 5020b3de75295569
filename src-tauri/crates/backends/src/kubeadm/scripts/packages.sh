# shellcheck shell=bash
# Installs whichever of $PROGRAMS are missing, and $PACKAGES, from the machine's own repositories.
read -ra wanted <<<"$PACKAGES"
for program in $PROGRAMS; do
  command -v "$program" >/dev/null || wanted+=("$program")
done
[ -e /etc/ssl/certs/ca-certificates.crt ] || [ -e /etc/pki/tls/certs/ca-bundle.crt ] || wanted+=(ca-certificates)

# Slipway runs HAProxy under a unit of its own; the package's would start with a sample configuration.
if [[ " ${wanted[*]} " == *" haproxy "* ]]; then
  on_reset systemctl disable haproxy.service
  on_reset systemctl unmask haproxy.service
  systemctl mask -q --no-reload haproxy.service
fi

# Waits for whoever holds the lock, and never takes it from them.
patiently() {
  local holder told=
  until "$@" 2>&1 | tee "$RUN/packages.log" | sed -u '/^E: .* lock/d; /^N: .* lock/d' >&2; do
    if grep -q 'dpkg --configure -a' "$RUN/packages.log"; then dpkg --configure -a >&2 || return 1; continue; fi
    holder=$(grep -m1 'Could not get lock' "$RUN/packages.log") || return 1
    ((SECONDS < 600)) || fail "${holder#E: }" "Let that program finish, and resume."
    [ "$holder" = "$told" ] || say "Waiting: ${holder#E: }"
    told=$holder
    sleep 2
  done
}

refused() {
  local why status=1
  why=$(grep -E '^(E|Error):' "$RUN/packages.log" | tail -n 1) || true
  if grep -qiE 'Failed to (fetch|download)|Temporary failure' "$RUN/packages.log"; then status=75; fi
  [[ $FAMILY != rhel || " ${wanted[*]} " != *" age "* ]] || why+=" Scheduled backups need age, which is in EPEL."
  fail "Could not install ${wanted[*]}. $why" "Check the machine's package repositories, and resume." "$status"
}

if [ "$FAMILY" = rhel ] && [ "$SELINUX" = true ]; then wanted+=(container-selinux); fi
# RHEL 10's cloud images leave out the modules that a pod network needs.
if [ "$FAMILY" = rhel ] && ! { [ -d /proc/sys/net/bridge ] || modprobe -qn br_netfilter; }; then
  wanted+=("kernel-modules-extra-$(uname -r)")
fi
if ((${#wanted[@]} == 0)); then
  say "Everything is installed already."
elif [ "$FAMILY" = debian ]; then
  export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1
  patiently apt-get -q update || say "Some package lists could not be fetched; trying with what there is."
  patiently apt-get -qy --no-install-recommends --no-remove -o Dpkg::Use-Pty=0 install "${wanted[@]}" || refused
else
  patiently dnf -y --setopt=install_weak_deps=False install "${wanted[@]}" || refused
fi
