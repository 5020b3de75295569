# shellcheck shell=bash
# Imports the image that $INDEX names. Its parts are in $FOLDER/blobs, but for those that containerd has already.
trap 'rm -rf "$FOLDER"' EXIT
mkdir -p "$FOLDER/blobs/sha256"
printf '%s' "$INDEX" >"$FOLDER/index.json"
printf '{"imageLayoutVersion":"1.0.0"}' >"$FOLDER/oci-layout"
tar -C "$FOLDER" -c oci-layout index.json blobs |
  ctr -n k8s.io images import --label io.cri-containerd.pinned=pinned - >/dev/null
say "Loaded $IMAGE"
