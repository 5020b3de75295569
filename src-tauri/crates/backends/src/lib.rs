//! A backend turns a profile into steps. It observes and decides; the engine runs what it returns.

mod graph;
pub mod kubeadm;
mod releases;

use std::sync::Arc;

use async_trait::async_trait;
pub use releases::{Releases, checksum_in, today};
use slipway_cluster::{Api, Identity};
use slipway_engine::Step;
use slipway_model::*;
use slipway_ssh::{Connector, Tunnel};
use slipway_store::{Secrets, Store};

/// What backends work with.
#[derive(Clone)]
pub struct Context {
    pub store: Store,
    pub secrets: Secrets,
    pub ssh: Connector,
    pub releases: Arc<Releases>,
}

pub struct Planned {
    /// The cluster as it is to be recorded once the plan is approved.
    pub record: ClusterRecord,
    pub plan: Plan,
    pub steps: Vec<Step>,
}

#[async_trait]
pub trait Backend: Send + Sync {
    /// Changes nothing. `record` has the wanted profile, and what was resolved before.
    async fn plan(&self, context: &Context, record: ClusterRecord) -> Result<Planned>;
    /// Changes nothing. The steps take each resource off the ledger once it is gone.
    async fn plan_delete(&self, context: &Context, record: ClusterRecord, skip_unreachable: bool) -> Result<Planned>;
    /// What the ledger holds, in words.
    fn leftovers(&self, context: &Context, record: &ClusterRecord) -> Result<Vec<Leftover>>;
    /// The address in the profile of the machine that is this node.
    fn address_of(&self, context: &Context, record: &ClusterRecord, node: &str) -> Result<Option<String>>;
    async fn probe(&self, context: &Context, record: &ClusterRecord, address: &str) -> Result<MachineReport>;
    async fn connect(&self, context: &Context, record: &ClusterRecord) -> Result<Api>;
    /// How another program on this computer gets to the API.
    async fn access(&self, context: &Context, record: &ClusterRecord) -> Result<Access>;
    /// Listens on the cluster's stable local port.
    async fn tunnel(&self, context: &Context, record: &ClusterRecord) -> Result<(Access, Tunnel)>;
    async fn kubectl(&self, context: &Context, record: &ClusterRecord, arguments: &[String]) -> Result<CommandOutput>;
}

pub fn backend(kind: BackendKind) -> Result<&'static dyn Backend> {
    match kind {
        BackendKind::Kubeadm => Ok(&kubeadm::Kubeadm),
        other => {
            Err(Error::new(ErrorCode::Unsupported, format!("The {other} backend is not available in this release.")))
        }
    }
}

impl Context {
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
        self.saved_identity(&record.id).await?.ok_or_else(|| {
            Error::new(ErrorCode::NotFound, "The cluster has no API yet.")
                .about(&record.profile.name)
                .remedy("Let its creation finish, or resume it.")
        })
    }

    pub async fn save_identity(&self, cluster_id: &str, kubeconfig: Secret) -> Result<()> {
        let name = identity_secret(cluster_id);
        self.with_secrets(move |secrets| secrets.put(&name, &kubeconfig)).await
    }

    /// Drops the cluster's credential, ledger and record from this computer.
    pub async fn forget(&self, cluster_id: &str) -> Result<()> {
        let name = identity_secret(cluster_id);
        self.with_secrets(move |secrets| secrets.remove(&name)).await?;
        self.store.remove_cluster(cluster_id)
    }
}

fn identity_secret(cluster_id: &str) -> String {
    format!("cluster/{cluster_id}/admin")
}
