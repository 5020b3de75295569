//! A cluster's objects as they are now, and how far the controllers have got.

use std::collections::HashMap;

use serde_json::Value;
use slipway_cluster::{
    Api,
    rollout::{condition, holds},
};
use slipway_model::{Error, ErrorCode, Pool, Result, Role, Version};

use crate::{design::group_of, kinds::*};

/// Those that tell of progress.
pub const WATCHED: [Kind; 7] =
    [CLUSTER, OPENSTACK_CLUSTER, CONTROL_PLANE, DEPLOYMENT, MACHINE, OPENSTACK_MACHINE, OPENSTACK_SERVER];
const CLONED_FROM: &str = "cluster.x-k8s.io/cloned-from-name";
const PAUSED: &str = "cluster.x-k8s.io/paused";

#[derive(Default)]
pub struct Live(pub HashMap<Kind, Vec<Value>>);

#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub object: &'a Value,
    /// Its OpenStackMachine.
    server: Option<&'a Value>,
    /// The OpenStackServer of the same name.
    instance: Option<&'a Value>,
}

/// `what`, with the condition's message or reason on one line.
pub fn with_reason(what: &str, object: &Value, kind: &str) -> String {
    let text = |key: &str| condition(object, kind)?[key].as_str().filter(|text| !text.is_empty());
    match text("message").or_else(|| text("reason")) {
        Some(said) => {
            let words: Vec<_> = said.split_whitespace().filter(|word| *word != "*").collect();
            format!("{what} ({})", words.join(" "))
        }
        None => what.into(),
    }
}

impl Live {
    pub async fn read(api: &Api, namespace: &str, kinds: &[Kind]) -> Result<Self> {
        let mut live = Self::default();
        for kind in kinds {
            live.0.insert(*kind, api.objects(kind.api_version, kind.name, namespace, "").await?);
        }
        Ok(live)
    }

    pub fn all(&self, kind: Kind) -> &[Value] {
        self.0.get(&kind).map(Vec::as_slice).unwrap_or_default()
    }

    pub fn get(&self, kind: Kind, name: &str) -> Option<&Value> {
        self.all(kind).iter().find(|object| name_of(object) == name)
    }

    /// `stage` is `infrastructureProvisioned` or `controlPlaneInitialized`.
    pub fn has_reached(&self, stem: &str, stage: &str) -> bool {
        self.get(CLUSTER, stem).is_some_and(|cluster| cluster["status"]["initialization"][stage] == true)
    }

    /// The controllers then neither build nor delete anything.
    pub fn check_not_paused(&self, stem: &str) -> Result<()> {
        let is_paused = |cluster: &Value| {
            cluster["spec"]["paused"] == true || cluster["metadata"]["annotations"][PAUSED].is_string()
        };
        if !self.get(CLUSTER, stem).is_some_and(is_paused) {
            return Ok(());
        }
        Err(Error::new(ErrorCode::Conflict, "It is paused in the management cluster.")
            .about(CLUSTER.named("", stem))
            .remedy(format!("Take `spec.paused` and the annotation {PAUSED} off it there.")))
    }

    pub fn group(&self, stem: &str, pool: &Pool) -> Option<&Value> {
        let (kind, name) = group_of(stem, pool);
        self.get(kind, &name)
    }

