# shellcheck shell=bash
# Lets $RULES (source,port,protocol) and the pod range in. Only rules that were not there are removed by a reset.
if [ "$FIREWALL" = firewalld ]; then
  zone=$(firewall-cmd --get-zone-of-interface="$INTERFACE" 2>/dev/null || firewall-cmd --get-default-zone)
  add() {
    local when
    # Both now and permanently, because a reload would drop the user's own runtime rules.
    for when in --quiet --permanent; do
      firewall-cmd "$when" --zone="$1" "--query-$2" >/dev/null && continue
      on_reset firewall-cmd "$when" --zone="$1" "--remove-$2"
      firewall-cmd "$when" --zone="$1" "--add-$2" >/dev/null
    done
    say "Zone $1: $2"
  }
  add trusted "source=$PODS"
  for rule in $RULES; do
    IFS=, read -r source port protocol <<<"$rule"
    [[ $source == *:* ]] && family=ipv6 || family=ipv4
    add "$zone" "rich-rule=rule family=$family source address=$source port port=$port protocol=$protocol accept"
  done
else
  present=$(ufw show added)
  add() {
    grep -qE "^ufw $*( comment .*)?$" <<<"$present" && return
    on_reset ufw delete "$@"
    ufw "$@" comment Slipway >/dev/null
    say "ufw $*"
  }
  add allow from "$PODS"
  for rule in $RULES; do
    IFS=, read -r source port protocol <<<"$rule"
    add allow from "${source%/32}" to any port "$port" proto "$protocol"
  done
fi
