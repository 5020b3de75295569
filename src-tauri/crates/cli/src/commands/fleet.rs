//! Clusters at a glance: `fleet`, `status` and `endpoint`.

use std::{collections::HashMap, process::ExitCode};

use futures::{StreamExt, future::try_join_all};
use serde::Serialize;
use serde_json::json;
use slipway_model::{ClusterStatus, PodLogRequest, Result, Tenancy};

use super::Cli;
use crate::{arguments::FleetCommand, progress::waiting, text};

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    status: ClusterStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    tenancy: Option<Tenancy>,
}

impl Cli {
    pub async fn fleet(&self, command: FleetCommand) -> Result<ExitCode> {
        match command {
            FleetCommand::Fleet { watch: false, requests, .. } => self.list_fleet(requests).await,
            FleetCommand::Fleet { alerts: false, .. } => self.watch_fleet().await,
            FleetCommand::Fleet { .. } => self.watch_alerts().await,
            FleetCommand::Status { name, requests } => self.status(&name, requests).await,
            FleetCommand::Nodes { name, selector, sort } => self.nodes(&name, selector, sort).await,
            FleetCommand::Node { name, node } => self.node(&name, &node).await,
            FleetCommand::PodLogs { name, pod, container, previous, follow, lines } => {
                let (namespace, pod) = pod.split_once('/').unwrap_or(("default", &pod));
                let (namespace, pod) = (namespace.into(), pod.into());
                self.pod_log(&name, PodLogRequest { namespace, pod, container, previous, follow, lines }).await
            }
            FleetCommand::Endpoint { name, namespace } => self.endpoint(&name, &namespace).await,
            FleetCommand::Cordon(chosen) => self.cordon(chosen, true).await,
            FleetCommand::Uncordon(chosen) => self.cordon(chosen, false).await,
            FleetCommand::Drain { chosen, force } => self.drain(chosen, force).await,
        }
    }

    async fn list_fleet(&self, requests: bool) -> Result<ExitCode> {
        let clusters = self.app.clusters().await?;
        let look = async || {
            let each = clusters.iter().map(|cluster| self.app.status_with(cluster.name.clone(), requests));
            waiting("Asking the clusters", try_join_all(each)).await
        };
        let fleet = self.asker.report(look, |all| all.iter_mut().flat_map(|each| &mut each.live.problem).collect());
        let mut fleet = fleet.await?;
        let without_nodes = |status: &mut ClusterStatus| {
            status.live.nodes.clear();
            let mut document = json!(status);
            document.as_object_mut().map(|fields| fields.remove("nodes"));
            document
        };
        let documents: Vec<_> = fleet.iter_mut().map(without_nodes).collect();
        self.listing(&documents, |_| text::fleet(&fleet), "There are no clusters. Create or import one.")
    }

    async fn watch_fleet(&self) -> Result<ExitCode> {
        let (mut pulses, mut told) = (self.app.watch_fleet(), HashMap::new());
        while let Some(pulse) = pulses.next().await {
            let standing = (pulse.summary.clone(), pulse.overview.counts);
            if told.insert(pulse.id.clone(), standing.clone()) != Some(standing)
                && !self.output.item(&pulse, || text::pulse(&pulse))?
            {
                break;
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    async fn watch_alerts(&self) -> Result<ExitCode> {
        let mut alerts = self.app.watch_alerts();
        while let Some(alert) = alerts.next().await
            && self.output.item(&alert, || text::alert(&alert))?
        {}
        Ok(ExitCode::SUCCESS)
    }

    /// An API that cannot be read is a finding, not a failure.
    async fn status(&self, name: &str, requests: bool) -> Result<ExitCode> {
        let look = async || waiting("Asking the cluster", self.app.status_with(name.to_owned(), requests)).await;
        let status = self.asker.report(look, |status| status.live.problem.iter_mut().collect()).await?;
        let shown = Shown { status, tenancy: self.app.tenancy(name.to_owned()).await? };
        self.output.result(&shown, || {
            let tenancy = shown.tenancy.as_ref().map(|tenancy| text::tenancy(&shown.status.cluster, tenancy));
            text::status(&shown.status) + &tenancy.unwrap_or_default()
        })
    }

    async fn endpoint(&self, name: &str, namespace: &str) -> Result<ExitCode> {
        let endpoint = self.asker.call(async || self.app.public_endpoint(name, namespace).await).await?;
        self.output.result(&endpoint, || text::plain(endpoint.address.as_deref().unwrap_or_default()))
    }
}
