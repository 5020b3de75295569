# shellcheck shell=bash
# Talks to etcd's JSON gateway from a control plane, which needs neither the API server nor etcdctl.
etcd() {
  local pki=/etc/kubernetes/pki/etcd
  curl -sS --noproxy '*' --max-time "$1" --cacert $pki/ca.crt --cert $pki/healthcheck-client.crt \
    --key $pki/healthcheck-client.key "${@:2}"
}

# Prints the members, then the client URL of each that is healthy.
members() {
  local list url
  list=$(etcd 5 -d '{}' https://127.0.0.1:2379/v3/cluster/member/list 2>&1) ||
    fail "Its etcd does not answer: $list" "Look at its etcd's log, in /var/log/pods." 75
  printf '%s\n' "${list//$'\n'/}"
  while read -r url; do
    { [[ $(etcd 3 "$url/health" 2>/dev/null) != *'"health":"true"'* ]] || echo "$url"; } &
  done < <(grep -oE 'https://[0-9.]+:2379' <<<"$list")
  wait
}

# etcd makes its own check that the quorum survives, and refuses for a few seconds after any change of members.
remove_member() {
  local answer
  answer=$(etcd 15 -d "{\"ID\": \"$MEMBER\"}" https://127.0.0.1:2379/v3/cluster/member/remove 2>&1) || true
  [[ $answer == *'"header"'* || $answer == *'member not found'* ]] ||
    fail "etcd did not remove the member: $answer" "Make the other members healthy, and resume." 75
}
