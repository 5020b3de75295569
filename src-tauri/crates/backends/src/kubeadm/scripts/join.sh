# shellcheck shell=bash
[ ! -e "$STATE/marks/member" ] || { say "The machine has joined already."; exit 0; }
clear_unfinished
put_authorities "$PKI"
# The token stays in memory, in a folder that only root can read, and only for as long as kubeadm runs.
trap 'rm -f "$RUN/join.yaml" "$RUN/cluster.yaml"' EXIT
printf '%s' "$CONFIG" >"$RUN/join.yaml"
printf '%s' "$DISCOVERY" >"$RUN/cluster.yaml"
# What a client is told by a control plane that is overloaded or restarting.
busy='deadline exceeded|timed out|Client\.Timeout|(i/o|handshake) timeout|connection (refused|reset|lost)|EOF|Please retry'
busy+='|leader changed|too many requests|unable to (handle the request|return a response)'
kubeadm join --config "$RUN/join.yaml" 2>&1 | tee "$RUN/join.log" >&2 || {
  # A failed check of the machine lasts, and a warning may be of a name server that timed out.
  if ! grep -qF '[ERROR ' "$RUN/join.log" && grep -qE "$busy" <(grep -vF '[WARNING ' "$RUN/join.log"); then
    fail "The join timed out: $(grep -m1 -iE '^error' "$RUN/join.log")" "Check the control plane's load and the kubelet's journal." 75
  fi
  exit 1
}
mark_member
