# shellcheck shell=bash disable=SC2317 # `await` calls the inner functions.
# The repairs. None needs the API, and each ends by verifying.
STEADY_SECONDS=6

give_up() {
  journalctl -u "$1" -n 20 --no-pager -o cat >&2 || true
  fail "$2" "The step's log ends with its journal. Mend what that names; restarting is not enough."
}

# revive UNIT CHECK...: restarts it, and fails unless one process passes the check and then stays up.
revive() {
  local unit=$1 check=("${@:2}") process
  systemctl daemon-reload
  systemctl reset-failed "$unit" 2>/dev/null || true
  start_unit "$unit"
  process=$(systemctl show "$unit" -p MainPID --value)
  is_up() { [[ $process != 0 && $(systemctl show "$unit" -p MainPID --value) = "$process" ]]; }
  is_decided() { ! is_up || "${check[@]}"; }
  await 60 is_decided || give_up "$unit" "$unit runs, but does not answer."
  if is_up; then sleep "$STEADY_SECONDS"; fi
  is_up || give_up "$unit" "$unit does not stay up."
  say "$unit is running, and has stayed up for $STEADY_SECONDS s."
}

answers() { curl -fsk --noproxy '*' --max-time 3 -o /dev/null "$1"; }
runtime_answers() { timeout -k 1 5 ctr version >/dev/null 2>&1; }
etcd_answers() { [[ $(etcd 3 -d '{}' "$ETCD/v3/maintenance/status" 2>/dev/null) == *'"header"'* ]]; }

restart_kubelet() { revive kubelet answers http://127.0.0.1:10248/healthz; }
restart_runtime() { revive containerd runtime_answers; }
restart_etcd() { revive slipway-etcd etcd_answers; }

restart_services() {
  revive slipway-api-proxy true
  [ "$ROUTED" != true ] || revive slipway-routes true
}

restart_pods() {
  restart_control_plane true
  await_api_server
  await 120 answers https://127.0.0.1:10257/healthz || fail "The controller manager did not come back." "Read its log."
  await 120 answers https://127.0.0.1:10259/healthz || fail "The scheduler did not come back." "Read its log."
  say "The API server, the controller manager and the scheduler answer."
}

# Every name of each image that no container has, running or not, and that can be pulled again. containerd notes the
# registry of what it pulls; an image that was imported by hand has none.
unused_images() {
  local containers content
  containers=$(ctr -n k8s.io containers ls) && content=$(ctr -n k8s.io content ls) || return
  ctr -n k8s.io images ls | awk '
    FNR == 1 { list++; next }
    list == 1 { used[$2]; next }
    list == 2 { if (/containerd\.io\/distribution\.source\./) pulled[$1]; next }
    { digest[$1] = $3 }
    $1 in used || /pinned=pinned/ || $1 ~ /^registry\.k8s\.io\/(kube-|etcd|pause|coredns)/ { kept[$3] }
    END { for (name in digest) if (digest[name] in pulled && !(digest[name] in kept)) print name }
  ' <(printf '%s\n' "$containers") <(printf '%s\n' "$content") -
}

free_disk() {
  local kept images
  # The journal first: containerd needs some room to delete anything.
  kept=$(($(df -k --output=size /var/log | tail -n 1) / 10))
  journalctl --vacuum-size="$((kept < 102400 ? kept : 102400))K" >&2
  if ! runtime_answers; then
    say "No runtime answers here, so no image was removed."
    return
  fi
  images=$(unused_images)
  [ -n "$images" ] || say "There is no unused image."
  printf '%s' "$images" | xargs -r ctr -n k8s.io images rm --sync >&2
}

set_clock() {
  # $SECONDS has run since $NOW was read, which may include a wait for the lock.
  date -u -s "@$((NOW + SECONDS))" >&2 ||
    fail "The clock cannot be set from within this machine." "If it is a container, set its host's clock."
  [ ! -e /dev/rtc ] || hwclock --systohc >&2 || say "The hardware clock could not be set, so a reboot may undo this."
}
