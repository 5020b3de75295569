# shellcheck shell=bash
# Marks the machine as this cluster's before anything else on it changes.
owner=$(claimed_by)
[ -z "$owner" ] || [ "$owner" = "$CLUSTER" ] ||
  fail "Another cluster has taken this machine meanwhile." "Use another machine."
mkdir -p "$STATE"
install -d -m 700 "$STATE/marks"
touch "$STATE/files" "$STATE/undo"
printf '%s' "$RESET" >"$STATE/reset.sh"
printf '%s\n' "$CLUSTER" >"$STATE/cluster.new"
sync "$STATE/cluster.new" "$STATE/reset.sh"
mv "$STATE/cluster.new" "$STATE/cluster"
# With these, another Slipway can adopt the cluster.
mark name "$NAME"
mark machine "$MACHINE"
say "The machine is marked as part of $NAME ($CLUSTER)."
