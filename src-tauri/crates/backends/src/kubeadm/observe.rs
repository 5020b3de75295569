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
    layout::{Machine, Member, Ranges, Resolved, node_labels},
    preflight::{Findings, Purpose, finding},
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
    let output = in_time(address, session.run(facts::SCRIPT, &|_| {})).await?;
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
        _ => context.releases.resolve(request).await,
    }
}

/// The profile's machines that could be looked at, and all that is wrong with any of them.
pub struct Survey {
    pub version: Option<Version>,
    pub machines: Vec<Machine>,
    pub findings: Findings,
}

pub async fn survey(context: &Context, record: &ClusterRecord, ledger: &[Member]) -> Result<Survey> {
    let profile = &record.profile;
    let settings: Vec<_> = profile.hosts().map(|(pool, host)| (pool, host, profile.ssh_for(pool, host))).collect();
    let looks = settings.iter().map(|(_, host, ssh)| look(context, &host.address, ssh)).collect();
    let (version, looks) = tokio::join!(wanted_version(context, record), concurrently(looks));

    let mut findings = Findings::default();
    let version = version.map_err(|error| findings.problems.push(error)).ok();
    let ranges = Ranges::of(profile)?;
    let recorded: HashMap<_, _> = ledger.iter().map(|member| (&member.address, member)).collect();
    // One of these may be in the profile after all, under a new address.
    let listed: HashSet<_> = profile.hosts().map(|(_, host)| &host.address).collect();
    let unlisted: Vec<_> = ledger.iter().filter(|member| !listed.contains(&member.address)).collect();
    let mut machines = Vec::new();
    for ((pool, host, ssh), look) in settings.into_iter().zip(looks) {
        let machine = look.and_then(|(session, facts)| {
            let purpose =
                Purpose { address: &host.address, cluster_id: &record.id, role: pool.role, version, ranges: &ranges };
            findings.check_machine(&purpose, &facts);
            let moved = || {
                let same =
                    |old: &&Member| facts.cluster() == Some(&record.id) && facts.interface_at(old.ip()).is_some();
                unlisted.iter().copied().find(same)
            };
            let recorded = recorded.get(&host.address).copied().or_else(moved);
            let member = member(host, pool.role, ssh, &session, &facts, recorded)?;
            let taints = pool.taints.iter().flatten().map(|text| text.parse()).collect::<Result<_>>()?;
            Ok(Machine {
                member,
                labels: node_labels(record, pool),
                taints,
                max_pods: pool.max_pods,
                facts,
                recorded: recorded.cloned(),
            })
        });
        match machine {
            Ok(machine) => machines.push(machine),
            Err(error) => findings.problems.push(error),
        }
    }
    findings.check_together(&machines);
    Ok(Survey { version, machines, findings })
}

/// What the profile leaves open is taken from the ledger, and only for a new machine from the machine itself.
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
    let recorded = recorded.filter(|_| facts.mark("begun").is_some());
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
    let (session, facts) = match look(context, address, &ssh).await {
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
    findings
        .check_machine(&Purpose { address, cluster_id: &record.id, role: pool.role, version, ranges: &ranges }, &facts);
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
