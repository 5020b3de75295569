//! What every backend does, and what it gets for free. A default that cannot do the work refuses it with the reason.

use std::path::Path;

use async_trait::async_trait;
use slipway_addons::Facts;
use slipway_cluster::Api;
use slipway_model::*;
use slipway_ssh::Tunnel;

use crate::{ApiEndpoint, Context, ManagedService, Planned, cloud, doctor::Doctor, drain, kubectl, today};

#[async_trait]
pub trait Backend: Send + Sync {
    /// Changes nothing. `record` has the wanted profile, and what was resolved before.
    async fn plan(&self, context: &Context, record: ClusterRecord) -> Result<Planned>;
    /// Changes nothing. The steps take each resource off the ledger once it is gone.
    async fn plan_delete(&self, context: &Context, record: ClusterRecord, skip_unreachable: bool) -> Result<Planned>;
    /// The same, for a backend whose clusters may have volumes to delete.
    async fn plan_deletion(&self, context: &Context, record: ClusterRecord, deletion: Deletion) -> Result<Planned> {
        self.plan_delete(context, record, deletion.skip_unreachable).await
    }
    /// Changes nothing. `progress` is that of the attempt that this continues, or null.
    async fn plan_task(
        &self,
        context: &Context,
        record: ClusterRecord,
        task: &Task,
        _progress: serde_json::Value,
    ) -> Result<Planned> {
        plan_common_task(context, record, task).await
    }
    /// Whether a resumed deletion's `plan` would leave the cluster, though its removal is among the `approved`.
    fn abandons_cluster(&self, _: &Context, _cluster_id: &str, _approved: &[Change], _plan: &Plan) -> Result<bool> {
        Ok(false)
    }
    /// Refuses, or warns of, what the plan of any backend's `host` would do to this backend's clusters inside it.
    fn guard_tenants(&self, _: &Context, _host: &ClusterRecord, _plan: &mut Plan) -> Result<()> {
        Ok(())
    }
    /// What the ledger holds, in words.
    fn leftovers(&self, context: &Context, record: &ClusterRecord) -> Result<Vec<Leftover>>;

    /// How another program on this computer gets to the API. The default is for a cluster with an [`ApiEndpoint`].
    async fn access(&self, context: &Context, record: &ClusterRecord) -> Result<Access> {
        let endpoint = ApiEndpoint::of(context, &record.id)?.ok_or_else(|| no_api_yet(record))?;
        Ok(Access { server: endpoint.server, context: record.profile.name.clone(), through_tunnel: false })
    }
    /// With the tokens of the cluster's [`ApiEndpoint`], or else with its saved identity.
    async fn connect(&self, context: &Context, record: &ClusterRecord) -> Result<Api> {
        if let Some(endpoint) = ApiEndpoint::of(context, &record.id)? {
            return Api::connect_imported(&endpoint.sign_in(context, record)?).await;
        }
        let (identity, access) = (context.identity(record).await?, self.access(context, record).await?);
        Api::connect(&access.server, &identity, None).await
    }
    async fn kubectl(&self, context: &Context, record: &ClusterRecord, arguments: &[String]) -> Result<CommandOutput> {
        kubectl::run_here(context, record, arguments).await
    }

    /// The profile may be a draft.
    async fn estimate(&self, context: &Context, profile: &Profile) -> Result<Estimate> {
        cloud::estimate(context, profile).await
    }
    /// Those that it can install for a draft profile. Newest first.
    async fn releases(&self, context: &Context, _profile: &Profile) -> Result<Vec<Release>> {
        Ok(context.releases.list().await?.into_iter().map(|version| version.release(today())).collect())
    }
    /// Its machines may be in private subnets, since this computer never connects to them.
    fn takes_private_subnets(&self) -> bool {
        false
    }
    /// Adds what the profile does not tell add-ons. A pod network that it names is installed as an add-on.
    fn complete_facts(&self, _record: &ClusterRecord, _facts: &mut Facts) {}
    /// `None` unless a cloud runs its clusters, and signs users in to them.
    fn service(&self) -> Option<&dyn ManagedService> {
        None
    }
    /// `None` if Slipway has no way in to the cluster's machines.
    fn doctor(&self) -> Option<&dyn Doctor> {
        None
    }

    /// The address in the profile of the machine that is this node.
    fn address_of(&self, _: &Context, _record: &ClusterRecord, _node: &str) -> Result<Option<String>> {
        Ok(None)
    }
    async fn probe(&self, _: &Context, record: &ClusterRecord, _address: &str) -> Result<MachineReport> {
        Err(refusal(record, Ability::Ssh))
    }
    /// Listens on the cluster's stable local port.
    async fn tunnel(&self, _: &Context, record: &ClusterRecord) -> Result<(Access, Tunnel)> {
        Err(refusal(record, Ability::Tunnel))
    }
    /// A kubeconfig with a credential of its own, which works from other computers.
    async fn issue_kubeconfig(&self, _: &Context, record: &ClusterRecord, _grant: &Grant) -> Result<(Access, Secret)> {
        Err(refusal(record, Ability::Share))
    }
    async fn certificates(&self, _: &Context, record: &ClusterRecord) -> Result<Certificates> {
        Err(refusal(record, Ability::Certificates))
    }
    async fn scheduled_backups(&self, _: &Context, record: &ClusterRecord) -> Result<ScheduledBackups> {
        Err(refusal(record, Ability::Backups))
    }
    async fn fetch_backup(&self, _: &Context, record: &ClusterRecord, _file: &str, _to: &Path) -> Result<()> {
        Err(refusal(record, Ability::Backups))
    }
}

/// For the tasks that a backend has no way of its own to do: a drain needs only the API, and the others are refused.
pub async fn plan_common_task(context: &Context, record: ClusterRecord, task: &Task) -> Result<Planned> {
    let ability = match task {
        Task::Drain { .. } if !record.profile.backend().info().can(Ability::Drain) => Ability::Drain,
        Task::Drain { nodes, force } => {
            let api = context.connect(&record).await?;
            return drain::plan(api, record, nodes, *force).await;
        }
        Task::Renew => Ability::Certificates,
        Task::Rotate { .. } => Ability::Rotate,
        Task::Backup { .. } | Task::Restore { .. } => Ability::Backups,
        Task::Repair { .. } => Ability::Ssh,
        Task::Refresh => Ability::Refresh,
        Task::Unlock => Ability::Unlock,
        Task::Pause | Task::Wake => Ability::Pause,
    };
    Err(refusal(&record, ability))
}

pub fn refusal(record: &ClusterRecord, ability: Ability) -> Error {
    record.profile.backend().info().refusal(ability, &record.profile.name)
}

pub fn no_api_yet(record: &ClusterRecord) -> Error {
    Error::new(ErrorCode::NotFound, "The cluster has no API yet.")
        .about(&record.profile.name)
        .remedy("Let its creation finish, or resume it.")
}
