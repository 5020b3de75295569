//! The description of each backend.

use super::{Ability, Ability::*, BackendInfo, Inability};
use crate::{BackendKind, NetworkPlugin, Role};

const ANY_PROFILE: &str = "name backend addons catalogues";
const CLOUD_POOLS: &str = "kubernetes drain upgrade network.services network.allow pools.name pools.role pools.labels \
    pools.taints pools.maxPods pools.region pools.zone pools.account pools.size pools.count pools.image pools.disk \
    pools.network pools.subnets";
const OWN_CONTROL_PLANE: &str = "network.plugin network.pods network.domain api.names";

impl BackendKind {
    /// Those that this release has, in the order in which they are offered.
    pub const AVAILABLE: [Self; 7] =
        [Self::Kubeadm, Self::Eks, Self::Kops, Self::ClusterApi, Self::Nested, Self::Ack, Self::Imported];

    pub fn info(self) -> BackendInfo {
        let mut info = match self {
            Self::Kubeadm => kubeadm(),
            Self::Eks => eks(),
            Self::Kops => kops(),
            Self::ClusterApi => cluster_api(),
            Self::Imported => imported(),
            Self::Nested => return nested(),
            Self::Ack => ack(),
        };
        info.cannot.extend(cannot(&[
            (&[Pause], "Only a nested cluster scales to zero.", "Scale its workloads or its pools down instead."),
            (&[Share], "It issues them only for a nested cluster.", "Grant access with the cluster's own means."),
        ]));
        info
    }
}

fn plain(kind: BackendKind, title: &'static str, summary: &'static str) -> BackendInfo {
    BackendInfo {
        kind,
        title,
        summary,
        preview: None,
        creates: true,
        lists: false,
        provider: None,
        host: None,
        roles: Vec::new(),
        plugins: Vec::new(),
        keys: keys(&[]),
        cannot: Vec::new(),
    }
}

