//! The way to a cluster for its add-ons' steps, and for programs on this computer.

use std::sync::Arc;

use async_trait::async_trait;
use slipway_addons::{Door, Workshop, expand};
use slipway_cluster::{Api, KubectlEnvironment, credential_printer};
use slipway_model::{BackendKind, ClusterRecord, Result};

use crate::{ApiEndpoint, Context, imported};

struct Way {
    context: Context,
    record: ClusterRecord,
}

pub fn workshop(context: &Context, record: &ClusterRecord) -> Arc<Workshop> {
    workshop_of(context, record, &record.id)
}

/// What it installs is recorded as `owner`'s.
pub fn workshop_of(context: &Context, record: &ClusterRecord, owner: &str) -> Arc<Workshop> {
    let way = Way { context: context.clone(), record: record.clone() };
    Arc::new(
        Workshop::new(context.store.folder(), owner, Box::new(way)).with_bundle(record.profile.bundle().map(expand)),
    )
}

/// For a program that goes the same way as `api`. `helper` is a command that prints its credential.
pub async fn kubectl_environment(
    context: &Context,
    record: &ClusterRecord,
    api: &Api,
    helper: &[String],
) -> Result<KubectlEnvironment> {
    if record.profile.backend() == BackendKind::Imported || ApiEndpoint::of(context, &record.id)?.is_some() {
        return imported::kubectl_environment(context, record, helper).await;
    }
    let identity = context.identity(record).await?;
    let kubeconfig = identity.exec_kubeconfig(&record.profile.name, api.server(), helper);
    Ok(KubectlEnvironment::new(&kubeconfig, identity.exec_credential()?, None)?.without_proxy())
}

#[async_trait]
impl Door for Way {
    async fn api(&self) -> Result<Api> {
        self.context.connect(&self.record).await
    }

    async fn environment(&self, api: &Api) -> Result<KubectlEnvironment> {
        kubectl_environment(&self.context, &self.record, api, &credential_printer()).await
    }
}
