//! The backends that this release has, and the clusters that a managed service has in an account.

use futures::{StreamExt, stream};
use slipway_backends::{ApiEndpoint, Registry, imported};
use slipway_model::*;

use crate::App;

pub(crate) const REGISTRY: Registry = &[
    (BackendKind::Eks, &slipway_eks::Eks),
    (BackendKind::Kops, &slipway_kops::Kops),
    (BackendKind::ClusterApi, &slipway_cluster_api::ClusterApi),
    (BackendKind::Nested, &slipway_nested::Nested),
    (BackendKind::Ack, &slipway_ack::Ack),
];
const REGIONS_AT_ONCE: usize = 4;

impl App {
    pub async fn backends(&self) -> Result<Vec<BackendInfo>> {
        Ok(BackendKind::AVAILABLE.map(BackendKind::info).into())
    }

    pub async fn releases_for(&self, profile: Profile) -> Result<Vec<Release>> {
        self.context.backend(profile.backend())?.releases(&self.context, &profile).await
    }

    pub async fn account_clusters(&self, account: String, region: Option<String>) -> Result<AccountClusters> {
        let account = self.context.account(&account)?;
        let regions = match &region {
            Some(region) => vec![self.region_of(&account, region).await?],
            None => self.context.regions(&account).await?.into_iter().map(|region| region.id).collect(),
        };
        let service = self.context.service(service_of(&account)?)?;
        let looks = stream::iter(regions).map(|region| {
            let (context, account) = (self.context.clone(), account.clone());
            async move { service.clusters(&context, &account, &region).await.map_err(|error| error.about(&region)) }
        });
        let mut found = AccountClusters::default();
        for look in looks.buffered(REGIONS_AT_ONCE).collect::<Vec<_>>().await {
            match look {
                Ok(clusters) => found.clusters.extend(clusters),
                Err(error) if region.is_some() => return Err(error),
                Err(error) => found.failed.push(error),
            }
        }
        for record in self.store().clusters()? {
            let Some(endpoint) = ApiEndpoint::of(&self.context, &record.id)? else { continue };
            let is_it = |listed: &&mut ListedCluster| {
                listed.name == endpoint.name && listed.server.as_ref() == Some(&endpoint.server)
            };
            for listed in found.clusters.iter_mut().filter(is_it) {
                listed.known_as = Some(record.profile.name.clone());
            }
        }
        Ok(found)
    }

    /// `cluster` is the service's name for it, and also Slipway's unless `name` gives another.
    pub async fn import_listed(
        &self,
        account: String,
        region: String,
        cluster: String,
        name: Option<String>,
    ) -> Result<Cluster> {
        let all = self.account_clusters(account.clone(), Some(region)).await?.clusters;
        let listed = all.into_iter().find(|listed| listed.name == cluster).ok_or_else(|| {
            Error::new(ErrorCode::NotFound, format!("The region has no cluster named `{cluster}`."))
                .remedy(format!("`slipway cloud-cluster list {}` shows them.", shell_word(&account)))
        })?;
        if let Some(known) = &listed.known_as {
            return self.describe(&self.record(known)?.0);
        }
        if let Some(problem) = listed.problem {
            return Err(problem);
        }
        if name.as_ref().is_some_and(|name| !profile::is_name(name)) {
            let remedy = "Use up to 63 lower-case letters, digits and inner hyphens.";
            return Err(Error::bad_input("This is not a valid name.").remedy(remedy));
        }
        let (server, authority) = listed.server.zip(listed.authority).ok_or_else(|| {
            Error::new(ErrorCode::Conflict, "The cluster has no API yet.").about(&cluster).remedy("Wait until it has.")
        })?;
        let (name, account) = (name.unwrap_or_else(|| cluster.clone()), self.context.account(&account)?.id);
        let endpoint =
            ApiEndpoint { backend: listed.backend, account, region: listed.region, name: cluster, server, authority };
        let _lock = self.lock(&name).await?;
        self.describe(&imported::save_listed(&self.context, &name, &endpoint)?)
    }

    /// What a kubeconfig's exec plugin prints.
    pub async fn exec_token(&self, name: &str) -> Result<Secret> {
        let endpoint = ApiEndpoint::of(&self.context, &self.record(name)?.0.id)?.ok_or_else(|| {
            Error::new(ErrorCode::Unsupported, "This cluster takes no tokens from a cloud account.")
                .about(name)
                .remedy(format!("`slipway kubeconfig {}` prints its credential.", shell_word(name)))
        })?;
        Ok(endpoint.token(&self.context).await?.exec_credential())
    }

    /// Without its host, nothing could change or delete a guest.
    pub(crate) fn ensure_no_guests(&self, name: &str) -> Result<()> {
        let profiles = self.store().clusters()?.into_iter().map(|record| record.profile);
        let guests: Vec<_> = profiles.filter(|each| each.host.as_deref() == Some(name)).map(|each| each.name).collect();
        if guests.is_empty() {
            return Ok(());
        }
        Err(Error::new(ErrorCode::Conflict, format!("It runs or manages {}.", guests.join(", ")))
            .about(name)
            .remedy("Delete or forget each of those first."))
    }
}

fn service_of(account: &Account) -> Result<BackendKind> {
    let serves = |info: &BackendInfo| info.lists && info.provider == Some(account.provider.as_str());
    BackendKind::AVAILABLE.map(BackendKind::info).into_iter().find(serves).map(|info| info.kind).ok_or_else(|| {
        Error::new(ErrorCode::Unsupported, "Slipway cannot list this provider's managed clusters.")
            .about(&account.name)
            .remedy("Get the cluster's kubeconfig, and import that.")
    })
}
