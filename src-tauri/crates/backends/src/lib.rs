//! A backend turns a profile into steps. It observes and decides; the engine runs what it returns.

mod accounts;
pub mod addons;
mod backend;
pub mod backup_file;
pub mod cloud;
pub mod deletion;
pub mod doctor;
mod drain;
pub mod graph;
pub mod imported;
pub mod kubeadm;
mod kubectl;
mod lease;
mod managed;
mod memo;
mod passphrases;
mod passwords;
mod ports;
mod reconnecting;
pub mod refresh;
mod releases;

use std::sync::Arc;

pub use accounts::{Accounts, account_secret};
pub use backend::{Backend, no_api_yet, plan_common_task, refusal};
pub use lease::Lease;
pub use managed::{ApiEndpoint, ManagedService};
pub use passphrases::Passphrases;
pub use ports::tunnel_port;
pub use reconnecting::Reconnecting;
pub use releases::{Releases, today};
pub use slipway_addons::checksum_in;
pub use slipway_bundle::Bundle;
use slipway_cluster::{Api, Exportable, Identity};
use slipway_engine::Step;
use slipway_model::*;
use slipway_ssh::Connector;
use slipway_store::{Secrets, Store};

/// What backends work with.
#[derive(Clone)]
pub struct Context {
    pub store: Store,
    pub secrets: Secrets,
    pub ssh: Connector,
    pub releases: Arc<Releases>,
    pub passphrases: Arc<Passphrases>,
    pub sign_ins: Arc<imported::SignIns>,
    pub accounts: Arc<Accounts>,
    pub registry: Registry,
}

pub struct Planned {
    /// The cluster as it is to be recorded once the plan is approved.
    pub record: ClusterRecord,
    pub plan: Plan,
    pub steps: Vec<Step>,
    /// What observing could not recover. The journal keeps it, and a resumed task is planned with it.
    pub progress: serde_json::Value,
    /// `None` for work that only reads.
    pub lease: Option<Lease>,
    /// Lines that go into the ledger with the record.
    pub resources: Vec<Resource>,
}

impl Planned {
    pub fn new(record: ClusterRecord, kind: OperationKind, mut graph: graph::Graph) -> Self {
        let cluster = record.profile.name.clone();
        graph.show_last(&cluster);
        let plan = Plan {
            cluster,
            kind,
            changes: graph.changes,
            choices: vec![],
            warnings: vec![],
            left: vec![],
            estimate: None,
        };
        Self { record, plan, steps: graph.steps, progress: serde_json::Value::Null, lease: None, resources: Vec::new() }
    }
}

pub fn choice(topic: &str, value: impl Into<String>) -> Choice {
    Choice { topic: topic.into(), value: value.into() }
}

/// The backends that have crates of their own.
pub type Registry = &'static [(BackendKind, &'static dyn Backend)];

/// One of this crate's. [`Context::backend`] has all.
pub fn backend(kind: BackendKind) -> Result<&'static dyn Backend> {
    match kind {
        BackendKind::Kubeadm => Ok(&kubeadm::Kubeadm),
        BackendKind::Imported => Ok(&imported::Imported),
        other => {
            Err(Error::new(ErrorCode::Unsupported, format!("The {other} backend is not available in this release.")))
        }
    }
}

impl Context {
    pub fn backend(&self, kind: BackendKind) -> Result<&'static dyn Backend> {
        match self.registry.iter().find(|(known, _)| *known == kind) {
            Some((_, found)) => Ok(*found),
            None => backend(kind),
        }
    }

    pub async fn connect(&self, record: &ClusterRecord) -> Result<Api> {
        self.backend(record.profile.backend())?.connect(self, record).await
    }

    /// Every registered backend has its say, as a host's own backend knows nothing of its tenants.
    pub fn guard_tenants(&self, host: &ClusterRecord, plan: &mut Plan) -> Result<()> {
        self.registry.iter().try_for_each(|(_, backend)| backend.guard_tenants(self, host, plan))
    }

    /// The keyring may block on an unlock prompt, and the vault on deriving its key.
    pub async fn with_secrets<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Secrets) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let secrets = self.secrets.clone();
        tokio::task::spawn_blocking(move || work(&secrets)).await.map_err(Error::internal)?
    }

    /// Slipway's credential for a cluster; `None` until the cluster has an API.
    pub async fn saved_identity(&self, cluster_id: &str) -> Result<Option<Identity>> {
        let name = identity_secret(cluster_id);
        self.with_secrets(move |secrets| secrets.get(&name)).await?.as_ref().map(Identity::from_kubeconfig).transpose()
    }

    pub async fn identity(&self, record: &ClusterRecord) -> Result<Identity> {
        self.saved_identity(&record.id).await?.ok_or_else(|| no_api_yet(record))
    }

    /// It had one once, whether or not that answers now.
    pub async fn has_api(&self, cluster_id: &str) -> Result<bool> {
        Ok(ApiEndpoint::of(self, cluster_id)?.is_some() || self.saved_identity(cluster_id).await?.is_some())
    }

    /// What the cluster's kubeconfigs are made from.
    pub async fn exportable(&self, record: &ClusterRecord) -> Result<Box<dyn Exportable>> {
        if let Some(endpoint) = ApiEndpoint::of(self, &record.id)? {
            return Ok(Box::new(endpoint.connection(self, record)?));
        }
        Ok(match record.profile.backend() {
            BackendKind::Imported => Box::new(imported::connection(self, record).await?),
            _ => Box::new(self.identity(record).await?),
        })
    }

    pub async fn save_identity(&self, cluster_id: &str, kubeconfig: Secret) -> Result<()> {
        let (name, expiry) = (identity_secret(cluster_id), Identity::from_kubeconfig(&kubeconfig)?.expires_at());
        self.with_secrets(move |secrets| secrets.put(&name, &kubeconfig)).await?;
        match expiry.filter(|_| self.store.expiry(cluster_id) == Ok(None)) {
            Some(expiry) => self.store.note_expiry(cluster_id, expiry),
            None => Ok(()),
        }
    }

    /// Drops the cluster's credential, ledger and record from this computer.
    pub async fn forget(&self, cluster_id: &str) -> Result<()> {
        let names = [identity_secret(cluster_id), addons::secrets_entry(cluster_id)];
        self.with_secrets(move |secrets| names.iter().try_for_each(|name| secrets.remove(name))).await?;
        cloud::forget(self, cluster_id).await?;
        self.sign_ins.forget(cluster_id);
        self.store.remove_cluster(cluster_id)
    }
}

pub fn credential_secret(credential: &Credential) -> String {
    format!("credential/{}", credential.id)
}

fn identity_secret(cluster_id: &str) -> String {
    format!("cluster/{cluster_id}/admin")
}
