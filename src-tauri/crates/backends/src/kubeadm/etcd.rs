//! etcd's members, and whether a change to them keeps the quorum.

use std::{fmt::Display, net::Ipv4Addr};

use serde::Deserialize;
use serde_json::{Value, json};
use slipway_engine::StepContext;
use slipway_model::{Error, ErrorCode, Result};

use super::{
    layout::{ETCD_PROXY_PORT, Layout, Machine, Member},
    observe::concurrently,
    script::Script,
};
use crate::Context;

pub const CLIENT_PORT: u16 = 2379;
pub const PEER_PORT: u16 = 2380;

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Peer {
    #[serde(rename = "ID")]
    id: String,
    #[serde(default)]
    pub name: String,
    #[serde(rename = "peerURLs")]
    urls: Vec<String>,
    /// It is still copying the data, and has no vote.
    #[serde(default, rename = "isLearner")]
    learner: bool,
    #[serde(skip)]
    pub healthy: bool,
}

impl Peer {
    pub fn host(&self) -> &str {
        let url = self.urls.first().map_or("", |url| url.trim_start_matches("https://"));
        url.split(':').next().unwrap_or(url)
    }

    pub fn is_at(&self, address: Ipv4Addr) -> bool {
        self.host().parse() == Ok(address)
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct Etcd {
    pub members: Vec<Peer>,
    /// Its only member holds no cluster.
    #[serde(skip)]
    pub is_empty: bool,
}

/// A change of members, in the order in which it is made.
#[derive(Default)]
pub struct Reshuffle {
    /// Those that are lost or half-joined.
    pub first_out: Vec<Ipv4Addr>,
    pub joining: usize,
    /// Those that leave in good order, once the new ones are in.
    pub last_out: Vec<Ipv4Addr>,
}

/// With the functions that talk to etcd.
pub fn with_client(script: Script) -> Script {
    script.before(include_str!("scripts/etcd.sh")).set("ETCD_PROXY_PORT", ETCD_PROXY_PORT)
}

pub fn peer_url(host: impl Display) -> String {
    format!("https://{host}:{PEER_PORT}")
}

/// `done` is in etcd's answer if the change was made before.
async fn change(
    context: &Context,
    through: &Member,
    verb: &str,
    request: Value,
    done: &str,
    step: &StepContext,
) -> Result<()> {
    let script =
        with_client(Script::new("change_members")).set("CHANGE", verb).set("REQUEST", request).set("DONE", done);
    script.run_on(context, through, Some(step)).await.map(drop)
}

impl Etcd {
    /// As the member `through` sees it.
    pub async fn look(context: &Context, through: &Member) -> Result<Self> {
        let output = with_client(Script::new("members")).run_on(context, through, None).await?;
        Self::parse(&output).map_err(|error| error.about(&through.address))
    }

    pub fn parse(output: &str) -> Result<Self> {
        let (list, healthy) = output.split_once('\n').unwrap_or((output, ""));
        let mut etcd: Self = serde_json::from_str(list).map_err(|_| {
            Error::new(ErrorCode::Command, format!("Its etcd did not list its members: {list}")).transient()
        })?;
        etcd.is_empty = healthy.lines().any(|line| line == "empty");
        for peer in &mut etcd.members {
            peer.healthy = healthy.lines().any(|url| url == format!("https://{}:{CLIENT_PORT}", peer.host()));
        }
        Ok(etcd)
    }

    /// A member that is not there counts as removed.
    pub async fn remove(context: &Context, through: &Member, address: Ipv4Addr, step: &StepContext) -> Result<()> {
        for peer in Self::look(context, through).await?.members.iter().filter(|peer| peer.is_at(address)) {
            change(context, through, "remove", json!({"ID": peer.id}), "member not found", step).await?;
            step.log(&format!("Removed the etcd member at {address}."));
        }
        Ok(())
    }

    /// A learner has no vote, so one that never starts costs no quorum. Returns the members with it.
    pub async fn add_learner(
        context: &Context,
        through: &Member,
        address: Ipv4Addr,
        step: &StepContext,
    ) -> Result<Self> {
        let request = json!({"peerURLs": [peer_url(address)], "isLearner": true});
        change(context, through, "add", request, "already exists", step).await?;
        Self::look(context, through).await
    }

    /// Waits until the learner has caught up.
    pub async fn promote(
        &self,
        context: &Context,
        through: &Member,
        address: Ipv4Addr,
        step: &StepContext,
    ) -> Result<()> {
        for peer in self.members.iter().filter(|peer| peer.is_at(address)) {
            change(context, through, "promote", json!({"ID": peer.id}), "can only promote a learner member\"", step)
                .await?;
        }
        Ok(())
    }

    /// Asks each member, and moves one that is healthy to the front of etcd's machines. With its view come the
    /// addresses of the machines that have strayed from it, each with how.
    pub async fn survey(context: &Context, layout: &mut Layout) -> Result<(Self, Vec<(String, &'static str)>)> {
        let joined: Vec<_> = layout.etcd_hosts().filter(|machine| layout.is_in_etcd(machine)).collect();
        let views = concurrently(joined.iter().map(|machine| Self::look(context, &machine.member)).collect()).await;
        let standing = |index: &usize| {
            let ip = joined[*index].member.ip();
            views[*index].as_ref().ok().map(|etcd| (etcd.members.len(), etcd.is_healthy_at(ip)))
        };
        let best = (0..joined.len()).rev().max_by_key(standing).ok_or_else(|| {
            Error::new(ErrorCode::Preflight, "No machine in the profile is a member of etcd.").about("etcd")
        })?;
        let (etcd, guide) = (views[best].clone()?, joined[best].member.clone());
        let strayed = |(Machine { member, facts, .. }, view): (&&Machine, &Result<Self>)| {
            // A first member that loses its data may start again as a cluster of one, even under the same cluster id.
            let how = if view.as_ref().is_ok_and(|own| !own.has(guide.ip())) {
                "runs an etcd of its own, apart from the cluster's"
            } else if !etcd.has(member.ip()) {
                "is no longer a member of etcd"
            } else if !facts.is("etcd-data") && !etcd.is_healthy_at(member.ip()) {
                "has lost etcd's data"
            } else {
                return None;
            };
            Some((member.address.clone(), how))
        };
        let astray = joined.iter().zip(&views).filter_map(strayed).collect();
        let position = |wanted: &dyn Fn(&Machine) -> bool| layout.machines.iter().position(wanted).unwrap_or(0);
        let (front, chosen) =
            (position(&|machine| machine.member == joined[0].member), position(&|machine| machine.member == guide));
        layout.machines.swap(front, chosen);
        Ok((etcd, astray))
    }

    pub fn is_healthy_at(&self, address: Ipv4Addr) -> bool {
        self.members.iter().any(|peer| peer.healthy && peer.is_at(address))
    }

    pub fn has(&self, address: Ipv4Addr) -> bool {
        self.members.iter().any(|peer| peer.is_at(address))
    }

    /// Refuses unless a majority is healthy now and after every single change.
    pub fn check(&self, change: &Reshuffle) -> Result<()> {
        let refuse = |cause: String| {
            let remedy = "Bring the members that are down back first; if a majority is lost for good, restore a backup. Nothing was changed.";
            Err(Error::new(ErrorCode::Preflight, cause).about("etcd").remedy(remedy))
        };
        let down = |voters: &[&Peer]| {
            voters.iter().filter(|peer| !peer.healthy).map(|peer| peer.host().to_owned()).collect::<Vec<_>>()
        };
        let has_quorum = |voters: &[&Peer]| down(voters).len() * 2 < voters.len();
        let mut voters: Vec<_> = self.members.iter().filter(|peer| !peer.learner).collect();
        if !has_quorum(&voters) {
            return refuse(format!(
                "It has lost its quorum: fewer than {} of its {} members are up.",
                voters.len() / 2 + 1,
                voters.len()
            ));
        }
        let mut leaving = change.first_out.iter().collect::<Vec<_>>();
        // With all members healthy, as a join needs them, no later removal can cost the quorum.
        leaving.extend(change.last_out.iter().filter(|_| change.joining == 0));
        for address in leaving {
            voters.retain(|peer| !peer.is_at(*address));
            if !has_quorum(&voters) {
                return refuse(format!(
                    "Removing {address} would lose the quorum, because {} is down.",
                    down(&voters).join(", ")
                ));
            }
        }
        match down(&voters).first().filter(|_| change.joining > 0) {
            Some(host) => refuse(format!("No member can join while the one at {host} is down.")),
            None => Ok(()),
        }
    }
}
