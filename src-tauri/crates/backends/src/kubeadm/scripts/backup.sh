# shellcheck shell=bash
# Backs up etcd and the cluster's authorities, from a control plane.

# pack FILE: a gzipped tar that only root can read.
pack() {
  local work=/var/lib/slipway/packing version release
  ! is_empty || fail "etcd has lost the cluster's data, so a backup would only push out good ones." "Restore a backup."
  umask 077
  rm -rf "$work"
  mkdir -p "$work/pki/etcd"
  trap 'rm -rf /var/lib/slipway/packing' EXIT
  snapshot_to "$work/snapshot.db"
  version=$(etcd 5 "$ETCD/version" | grep -oE '"etcdserver":"[0-9.]+"')
  # The data is the newer release's from the moment that an upgrade begins here.
  release=$({ cat "$STATE"/marks/{version,upgrading} 2>/dev/null || true; } | sort -V | tail -n 1)
  cp /etc/kubernetes/pki/{{ca,front-proxy-ca}.{crt,key},sa.{key,pub}} "$work/pki"
  cp "$ETCD_PKI"/etcd/ca.{crt,key} "$work/pki/etcd"
  printf '{"format":1,"clusterId":"%s","cluster":"%s","takenAt":%s000,"kubernetes":"%s","etcd":%s,"settled":%s,"profile":%s}\n' \
    "$(claimed_by)" "$(<"$STATE/marks/name")" "$(date +%s)" "$release" "${version#*:}" \
    "$(<"$STATE/marks/settled")" "${PROFILE:-null}" >"$work/backup.json"
  tar -czf "$1" -C "$work" backup.json pki snapshot.db
}

# Older ones are deleted only once the new one is on the disk.
back_up_on_schedule() {
  local archive=/var/lib/slipway/packing/archive.tar.gz draft=$FOLDER/.$PREFIX.partial file
  pack "$archive"
  mkdir -p "$FOLDER"
  { printf '%s' "$SEALED" && age -R <(printf '%s\n' "$RECIPIENT") "$archive"; } >"$draft" || { rm -f "$draft" && exit 1; }
  sync "$draft"
  file=$FOLDER/$PREFIX-$(date -u +%Y%m%dT%H%M%SZ).backup
  mv "$draft" "$file"
  sync "$FOLDER"
  say "Wrote $file."
  printf '%s\n' "$FOLDER/$PREFIX"-????????T??????Z.backup | sort | head -n "-$KEEP" | xargs -rd '\n' rm -v -- >&2
}
