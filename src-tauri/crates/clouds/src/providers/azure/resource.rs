//! What Resource Manager says of any resource, and whose it is.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::{operation::outcome, parts};
use crate::{Found, Kind, MARK, State, cluster_in_name};

/// Azure also says "Failed" of a machine in use whose last change failed. This tag keeps that one from being replaced.
pub const PROVISIONED: &str = "slipway-provisioned";
/// A key of [`Found::more`], for an identity.
pub const PRINCIPAL_ID: &str = "principalId";
pub const CLIENT_ID: &str = "clientId";

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    pub id: String,
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    pub location: Option<String>,
    pub tags: Option<BTreeMap<String, Option<String>>>,
    pub zones: Option<Vec<String>>,
    pub etag: Option<String>,
    /// The machine that a disk is attached to.
    pub managed_by: Option<String>,
    #[serde(default)]
    pub properties: Value,
}

impl Resource {
    /// Azure ignores the letter case of ids, and its services differ in it.
    pub fn is(&self, id: &str) -> bool {
        self.id.eq_ignore_ascii_case(id)
    }

    pub fn is_in(&self, region: &str) -> bool {
        self.location.as_ref().is_some_and(|own| own.replace(' ', "").eq_ignore_ascii_case(region))
    }

    pub fn tag(&self, key: &str) -> Option<&str> {
        self.tags.iter().flatten().find(|(own, _)| own.eq_ignore_ascii_case(key))?.1.as_deref()
    }

    /// By a JSON pointer.
    pub fn property(&self, pointer: &str) -> Option<&str> {
        self.properties.pointer(pointer)?.as_str()
    }

    pub fn provisioning(&self) -> &str {
        self.property("/provisioningState").unwrap_or("Succeeded")
    }

    /// A role assignment takes no tags, and its name is a GUID. Its description has Slipway's name for it.
    pub fn mark(&self) -> Option<&str> {
        self.tag(MARK).or_else(|| cluster_in_name(self.property("/description")?))
    }

    /// The CSI driver made it. That does not say for which cluster, but its group does.
    pub fn is_volume(&self) -> bool {
        let is_disk = self.type_name.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(parts::DISKS.name));
        is_disk && self.tag("k8s-azure-created-by").is_some()
    }

    pub fn is_made_by_cluster(&self, kind: Kind, cluster: &str) -> bool {
        match kind {
            parts::BALANCER => self.name.trim_end_matches("-internal") == cluster,
            parts::ADDRESS | parts::BALANCER_ADDRESS => self.tag("k8s-azure-cluster-name") == Some(cluster),
            _ => self.is_volume(),
        }
    }

    pub fn found(&self, kind: Kind, cluster: &str) -> Found {
        let name = self.property("/description").filter(|_| kind == parts::ROLE).unwrap_or(&self.name);
        let mut found = Found::new(kind, with_group_in_lower_case(&self.id), name, cluster);
        found.state = self.state(kind);
        found.by_cluster = self.is_made_by_cluster(kind, cluster);
        if let (Some(region), Some([number])) = (&self.location, self.zones.as_deref()) {
            found.zone = Some(zone_name(region, number));
        }
        match kind {
            parts::MACHINE => found.provider_id = Some(format!("azure://{}", found.id)),
            parts::DISK => found.goes_with_owner = !found.by_cluster && self.managed_by.is_some(),
            parts::BALANCER_ADDRESS => found.public = self.property("/ipAddress").map(Into::into),
            parts::IDENTITY => {
                let id = |key: &str| Some((key.to_owned(), self.properties[key].as_str()?.to_owned()));
                found.more = [PRINCIPAL_ID, CLIENT_ID].into_iter().filter_map(id).collect();
            }
            _ => {}
        }
        found
    }

    fn state(&self, kind: Kind) -> State {
        match outcome(self.provisioning()) {
            Some(true) => State::Ready,
            Some(false) if self.tag(PROVISIONED).is_some() => State::Ready,
            // Completing it writes it again, which is how Azure has it mended.
            Some(false) if kind == parts::FIREWALL => State::Pending,
            Some(false) => State::Failed,
            None if self.provisioning().eq_ignore_ascii_case("Deleting") => State::Leaving,
            None => State::Pending,
        }
    }
}

/// Azure numbers a region's zones. Its controller labels nodes with these names.
pub fn zone_name(region: &str, number: &str) -> String {
    format!("{}-{number}", region.to_lowercase())
}

pub fn zone_number(name: &str) -> &str {
    name.rsplit('-').next().unwrap_or(name)
}

/// `/subscriptions/…/resourceGroups/NAME`
pub fn group_of(id: &str) -> String {
    with_group_in_lower_case(id).split('/').take(5).collect::<Vec<_>>().join("/")
}

/// As the controller writes a node's provider id.
fn with_group_in_lower_case(id: &str) -> String {
    let mut segments: Vec<_> = id.split('/').map(str::to_owned).collect();
    if let [_, _, _, key, name, ..] = &mut segments[..]
        && key.eq_ignore_ascii_case("resourceGroups")
    {
        (*key, *name) = ("resourceGroups".into(), name.to_lowercase());
    }
    segments.join("/")
}
