//! What the steps of one operation share.

use std::sync::Arc;

use serde_json::Value;
use slipway_backends::Context;
use slipway_clouds::{
    Site,
    openstack::{client::Project, delegated},
};
use slipway_engine::{Step, StepContext};
use slipway_model::{ClusterRecord, Result, Secret};

use crate::{Design, management::Management, render};

pub struct Work {
    pub context: Context,
    pub record: ClusterRecord,
    pub design: Design,
    pub management: Management,
    pub project: Arc<Project>,
}

impl Work {
    /// The cluster's own.
    pub fn lane(&self) -> &str {
        &self.record.profile.name
    }
}

/// A step whose every attempt gets `shared`.
pub fn step_with<T, F, Fut>(shared: &T, lane: &str, kind: &str, title: &str, work: F) -> Step
where
    T: Clone + Send + Sync + 'static,
    F: Fn(T, StepContext) -> Fut + Send + Sync + 'static,
    Fut: Future<Output = Result<()>> + Send + 'static,
{
    let shared = shared.clone();
    Step::new(lane, kind, title.to_owned(), move |step| work(shared.clone(), step))
}

/// The Secret with which the provider signs in to OpenStack.
pub fn credentials(project: &Project, site: &Site) -> Value {
    render::credentials(site, &delegated::clouds_yaml(project, &site.region), project.settings().ca.as_deref())
}

/// A webhook's refusal may quote what it was sent.
pub fn redact_credentials(project: &Project, site: &Site, step: &StepContext) {
    step.redact(&delegated::clouds_yaml(project, &site.region));
    if let Some(encoded) = credentials(project, site)["data"]["clouds.yaml"].as_str() {
        step.redact(&Secret::new(encoded));
    }
}

pub fn machines(count: u64) -> String {
    if count == 1 { "1 machine".into() } else { format!("{count} machines") }
}
