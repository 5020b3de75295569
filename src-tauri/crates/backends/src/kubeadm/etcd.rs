//! etcd's members, and whether a change to them keeps the quorum.

use std::net::Ipv4Addr;

use serde::Deserialize;
use slipway_engine::StepContext;
use slipway_model::{Error, ErrorCode, Result};

use super::{
    layout::{Layout, Member},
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
    #[serde(rename = "peerURLs")]
    urls: Vec<String>,
    /// It is still copying the data, and has no vote.
    #[serde(default, rename = "isLearner")]
    learner: bool,
    #[serde(skip)]
    healthy: bool,
}

impl Peer {
    fn host(&self) -> &str {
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

fn script(function: &str) -> Script {
    Script::new(include_str!("scripts/etcd.sh")).then(function)
}

impl Etcd {
    /// As the control plane `through` sees it.
    pub async fn look(context: &Context, through: &Member) -> Result<Self> {
        let session = context.ssh.session(&through.address, &through.ssh).await?;
        Self::parse(&script("members").run(&session, &through.address, None).await?)
            .map_err(|error| error.about(&through.address))
    }

    pub fn parse(output: &str) -> Result<Self> {
        let (list, healthy) = output.split_once('\n').unwrap_or((output, ""));
        let mut etcd: Self = serde_json::from_str(list).map_err(|_| {
            Error::new(ErrorCode::Command, format!("Its etcd did not list its members: {list}")).transient()
        })?;
        for peer in &mut etcd.members {
            peer.healthy = healthy.lines().any(|url| url == format!("https://{}:{CLIENT_PORT}", peer.host()));
        }
        Ok(etcd)
    }

    /// A member that is not there counts as removed.
    pub async fn remove(context: &Context, through: &Member, address: Ipv4Addr, step: &StepContext) -> Result<()> {
        for peer in Self::look(context, through).await?.members.iter().filter(|peer| peer.is_at(address)) {
            let session = context.ssh.session(&through.address, &through.ssh).await?;
            script("remove_member").set("MEMBER", &peer.id).run(&session, &through.address, Some(step)).await?;
            step.log(&format!("Removed the etcd member at {address}."));
        }
        Ok(())
    }

    /// Asks each control plane that has joined, and makes one whose member is healthy the lead. The problems are the
    /// control planes that are in no etcd, or in another than the rest.
    pub async fn survey(context: &Context, layout: &mut Layout) -> (Result<Self>, Vec<Error>) {
        let joined: Vec<_> = layout
            .control_planes()
            .filter(|machine| machine.facts.is_member())
            .map(|machine| machine.member.clone())
            .collect();
        let views = concurrently(joined.iter().map(|member| Self::look(context, member)).collect()).await;
        let standing = |index: &usize| {
            let healthy = |etcd: &Self| etcd.members.iter().any(|peer| peer.healthy && peer.is_at(joined[*index].ip()));
            views[*index].as_ref().ok().map(|etcd| (etcd.members.len(), healthy(etcd)))
        };
        let best = (0..joined.len()).rev().max_by_key(standing).unwrap_or(0);
        let mut problems = Vec::new();
        if let Ok(etcd) = &views[best] {
            for (member, view) in joined.iter().zip(&views) {
                // A first member that loses its data starts again as a cluster of one, even under the same cluster id.
                let apart = view.as_ref().is_ok_and(|own| !own.has(joined[best].ip()));
                if apart || !etcd.has(member.ip()) {
                    let cause = if apart {
                        "It runs an etcd of its own, apart from the cluster's."
                    } else {
                        "It is no longer a member of etcd."
                    };
                    let remedy = "Run `sudo bash /etc/slipway/reset.sh` on it and apply again, and it rejoins.";
                    problems.push(Error::new(ErrorCode::Preflight, cause).about(&member.address).remedy(remedy));
                }
            }
        }
        layout.machines.swap(0, best);
        (views[best].clone(), problems)
    }

    pub fn has(&self, address: Ipv4Addr) -> bool {
        self.members.iter().any(|peer| peer.is_at(address))
    }

    /// Refuses unless a majority is healthy now and after every single change.
    pub fn check(&self, change: &Reshuffle) -> Result<()> {
        let refuse = |cause: String| {
            let remedy = "Bring the members that are down back first. Nothing was changed.";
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
            Some(host) => refuse(format!("No control plane can join while the member at {host} is down.")),
            None => Ok(()),
        }
    }
}
