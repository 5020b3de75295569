//! Servers. Their disk and their public address come and go with them.

use serde_json::{Value, json};
use slipway_model::Result;

use super::{
    api::{Project, number},
    listing::Resource,
    parts::{API_FIREWALL, FIREWALL, KEY, PLACEMENT, SERVER, network_id, settle},
};
use crate::{Found, Order, State, http::poll};

pub fn request(order: &Order<'_>) -> Result<Value> {
    let (site, machine) = (order.site, order.machine()?);
    let id_of = |key| number(&order.needs(key)?.id);
    let mut body = json!({
        "location": site.region,
        "server_type": machine.size.id,
        "image": machine.image.id,
        // Without a key, Hetzner sets a root password and sends it by e-mail.
        "ssh_keys": [order.needs(KEY.id)?.name],
        "user_data": order.first_boot()?,
        "public_net": {"enable_ipv4": true, "enable_ipv6": false},
    });
    let mut firewalls = vec![json!({"firewall": id_of(FIREWALL.id)?})];
    if machine.is_control_plane() {
        firewalls.push(json!({"firewall": id_of(API_FIREWALL)?}));
        body["placement_group"] = json!(id_of(PLACEMENT.id)?);
    }
    body["firewalls"] = json!(firewalls);
    match site.existing {
        // Only a later call can choose the subnet, and the first boot has to find the interface there.
        Some(_) => body["start_after_create"] = json!(false),
        None => body["networks"] = json!([network_id(site, order.made)?]),
    }
    Ok(body)
}

pub async fn complete(project: &Project, order: &Order<'_>, found: Found) -> Result<Found> {
    let (found, network) = (&found, network_id(order.site, order.made)?);
    if settle(project, order, found).await?.status.as_deref() == Some("off") {
        project.act(&format!("start {}", found.name), (SERVER, &found.id, "poweron"), None, order.progress).await?;
    }
    poll(&format!("{} to run", found.name), order.progress, || async move {
        let server: Resource = project.one(SERVER, &found.id).await?;
        let now = Found { private: server.address_in(network), ..server.found(SERVER, &found.cluster) };
        Ok((now.state == State::Ready && now.public.is_some() && now.private.is_some()).then_some(now))
    })
    .await
}
