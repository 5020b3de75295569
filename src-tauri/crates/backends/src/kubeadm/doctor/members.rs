//! etcd as a whole, put together from what each of its machines was told by every member.

use std::collections::BTreeSet;

use serde::Deserialize;
use slipway_model::*;

use super::signs::Signs;
use crate::{
    doctor::Found,
    kubeadm::{etcd::Etcd, layout::Member},
};

/// etcd's default, which Slipway leaves as it is.
const QUOTA: u64 = 2 << 30;

/// etcd's JSON has its 64-bit numbers as text, and leaves out those that are zero.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    header: Header,
    version: String,
    db_size: Option<String>,
    leader: Option<String>,
    #[serde(default)]
    is_learner: bool,
    #[serde(default)]
    errors: Vec<String>,
}

#[derive(Deserialize)]
struct Header {
    member_id: String,
}

/// `hosts` are those that should run it, and `seen` the signs of such of them as could be looked at.
pub fn health(hosts: &[&Member], seen: &[&Signs]) -> Option<EtcdHealth> {
    seen.first()?;
    let lists = seen.iter().filter_map(|signs| Etcd::parse(signs.facts.one("etcd-members")).ok());
    let listed: Vec<(String, String)> = match lists.max_by_key(|list| list.members.len()) {
        Some(list) => list.members.iter().map(|peer| (peer.name.clone(), peer.host().into())).collect(),
        None => hosts.iter().map(|host| (host.node.clone(), host.ip().to_string())).collect(),
    };
    let mut alarms = BTreeSet::new();
    let member = |(name, address): (String, String)| {
        let told = seen.iter().map(|signs| serde_json::from_str(signs.facts.one(&format!("etcd {address}"))));
        let status: Option<Status> = told.flatten().next();
        let errors = status.iter().flat_map(|status| &status.errors);
        alarms.extend(errors.filter_map(|error| Some(error.split_once("alarm:")?.1.trim().to_owned())));
        let leader = status.as_ref().and_then(|status| status.leader.as_ref()).filter(|id| *id != "0");
        EtcdMember {
            name: if name.is_empty() { address.clone() } else { name },
            healthy: leader.is_some(),
            leader: status.as_ref().is_some_and(|status| Some(&status.header.member_id) == leader),
            learner: status.as_ref().is_some_and(|status| status.is_learner),
            size_bytes: status.as_ref().and_then(|status| status.db_size.as_ref()?.parse().ok()),
            version: status.map(|status| status.version),
            address,
        }
    };
    let mut members: Vec<_> = listed.into_iter().map(member).collect();
    members.sort_by(|a, b| a.name.cmp(&b.name));
    // A leader steps down within a second or two of losing its majority.
    Some(EtcdHealth { quorum: members.iter().any(|member| member.healthy), members, alarms: Vec::from_iter(alarms) })
}

pub fn judge(EtcdHealth { quorum, members, alarms }: &EtcdHealth) -> Vec<Finding> {
    let mut findings = Vec::new();
    let silent: Vec<_> = members.iter().filter(|member| member.version.is_none()).map(|member| &*member.name).collect();
    if !quorum && members.len() > 1 {
        let summary = "etcd has lost its quorum, so the cluster can change nothing.";
        let remedy = "Bring a majority of its members back, in touch on port 2380. If they are lost, restore a backup.";
        let count =
            format!("{} of {} members answer, and none has a leader", members.len() - silent.len(), members.len());
        let names = (!silent.is_empty()).then(|| format!("Silent: {}", silent.join(", ")));
        findings.push(Finding::new(Fault::EtcdQuorum, None, summary, remedy).because([count]).because(names));
    }
    let largest = members.iter().filter_map(|member| member.size_bytes).max().unwrap_or(0);
    let sized = [format!("Its database has {}", binary_size(largest))];
    let shrink = "Delete objects that are not needed, then compact and defragment each member with etcdctl";
    for alarm in alarms {
        let (summary, remedy) = match &**alarm {
            "NOSPACE" => ("etcd is out of space, and refuses every write.", format!("{shrink}, and disarm the alarm.")),
            _ => ("etcd has raised an alarm about its data.", "Rebuild the member that its log names.".into()),
        };
        let finding = Finding::new(Fault::EtcdAlarm, None, summary, remedy);
        findings.push(finding.because([format!("Its alarm: {alarm}")]).because(&sized));
    }
    if alarms.is_empty() && largest > QUOTA / 5 * 4 {
        let summary = format!("etcd is near its default limit of {}, at which it refuses writes.", binary_size(QUOTA));
        findings
            .push(Finding::new(Fault::EtcdSize, None, summary, format!("{shrink}.")).because(sized).warning_if(true));
    }
    findings
}