fn keys(lists: &[&'static str]) -> Vec<&'static str> {
    std::iter::once(ANY_PROFILE).chain(lists.iter().copied()).flat_map(str::split_whitespace).collect()
}

/// Each reason is the abilities that it rules out, why, and the remedy.
fn cannot(reasons: &[(&[Ability], &'static str, &'static str)]) -> Vec<Inability> {
    let mut all = Vec::new();
    for &(abilities, why, remedy) in reasons {
        all.extend(abilities.iter().map(|&ability| Inability { ability, why, remedy }));
    }
    all
}

const NO_SSH: (&[Ability], &str, &str) =
    (&[Ssh], "Slipway has no key for this backend's machines.", "Use `kubectl debug node/NAME`, or replace the node.");
const NO_TUNNEL: (&[Ability], &str, &str) =
    (&[Tunnel], "Its API is reached directly.", "Its kubeconfig works without one.");
const NO_LOCK: (&[Ability], &str, &str) =
    (&[Unlock], "This backend leaves no lock behind.", "Resume the operation that stopped.");

fn kubeadm() -> BackendInfo {
    use NetworkPlugin::*;
    BackendInfo {
        roles: vec![Role::ControlPlane, Role::Worker, Role::Etcd],
        plugins: vec![Routed, Flannel, Calico, Canal, Kilo, Cilium],
        keys: keys(&[
            CLOUD_POOLS,
            OWN_CONTROL_PLANE,
            "etcd api.address cloud ssh packages sources backups pools.hosts pools.ssh",
        ]),
        cannot: cannot(&[(&[Refresh], "Every plan reads the machines anew.", "Plan its profile."), NO_LOCK]),
        ..plain(BackendKind::Kubeadm, "kubeadm", "Slipway installs Kubernetes over SSH, on your machines or a cloud's.")
    }
}

fn eks() -> BackendInfo {
    let mut keys = keys(&[CLOUD_POOLS, "eks pools.min pools.max pools.spot pools.otherSizes"]);
    // Its nodes run EKS's own image.
    keys.retain(|key| *key != "pools.image");
    BackendInfo {
        preview: Some("It is tested against an emulator of AWS, and has not been run against EKS itself."),
        lists: true,
        provider: Some("aws"),
        roles: vec![Role::Worker],
        keys,
        cannot: cannot(&[
            (&[ReplaceNode], "EKS replaces a node group as a whole.", "Rotate the node's pool."),
            (&[Certificates], "AWS keeps and renews them.", "There is nothing to do."),
            (&[Backups], "AWS gives no access to etcd.", "Back up workloads with the velero add-on."),
            NO_SSH,
            NO_TUNNEL,
            NO_LOCK,
        ]),
        ..plain(BackendKind::Eks, "Amazon EKS", "AWS runs the control plane, and pools are managed node groups.")
    }
}

fn kops() -> BackendInfo {
    BackendInfo {
        preview: Some("kOps itself is not run in its tests, and it has not been run against AWS."),
        provider: Some("aws"),
        roles: vec![Role::ControlPlane, Role::Worker],
        plugins: vec![NetworkPlugin::Calico, NetworkPlugin::Cilium],
        keys: keys(&[CLOUD_POOLS, OWN_CONTROL_PLANE, "kops pools.min pools.max"]),
        cannot: cannot(&[
            (&[ReplaceNode], "kOps rolls an instance group as a whole.", "Rotate the node's pool."),
            (&[Certificates], "kOps issues them when a machine starts.", "Rotate the machines."),
            (&[Backups], "kOps's etcd-manager backs etcd up to the state store.", "Restore with etcd-manager-ctl."),
            NO_SSH,
            NO_TUNNEL,
        ]),
        ..plain(BackendKind::Kops, "kOps", "kOps and OpenTofu or Terraform build the cluster on AWS.")
    }
}

fn cluster_api() -> BackendInfo {
    BackendInfo {
        preview: Some("The controllers of Cluster API and of its OpenStack provider are not run in its tests."),
        provider: Some("openstack"),
        host: Some("Management cluster"),
        roles: vec![Role::ControlPlane, Role::Worker],
        plugins: vec![NetworkPlugin::Cilium],
        keys: keys(&[CLOUD_POOLS, OWN_CONTROL_PLANE, "host clusterApi pools.min pools.max pools.files"]),
        cannot: cannot(&[
            (&[Certificates], "Cluster API issues them when it makes a machine.", "Rotate the machines."),
            (&[Backups], "Slipway has no way in to its etcd.", "Back up workloads with the velero add-on."),
            NO_SSH,
            NO_TUNNEL,
            NO_LOCK,
        ]),
        ..plain(
            BackendKind::ClusterApi,
            "Cluster API",
            "A cluster that you have builds and runs this one on OpenStack.",
        )
    }
}

fn nested() -> BackendInfo {
    BackendInfo {
        host: Some("Host cluster"),
        keys: keys(&["kubernetes host nested network.services network.domain api.address api.names"]),
        cannot: cannot(&[
            (&[Rotate, ReplaceNode, Ssh, Ability::Drain], "Its nodes are its host's.", "Do that on the host."),
            (&[Backups], "Its etcd keeps its data in a volume of the host.", "Back that volume up on the host."),
            (&[Refresh], "Every plan reads the host anew.", "Plan its profile."),
            NO_LOCK,
        ]),
        ..plain(
            BackendKind::Nested,
            "Inside a cluster",
            "A Kubernetes API of its own, whose pods run on a cluster that you have.",
        )
    }
}

fn ack() -> BackendInfo {
    BackendInfo {
        preview: Some("It is tested against a stand-in for Alibaba Cloud, and has not been run against ACK itself."),
        provider: Some("alibaba"),
        keys: keys(&["kubernetes ack network.services"]),
        cannot: cannot(&[
            (
                &[Rotate, ReplaceNode, Ssh, Ability::Drain],
                "A serverless cluster has no machines.",
                "Restart the pods instead.",
            ),
            (&[Certificates], "Alibaba keeps and renews them.", "Apply its profile to fetch a new kubeconfig."),
            (&[Backups], "Alibaba gives no access to etcd.", "Back up workloads with the velero add-on."),
            NO_TUNNEL,
            NO_LOCK,
        ]),
        ..plain(
            BackendKind::Ack,
            "ACK Serverless",
            "Alibaba Cloud runs the cluster, with no machines. It is closed to new users.",
        )
    }
}

fn imported() -> BackendInfo {
    BackendInfo {
        creates: false,
        cannot: cannot(&[
            (
                &[Edit, Destroy, Rotate, ReplaceNode, Certificates, Backups, Ssh, Refresh, Unlock],
                "The cluster was imported, so Slipway has only its API.",
                "Use the tool that made the cluster.",
            ),
            NO_TUNNEL,
        ]),
        ..plain(BackendKind::Imported, "Imported", "Slipway did not make the cluster, and has only its API.")
    }
}
