//! A cluster's objects as they are now, and how far the controllers have got.

use std::collections::HashMap;

use serde_json::Value;
use slipway_cluster::{Api, rollout::condition};
use slipway_model::{Error, ErrorCode, Pool, Result, Role, Version};

use crate::{design::group_of, kinds::*};

/// Those that tell of progress.
pub const WATCHED: [Kind; 6] = [CLUSTER, OPENSTACK_CLUSTER, CONTROL_PLANE, DEPLOYMENT, MACHINE, OPENSTACK_MACHINE];
const CLONED_FROM: &str = "cluster.x-k8s.io/cloned-from-name";

#[derive(Default)]
pub struct Live(pub HashMap<Kind, Vec<Value>>);

#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub object: &'a Value,
    /// Its OpenStackMachine.
    server: Option<&'a Value>,
}

pub fn holds(object: &Value, kind: &str) -> bool {
    condition(object, kind).is_some_and(|condition| condition["status"] == "True")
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

    pub fn group(&self, stem: &str, pool: &Pool) -> Option<&Value> {
        let (kind, name) = group_of(stem, pool);
        self.get(kind, &name)
    }

    /// Oldest first.
    pub fn machines(&self) -> Vec<Machine<'_>> {
        let servers: HashMap<_, _> = self.all(OPENSTACK_MACHINE).iter().map(|each| (name_of(each), each)).collect();
        let machines = self.all(MACHINE).iter().map(|object| {
            let server = object["spec"]["infrastructureRef"]["name"].as_str().and_then(|name| servers.get(name));
            Machine { object, server: server.copied() }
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

    /// Fails if the provider has given up on it.
    pub fn check(self) -> Result<()> {
        let failure = self.server.and_then(|server| server["status"]["failureMessage"].as_str());
        match failure.filter(|_| !is_leaving(self.object)) {
            Some(message) => Err(Error::new(ErrorCode::Cloud, format!("OpenStack could not make it: {message}"))
                .about(self.name())
                .remedy(format!("Mend the cause, and replace it: `slipway rotate CLUSTER --only {}`.", self.name()))),
            None => Ok(()),
        }
    }
}