    /// Oldest first.
    pub fn machines(&self) -> Vec<Machine<'_>> {
        let by_name = |kind| self.all(kind).iter().map(|each| (name_of(each), each)).collect::<HashMap<_, _>>();
        let (servers, instances) = (by_name(OPENSTACK_MACHINE), by_name(OPENSTACK_SERVER));
        let machines = self.all(MACHINE).iter().map(|object| {
            let name = object["spec"]["infrastructureRef"]["name"].as_str().unwrap_or_default();
            Machine { object, server: servers.get(name).copied(), instance: instances.get(name).copied() }
        });
        let mut machines: Vec<_> = machines.collect();
        machines.sort_by_key(|machine| (machine.object["metadata"]["creationTimestamp"].as_str(), machine.name()));
        machines
    }

    pub fn machines_of(&self, stem: &str, pool: &Pool) -> Vec<Machine<'_>> {
        let (mut machines, (_, group)) = (self.machines(), group_of(stem, pool));
        machines.retain(|machine| match pool.role {
            Role::ControlPlane => machine.is_control_plane(),
            _ => label(machine.object, DEPLOYMENT_LABEL) == Some(group.as_str()),
        });
        machines
    }

    /// Completes "Waiting for …". `None` once the pool has its number of machines, all from `template` and Ready.
    pub fn why_unsettled(&self, stem: &str, pool: &Pool, template: &str) -> Result<Option<String>> {
        let group = self.group(stem, pool).filter(|group| !is_leaving(group)).ok_or_else(|| pool_missing(pool))?;
        let machines = self.machines_of(stem, pool);
        let (current, old): (Vec<Machine>, Vec<Machine>) =
            machines.iter().partition(|machine| machine.is_from(template));
        current.iter().try_for_each(|machine| machine.check())?;
        let wanted = group["spec"]["replicas"].as_u64().unwrap_or(0);
        Ok(if group["status"]["observedGeneration"].as_u64() < group["metadata"]["generation"].as_u64() {
            Some("Cluster API to take up the pool".into())
        } else if let Some(machine) = machines.iter().find(|machine| is_leaving(machine.object)) {
            Some(with_reason(&format!("{} to go", machine.name()), machine.object, "Deleting"))
        } else if let Some(why) = current.iter().find_map(|machine| machine.why_not_ready()) {
            Some(why)
        } else if let Some(machine) = old.first() {
            Some(with_reason(&format!("{} to be replaced", machine.name()), group, "RollingOut"))
        } else if current.len() as u64 != wanted {
            let kind = if (current.len() as u64) < wanted { "ScalingUp" } else { "ScalingDown" };
            Some(with_reason(&format!("the pool to go from {} machines to {wanted}", current.len()), group, kind))
        } else {
            None
        })
    }
}

pub fn pool_missing(pool: &Pool) -> Error {
    Error::new(ErrorCode::NotFound, "The profile has this pool, and the management cluster does not.")
        .about(&pool.name)
        .remedy("Resume, which makes the pool again.")
}

impl<'a> Machine<'a> {
    pub fn name(self) -> &'a str {
        name_of(self.object)
    }

    pub fn node(self) -> Option<&'a str> {
        self.object["status"]["nodeRef"]["name"].as_str()
    }

    pub fn version(self) -> Option<Version> {
        Version::try_from(self.object["spec"]["version"].as_str()?.to_owned()).ok()
    }

    pub fn is_control_plane(self) -> bool {
        label(self.object, CONTROL_PLANE_LABEL).is_some()
    }

    /// Its `UpToDate` condition lags behind an edit, and this does not.
    pub fn is_from(self, template: &str) -> bool {
        self.server.is_some_and(|server| server["metadata"]["annotations"][CLONED_FROM] == template)
    }

    pub fn is_ready(self) -> bool {
        !is_leaving(self.object) && self.why_not_ready().is_none()
    }

    pub fn why_no_server(self) -> Option<String> {
        let stages = [("BootstrapConfigReady", "first-boot data"), ("InfrastructureReady", "server")];
        let (kind, what) = stages.into_iter().find(|(kind, _)| !holds(self.object, kind))?;
        Some(with_reason(&format!("the {what} of {}", self.name()), self.object, kind))
    }

    pub fn why_no_node(self) -> Option<String> {
        let joining = || with_reason(&format!("{} to join", self.name()), self.object, "NodeHealthy");
        self.why_no_server().or_else(|| self.node().is_none().then(joining))
    }

    pub fn why_not_ready(self) -> Option<String> {
        let starting = || with_reason(&format!("{} to be Ready", self.name()), self.object, "Ready");
        self.why_no_node().or_else(|| (!holds(self.object, "Ready")).then(starting))
    }

    /// Of a server that never ran, for want of quota or of a host, only the OpenStackServer tells.
    fn failure(self) -> Option<String> {
        let stated = self.server.and_then(|server| server["status"]["failureMessage"].as_str());
        let stillborn = self.instance.filter(|it| it["status"]["instanceState"] == "ERROR" && self.node().is_none());
        stated.map(String::from).or_else(|| Some(with_reason("its server is in ERROR", stillborn?, "InstanceReady")))
    }

    /// Fails if the provider has given up on it.
    pub fn check(self) -> Result<()> {
        match self.failure().filter(|_| !is_leaving(self.object)) {
            Some(message) => Err(Error::new(ErrorCode::Cloud, format!("OpenStack could not make it: {message}"))
                .about(self.name())
                .remedy(format!("Mend the cause, and replace it: `slipway rotate CLUSTER --only {}`.", self.name()))),
            None => Ok(()),
        }
    }
}
