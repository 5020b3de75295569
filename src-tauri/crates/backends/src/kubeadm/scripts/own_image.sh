# shellcheck shell=bash
# Functions for $IMAGE, which comes from the file $ARCHIVE and from no registry.
digest_of_image() { ctr -n k8s.io images ls | awk -v name="$IMAGE" '$1 == name { print $3 }'; }

# Pinned, because nothing could pull it again once the kubelet had collected it.
load_image() {
  trap 'rm -f "$ARCHIVE"' EXIT
  ctr -n k8s.io images import --label io.cri-containerd.pinned=pinned "$ARCHIVE" >/dev/null
  [ -n "$(digest_of_image)" ] || fail "The archive does not hold $IMAGE." "Write it again: slipway sync --write-image."
  say "Loaded $IMAGE"
}

# containerd gives an image further names, and keeps its content for as long as one is left.
remove_image() {
  local digest
  rm -f "$ARCHIVE"
  digest=$(digest_of_image)
  [ -n "$digest" ] || return 0
  ctr -n k8s.io images ls | awk -v digest="$digest" '$3 == digest { print $1 }' |
    xargs -r ctr -n k8s.io images rm --sync >&2
}
