//! VPCs, whose ranges may overlap nowhere in a team, and whose first in a region is there for good.

use std::{collections::BTreeMap, net::Ipv4Addr};

use ipnet::Ipv4Net;
use serde::Deserialize;
use serde_json::json;
use slipway_model::{CloudNetwork, Error, ErrorCode, Result, Subnet};

use super::{
    api::{NAME, Team},
    parts::VPC,
};
use crate::{
    Found, Site,
    http::{Fault, Refusal},
};

/// DigitalOcean's own. The first spans the /16s that it keeps for its regions, which grow in number.
pub const RESERVED: [Ipv4Net; 4] = [
    Ipv4Net::new_assert(Ipv4Addr::new(10, 0, 0, 0), 10),
    Ipv4Net::new_assert(Ipv4Addr::new(10, 229, 0, 0), 16),
    Ipv4Net::new_assert(Ipv4Addr::new(10, 244, 0, 0), 15),
    Ipv4Net::new_assert(Ipv4Addr::new(10, 246, 0, 0), 24),
];
/// Clear of Docker's first bridges, and of the usual ranges for pods and services.
const FOR_DEFAULTS: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(172, 24, 0, 0), 13);

#[derive(Deserialize)]
pub struct Vpc {
    id: String,
    name: String,
    pub region: String,
    pub ip_range: Ipv4Net,
    #[serde(default)]
    default: bool,
}

#[derive(Deserialize)]
struct Member {
    urn: String,
}

impl Vpc {
    pub fn network(&self) -> CloudNetwork {
        let whole = Subnet { id: self.id.clone(), name: self.name.clone(), zone: None, range: self.ip_range };
        CloudNetwork { id: self.id.clone(), name: self.name.clone(), subnets: vec![whole] }
    }
}

/// Otherwise the site's VPC would become the default: it could never be deleted, and other people's Droplets would land
/// in it. DigitalOcean makes such a one itself for the first Droplet in a region, so this is the team's, and unmarked.
pub async fn ensure_default(team: &Team, site: &Site) -> Result<()> {
    let all: Vec<Vpc> = team.all(VPC, &[]).await?;
    if all.iter().any(|vpc| vpc.region == site.region) {
        return Ok(());
    }
    // DigitalOcean's own choice could fall within the site's range.
    let taken: Vec<_> = all.iter().map(|vpc| vpc.ip_range).chain([site.range]).collect();
    let is_free = |range: &Ipv4Net| !taken.iter().any(|other| other.contains(range) || range.contains(other));
    let range = FOR_DEFAULTS.subnets(20).ok().and_then(|mut ranges| ranges.find(is_free)).ok_or_else(|| {
        Error::new(ErrorCode::Cloud, format!("{} has no default VPC, and {FOR_DEFAULTS} is taken.", site.region))
            .remedy("Make a VPC in that region, and then resume.")
    })?;
    let body = json!({"name": format!("default-{}", site.region), "region": site.region, "ip_range": range});
    team.make::<Vpc>(VPC, &body).await.map(drop)
}

/// DigitalOcean answers both of these as it does a missing scope.
pub async fn check_removable(team: &Team, found: &Found, doing: &str) -> Result<()> {
    if team.one::<Vpc>(VPC, &found.id).await?.default {
        return Err(Error::new(
            ErrorCode::Cloud,
            "It has been made its region's default VPC, which cannot be deleted.",
        )
        .remedy("Make another VPC the default, or rename this one to keep it, and then resume."));
    }
    let members: Vec<Member> = team.paged(doing, &team.url_of(VPC, &[&found.id, "members"]), "members", &[]).await?;
    let urns: Vec<_> = members.iter().map(|member| &*member.urn).collect();
    match urns[..] {
        [] => Ok(()),
        _ => Err(Refusal::new(Fault::InUse, format!("it still has {}", urns.join(", "))).error(NAME, doing)),
    }
}

pub fn id<'a>(site: &'a Site, made: &'a BTreeMap<String, Found>) -> Result<&'a str> {
    let id = site.existing.as_ref().map(|network| &network.id).or(made.get(VPC.id).map(|vpc| &vpc.id));
    id.map(String::as_str).ok_or_else(|| Error::internal("The VPC has not been made yet."))
}
