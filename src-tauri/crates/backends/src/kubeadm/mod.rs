//! Real kubeadm on machines reached over SSH.
//!
//! `observe` looks at every machine, `situation` adds etcd and the API, `preflight` and `edits` judge that, `layout` is
//! what was decided, and `steps` is the way there. What runs on the machines is in `scripts`, and `supply` says where
//! that gets its files.

mod access;
mod authorities;
mod backup;
mod certificates;
pub mod config;
pub(crate) mod delete;
mod departure;
pub mod doctor;
pub mod downloads;
mod edits;
pub mod etcd;
pub mod etcd_service;
pub mod facts;
mod firewall;
mod health;
pub mod images;
pub mod layout;
mod machine;
mod membership;
pub mod network;
pub mod network_addon;
mod observe;
mod plan;
pub mod preflight;
mod reach;
mod renew;
mod resolving;
mod restore;
mod rotate;
mod route;
mod route_etcd;
mod routed;
mod schedule;
mod script;
pub mod settled;
mod site;
mod situation;
pub mod stages;
mod steps;
mod strangers;
pub mod supply;
mod transfer;
pub mod upgrade;
pub mod wind_down;

use std::path::Path;

use async_trait::async_trait;
use slipway_addons::Facts;
use slipway_cluster::Api;
use slipway_model::*;
use slipway_ssh::Tunnel;

pub use self::network::pod_network;
pub(crate) use self::{observe::check_hosts, plan::plan};
// Released under this path too.
pub use crate::tunnel_port;
use crate::{Backend, Context, Planned, cloud, today};

pub struct Kubeadm;

#[async_trait]
impl Backend for Kubeadm {
    async fn plan(&self, context: &Context, record: ClusterRecord) -> Result<Planned> {
        if cloud::is_involved(context, &record)? {
            cloud::plan(context, record).await
        } else {
            crate::addons::extend(context, plan(context, record).await?).await
        }
    }

    async fn plan_delete(&self, context: &Context, record: ClusterRecord, skip_unreachable: bool) -> Result<Planned> {
        self.plan_deletion(context, record, Deletion { skip_unreachable, delete_volumes: false }).await
    }

    async fn plan_deletion(&self, context: &Context, record: ClusterRecord, deletion: Deletion) -> Result<Planned> {
        cloud::plan_delete(context, record, deletion).await
    }

    async fn plan_task(
        &self,
        context: &Context,
        record: ClusterRecord,
        task: &Task,
        progress: serde_json::Value,
    ) -> Result<Planned> {
        match task {
            Task::Renew => cloud::with_hosts(context, record, |record| renew::plan(context, record)).await,
            Task::Rotate { only, batch } => match cloud::rotate(context, &record, only, *batch, &progress).await? {
                Some(planned) => Ok(planned),
                None => {
                    cloud::with_hosts(context, record, |record| rotate::plan(context, record, only, *batch, progress))
                        .await
                }
            },
            Task::Backup { to } => backup::plan(context, record, to).await,
            Task::Restore { from, profile } => {
                cloud::with_hosts(context, record, |record| {
                    restore::plan(context, record, from, profile.is_none(), progress)
                })
                .await
            }
            Task::Drain { .. } | Task::Refresh | Task::Unlock | Task::Pause | Task::Wake => {
                crate::plan_common_task(context, record, task).await
            }
            Task::Repair { machine, repair } => doctor::repair::plan(context, record, machine, *repair).await,
        }
    }

    async fn releases(&self, context: &Context, profile: &Profile) -> Result<Vec<Release>> {
        let versions: Vec<Version> = match supply::bundle_of(profile)? {
            Some(bundle) => bundle.manifest.releases.into_keys().rev().collect(),
            None => context.releases.list().await?,
        };
        Ok(versions.into_iter().map(|version| version.release(today())).collect())
    }

    async fn certificates(&self, context: &Context, record: &ClusterRecord) -> Result<Certificates> {
        certificates::list(context, record).await
    }

    async fn scheduled_backups(&self, context: &Context, record: &ClusterRecord) -> Result<ScheduledBackups> {
        schedule::list(context, record).await
    }

    async fn fetch_backup(&self, context: &Context, record: &ClusterRecord, file: &str, to: &Path) -> Result<()> {
        schedule::fetch(context, record, file, to).await
    }

    fn leftovers(&self, context: &Context, record: &ClusterRecord) -> Result<Vec<Leftover>> {
        let (members, (on_clouds, left)) =
            (layout::Member::recorded(context, record)?, cloud::leftovers(context, record)?);
        Ok(members
            .iter()
            .filter(|member| !on_clouds.contains(&member.address))
            .map(delete::leftover)
            .chain(left)
            .collect())
    }

    fn address_of(&self, context: &Context, record: &ClusterRecord, node: &str) -> Result<Option<String>> {
        let member = layout::Member::recorded(context, record)?.into_iter().find(|member| member.node == node);
        Ok(member.map(|member| member.address))
    }

    async fn probe(&self, context: &Context, record: &ClusterRecord, address: &str) -> Result<MachineReport> {
        observe::probe(context, record, address).await
    }

    async fn connect(&self, context: &Context, record: &ClusterRecord) -> Result<Api> {
        access::Gateway::of(context, record).await?.connect().await
    }

    async fn access(&self, context: &Context, record: &ClusterRecord) -> Result<Access> {
        let record = &cloud::with_balancer(context, record)?;
        access::Gateway::of(context, record).await?.access(record).await
    }

    async fn tunnel(&self, context: &Context, record: &ClusterRecord) -> Result<(Access, Tunnel)> {
        access::Gateway::of(context, record).await?.tunnel(record).await
    }

    async fn kubectl(&self, context: &Context, record: &ClusterRecord, arguments: &[String]) -> Result<CommandOutput> {
        access::Gateway::of(context, record).await?.kubectl(arguments).await
    }

    fn complete_facts(&self, record: &ClusterRecord, facts: &mut Facts) {
        facts.cluster.network = Some(pod_network(record));
    }

    fn doctor(&self) -> Option<&dyn crate::doctor::Doctor> {
        Some(self)
    }
}
