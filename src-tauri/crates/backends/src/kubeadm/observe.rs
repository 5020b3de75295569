//! Looks at machines over SSH, all at once. Nothing here changes one.

use std::{
    collections::{HashMap, HashSet},
    net::IpAddr,
    time::Duration,
};

use futures::{StreamExt, stream};
use slipway_model::{profile::is_domain, *};
use slipway_ssh::Session;
use slipway_store::now;

use super::{
    facts::{self, Facts},
    layout::{Machine, Member, Ranges, Resolved},
    machine::node_labels,
    network::PodNetwork,
    preflight::{Findings, Purpose, finding},
    script::Script,
    settled::{Description, cluster_named},
    supply,
};
use crate::Context;

const AT_ONCE: usize = 128;
const DEADLINE: Duration = Duration::from_secs(30);

pub async fn concurrently<T>(work: Vec<impl Future<Output = T>>) -> Vec<T> {
    let mut results: Vec<_> = stream::iter(work.into_iter().enumerate().map(numbered).collect::<Vec<_>>())
        .buffer_unordered(AT_ONCE)
        .collect()
        .await;
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

async fn numbered<T>((index, work): (usize, impl Future<Output = T>)) -> (usize, T) {
    (index, work.await)
}

pub async fn in_time<T>(address: &str, look: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(DEADLINE, look).await.map_err(|_| {
        Error::new(ErrorCode::Timeout, format!("It did not answer a look at its state in {} s.", DEADLINE.as_secs()))
            .about(address)
            .remedy("Check its load, and look for a mount that hangs.")
    })?
}

pub async fn look(context: &Context, address: &str, ssh: &SshSettings) -> Result<(Session, Facts)> {
    let session = context.ssh.session(address, ssh).await?;
    let asked = now();
    let output = in_time(address, session.run(&facts::script(), &|_| {})).await?;
    if output.status != 0 {
        let cause = format!("Its state could not be read: {}", output.stderr.lines().last().unwrap_or("no message"));
        return Err(finding(address, cause, "Use a Linux machine of the Debian or RHEL family."));
    }
    Ok((session, Facts::parse(&output.stdout, asked, now())))
}

/// The release that the record has, unless the profile now asks for another.
pub async fn wanted_version(context: &Context, record: &ClusterRecord) -> Result<Version> {
    let request: Option<VersionRequest> = record.profile.kubernetes.as_deref().map(str::parse).transpose()?;
    match Resolved::of(record)?.map(|resolved| resolved.kubernetes) {
        Some(recorded) if request.is_none_or(|request| request.allows(recorded)) => Ok(recorded),
        _ => supply::release(context, supply::bundle_of(&record.profile)?.as_ref(), request).await,
    }
}

/// One for each of the profile's hosts, in its order.
pub type Looks = Vec<Result<(Session, Facts)>>;

pub async fn look_at_hosts(context: &Context, profile: &Profile) -> Looks {
    let settings: Vec<_> = profile.hosts().map(|(pool, host)| (host, profile.ssh_for(pool, host))).collect();
    concurrently(settings.iter().map(|(host, ssh)| look(context, &host.address, ssh)).collect()).await
}

/// Raises the questions and problems of the profile's own hosts, for a cluster whose other machines are yet to be made.
pub async fn check_hosts(context: &Context, record: &ClusterRecord) -> Result<()> {
    let looks = look_at_hosts(context, &record.profile).await;
    Error::all(survey(context, record, &Member::recorded(context, record)?, looks).await?.findings.problems)
}

/// Takes the hosts that do not answer at all out of `profile` and `looks`, and returns why each is.
pub fn drop_unreachable(profile: &mut Profile, looks: &mut Looks) -> Vec<(String, Error)> {
    let silence =
        |look: &Result<_>| look.as_ref().err().filter(|error: &&Error| error.code == ErrorCode::Unreachable).cloned();
    let silent =
        profile.hosts().zip(&*looks).filter_map(|((_, host), look)| Some((host.address.clone(), silence(look)?)));
    let silent: Vec<_> = silent.collect();
    let addresses: HashSet<_> = silent.iter().map(|(address, _)| address).collect();
    profile.pools.iter_mut().for_each(|pool| pool.hosts.retain(|host| !addresses.contains(&host.address)));
    looks.retain(|look| silence(look).is_none());
    silent
}

/// The profile's machines that could be looked at, and all that is wrong with any of them.
pub struct Survey {
    pub version: Option<Version>,
    pub network: PodNetwork,
    pub machines: Vec<Machine>,
    pub findings: Findings,
}

pub async fn survey(context: &Context, record: &ClusterRecord, ledger: &[Member], looks: Looks) -> Result<Survey> {
    let profile = &record.profile;
    let settings = profile.hosts().map(|(pool, host)| (pool, host, profile.ssh_for(pool, host)));
    let version = wanted_version(context, record).await;

    let mut findings = Findings::default();
    let version = version.map_err(|error| findings.problems.push(error)).ok();
    let (ranges, network) = (Ranges::of(profile)?, PodNetwork::wanted(record)?);
    let looks = profile.hosts().zip(looks).map(|((_, host), look)| with_modules(&host.address, look, &network));
    let looks = concurrently(looks.collect()).await;
    let recorded: HashMap<_, _> = ledger.iter().map(|member| (&member.address, member)).collect();
    // One of these may be in the profile after all, under a new address.
    let listed: HashSet<_> = profile.hosts().map(|(_, host)| &host.address).collect();
    let unlisted: Vec<_> = ledger.iter().filter(|member| !listed.contains(&member.address)).collect();
    let mut machines = Vec::new();
    for ((pool, host, ssh), look) in settings.zip(looks) {
        let machine = look.and_then(|(session, facts)| {
            let purpose = Purpose {
                address: &host.address,
                cluster_id: &record.id,
                role: pool.role,
                version,
                ranges: &ranges,
                network: &network,
            };
            findings.check_machine(&purpose, &facts);
            let moved = || {
                let same =
                    |old: &&Member| facts.cluster() == Some(&record.id) && facts.interface_at(old.ip()).is_some();
                unlisted.iter().copied().find(same)
            };
            let recorded = recorded.get(&host.address).copied().or_else(moved);
            let described = Description::found(&facts).filter(|_| facts.cluster() == Some(&record.id));
            let former = described.map(|described| described.member(&host.address, &ssh)).or(recorded.cloned());
            let member = member(host, pool.role, ssh, &session, &facts, former.as_ref())?;
            let taints = pool.taints.iter().flatten().map(|text| text.parse()).collect::<Result<_>>()?;
            Ok(Machine {
                member,
                labels: node_labels(record, pool, host),
                made: host.made.clone(),
                taints,
                max_pods: pool.max_pods,
                facts,
                recorded: recorded.cloned(),
                former,
                unjoin: None,
            })
        });
        match machine {
            Ok(machine) => machines.push(machine),
            Err(error) => findings.problems.push(error),
        }
    }
    findings.check_together(&machines);
    Ok(Survey { version, network, machines, findings })
}

/// A look of its own, since an adopted cluster's network is known only from the first.
async fn with_modules(address: &str, look: Result<(Session, Facts)>, network: &PodNetwork) -> Result<(Session, Facts)> {
    let (session, mut facts) = look?;
    if !network.modules.is_empty() && !facts.is_member() {
        let script = Script::new(include_str!("scripts/modules.sh")).set("MODULES", network.modules.join(" "));
        facts.add(&in_time(address, script.run(&session, address, None)).await?);
    }
    Ok((session, facts))
}

/// What the profile leaves open is as it was before, and is looked up only for a new machine.
fn member(
    host: &Host,
    role: Role,
    ssh: SshSettings,
    session: &Session,
    facts: &Facts,
    recorded: Option<&Member>,
) -> Result<Member> {
    // A machine that was reinstalled comes back as the same node, though perhaps with other interfaces.
    let name = host.name.clone().or(recorded.map(|member| member.node.clone()));
    let recorded = recorded.filter(|_| facts.mark("begun").is_some() || facts.is_etcd_member());
    let chosen = host.internal.as_ref().and_then(|text| text.parse().ok()).or(recorded.map(Member::ip));
    let interface = match chosen {
        Some(address) => facts.interface_at(address),
        None => facts.cluster_interface(session.endpoints().map(|ends| ends.server)),
    };
    let internal = interface.map(|interface| interface.address).ok_or_else(|| {
        let own: Vec<_> = facts.interfaces().iter().map(|interface| interface.address.addr().to_string()).collect();
        let cause = chosen.map_or("It has no IPv4 address for cluster traffic.".into(), |address| {
            format!("It does not have the address {address}.")
        });
        finding(&host.address, cause, format!("Set `internal` to one of its IPv4 addresses: {}.", own.join(", ")))
    })?;
    let dialled = session.host_name().to_lowercase();
    let external =
        if dialled.parse::<IpAddr>().is_ok() || is_domain(&dialled) { dialled } else { internal.addr().to_string() };
    Ok(Member {
        address: host.address.clone(),
        ssh,
        role,
        node: name.unwrap_or_else(|| facts.one("hostname").to_lowercase()),
        internal,
        external: recorded.map_or(external, |member| member.external.clone()),
    })
}

/// One machine of a draft, whose other parts may still be wrong.
pub async fn probe(context: &Context, record: &ClusterRecord, address: &str) -> Result<MachineReport> {
    let profile = &record.profile;
    let (pool, host) = profile
        .hosts()
        .find(|(_, host)| host.address == address)
        .ok_or_else(|| Error::bad_input("The profile does not list this machine.").about(address))?;
    let ssh = profile.ssh_for(pool, host);
    let mut report =
        MachineReport { address: address.into(), host_key: None, system: None, problems: vec![], warnings: vec![] };
    let network = PodNetwork::wanted(record).unwrap_or_else(|_| PodNetwork::routed());
    let (session, facts) = match with_modules(address, look(context, address, &ssh).await, &network).await {
        Ok(seen) => seen,
        Err(error) => {
            if let Some(Question::HostKey(key)) = error.question.as_deref() {
                report.host_key = Some(key.clone());
            }
            return Ok(MachineReport { problems: error.into_parts(), ..report });
        }
    };
    let version = wanted_version(context, record).await.ok();
    let ranges = Ranges::of(profile).or_else(|_| Ranges::of(&Profile::default()))?;
    let mut findings = Findings::default();
    let adoptable = cluster_named(&profile.name, &facts).filter(|_| record.resolved.is_null());
    let cluster_id = adoptable.unwrap_or(&record.id);
    let purpose = Purpose { address, cluster_id, role: pool.role, version, ranges: &ranges, network: &network };
    findings.check_machine(&purpose, &facts);
    findings.problems.extend(member(host, pool.role, ssh, &session, &facts, None).err());
    let Findings { problems, warnings } = findings;
    Ok(MachineReport {
        host_key: Some(session.host_key().clone()),
        system: Some(facts.system()),
        problems,
        warnings,
        ..report
    })
}
