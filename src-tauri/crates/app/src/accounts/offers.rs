//! What an account offers, what that costs, and what was left in it.

use std::collections::HashSet;

use futures::{StreamExt, stream};
use slipway_clouds::{
    Class, Cloud,
    converge::{inventory, kind_of},
};
use slipway_model::*;

use crate::App;

const REGIONS_AT_ONCE: usize = 4;

impl App {
    pub async fn regions(&self, account: String) -> Result<Vec<Region>> {
        self.context.regions(&self.context.account(&account)?).await
    }

    pub async fn catalogue(&self, account: String, region: String) -> Result<Catalogue> {
        let account = self.context.account(&account)?;
        let region = self.region_of(&account, &region).await?;
        Ok(Catalogue::clone(&*self.context.catalogue(&account, &region).await?))
    }

    pub async fn prices(&self, account: String, region: String, sizes: Vec<String>) -> Result<Prices> {
        let account = self.context.account(&account)?;
        self.context.prices(&account, &self.region_of(&account, &region).await?, &sizes).await
    }

    pub async fn search_account(&self, account: String, region: Option<String>) -> Result<AccountSearch> {
        let account = self.context.account(&account)?;
        let regions = match region {
            Some(region) => vec![self.region_of(&account, &region).await?],
            None => self.context.regions(&account).await?.into_iter().map(|region| region.id).collect(),
        };
        let (cloud, mut known) = (self.context.cloud(&account).await?, self.cluster_ids()?);
        let looks = stream::iter(regions).map(|region| {
            let cloud = cloud.clone();
            async move { (marked_in(&*cloud, &region).await, region) }
        });
        let looks: Vec<_> = looks.buffered(REGIONS_AT_ONCE).collect().await;
        // A cluster that was made or deleted during the search is no stray.
        known.extend(self.cluster_ids()?);

        let mut search = AccountSearch::default();
        for (marked, region) in looks {
            match marked {
                Ok(marked) => {
                    search.resources.extend(marked.into_iter().filter(|each| !known.contains(&each.cluster_id)));
                    search.searched.push(region);
                }
                Err(error) => search.failed.push(error.about(region)),
            }
        }
        search.resources.sort_by(|one, other| one.cluster_id.cmp(&other.cluster_id));
        Ok(search)
    }

    pub async fn estimate(&self, profile: Profile) -> Result<Estimate> {
        self.context.backend(profile.backend())?.estimate(&self.context, &profile).await
    }

    pub async fn own_address(&self, profile: Profile) -> Result<String> {
        slipway_backends::cloud::own_address(&self.context, &profile).await
    }

    /// As the provider spells it. A region is often part of a host's name, so a mistyped one must not be dialled.
    pub(crate) async fn region_of(&self, account: &Account, wanted: &str) -> Result<String> {
        let known: Vec<_> = self.context.regions(account).await?.into_iter().map(|region| region.id).collect();
        let exact = known.iter().find(|id| *id == wanted);
        exact.or_else(|| known.iter().find(|id| id.eq_ignore_ascii_case(wanted.trim()))).cloned().ok_or_else(|| {
            Error::bad_input(format!("It has no region named `{wanted}`."))
                .about(&account.name)
                .remedy(format!("Choose from {}.", known.join(", ")))
        })
    }

    fn cluster_ids(&self) -> Result<HashSet<String>> {
        Ok(self.store().clusters()?.into_iter().map(|record| record.id).collect())
    }
}

async fn marked_in(cloud: &dyn Cloud, region: &str) -> Result<Vec<MarkedResource>> {
    let mut marked = Vec::new();
    for found in inventory(cloud, region, None).await? {
        let kind = kind_of(cloud, &found.kind)?;
        marked.push(MarkedResource {
            cluster_id: found.cluster,
            region: region.into(),
            noun: kind.noun.into(),
            id: found.id,
            name: found.name,
            costs_money: kind.class != Class::Free,
        });
    }
    Ok(marked)
}
