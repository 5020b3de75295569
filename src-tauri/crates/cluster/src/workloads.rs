//! Winds a cluster's workloads down before its machines go, so that what they hold outside it is given back.

use std::fmt::Debug;

use k8s_openapi::{
    NamespaceResourceScope,
    api::{
        apps::v1::{Deployment, ReplicaSet, StatefulSet},
        batch::v1::{CronJob, Job},
        core::v1::{Pod, ReplicationController, Service},
    },
};
use kube::{
    Resource, ResourceExt,
    api::{DeleteParams, ListParams},
};
use serde::de::DeserializeOwned;
use slipway_model::Result;

use crate::Api;

fn outside_the_system() -> ListParams {
    ListParams::default().fields("metadata.namespace!=kube-system")
}

fn full_name(object: &impl ResourceExt) -> String {
    format!("{}/{}", object.namespace().unwrap_or_default(), object.name_any())
}

impl Api {
    pub async fn has_workloads(&self) -> Result<bool> {
        Ok(!self.balanced_services().await?.is_empty() || !self.workload_pods().await?.is_empty())
    }

    /// Returns those that are still there: each stays until its controller has removed the balancer.
    pub async fn delete_balanced_services(&self) -> Result<Vec<String>> {
        self.delete_each(self.balanced_services().await?).await
    }

    /// Returns the pods that are still stopping. DaemonSets stay, as they unmount the others' volumes; so do the claims
    /// to those volumes, whose deletion would erase them.
    pub async fn delete_workloads(&self) -> Result<Vec<String>> {
        self.delete_kind::<CronJob>().await?;
        self.delete_kind::<Job>().await?;
        self.delete_kind::<Deployment>().await?;
        self.delete_kind::<ReplicaSet>().await?;
        self.delete_kind::<ReplicationController>().await?;
        // One may be set to take its claims with it, which orphaning prevents.
        let sets = self.request(self.all::<StatefulSet>().list(&outside_the_system())).await?;
        for set in &sets.items {
            self.delete(set, &DeleteParams::orphan()).await?;
        }
        self.delete_each(self.workload_pods().await?).await
    }

    async fn balanced_services(&self) -> Result<Vec<Service>> {
        let balanced = ListParams::default().fields("spec.type=LoadBalancer");
        Ok(self.request(self.all().list(&balanced)).await?.items)
    }

    async fn workload_pods(&self) -> Result<Vec<Pod>> {
        let mut pods = self.request(self.all::<Pod>().list(&outside_the_system())).await?.items;
        pods.retain(crate::drain::has_to_move);
        Ok(pods)
    }

    async fn delete_kind<K>(&self) -> Result<()>
    where
        K: Resource<DynamicType = (), Scope = NamespaceResourceScope> + Clone + Debug + DeserializeOwned,
    {
        self.delete_each(self.request(self.all::<K>().list(&outside_the_system())).await?.items).await.map(drop)
    }

    async fn delete_each<K>(&self, objects: Vec<K>) -> Result<Vec<String>>
    where
        K: Resource<DynamicType = (), Scope = NamespaceResourceScope> + Clone + Debug + DeserializeOwned,
    {
        for object in objects.iter().filter(|object| object.meta().deletion_timestamp.is_none()) {
            self.delete(object, &DeleteParams::background()).await?;
        }
        Ok(objects.iter().map(full_name).collect())
    }
}
