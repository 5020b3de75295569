# shellcheck shell=bash
# An upgrade that is made again must take a snapshot of its own.
for snapshot in /var/lib/slipway/snapshots/before-*[0-9].db; do
  [ ! -e "$snapshot" ] || mv "$snapshot" "${snapshot%.db}-earlier.db"
done
mark restored "$RESTORING"
rm -rf "$RESTORED" "$STATE"/marks/{restoring,data-kept}
