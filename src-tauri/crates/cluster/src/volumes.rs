//! The disks outside a cluster that stand behind its volume claims.

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};
use kube::{
    ResourceExt,
    api::{DeleteParams, ListParams},
};
use slipway_model::Result;

use crate::Api;

pub struct Volume {
    /// What the storage's driver calls it.
    pub handle: String,
    pub driver: String,
    /// Its namespace and name.
    pub claim: Option<(String, String)>,
    /// Deleting its claim leaves it in place.
    pub is_retained: bool,
}

impl Api {
    pub async fn volumes(&self) -> Result<Vec<Volume>> {
        let all = self.request(self.all::<PersistentVolume>().list(&ListParams::default())).await?;
        let volume = |volume: PersistentVolume| {
            let spec = volume.spec?;
            let (csi, claim) = (spec.csi?, spec.claim_ref.and_then(|claim| claim.namespace.zip(claim.name)));
            let is_retained = spec.persistent_volume_reclaim_policy.as_deref() != Some("Delete");
            Some(Volume { handle: csi.volume_handle, driver: csi.driver, claim, is_retained })
        };
        Ok(all.items.into_iter().filter_map(volume).collect())
    }

    /// Deletes the claims to these volumes, and returns the volumes that their drivers have yet to erase.
    pub async fn delete_volumes(&self, handles: &[String]) -> Result<Vec<String>> {
        let mut volumes = self.volumes().await?;
        volumes.retain(|volume| handles.contains(&volume.handle));
        for claim in self.request(self.all::<PersistentVolumeClaim>().list(&ListParams::default())).await?.items {
            let name = claim.namespace().map(|namespace| (namespace, claim.name_any()));
            if claim.metadata.deletion_timestamp.is_none() && volumes.iter().any(|volume| volume.claim == name) {
                self.delete(&claim, &DeleteParams::background()).await?;
            }
        }
        Ok(volumes.into_iter().map(|volume| volume.handle).collect())
    }
}
