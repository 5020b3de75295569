//! Real kubeadm on machines reached over SSH.
//!
//! `observe` looks at every machine, `preflight` and `edits` judge what it saw, `layout` is what was decided,
//! and `steps` is the way there. What runs on the machines is in `scripts`.

mod access;
pub mod config;
mod delete;
mod departure;
pub mod downloads;
mod edits;
pub mod etcd;
pub mod facts;
mod firewall;
mod health;
pub mod layout;
mod membership;
mod observe;
mod plan;
mod pod_network;
pub mod preflight;
mod reach;
mod script;
mod site;
pub mod stages;
mod steps;
pub mod upgrade;

use async_trait::async_trait;
use slipway_cluster::Api;
use slipway_model::*;
use slipway_ssh::Tunnel;

use crate::{Backend, Context, Planned};

pub struct Kubeadm;

#[async_trait]
impl Backend for Kubeadm {
    async fn plan(&self, context: &Context, record: ClusterRecord) -> Result<Planned> {
        plan::plan(context, record).await
    }

    async fn plan_delete(&self, context: &Context, record: ClusterRecord, skip_unreachable: bool) -> Result<Planned> {
        delete::plan(context, record, skip_unreachable).await
    }

    fn leftovers(&self, context: &Context, record: &ClusterRecord) -> Result<Vec<Leftover>> {
        Ok(layout::Member::recorded(context, record)?.iter().map(delete::leftover).collect())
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
        access::Gateway::of(context, record).await?.access(record).await
    }

    async fn tunnel(&self, context: &Context, record: &ClusterRecord) -> Result<(Access, Tunnel)> {
        access::Gateway::of(context, record).await?.tunnel(record).await
    }

    async fn kubectl(&self, context: &Context, record: &ClusterRecord, arguments: &[String]) -> Result<CommandOutput> {
        access::Gateway::of(context, record).await?.kubectl(arguments).await
    }
}
