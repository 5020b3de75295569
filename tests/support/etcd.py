"""What etcd itself says, asked with curl at a member's console."""

import json

from support.lab import Machine

ASK = """
pki=/etc/kubernetes/pki; [ ! -d /etc/slipway/pki ] || pki=/etc/slipway/pki
curl -fsS --cacert $pki/etcd/ca.crt --cert $pki/etcd/peer.crt --key $pki/etcd/peer.key -d '{}' \
  https://127.0.0.1:2379/v3/cluster/member/list
"""


def members(machine: Machine) -> list[str]:
    """Their names, sorted. A learner's says so."""
    listed = json.loads(machine.run(ASK))["members"]
    return sorted(each.get("name", "") + (" (learner)" if each.get("isLearner") else "") for each in listed)


def names(*machines: Machine) -> list[str]:
    return sorted(machine.name for machine in machines)
