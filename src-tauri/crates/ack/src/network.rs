//! The network of a new cluster, and holding the profile against that of one that exists.

use std::collections::BTreeSet;

use ipnet::Ipv4Net;
use slipway_backends::cloud::not_offered;
use slipway_clouds::alibaba::{Cluster, Vpc};
use slipway_model::*;

use crate::job::Job;

/// ACK's own default comes first. A VPC has ranges in one private block, so the others lie in the other two.
const SERVICE_BLOCKS: [&str; 3] = ["172.19.0.0/16", "192.168.0.0/16", "10.96.0.0/16"];

#[derive(Clone)]
pub(crate) enum Place {
    /// ACK makes a VPC, with a vSwitch in this zone and a NAT gateway.
    New {
        zone: String,
    },
    Existing {
        vpc: String,
        vswitches: Vec<String>,
    },
}

/// Returns it with the range for Services. `others` are the region's clusters.
pub(crate) async fn choose(job: &Job, others: &[Cluster]) -> Result<(Place, Ipv4Net)> {
    let asked = asked_services(&job.record.profile);
    let Some(vpc) = &job.settings.vpc else {
        let zones = job.client.zones(&job.region).await?;
        let zone = match &job.settings.zone {
            Some(zone) => zones.iter().find(|each| *each == zone),
            None => zones.first(),
        };
        let Some(zone) = zone.cloned() else {
            let given = job.settings.zone.as_deref().unwrap_or("any");
            return Err(not_offered("zone", given, zones.iter().map(String::as_str)).about("ack.zone"));
        };
        return Ok((Place::New { zone }, services(asked, &[])?));
    };
    let vswitches = job.settings.vswitches.clone().unwrap_or_default();
    let mut taken = ranges_of(&job.client.vpcs(&job.region).await?, vpc, &vswitches)?;
    let neighbours = others.iter().filter(|other| other.vpc.as_ref() == Some(vpc));
    taken.extend(neighbours.filter_map(|other| other.services.as_deref()?.parse::<Ipv4Net>().ok()));
    Ok((Place::Existing { vpc: vpc.clone(), vswitches }, services(asked, &taken)?))
}

fn asked_services(profile: &Profile) -> Option<Ipv4Net> {
    profile.network.as_ref()?.services.as_deref()?.parse().ok()
}

/// Those of the VPC, if it has all these vSwitches.
fn ranges_of(all: &[Vpc], id: &str, vswitches: &[String]) -> Result<Vec<Ipv4Net>> {
    let Some(vpc) = all.iter().find(|vpc| vpc.network.id == id) else {
        return Err(not_offered("VPC", id, all.iter().map(|vpc| vpc.network.id.as_str())).about("ack.vpc"));
    };
    let known: Vec<&str> = vpc.network.subnets.iter().map(|subnet| subnet.id.as_str()).collect();
    let strangers = vswitches.iter().enumerate().filter(|(_, id)| !known.contains(&id.as_str()));
    Error::all(strangers.map(|(index, id)| {
        not_offered("vSwitch", id, known.iter().copied()).about(format!("ack.vswitches[{index}]"))
    }))?;
    Ok(vpc.ranges.clone())
}

/// `taken` are the ranges of the VPC, and of the Services of the other clusters in it.
pub fn services(asked: Option<Ipv4Net>, taken: &[Ipv4Net]) -> Result<Ipv4Net> {
    let clash = |range: Ipv4Net| taken.iter().copied().find(|other| profile::overlap(range, *other));
    let blocks = SERVICE_BLOCKS.into_iter().filter_map(|block| block.parse::<Ipv4Net>().ok()?.subnets(20).ok());
    let free = blocks.flatten().find(|range| clash(*range).is_none());
    let cause = match (asked, free) {
        (Some(asked), _) => match clash(asked) {
            Some(other) => format!("{asked} overlaps {other}, which the VPC or another cluster in it has."),
            None => return Ok(asked),
        },
        (None, Some(free)) => return Ok(free),
        (None, None) => "The VPC and its clusters have all the ranges that Slipway would choose for Services.".into(),
    };
    let remedy = free.map_or("Give a private range that none of them has.".into(), |free| format!("{free} is free."));
    Err(Error::bad_input(cause).about("network.services").remedy(remedy))
}

/// What the profile says of the network must be so, since none of it can be changed.
pub(crate) fn ensure_as_asked(job: &Job, cluster: &Cluster) -> Result<()> {
    let listed = |ids: &[String]| {
        let ids: Vec<&str> = ids.iter().map(String::as_str).collect::<BTreeSet<_>>().into_iter().collect();
        (!ids.is_empty()).then(|| format!("[{}]", ids.join(", ")))
    };
    let (settings, services) = (&job.settings, asked_services(&job.record.profile));
    let keys = [
        ("ack.zone", settings.zone.clone(), cluster.zone.clone()),
        ("ack.vpc", settings.vpc.clone(), cluster.vpc.clone()),
        ("ack.vswitches", listed(settings.vswitches.as_deref().unwrap_or_default()), listed(&cluster.vswitches)),
        ("ack.privateEndpoint", Some(job.is_private().to_string()), cluster.is_private().map(|is| is.to_string())),
        ("network.services", services.map(|range| range.to_string()), cluster.services.clone()),
    ];
    Error::all(keys.into_iter().filter_map(|(key, asked, live)| {
        let (asked, live) = asked.zip(live).filter(|(asked, live)| asked != live)?;
        let cause =
            format!("The cluster has {live} here, not {asked}, and Slipway sets this only when it creates one.");
        Some(
            Error::new(ErrorCode::Unsupported, cause)
                .about(key)
                .remedy(format!("Write {live}, or make a new cluster.")),
        )
    }))
}
