# shellcheck shell=bash
# Does a packet addressed to a pod cross from here to $PEER, and one from a pod come back? $TARGET is its pod address.
trap 'ip route del "$TARGET/32" 2>/dev/null || true' EXIT
if ip route replace "$TARGET/32" via "$PEER" >&2; then knock "$TARGET" 10250 2; else echo filtered; fi
