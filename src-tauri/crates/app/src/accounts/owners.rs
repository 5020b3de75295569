//! Whose an account is. With another owner's credentials, a cluster's resources would seem to be gone: a change would
//! make them again, and a deletion would succeed while they went on costing money.

use std::collections::BTreeSet;

use slipway_clouds::{Cloud, converge::inventory};
use slipway_model::*;

use super::{pools_in, the_clusters};
use crate::App;

impl App {
    pub async fn check_account(&self, name: String) -> Result<AccountCheck> {
        let account = self.context.account(&name)?;
        let check = self.context.cloud(&account).await?.check().await?;
        // A command or a cached login can come to stand for someone else while Slipway's own copy stays the same.
        let users = self.clusters_in(&account)?;
        if let Some(old) = account.owner.as_ref().filter(|old| is_same(old, &check.owner) == Some(false))
            && !users.is_empty()
        {
            return Err(another_owner(old, &check.owner, &users).about(name));
        }
        self.store().note_owner(&account, &check.owner)?;
        self.context.forget_offers(&account)?;
        Ok(check)
    }

    /// The owner of `new`, if that is where the resources of `users` are.
    pub(super) async fn same_owner(
        &self,
        account: &Account,
        users: &[ClusterRecord],
        new: &dyn Cloud,
    ) -> Result<Owner> {
        let unconfirmed = |error: Error| {
            let cause = format!("The new credentials must work before they serve {}.", the_clusters(users));
            Error { cause: format!("{cause} {}", error.cause), ..error }.about(&account.name)
        };
        let owner = new.check().await.map_err(unconfirmed)?.owner;
        if let Some(old) = &account.owner {
            match is_same(old, &owner) {
                Some(true) => return Ok(owner),
                Some(false) => return Err(another_owner(old, &owner, users).about(&account.name)),
                None => {}
            }
        }
        // The account was never checked, or its provider names no owner. What the credentials see tells instead.
        if sees_any(new, account, users).await.map_err(unconfirmed)? {
            return Ok(owner);
        }
        let by_the_old = async { sees_any(&*self.context.cloud(account).await?, account, users).await };
        if by_the_old.await == Ok(false) {
            return Ok(owner);
        }
        let cause =
            format!("The new credentials see nothing of {}, so they seem to be another's.", the_clusters(users));
        Err(Error::new(ErrorCode::Conflict, cause).about(&account.name).remedy(
            "Give credentials for the same account or project. If all is gone there, forget the cluster first.",
        ))
    }
}

/// `None` if the provider does not tell.
fn is_same(one: &Owner, other: &Owner) -> Option<bool> {
    Some(one.id.as_ref()? == other.id.as_ref()?)
}

fn another_owner(old: &Owner, new: &Owner, users: &[ClusterRecord]) -> Error {
    let (old, new, users) = (&old.title, &new.title, the_clusters(users));
    Error::new(ErrorCode::Conflict, format!("The credentials are for {new}, not for {old}, which has {users}."))
        .remedy("Give credentials for the same account or project, or add these under another name.")
}

async fn sees_any(cloud: &dyn Cloud, account: &Account, users: &[ClusterRecord]) -> Result<bool> {
    for record in users {
        let mut regions: BTreeSet<_> =
            pools_in(&record.profile, account).flat_map(|pool| pool.region.clone()).collect();
        let site = record.profile.site().filter(|(name, _)| *name == account.name);
        regions.extend(site.map(|(_, region)| region.to_owned()));
        if regions.is_empty() {
            regions.extend(cloud.regions().await?.into_iter().map(|region| region.id));
        }
        for region in regions {
            if !inventory(cloud, &region, Some(&record.id)).await?.is_empty() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
