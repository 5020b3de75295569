# shellcheck shell=bash
# Pins $IMAGES, a "name digest" a line, which nothing could pull again once the kubelet had collected them.
while read -r name _; do
  [ -z "$name" ] || ctr -n k8s.io images label "$name" io.cri-containerd.pinned=pinned slipway.dev/bundled=yes >/dev/null
done <<<"$IMAGES"

# An earlier bundle's may be collected once no pod uses them. containerd's sandboxes keep the first pause image.
if [ "$ONLY_THESE" = true ]; then
  for name in $(ctr -n k8s.io images ls -q 'labels."slipway.dev/bundled"==yes'); do
    [[ $name == */pause:* || $'\n'$IMAGES == *$'\n'"$name "* ]] ||
      ctr -n k8s.io images label "$name" io.cri-containerd.pinned= slipway.dev/bundled= >/dev/null
  done
fi
sync -f /var/lib/containerd
