#!/bin/sh
# Slipway's one script; `./x` alone lists its jobs. They are in scripts/, in Python, which this first makes sure of.
set -eu
if ! command -v python3 >/dev/null; then
  echo "x: installing Debian's python3, which runs this script. apt-get needs root."
  as_root=sudo
  [ "$(id -u)" != 0 ] || as_root='env'
  $as_root sh -ec 'apt-get update; DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends python3'
fi
root=$(cd "$(dirname "$0")" && pwd)
PYTHONPATH=$root exec python3 -B "$root/scripts" "$@"
