# shellcheck shell=bash
# Turns the uploaded archive into a data folder for a one-member etcd, beside the running one.
umask 077
rm -rf "$RESTORED/data"
tar -xzf "$RESTORED/archive.tar.gz" -C "$RESTORED" snapshot.db
# A new token gives a new cluster id, which keeps former members out. The higher revision makes every watcher list anew.
"$TOOLS/etcdutl" snapshot restore "$RESTORED/snapshot.db" --data-dir "$RESTORED/data" --name "$NAME" \
  --initial-cluster "$NAME=$PEER" --initial-advertise-peer-urls "$PEER" --initial-cluster-token "$RESTORING" \
  --bump-revision "$BUMP" --mark-compacted >&2
rm -rf "$RESTORED"/{archive.tar.gz,snapshot.db} "${TOOLS%/*}"
sync -f "$RESTORED"
