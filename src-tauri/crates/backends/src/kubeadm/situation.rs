//! All that planning finds out about a cluster: its machines, its etcd and its API. Nothing here changes any of them.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use slipway_cluster::{Api, Identity, LiveNode};
use slipway_model::*;
use slipway_store::now;

use super::{
    access::{self, Gateway},
    certificates,
    departure::{self, Departure, Found},
    downloads, edits,
    etcd::Etcd,
    layout::{EtcdPlace, Layout, Machine, Member, Resolved},
    network::PodNetwork,
    observe::{Looks, Survey, look_at_hosts, survey},
    preflight::{Findings, finding},
    resolving::{first_choices, learn},
    settled::Settled,
    site::Link,
    strangers,
    supply::Supply,
    upgrade,
};
use crate::Context;

/// What the cluster's API says.
pub struct Live {
    pub nodes: HashMap<String, LiveNode>,
    /// `None` if no member answered.
    pub etcd: Option<Etcd>,
    pub has_dns: bool,
    pub nodes_read_nodes: bool,
    /// Nodes whose kubelet is waiting for a serving certificate that it may have.
    pub awaiting_certificate: HashSet<String>,
}

pub struct Situation {
    pub record: ClusterRecord,
    pub layout: Layout,
    pub findings: Findings,
    /// The ledger's machines that the profile no longer lists.
    pub dropped: Vec<Member>,
    pub departures: Vec<Departure>,
    pub live: Option<Live>,
    pub link: Link,
    /// The credential in `link` came from a control plane, as this computer has none or one that is running out.
    pub credential_is_new: bool,
}

/// For applying the record's profile. What cannot be done is refused.
pub async fn observe(context: &Context, record: ClusterRecord) -> Result<Situation> {
    // A network that is not on offer is refused before any machine is logged in to.
    PodNetwork::wanted(&record)?;
    let supply = Supply::of(context, &record.profile).await?;
    let looks = look_at_hosts(context, &record.profile).await;
    let last_restore = Resolved::of(&record)?.map_or(0, |own| own.generation);
    let (record, settled) = learn(context, record, &looks)?;
    let mut situation = Situation::lay_out(context, record, looks).await?;
    situation.layout.supply = supply;
    situation.refuse_unfinished_restore()?;
    situation.set_aside_the_outdated();
    situation.layout.hops = upgrade::hops(context, &mut situation.layout).await?;
    situation.findings.warnings.extend(certificates::warning(context, &situation.layout)?);
    let Some(settled) = settled else { return Ok(situation) };
    if situation.layout.has_begun() {
        Error::all(settled.refusals(&situation.record.profile)?)?;
    }

    let saved = context.saved_identity(&situation.record.id).await?;
    let has_api = saved.is_some() || situation.layout.nodes().iter().any(|machine| machine.facts.is_member());
    if situation.layout.lead().facts.is_member() {
        situation.look_inside(context, saved).await?;
    }
    situation.see_who_leaves(context).await?;
    let Situation { layout, departures, live, .. } = &situation;
    let is_silent = |each: &&Departure| each.found == Found::Unreachable && each.member.role != Role::Worker;
    if let Some(silent) = departures.iter().find(is_silent).filter(|_| last_restore > layout.resolved.generation) {
        let cause =
            "It does not answer, and may hold the restored cluster; the profile's machines missed that restore.";
        return Err(finding(&silent.member.address, cause, "Bring it back, or restore onto those machines."));
    }
    Error::all(edits::refused(&settled, departures, layout, has_api, live.as_ref())?)?;
    Ok(situation)
}

impl Situation {
    /// From the machines alone. It fails if one could not be looked at; other problems are kept for later.
    pub async fn lay_out(context: &Context, record: ClusterRecord, looks: Looks) -> Result<Self> {
        let ledger = Member::recorded(context, &record)?;
        let Survey { version, network, machines, findings } = survey(context, &record, &ledger, looks).await?;
        let Some(version) = version.filter(|_| machines.len() == record.profile.hosts().count()) else {
            return Err(Error::all(findings.problems)
                .err()
                .unwrap_or_else(|| Error::internal("A machine went unreported.")));
        };
        let mut resolved = match Resolved::of(&record)? {
            Some(resolved) => Resolved { kubernetes: version, network: network.plugin, ..resolved },
            None => first_choices(context, &record, version, network.plugin).await?,
        };
        let external = EtcdPlace::of(&record.profile).is_external();
        resolved.etcd = external.then(|| resolved.etcd.take().unwrap_or(downloads::ETCD.into()));
        let layout = Layout::new(&record, resolved, network, machines)?;
        let kept: HashSet<_> =
            layout.machines.iter().filter_map(|machine| Some(&machine.recorded.as_ref()?.address)).collect();
        let dropped = ledger.into_iter().filter(|member| !kept.contains(&member.address)).collect();
        let (departures, link) = (Vec::new(), Link::default());
        Ok(Self { record, layout, findings, dropped, departures, live: None, link, credential_is_new: false })
    }

    pub fn refuse_unfinished_restore(&self) -> Result<()> {
        match self.layout.machines.iter().find(|machine| machine.facts.mark("restoring").is_some()) {
            None => Ok(()),
            Some(machine) => Err(Error::new(ErrorCode::Conflict, "A restore has begun on it, and is not finished.")
                .about(&machine.member.address)
                .remedy("Resume that restore, or restore again.")),
        }
    }

