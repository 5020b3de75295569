# shellcheck shell=bash
# Opens every script that changes a machine. Messages go to stderr; stdout is for answers.
set -euo pipefail
umask 022
STATE=/etc/slipway
REPLACED=/var/lib/slipway/replaced
RUN=/run/slipway

say() { printf '%s\n' "$*" >&2; }

# fail CAUSE REMEDY [STATUS]. Status 75 asks for another attempt.
fail() {
  printf 'problem\t%s\t%s\n' "${1//$'\n'/ }" "$2"
  say "$1"
  exit "${3:-1}"
}

# The script outlives a lost connection, and the next run of the same step waits for it.
begin() {
  exec 2> >(cat >&2 || cat >/dev/null)
  install -d -m 700 "$RUN"
  exec 9>"$RUN/$1.lock"
  if ! flock -n 9; then
    say "An earlier run of this step is still going; waiting for it."
    flock 9
  fi
  cut -d' ' -f5 "/proc/$$/stat" >"$RUN/$1.group"
}

# Ends a step that is running, and returns once it has gone.
stop_step() {
  [ -e "$RUN/$1.lock" ] || return 0
  flock -n "$RUN/$1.lock" true && return
  # A package manager that is stopped halfway leaves its database broken.
  [ "$1" = packages ] || kill -TERM -- "-$(<"$RUN/$1.group")" 2>/dev/null || true
  flock "$RUN/$1.lock" true
}

claimed_by() { cat "$STATE/cluster" 2>/dev/null || true; }

require_claim() {
  [ "$(claimed_by)" = "$CLUSTER" ] ||
    fail "The machine no longer carries this cluster's mark." "Resume, so that it is checked again."
}

mark() {
  printf '%s\n' "$2" >"$STATE/marks/$1"
  sync "$STATE/marks/$1" "$STATE/marks"
}

# Records a path as Slipway's, keeping a copy of what was there for the reset to put back.
own() {
  grep -qxF "$1" "$STATE/files" && return
  if [ -e "$1" ] || [ -L "$1" ]; then
    mkdir -p "$REPLACED${1%/*}"
    cp -a "$1" "$REPLACED$1"
    say "Kept the former $1 in $REPLACED."
  fi
  printf '%s\n' "$1" >>"$STATE/files"
}

# Records a command for the reset to run.
on_reset() {
  local line
  printf -v line '%q ' "$@"
  grep -qxF "$line" "$STATE/undo" || printf '%s\n' "$line" >>"$STATE/undo"
}

# put PATH TEXT
put() {
  own "$1"
  mkdir -p "${1%/*}"
  printf '%s' "$2" >"$1.slipway-new"
  sync "$1.slipway-new"
  mv -f "$1.slipway-new" "$1"
}

# Where SELinux is on, a new file must have its label before systemd will run it.
relabel() { if command -v restorecon >/dev/null; then restorecon -R "$@" >&2; fi; }

start_unit() {
  systemctl enable -q "$1"
  systemctl restart "$1" >&2 && return
  journalctl -u "$1" -n 20 --no-pager -o cat >&2 || true
  fail "$1 did not start." "The step's log ends with its journal."
}

# Waits for background jobs, and fails as the first of them that failed.
wait_for() {
  local job status=0
  for job; do wait "$job" || { local failed=$?; ((status)) || status=$failed; }; done
  return "$status"
}

# knock ADDRESS PORT SECONDS: open, closed (it answered, but nothing listens) or filtered.
knock() {
  local said
  # shellcheck disable=SC2016
  if said=$(timeout "$3" bash -c ': <>"/dev/tcp/$0/$1"' "$1" "$2" 2>&1); then echo open
  elif [[ $said == *refused* ]]; then echo closed
  else echo filtered; fi
}

# Mount points strictly below a folder, deepest first.
mounts_below() {
  local folder target
  folder=$(realpath -m "$1")
  while read -r _ _ _ _ target _; do
    printf -v target '%b' "${target//\\/\\0}"
    [[ $target != "$folder"/* ]] || printf '%s\n' "$target"
  done </proc/self/mountinfo | sort -r
}

unmount_below() {
  local target
  while read -r target; do timeout 30 umount "$target" >&2 || true; done < <(mounts_below "$1")
}

# rm's --one-file-system does not see a bind mount of the same disk, so the mount table is asked.
refuse_mounts_below() {
  local folder left
  for folder; do
    left=$(mounts_below "$folder")
    [ -z "$left" ] || fail "${left%%$'\n'*} is still mounted, so nothing in $folder was deleted." \
      "Stop what is using it, unmount it, and resume."
  done
}

# Clears what an init or join that Slipway began, and that never finished, left behind.
clear_unfinished() {
  if [ -e "$STATE/marks/begun" ]; then
    say "Clearing what the unfinished attempt left."
    systemctl stop kubelet
    unmount_below /var/lib/kubelet
    refuse_mounts_below /var/lib/kubelet /var/lib/etcd /etc/kubernetes
    kubeadm reset --force --cri-socket unix:///run/containerd/containerd.sock >&2
  elif [ -e /etc/kubernetes/kubelet.conf ]; then
    fail "Something else made this machine a Kubernetes node meanwhile." "Slipway leaves it alone; use another machine."
  fi
  mark begun yes
}
