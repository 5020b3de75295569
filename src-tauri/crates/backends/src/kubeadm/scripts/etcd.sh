# shellcheck shell=bash disable=SC2317 # `await` calls the inner functions.
# Talks to etcd's JSON gateway, which needs neither the API server nor etcdctl.
ETCD_PKI=/etc/kubernetes/pki
ETCD=https://127.0.0.1:2379
if [ -d "$STATE/pki" ]; then
  ETCD_PKI=$STATE/pki
  [ -e "$STATE/etcd.env" ] || ETCD=https://127.0.0.1:$ETCD_PROXY_PORT
fi

# etcd SECONDS CURL-ARGUMENTS...
etcd() {
  curl -sS --noproxy '*' --max-time "$1" --cacert "$ETCD_PKI/etcd/ca.crt" --cert "$ETCD_PKI/apiserver-etcd-client.crt" \
    --key "$ETCD_PKI/apiserver-etcd-client.key" "${@:2}"
}

is_healthy() { [[ $(etcd 3 "${1:-$ETCD}/health" 2>/dev/null) == *'"health":"true"'* ]]; }

# It answers, and lacks what kubeadm writes as it founds a cluster.
is_empty() {
  local key answer
  key=$(printf /registry/configmaps/kube-system/kubeadm-config | base64 -w0)
  answer=$(etcd 5 -d "{\"key\": \"$key\", \"count_only\": true, \"serializable\": true}" "$ETCD/v3/kv/range" 2>/dev/null) || return 1
  [[ $answer == *'"header"'* && $answer != *'"count":"1"'* ]]
}

# Prints the members, then the client URL of each that is healthy, and "empty" if a lone one is.
members() {
  local list url
  list=$(etcd 5 -d '{}' "$ETCD/v3/cluster/member/list" 2>&1) ||
    fail "Its etcd does not answer: $list" "Look at etcd's log: in /var/log/pods, or the journal of slipway-etcd." 75
  printf '%s\n' "${list//$'\n'/}"
  if [[ $list != *peerURLs*peerURLs* ]] && is_empty; then echo empty; fi
  while read -r url; do
    { ! is_healthy "$url" || echo "$url"; } &
  done < <(grep -oE 'https://[0-9.]+:2379' <<<"$list")
  wait
}

# etcd makes its own check that the quorum survives, and refuses for a few seconds after any change of members.
# $DONE is what it answers if the change was made before.
change_members() {
  local answer
  changed() {
    answer=$(etcd 15 -d "$REQUEST" "$ETCD/v3/cluster/member/$CHANGE" 2>&1) || true
    [[ $answer == *'"header"'* || $answer == *"$DONE"* ]]
  }
  await 30 changed || fail "etcd did not $CHANGE the member: $answer" "Make the other members healthy, and resume." 75
}

# snapshot_to FILE. etcd ends a snapshot with the SHA-256 of all before.
snapshot_to() {
  (umask 077 && etcd 1800 -f -d '{}' "$ETCD/v3/maintenance/snapshot" | grep -oE '"blob": ?"[^"]*' | cut -d'"' -f4 | base64 -d >"$1") ||
    fail "etcd gave no snapshot." "Check that it runs, and that ${1%/*} has room." 75
  [ "$(head -c -32 "$1" | sha256)" = "$(tail -c 32 "$1" | od -An -vtx1 | tr -d ' \n')" ] ||
    fail "etcd's snapshot does not match its checksum." "Check that ${1%/*} has room." 75
  say "Took a snapshot of $(du -h "$1" | cut -f1), which matches its checksum."
}