    /// Machines that were away during a restore may even have a majority among themselves, so they get no say.
    fn set_aside_the_outdated(&mut self) {
        let Resolved { generation, kubernetes, .. } = self.layout.resolved;
        let missed =
            |machine: &Machine| Settled::on(&machine.facts).is_some_and(|own| own.resolved.generation < generation);
        let newest = self
            .layout
            .control_planes()
            .filter(|machine| !missed(machine))
            .filter_map(|machine| machine.facts.version())
            .max();
        for machine in self.layout.machines.iter_mut().filter(|machine| machine.has_joined()) {
            // A worker has no such record, and is out of date only if the restore undid an upgrade.
            let is_ahead = generation > 0 && newest.is_some() && machine.facts.version() > newest;
            if missed(machine) || is_ahead {
                let summary = "It was away during a restore: discard the cluster as it knew it, so that it can rejoin";
                machine.plan_to_unjoin(
                    machine.member.is_node(),
                    machine.facts.is_etcd_member(),
                    kubernetes,
                    summary.into(),
                );
            }
        }
        self.layout.sort();
    }

    pub async fn see_who_leaves(&mut self, context: &Context) -> Result<()> {
        let (layout, live) = (&self.layout, self.live.as_ref());
        self.departures = departure::observe(context, layout, self.dropped.clone(), live).await?;
        if let Some(live) = live {
            self.departures.extend(strangers::find(layout, &self.dropped, live, &mut self.findings));
        }
        let working = self.departures.iter().filter(|each| !each.is_lost());
        self.layout.leaving = working.map(|each| each.member.clone()).collect();
        Ok(())
    }

    /// Asks etcd and the API. That they do not answer is a warning here: most edits are then refused.
    async fn look_inside(&mut self, context: &Context, saved: Option<Identity>) -> Result<()> {
        let is_adopting = saved.is_none();
        let identity = self.freshest_identity(context, saved).await?;
        let deadline = Instant::now() + upgrade::patience(&self.layout);
        if Instant::now() < deadline {
            // etcd restarts too, and is not to be judged meanwhile.
            let gateway = Gateway::within(context, &self.layout, identity.clone());
            drop(ask_until(deadline, || gateway.connect()).await);
        }
        let etcd = match Etcd::survey(context, &mut self.layout).await {
            Ok((etcd, astray)) => {
                if etcd.is_empty {
                    let cause = "It has lost the cluster's data, and has started again with none.";
                    let empty = finding("etcd", cause, "Restore a backup.");
                    // Adopting it is the way to its scheduled backups.
                    self.findings.warnings.push(empty.clone());
                    return if is_adopting { Ok(()) } else { Err(empty) };
                }
                self.offer_rejoins(&etcd, astray);
                Some(etcd)
            }
            Err(error) => {
                self.findings.warnings.push(error);
                None
            }
        };
        let gateway = Gateway::within(context, &self.layout, identity.clone());
        self.link.identity = Some(identity);
        match ask_until(deadline, || observe_api(&gateway, &self.layout)).await {
            Ok((api, live)) => (self.link.api, self.live) = (Some(api), Some(Live { etcd, ..live })),
            Err(error) => self.findings.warnings.push(error),
        }
        Ok(())
    }

    async fn freshest_identity(&mut self, context: &Context, saved: Option<Identity>) -> Result<Identity> {
        let lead = self.layout.lead();
        let theirs = lead.facts.certificate("/etc/kubernetes/admin.conf").and_then(slipway_cluster::expiry_of);
        let is_outdated =
            |saved: &Identity| saved.expires_at() < Some(now() + EXPIRY_WARNING) && saved.expires_at() < theirs;
        if let Some(saved) = saved.filter(|saved| !is_outdated(saved)) {
            return Ok(saved);
        }
        self.credential_is_new = true;
        Identity::from_kubeconfig(&access::admin_kubeconfig(context, &lead.member).await?)
    }

    fn offer_rejoins(&mut self, etcd: &Etcd, astray: Vec<(String, &str)>) {
        let (external, release) = (self.layout.etcd.is_external(), self.layout.resolved.kubernetes);
        for machine in &mut self.layout.machines {
            let Member { address, node, .. } = machine.member.clone();
            if let Some((_, how)) = astray.iter().find(|(astray, _)| *astray == address) {
                let pods = if external { "" } else { ", and its pods," };
                let summary = format!("It {how}: discard what it has of etcd{pods} so that it can rejoin");
                machine.plan_to_unjoin(!external, external, release, summary);
            } else if etcd.has(machine.member.ip()) && machine.has_joined() && !etcd.is_healthy_at(machine.member.ip())
            {
                let remedy = format!(
                    "Look at its log. If its data is damaged: `slipway rotate {} --only {node}`.",
                    self.layout.name
                );
                self.findings.warnings.push(finding(&address, "Its member of etcd is not healthy.", remedy));
            }
        }
        self.layout.sort();
    }
}

async fn ask_until<T, Fut: Future<Output = Result<T>>>(deadline: Instant, ask: impl Fn() -> Fut) -> Result<T> {
    loop {
        match ask().await {
            Err(error) if error.transient && Instant::now() < deadline => {}
            answer => return answer,
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

async fn observe_api(gateway: &Gateway<'_>, layout: &Layout) -> Result<(Api, Live)> {
    let api = gateway.connect().await?;
    let (nodes, no_dns, nodes_read_nodes, requests) =
        tokio::try_join!(api.nodes(), api.why_no_dns(), api.nodes_read_nodes(), api.pending_serving_requests())?;
    let names = layout.machines.iter().map(|machine| layout.kubelet_names(&machine.member));
    let awaiting = names.filter(|names| requests.iter().any(|request| names.vouch_for(request)));
    let live = Live {
        awaiting_certificate: awaiting.map(|names| names.node).collect(),
        nodes: nodes.into_iter().map(|live| (live.node.name.clone(), live)).collect(),
        etcd: None,
        has_dns: no_dns.is_none(),
        nodes_read_nodes,
    };
    Ok((api, live))
}
