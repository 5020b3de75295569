//! Droplets. Their disk and their public address come and go with them.

use std::{net::Ipv4Addr, time::Duration};

use reqwest::Method;
use serde::Deserialize;
use serde_json::json;
use slipway_model::{Error, ErrorCode, Result};
use tokio::time::Instant;

use super::{
    api::{NAME, Slug, Team, number},
    marks,
    parts::{DROPLET, KEY},
    removal, vpc,
};
use crate::{
    Found, Order, State,
    http::{Fault, Refusal, gone_is_none, poll},
};

/// How long a Droplet that was accepted may still be "not found".
const APPEARS_IN: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
struct Droplet {
    id: u64,
    name: String,
    status: String,
    region: Slug,
    tags: Option<Vec<String>>,
    networks: Networks,
}

#[derive(Deserialize)]
struct Networks {
    v4: Option<Vec<Address>>,
}

#[derive(Deserialize)]
struct Address {
    ip_address: Ipv4Addr,
    r#type: String,
}

#[derive(Deserialize)]
struct Action {
    r#type: String,
    status: String,
}

pub async fn marked(team: &Team, region: &str, cluster: Option<&str>) -> Result<Vec<Found>> {
    let tag = cluster.map(|id| marks::site_tag(id, region));
    let filter = tag.as_deref().map(|tag| ("tag_name", tag));
    let all: Vec<Droplet> = team.all(DROPLET, filter.as_slice()).await?;
    let here = all.iter().filter(|droplet| droplet.region.slug == region);
    Ok(here.filter_map(|droplet| Some(droplet.found(droplet.cluster()?))).collect())
}

pub async fn create(team: &Team, order: &Order<'_>) -> Result<Found> {
    let (site, machine) = (order.site, order.machine()?);
    // DigitalOcean would take a name twice, and an earlier attempt's Droplet may not have its tags yet.
    let namesakes: Vec<Droplet> = team.all(DROPLET, &[("name", &machine.name)]).await?;
    if let Some(own) = namesakes.iter().find(|droplet| droplet.cluster() == Some(&site.cluster_id)) {
        return Ok(own.found(&site.cluster_id));
    }
    if let Some(other) = namesakes.first() {
        let refusal = Refusal::new(Fault::Taken, format!("Droplet {} has it, without the cluster's tag", other.id));
        let error = refusal.error(NAME, &format!("make the Droplet {}", machine.name));
        return Err(if other.status == "new" { error.transient() } else { error });
    }
    let mut tags = vec![marks::site_tag(&site.cluster_id, &site.region)];
    tags.extend(machine.is_control_plane().then(|| marks::control_plane_tag(site)));
    let body = json!({
        "name": machine.name,
        "region": site.region,
        "size": machine.size.id,
        "image": number(&machine.image.id)?,
        "vpc_uuid": vpc::id(site, order.made)?,
        "tags": tags,
        // Without a key, DigitalOcean sets a root password and sends it by e-mail.
        "ssh_keys": [number(&order.needs(KEY.id)?.id)?],
        "user_data": order.first_boot()?,
        // Its installer would hold the package manager's lock, and the firewall keeps the web console out anyway.
        "with_droplet_agent": false,
    });
    Ok(team.make::<Droplet>(DROPLET, &body).await?.found(&site.cluster_id))
}

pub async fn complete(team: &Team, order: &Order<'_>, found: Found) -> Result<Found> {
    let (found, progress) = (&found, order.progress);
    if found.state == State::Pending && !was_made(team, order, found).await? {
        removal::remove(team, &order.site.region, found, progress).await?;
        return Err(Error::new(ErrorCode::Cloud, format!("{NAME} accepted {}, but failed to make it.", found.name))
            .remedy("It gives no reason. Resume, or choose another size or region."));
    }
    if found.state == State::Stopped {
        let url = team.url_of(DROPLET, &[&found.id, "actions"]);
        team.change(&format!("start {}", found.name), Method::POST, url, &json!({"type": "power_on"})).await?;
    }
    poll(&format!("{} to run", found.name), progress, || async move {
        let now = team.one::<Droplet>(DROPLET, &found.id).await?.found(&found.cluster);
        Ok((now.state == State::Ready && now.public.is_some() && now.private.is_some()).then_some(now))
    })
    .await
}

async fn was_made(team: &Team, order: &Order<'_>, found: &Found) -> Result<bool> {
    let (url, deadline) = (&team.url_of(DROPLET, &[&found.id, "actions"]), Instant::now() + APPEARS_IN);
    let doing = &format!("make the Droplet {}", found.name);
    poll(&format!("{NAME} to {doing}"), order.progress, || async move {
        let Some(actions) = gone_is_none(team.paged::<Action>(doing, url, "actions", &[]).await)? else {
            return Ok((Instant::now() > deadline).then_some(false));
        };
        Ok(match actions.iter().find(|action| action.r#type == "create").map(|action| &*action.status) {
            Some("in-progress") => None,
            Some(status) => Some(status != "errored"),
            None => (Instant::now() > deadline).then_some(true),
        })
    })
    .await
}

impl Droplet {
    fn cluster(&self) -> Option<&str> {
        self.tags.iter().flatten().find_map(|tag| marks::cluster_of(tag, &self.region.slug))
    }

    fn found(&self, cluster: &str) -> Found {
        let address = |side| self.networks.v4.iter().flatten().find(|each| each.r#type == side);
        let state = match &*self.status {
            "active" => State::Ready,
            "off" => State::Stopped,
            "archive" => State::Leaving,
            _ => State::Pending,
        };
        Found {
            state,
            public: address("public").map(|each| each.ip_address.to_string()),
            private: address("private").map(|each| each.ip_address),
            provider_id: Some(format!("digitalocean://{}", self.id)),
            ..Found::new(DROPLET, self.id, &self.name, cluster)
        }
    }
}
