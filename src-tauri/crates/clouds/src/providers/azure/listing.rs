//! Finds what carries a cluster's mark: first the groups, and then each kind within them.

use std::collections::BTreeMap;

use slipway_model::{Error, ErrorCode, Result};
use tokio::sync::Semaphore;

use super::{
    arm::{AUTHORIZATION, Arm, COMPUTE, with},
    marks::Marks,
    parts::{self, API, type_of},
    removing,
    resource::{Resource, group_of},
};
use crate::{Found, Kind, State};

/// Lists are what Azure's services throttle first.
const LISTS_AT_ONCE: usize = 3;

pub struct Lister {
    marks: Marks,
    turns: Semaphore,
}

impl Lister {
    pub fn new() -> Self {
        Self { marks: Marks::default(), turns: Semaphore::new(LISTS_AT_ONCE) }
    }

    pub async fn list(&self, arm: &Arm, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        let listed = match kind {
            parts::GROUP => self.groups(arm, region, cluster).await,
            parts::ROLE => roles(arm, region).await,
            _ => self.in_groups(arm, region, kind, cluster).await,
        };
        let is_optional = matches!(kind, parts::IDENTITY | parts::ROLE | parts::BALANCER);
        match listed {
            Err(error) if is_optional && error.code == ErrorCode::Forbidden => Ok(Vec::new()),
            listed => Ok(listed?.into_iter().filter(|found| cluster.is_none_or(|id| found.cluster == id)).collect()),
        }
    }

    /// A group that holds nothing but volumes stays with them. Only a search shows it, or no deletion could end.
    async fn groups(&self, arm: &Arm, region: &str, cluster: Option<&str>) -> Result<Vec<Found>> {
        let mut all = Vec::new();
        for group in self.marks.groups(arm, region, cluster).await? {
            let Some(mark) = group.mark() else { continue };
            let by_cluster = removing::occupant(arm, &group.id).await?.is_some_and(|last| last.is_volume());
            if !by_cluster || cluster.is_none() {
                all.push(Found { by_cluster, ..group.found(parts::GROUP, mark) });
            }
        }
        Ok(all)
    }

    async fn in_groups(&self, arm: &Arm, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        let marked = self.marks.groups(arm, region, cluster).await?;
        let mut groups: BTreeMap<_, _> = marked.iter().map(|group| (group_of(&group.id), group.mark())).collect();
        // A group whose tags were replaced must not hide machines that still cost money.
        if cluster.is_none() || groups.is_empty() {
            for resource in self.marks.resources(arm, region, cluster).await? {
                groups.entry(group_of(&resource.id)).or_default();
            }
        }
        let mut all = Vec::new();
        for (group, owner) in groups {
            let _turn = self.turns.acquire().await.map_err(Error::internal)?;
            let listed = arm.in_group(&group, type_of(kind)).await?;
            let own = listed.into_iter().filter(|each| each.is_in(region));
            let mut own: Vec<_> = own.filter_map(|each| Some((recognise(&each, kind, owner)?, each))).collect();
            if kind == parts::MACHINE && !own.is_empty() {
                describe_machines(arm, &group, &mut own).await?;
            }
            all.extend(own.into_iter().map(|(found, _)| found));
        }
        Ok(all)
    }
}

/// Of the whole subscription, since one may be on the user's subnet, and outlives its identity.
async fn roles(arm: &Arm, region: &str) -> Result<Vec<Found>> {
    let url = arm.in_subscription(&["providers", "Microsoft.Authorization", "roleAssignments"], AUTHORIZATION).await?;
    let all: Vec<Resource> = arm.list("list role assignments", url).await?;
    let marked = all.iter().filter_map(|role| Some(role.found(parts::ROLE, role.mark()?)));
    Ok(marked.filter(|role| role.name.rsplit('-').next() == Some(region)).collect())
}

/// `owner` is the cluster whose mark the group carries.
fn recognise(resource: &Resource, kind: Kind, owner: Option<&str>) -> Option<Found> {
    let cluster = resource.mark().or(owner.filter(|owner| resource.is_made_by_cluster(kind, owner)))?;
    let found = resource.found(kind, cluster);
    let is_for_a_balancer = found.by_cluster || found.name.rsplit('-').next() == Some(API);
    match kind {
        parts::ADDRESS if is_for_a_balancer => None,
        parts::BALANCER_ADDRESS if !is_for_a_balancer => None,
        _ => Some(found),
    }
}

async fn describe_machines(arm: &Arm, group: &str, machines: &mut [(Found, Resource)]) -> Result<()> {
    // A group's own list cannot say which are running.
    let url = arm.in_subscription(&["providers", "Microsoft.Compute", "virtualMachines"], COMPUTE).await?;
    let views: Vec<Resource> = arm.list("see which machines are running", with(url, "statusOnly", "true")).await?;
    let interfaces = arm.in_group(group, type_of(parts::INTERFACE)).await?;
    let addresses = arm.in_group(group, type_of(parts::ADDRESS)).await?;
    for (found, machine) in machines {
        add_addresses(found, machine, &interfaces, &addresses);
        if found.state == State::Ready && views.iter().any(|view| view.is(&machine.id) && is_off(view)) {
            found.state = State::Stopped;
        }
    }
    Ok(())
}

fn is_off(machine: &Resource) -> bool {
    let statuses = machine.properties["instanceView"]["statuses"].as_array().into_iter().flatten();
    let mut power = statuses.filter_map(|status| status["code"].as_str()?.strip_prefix("PowerState/"));
    power.any(|state| matches!(state, "stopping" | "stopped" | "deallocating" | "deallocated"))
}

pub fn add_addresses(found: &mut Found, machine: &Resource, interfaces: &[Resource], addresses: &[Resource]) {
    fn among<'a>(all: &'a [Resource], id: Option<&str>) -> Option<&'a Resource> {
        all.iter().find(|each| id.is_some_and(|id| each.is(id)))
    }
    let Some(interface) = among(interfaces, machine.property("/networkProfile/networkInterfaces/0/id")) else { return };
    let setting = |name| interface.property(&format!("/ipConfigurations/0/properties/{name}"));
    found.private = setting("privateIPAddress").and_then(|text| text.parse().ok());
    found.public =
        among(addresses, setting("publicIPAddress/id")).and_then(|it| it.property("/ipAddress")).map(Into::into);
}
