//! Whether the cluster's own workloads are up, and if not, why.

use k8s_openapi::api::{
    apps::v1::{DaemonSet, Deployment},
    coordination::v1::Lease,
    core::v1::Pod,
};
use kube::{
    ResourceExt,
    api::{DeleteParams, ListParams, Patch, PatchParams},
};
use serde_json::json;
use slipway_model::{Millis, Result};

use crate::{Api, labels};

impl Api {
    /// `None` once cluster DNS is available.
    pub async fn why_no_dns(&self) -> Result<Option<String>> {
        let Some(deployment) = self.request(self.system::<Deployment>().get_opt("coredns")).await? else {
            return Ok(Some("the Deployment kube-system/coredns does not exist".into()));
        };
        let pods = self.system_pods(ListParams::default().labels("k8s-app=kube-dns")).await?;
        // The Deployment's count lags behind a node that has just gone.
        let serving = pods.iter().any(|pod| pod.metadata.deletion_timestamp.is_none() && why_not_ready(pod).is_none());
        if serving && deployment.status.and_then(|status| status.available_replicas).unwrap_or(0) > 0 {
            return Ok(None);
        }
        Ok(Some(pods.iter().find_map(why_not_ready).unwrap_or_else(|| "no CoreDNS pod is available yet".into())))
    }

    /// `None` once kube-proxy, without which no Service answers, runs on the node.
    pub async fn why_no_services(&self, node: &str) -> Result<Option<String>> {
        Ok(self
            .kube_proxy_on(node)
            .await?
            .as_ref()
            .map_or(Some("kube-proxy has no pod here yet".into()), why_not_ready))
    }

    /// A new kubelet fails a pod that arrives before it has read the Services, and tries again only after ten seconds,
    /// or when the pod changes. So this changes a pod that is still being created, once a second at the most.
    pub async fn hurry_kube_proxy(&self, node: &str) -> Result<()> {
        let Some(pod) = self.kube_proxy_on(node).await? else { return Ok(()) };
        let containers = pod.status.iter().flat_map(|status| status.container_statuses.iter().flatten());
        let reason =
            containers.filter_map(|container| container.state.as_ref()?.waiting.as_ref()?.reason.as_deref()).next();
        let now = jiff::Timestamp::now().as_second().to_string();
        if matches!(reason, Some("ContainerCreating" | "CreateContainerConfigError"))
            && pod.annotations().get(labels::HURRIED) != Some(&now)
        {
            let patch = Patch::Merge(json!({"metadata": {"annotations": {labels::HURRIED: now}}}));
            self.request(self.system::<Pod>().patch(&pod.name_any(), &PatchParams::default(), &patch)).await?;
        }
        Ok(())
    }

    async fn kube_proxy_on(&self, node: &str) -> Result<Option<Pod>> {
        let on_node = ListParams::default().labels("k8s-app=kube-proxy").fields(&format!("spec.nodeName={node}"));
        Ok(self.system_pods(on_node).await?.into_iter().next())
    }

    /// While a node has no kube-proxy, its Services go on sending to pods that a drain has stopped.
    pub async fn kube_proxy_is_rolled_out(&self) -> Result<bool> {
        let set = self.request(self.system::<DaemonSet>().get("kube-proxy")).await?;
        let status = set.status.unwrap_or_default();
        let wanted = Some(status.desired_number_scheduled);
        Ok(status.observed_generation == set.metadata.generation
            && status.updated_number_scheduled == wanted
            && status.number_available == wanted)
    }

    /// When the leading controller manager and scheduler last renewed their leases, which each does every two seconds.
    pub async fn leaders_last_seen(&self) -> Result<[Option<Millis>; 2]> {
        let renewed = async |name| -> Result<_> {
            let lease = self.request(self.system::<Lease>().get(name)).await?;
            Ok(lease.spec.and_then(|spec| spec.renew_time).map(|time| time.0.as_millisecond()))
        };
        Ok([renewed("kube-controller-manager").await?, renewed("kube-scheduler").await?])
    }

    /// `None` once the API server, the controller manager, the scheduler and a stacked etcd are ready on the node.
    pub async fn why_no_control_plane(&self, node: &str, stacked: bool) -> Result<Option<String>> {
        let on_node = ListParams::default().labels("tier=control-plane").fields(&format!("spec.nodeName={node}"));
        let pods = self.system_pods(on_node).await?;
        Ok(pods
            .iter()
            .find_map(why_not_ready)
            .or((pods.len() < 3 + usize::from(stacked)).then(|| format!("the control plane's pods on {node}"))))
    }

    /// Restored objects say that pods are ready as they were at the backup. New pods have to prove it.
    pub async fn replace_system_pods(&self) -> Result<()> {
        for pod in self.system_pods(ListParams::default().labels("k8s-app in (kube-dns, kube-proxy)")).await? {
            self.delete(&pod, &DeleteParams::default().grace_period(0)).await?;
        }
        Ok(())
    }

    async fn system_pods(&self, selection: ListParams) -> Result<Vec<Pod>> {
        Ok(self.request(self.system().list(&selection)).await?.items)
    }
}

/// In the pod's own words.
fn why_not_ready(pod: &Pod) -> Option<String> {
    let status = pod.status.clone().unwrap_or_default();
    let conditions = status.conditions.unwrap_or_default();
    if conditions.iter().any(|condition| condition.type_ == "Ready" && condition.status == "True") {
        return None;
    }
    let waiting = status.container_statuses.into_iter().flatten().find_map(|container| container.state?.waiting);
    let reason = waiting
        .and_then(|waiting| waiting.message.or(waiting.reason))
        .or_else(|| conditions.into_iter().find(|condition| condition.status == "False")?.message);
    Some(format!("{}: {}", pod.name_any(), reason.as_deref().unwrap_or("starting")))
}
