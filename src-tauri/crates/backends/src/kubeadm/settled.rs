//! What the machines themselves keep about their cluster, so that no one computer is needed to look after it.

use ipnet::Ipv4Net;
use serde::{Deserialize, Serialize};
use slipway_model::*;

use super::{
    facts::Facts,
    layout::{EtcdPlace, Layout, Member, Ranges, Resolved},
    network::named_in,
};

/// The mark `settled` of a control plane or a member of etcd, which backups carry too.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settled {
    pub resolved: Resolved,
    pub ranges: Ranges,
    pub etcd: EtcdPlace,
}

impl Settled {
    pub fn of(layout: &Layout) -> Self {
        // Each computer picks its own port.
        let resolved = Resolved { tunnel_port: 0, ..layout.resolved.clone() };
        Self { resolved, ranges: layout.ranges.clone(), etcd: layout.etcd }
    }

    pub fn recorded(record: &ClusterRecord) -> Result<Option<Self>> {
        let (ranges, etcd) = (Ranges::of(&record.profile)?, EtcdPlace::of(&record.profile));
        Ok(Resolved::of(record)?.map(|resolved| Self { resolved, ranges, etcd }))
    }

    pub fn on(facts: &Facts) -> Option<Self> {
        serde_json::from_str(facts.mark("settled")?).ok()
    }

    /// The newest among the cluster's machines.
    pub fn found<'a>(cluster_id: &str, machines: impl Iterator<Item = &'a Facts>) -> Option<Self> {
        let ours = machines.filter(|facts| facts.cluster() == Some(cluster_id) && facts.incarnation().is_some());
        ours.filter_map(Self::on).max_by_key(|each| (each.resolved.generation, each.resolved.kubernetes))
    }

    /// The profile's differences from what cannot change.
    pub fn refusals(&self, profile: &Profile) -> Result<Vec<Error>> {
        let refuse = |subject, cause, remedy| Error::new(ErrorCode::Unsupported, cause).about(subject).remedy(remedy);
        let Ranges { pods, services, domain } = &self.ranges;
        let ranges = (self.ranges != Ranges::of(profile)?).then(|| {
            let remedy = format!("Keep pods {pods}, services {services} and domain {domain}.");
            refuse("network", "A cluster's ranges and domain are fixed when it is created.", remedy)
        });
        let etcd = (self.etcd != EtcdPlace::of(profile)).then(|| {
            refuse(
                "etcd",
                "Where etcd runs is fixed when a cluster is created.",
                format!("Keep it {}.", self.etcd.words()),
            )
        });
        let network = named_in(profile).and_then(|plugin| self.refuse_network(plugin));
        Ok(ranges.into_iter().chain(etcd).chain(network).collect())
    }

    pub fn refuse_network(&self, other: NetworkPlugin) -> Option<Error> {
        let own = self.resolved.network;
        (other != own).then(|| {
            let cause = format!("A cluster's pod network is fixed when it is created, and this one's is {own}.");
            let remedy = format!("Keep `plugin: {own}`, or make a new cluster with {other}.");
            Error::new(ErrorCode::Unsupported, cause).about("network.plugin").remedy(remedy)
        })
    }
}

/// Every machine's mark `machine`: a [`Member`] without how one operator logs in to it.
#[derive(Serialize, Deserialize)]
pub struct Description {
    pub role: Role,
    node: String,
    internal: Ipv4Net,
    external: String,
}

impl Description {
    pub fn of(Member { role, node, internal, external, .. }: &Member) -> Self {
        Self { role: *role, node: node.clone(), internal: *internal, external: external.clone() }
    }

    pub fn found(facts: &Facts) -> Option<Self> {
        serde_json::from_str(facts.mark("machine")?).ok()
    }

    pub fn member(self, address: &str, ssh: &SshSettings) -> Member {
        let Self { role, node, internal, external } = self;
        Member { address: address.into(), ssh: ssh.clone(), role, node, internal, external }
    }
}

/// The id of the cluster of this name that the machine is part of.
pub fn cluster_named<'a>(name: &str, facts: &'a Facts) -> Option<&'a str> {
    facts.cluster().filter(|_| facts.mark("name") == Some(name))
}
