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
  # Named after its process group and locked while it lives, so that stopping it can hit no other process.
  exec 8>"$RUN/$1.run.$(cut -d' ' -f5 "/proc/$$/stat")" 9>"$RUN/$1.lock"
  flock 8
  if ! flock -n 9; then
    say "An earlier run of this step is still going; waiting for it."
    flock 9
  fi
}

# Ends every run of a step, those that are waiting too, and returns once they have gone.
stop_step() {
  local run
  [ -e "$RUN/$1.lock" ] || return 0
  for run in "$RUN/$1".run.*; do
    # A package manager that is stopped halfway leaves its database broken.
    [ "$1" = packages ] || flock -n "$run" true || kill -TERM -- "-${run##*.}" 2>/dev/null || true
  done
  flock "$RUN/$1.lock" true
}

claimed_by() { cat "$STATE/cluster" 2>/dev/null || true; }

require_claim() {
  [ "$(claimed_by)" = "$CLUSTER" ] ||
    fail "The machine no longer carries this cluster's mark." "Resume, so that it is checked again."
}

# Replaces a file with standard input, so that a power cut leaves the old text or the new.
replace() {
  cat >"$1.slipway-new"
  sync "$1.slipway-new"
  mv -f "$1.slipway-new" "$1"
  sync "${1%/*}"
}

mark() { printf '%s\n' "$2" | replace "$STATE/marks/$1"; }

# Records paths as Slipway's, keeping a copy of what was there for the reset to put back.
own() {
  local path
  for path; do
    grep -qxF "$path" "$STATE/files" && continue
    if [ -e "$path" ] || [ -L "$path" ]; then
      mkdir -p "$REPLACED${path%/*}"
      cp -a "$path" "$REPLACED$path"
      sync -f "$REPLACED"
      say "Kept the former $path in $REPLACED."
    fi
    printf '%s\n' "$path" >>"$STATE/files"
  done
  sync "$STATE/files"
}

# Records a command for the reset to run, in the list that $UNDO names.
on_reset() {
  local line list=$STATE/${UNDO:-undo}
  printf -v line '%q ' "$@"
  grep -qsxF "$line" "$list" || printf '%s\n' "$line" >>"$list"
  sync "$list"
}

# put PATH TEXT
put() {
  own "$1"
  mkdir -p "${1%/*}"
  printf '%s' "$2" | replace "$1"
}

# edit FILE EXPRESSION
edit() {
  local text
  text=$(sed -E "$2" "$1")
  printf '%s\n' "$text" | replace "$1"
  relabel "$1"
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

# kubeadm would copy these into the control plane's pods, which must not reach each other through a proxy.
forget_proxies() { unset {http,https,no}_proxy {HTTP,HTTPS,NO}_PROXY; }

# await SECONDS COMMAND...: fails if the command has not succeeded by then.
await() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.3
  done
}

# openssl uses the processor's SHA instructions, which makes it several times faster than sha256sum.
sha256() { openssl dgst -sha256 -r | cut -d' ' -f1; }
