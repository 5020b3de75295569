//! The clusters that Slipway knows, and the machines that may become one.

use slipway_model::*;

use crate::{App, locked};

impl App {
    pub async fn clusters(&self) -> Result<Vec<Cluster>> {
        self.store().clusters()?.iter().map(|record| self.describe(record)).collect()
    }

    pub async fn cluster_profile(&self, name: String) -> Result<Profile> {
        Ok(self.record(&name)?.0.profile)
    }

    pub async fn node_address(&self, name: String, node: String) -> Result<String> {
        let (record, backend) = self.record(&name)?;
        backend.address_of(&self.context, &record, &node)?.ok_or_else(|| {
            Error::new(ErrorCode::NotFound, "Slipway did not add this node, so it has no machine in the profile.")
                .about(node)
        })
    }

    pub async fn leftovers(&self, name: String) -> Result<Vec<Leftover>> {
        let (record, backend) = self.record(&name)?;
        backend.leftovers(&self.context, &record)
    }

    pub async fn forget(&self, name: String) -> Result<Vec<Leftover>> {
        self.record(&name)?;
        let _lock = self.lock(&name).await?;
        let (record, backend) = self.record(&name)?;
        let mut left = backend.leftovers(&self.context, &record)?;
        left.extend(self.keep_cluster_key(&record).await?);
        self.context.forget(&record.id).await?;
        locked(&self.shared.tunnels).remove(&name);
        Ok(left)
    }

    pub async fn parse_addresses(&self, text: String) -> Result<PastedAddresses> {
        Ok(parse_addresses(&text))
    }

    pub async fn releases(&self) -> Result<Vec<Release>> {
        let today = slipway_backends::today();
        Ok(self.context.releases.list().await?.into_iter().map(|version| version.release(today)).collect())
    }

    pub async fn probe(&self, profile: Profile, address: String) -> Result<MachineReport> {
        self.context.backend(profile.backend())?.probe(&self.context, &self.record_for(profile)?, &address).await
    }

    pub(crate) fn describe(&self, record: &ClusterRecord) -> Result<Cluster> {
        let operation = self.latest_operation(record)?;
        let is_imported = record.profile.backend() == BackendKind::Imported;
        let state = match operation.as_ref().map(|operation| (operation.state, operation.kind)) {
            Some((OperationState::Running, OperationKind::Create)) => ClusterState::Creating,
            Some((OperationState::Running, OperationKind::Delete)) => ClusterState::Deleting,
            Some((OperationState::Running, _)) => ClusterState::Updating,
            Some((OperationState::Succeeded, OperationKind::Pause)) => ClusterState::Paused,
            Some((OperationState::Succeeded, _)) => ClusterState::Ready,
            Some((OperationState::Failed, _)) => ClusterState::Failed,
            Some((OperationState::Cancelled, _)) => ClusterState::Cancelled,
            None if is_imported => ClusterState::Ready,
            Some((OperationState::Interrupted, _)) | None => ClusterState::Interrupted,
        };
        Ok(Cluster {
            id: record.id.clone(),
            name: record.profile.name.clone(),
            state,
            backend: record.profile.backend(),
            host: record.profile.host.clone(),
            kubernetes: record.kubernetes.clone(),
            machines: record.profile.machines() as u32,
            created_at: record.created_at,
            expires_at: self.store().expiry(&record.id)?,
            operation,
        })
    }
}
