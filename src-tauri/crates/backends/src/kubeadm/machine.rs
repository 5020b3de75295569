//! One machine: as the ledger holds it, and as the profile wants it and it was found.

use std::{collections::BTreeMap, net::Ipv4Addr};

use ipnet::Ipv4Net;
use serde::{Deserialize, Serialize};
use slipway_cluster::labels;
use slipway_model::{
    profile::{Made, Taint, is_label_value},
    *,
};

use super::{facts::Facts, network::is_public};
use crate::Context;

const MACHINE: &str = "machine";

/// A machine as the ledger holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// As the profile has it.
    pub address: String,
    pub ssh: SshSettings,
    pub role: Role,
    pub node: String,
    /// Its address for cluster traffic, with the length of its subnet.
    pub internal: Ipv4Net,
    /// The name or address under which this computer may reach it without SSH.
    pub external: String,
}

impl Member {
    pub fn ip(&self) -> Ipv4Addr {
        self.internal.addr()
    }

    /// Where machines in other networks reach it: the address that its cloud gave it, or a public one in the profile.
    pub fn public(&self) -> Option<Ipv4Addr> {
        let given = self.ssh.dial.as_ref().and_then(|text| text.parse().ok()).filter(|address| *address != self.ip());
        given.or(self.address.parse().into_iter().chain([self.ip()]).find(is_public))
    }

    pub fn is_control_plane(&self) -> bool {
        self.role == Role::ControlPlane
    }

    pub fn is_node(&self) -> bool {
        self.role != Role::Etcd
    }

    /// A Node of this member's name may only be this machine's own, from an earlier join.
    pub fn check_name_against(&self, node: &Node, cluster_id: &str) -> Result<()> {
        let ours = node.labels.get(labels::CLUSTER_ID).is_some_and(|id| id == cluster_id);
        if ours && node.address.as_ref().is_none_or(|address| *address == self.ip().to_string()) {
            return Ok(());
        }
        let cause = format!("The cluster already has another node named {}.", self.node);
        Err(Error::new(ErrorCode::Conflict, cause).about(&self.address).remedy("Give this machine another `name`."))
    }

    /// The ledger's machines. Those still in the profile have its SSH settings, which may be newer.
    pub fn recorded(context: &Context, record: &ClusterRecord) -> Result<Vec<Self>> {
        let profile = &record.profile;
        let mut settings: BTreeMap<_, _> =
            profile.hosts().map(|(pool, host)| (host.address.clone(), profile.ssh_for(pool, host))).collect();
        let machines = context.store.resources(&record.id)?.into_iter().filter(|resource| resource.kind == MACHINE);
        machines
            .map(|resource| {
                let member: Self = serde_json::from_value(resource.detail).map_err(Error::internal)?;
                Ok(Self { ssh: settings.remove(&member.address).unwrap_or(member.ssh), ..member })
            })
            .collect()
    }

    pub fn record(&self, context: &Context, cluster_id: &str) -> Result<()> {
        let detail = serde_json::to_value(self).map_err(Error::internal)?;
        context
            .store
            .record_resource(cluster_id, &Resource { kind: MACHINE.into(), name: self.address.clone(), detail })
    }

    pub fn strike_off(&self, context: &Context, cluster_id: &str) -> Result<()> {
        context.store.remove_resource(cluster_id, MACHINE, &self.address)
    }
}

/// A member, as the profile wants it and as it was found.
#[derive(Clone, Debug)]
pub struct Machine {
    pub member: Member,
    pub labels: BTreeMap<String, String>,
    pub taints: Vec<Taint>,
    pub max_pods: Option<u16>,
    /// If it is a cloud machine of Slipway's.
    pub made: Option<Made>,
    pub facts: Facts,
    /// Its line in the ledger, which may be under an address that it no longer has.
    pub recorded: Option<Member>,
    /// What it was made as: by its own mark, else by the ledger.
    pub former: Option<Member>,
    /// What it has to stop being before it joins afresh. `facts` are as they will be after that.
    pub unjoin: Option<Unjoin>,
}

#[derive(Clone, Debug)]
pub struct Unjoin {
    pub node: bool,
    pub external_etcd: bool,
    pub marks: Vec<&'static str>,
    /// For the plan.
    pub summary: String,
}

impl Machine {
    /// It has finished joining, as a node or as a member of an etcd pool.
    pub fn has_joined(&self) -> bool {
        if self.member.is_node() { self.facts.is_member() } else { self.facts.is_etcd_member() }
    }

    /// `release` is the one that it will join with.
    pub fn plan_to_unjoin(&mut self, node: bool, external_etcd: bool, release: Version, summary: String) {
        let mut marks = Vec::new();
        if node {
            marks.extend(["member", "version", "upgrading", "upgraded", "backups"]);
            // An upgrade changes the programs, and leaves the marks of their first installation.
            if self.facts.version().is_some_and(|running| running != release) || self.facts.mark("upgrading").is_some()
            {
                marks.extend(["kubernetes", "images"]);
            }
        }
        marks.extend(external_etcd.then_some("etcd-member"));
        self.facts.forget_marks(&marks);
        self.unjoin = Some(Unjoin { node, external_etcd, marks, summary });
    }
}

pub fn node_labels(record: &ClusterRecord, pool: &Pool, host: &Host) -> BTreeMap<String, String> {
    let made = host.made.as_ref();
    let among_clouds = || record.profile.hosts().any(|(_, host)| host.made.is_some()).then(|| "own".to_owned());
    let ours = [
        (labels::CLUSTER_ID, Some(record.id.clone())),
        (labels::CLUSTER_NAME, Some(record.profile.name.clone())),
        (labels::POOL, Some(pool.name.clone())),
        (labels::REGION, pool.region.clone()),
        (labels::ZONE, made.map_or(pool.zone.clone(), |made| made.zone.clone().filter(|zone| is_label_value(zone)))),
        (labels::PROVIDER, made.map(|made| made.provider.clone()).or_else(among_clouds)),
        (labels::SIZE, made.and_then(|made| made.size.clone()).filter(|size| is_label_value(size))),
        (labels::WORKER, (pool.role == Role::Worker).then(String::new)),
    ];
    let mut all = pool.labels.clone().unwrap_or_default();
    all.extend(ours.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
    all
}
