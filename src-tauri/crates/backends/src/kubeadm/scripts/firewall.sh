# shellcheck shell=bash
# Lets $RULES (source,port,protocol) and the pod range in, and withdraws Slipway's own rules that are no longer wanted.
# A rule that was there before is not Slipway's, and stays.
UNDO=undo-firewall
declare -A wanted=()

# want PRESENT REMOVAL...: succeeds if the rule has to be added.
want() {
  local present=$1 line
  shift
  printf -v line '%q ' "$@"
  wanted[$line]=1
  [ "$present" = no ] && on_reset "$@"
}
listed() { if grep -qxF "$1" <<<"$2"; then echo yes; else echo no; fi; }

if [ "$FIREWALL" = firewalld ]; then
  # A peer's packets may be sorted into any active zone, by interface or by source.
  zones=$({ firewall-cmd --get-default-zone; firewall-cmd --get-active-zones; } | grep -oE '^[^ ]+' | grep -vx trusted | sort -u) || true
  # Both now and permanently, because a reload would drop the user's own runtime rules.
  for when in '' --permanent; do
    command=(firewall-cmd ${when:+"$when"})
    present=$("${command[@]}" --zone=trusted --list-sources | tr ' ' '\n')
    if [ -n "$PODS" ] && want "$(listed "$PODS" "$present")" "${command[@]}" --zone=trusted "--remove-source=$PODS"; then
      "${command[@]}" --zone=trusted "--add-source=$PODS" >/dev/null
    fi
    for zone in $zones; do
      present=$("${command[@]}" "--zone=$zone" --list-rich-rules)
      additions=()
      for rule in $RULES; do
        IFS=, read -r source port protocol <<<"$rule"
        [[ $source == *:* ]] && family=ipv6 || family=ipv4
        rich="rule family=\"$family\" source address=\"$source\" port port=\"$port\" protocol=\"$protocol\" accept"
        want "$(listed "$rich" "$present")" "${command[@]}" "--zone=$zone" "--remove-rich-rule=$rich" || continue
        additions+=("--add-rich-rule=$rich")
        [ -n "$when" ] || say "Zone $zone: $rich"
      done
      ((${#additions[@]} == 0)) || "${command[@]}" "--zone=$zone" "${additions[@]}" >/dev/null
    done
  done
else
  present=$(ufw show added | sed 's/ comment .*//')
  add() {
    want "$(listed "ufw $*" "$present")" ufw delete "$@" || return 0
    ufw "$@" comment Slipway >/dev/null
    say "ufw $*"
  }
  [ -z "$PODS" ] || add allow from "$PODS"
  for rule in $RULES; do
    IFS=, read -r source port protocol <<<"$rule"
    add allow from "${source%/32}" to any port "$port" proto "$protocol"
  done
fi

touch "$STATE/$UNDO"
kept=''
while IFS= read -r removal; do
  if [ -n "${wanted[$removal]:-}" ]; then
    kept+=$removal$'\n'
  else
    say "Withdrawing: ${removal//\\/}"
    (eval "$removal") </dev/null >/dev/null
  fi
done <"$STATE/$UNDO"
printf '%s' "$kept" | replace "$STATE/$UNDO"
