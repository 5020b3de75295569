//! A regional passthrough balancer for the API. Clients keep their addresses, so the machines' firewall filters them.
//!
//! Its backends are endpoint groups: a machine can be in only one balanced instance group, which the controller needs.

use std::collections::{BTreeMap, BTreeSet};

use reqwest::Method;
use serde_json::{Value, json};
use slipway_model::{Error, Result};

use super::{
    client::{Project, last},
    kinds::{ADDRESS, BACKEND_SERVICE, ENDPOINT_GROUP, FORWARDING_RULE, HEALTH_CHECK, INSTANCE},
};
use crate::{API_PORT, Found, Order, Part, Progress, Site};

const GROUP_IN: &str = "endpoint-group-";

pub fn parts(site: &Site) -> Vec<Part> {
    if !site.balancer {
        return Vec::new();
    }
    let part = |kind: crate::Kind, summary: &str| Part::new(kind, kind.id, site.name("api"), summary);
    let group = |zone: &String| {
        let (name, summary) = (site.name(&format!("api-{zone}")), format!("an endpoint group in {zone}"));
        Part::new(ENDPOINT_GROUP, format!("{GROUP_IN}{zone}"), name, summary)
    };
    let mut parts = vec![part(HEALTH_CHECK, "a health check for the API")];
    parts.extend(site.zones.iter().map(group));
    parts.extend([
        part(BACKEND_SERVICE, "a backend service for the control planes").set_to(site.zones.join(",")),
        part(ADDRESS, "a static address for the API"),
        part(FORWARDING_RULE, "a passthrough load balancer for the API"),
    ]);
    parts
}

pub fn group_zone(part: &Part) -> &str {
    part.key.trim_start_matches(GROUP_IN)
}

fn group<'a>(made: &'a BTreeMap<String, Found>, zone: &str) -> Result<&'a Found> {
    made.get(&format!("{GROUP_IN}{zone}")).ok_or_else(|| Error::internal(format!("{zone} has no endpoint group yet.")))
}

impl Project {
    pub fn balancer_body(&self, order: &Order<'_>) -> Result<Value> {
        let link = |kind: crate::Kind| order.needs(kind.id).map(|found| self.link(&found.id));
        Ok(match order.part.kind {
            HEALTH_CHECK => json!({
                "type": "HTTPS",
                "httpsHealthCheck": {"port": API_PORT, "requestPath": "/readyz"},
                "checkIntervalSec": 5,
                "timeoutSec": 5,
                "healthyThreshold": 2,
                "unhealthyThreshold": 2,
            }),
            ENDPOINT_GROUP => {
                let (network, subnet) = self.home(order)?;
                json!({"networkEndpointType": "GCE_VM_IP", "network": network, "subnetwork": subnet})
            }
            BACKEND_SERVICE => json!({
                "loadBalancingScheme": "EXTERNAL",
                "protocol": "TCP",
                "healthChecks": [link(HEALTH_CHECK)?],
                "backends": self.backends(order)?,
            }),
            // The address and the rule must be of one tier, whatever the project's default is.
            ADDRESS => json!({"addressType": "EXTERNAL", "networkTier": "PREMIUM"}),
            FORWARDING_RULE => json!({
                "loadBalancingScheme": "EXTERNAL",
                "networkTier": "PREMIUM",
                "IPAddress": link(ADDRESS)?,
                "IPProtocol": "TCP",
                "ports": [API_PORT.to_string()],
                "backendService": link(BACKEND_SERVICE)?,
            }),
            other => return Err(Error::internal(format!("Slipway makes no {} by itself.", other.noun))),
        })
    }

    fn backends(&self, order: &Order<'_>) -> Result<Vec<Value>> {
        let backend = |group: &Found| json!({"group": self.link(&group.id), "balancingMode": "CONNECTION"});
        order.site.zones.iter().map(|zone| group(order.made, zone).map(backend)).collect()
    }

    /// Takes in the groups of zones that were added.
    pub async fn correct_backends(&self, order: &Order<'_>, found: &Found, now: &Value) -> Result<()> {
        let groups = |backends: &[Value]| -> BTreeSet<String> {
            backends.iter().filter_map(|backend| backend["group"].as_str()).map(|link| last(link).into()).collect()
        };
        let wanted = self.backends(order)?;
        if groups(&wanted) == groups(now["backends"].as_array().map_or(&[], Vec::as_slice)) {
            return Ok(());
        }
        let body = json!({"backends": wanted, "fingerprint": now["fingerprint"]});
        self.change("change the balancer's zones", Method::PATCH, &found.id, Some(&body), order.progress).await
    }

    pub async fn aim_at(
        &self,
        site: &Site,
        made: &BTreeMap<String, Found>,
        machines: &[BTreeMap<String, Found>],
        progress: Progress<'_>,
    ) -> Result<()> {
        let instances: Vec<_> =
            machines.iter().flat_map(BTreeMap::values).filter(|it| it.kind == INSTANCE.id).collect();
        let (mut attach, mut detach) = (Vec::new(), Vec::new());
        for zone in &site.zones {
            let group = &group(made, zone)?.id;
            let here = instances.iter().filter(|instance| instance.zone.as_ref() == Some(zone));
            let wanted: BTreeSet<_> = here.map(|instance| instance.name.clone()).collect();
            let members = self.members(group).await?;
            attach.push((format!("{group}/attachNetworkEndpoints"), &wanted - &members));
            detach.push((format!("{group}/detachNetworkEndpoints"), &members - &wanted));
        }
        // New machines go in first, so that the balancer is never empty in between.
        for (path, names) in attach.into_iter().chain(detach).filter(|(_, names)| !names.is_empty()) {
            let endpoints: Vec<_> = names.iter().map(|name| json!({"instance": name})).collect();
            let body = json!({"networkEndpoints": endpoints});
            self.change("change the balancer's machines", Method::POST, &path, Some(&body), progress).await?;
        }
        Ok(())
    }

    async fn members(&self, group: &str) -> Result<BTreeSet<String>> {
        let (url, body) = (self.url(&format!("{group}/listNetworkEndpoints")), json!({"healthStatus": "SKIP"}));
        let listed: Vec<Value> = self.all("list the balancer's machines", url, Some(&body)).await?;
        Ok(listed
            .iter()
            .filter_map(|each| each["networkEndpoint"]["instance"].as_str())
            .map(last)
            .map(Into::into)
            .collect())
    }
}
