//! Cloud accounts. Their names and owners are in SQLite, and each one's fields are one secret.

mod files;
mod offers;
mod owners;

pub use files::{choose_entry, read_account_text};
use slipway_backends::{account_secret, cloud::accounts_used};
use slipway_clouds::{PROVIDERS, provider};
use slipway_model::*;
use slipway_store::{Secrets, new_id, now};

use crate::App;

const LONGEST_NAME: usize = 64;

fn pools_in<'a>(profile: &'a Profile, account: &'a Account) -> impl Iterator<Item = &'a Pool> {
    profile.pools.iter().filter(|pool| pool.account.as_ref() == Some(&account.name))
}

fn names(clusters: &[ClusterRecord]) -> Vec<String> {
    clusters.iter().map(|record| record.profile.name.clone()).collect()
}

/// As in a sentence: "the cluster a", "the clusters a, b".
fn the_clusters(clusters: &[ClusterRecord]) -> String {
    format!("the cluster{} {}", if clusters.len() == 1 { "" } else { "s" }, names(clusters).join(", "))
}

impl App {
    pub async fn providers(&self) -> Result<Vec<ProviderInfo>> {
        Ok(PROVIDERS.iter().map(|provider| provider.info()).collect())
    }

    pub fn provider(&self, id: &str) -> Result<ProviderInfo> {
        Ok(provider(id)?.info())
    }

    pub async fn accounts(&self) -> Result<Vec<AccountUse>> {
        self.store().accounts()?.into_iter().map(|account| self.uses_of(account)).collect()
    }

    pub fn account(&self, name: &str) -> Result<AccountUse> {
        self.uses_of(self.context.account(name)?)
    }

    pub async fn add_account(&self, name: String, provider_id: String, new: NewAccount) -> Result<Account> {
        let (name, provider) = (self.free_account_name(&name)?, provider(&provider_id)?);
        let given = self.accept(provider, &name, new).await?;
        let (provider, at) = (provider.info().id.to_owned(), now());
        let (endpoint, secret) = (given.endpoint, given.fields.to_secret()?);
        let account = Account { id: new_id(), name, provider, endpoint, owner: None, created_at: at, updated_at: at };
        let store = self.store().clone();
        let save = move |secrets: &Secrets| {
            let entry = account_secret(&account.id);
            secrets.put(&entry, &secret)?;
            store.add_account(&account).inspect_err(|_| drop(secrets.remove(&entry)))?;
            Ok(account)
        };
        self.context.with_secrets(save).await
    }

    /// Nothing of the old credentials is kept. The endpoint is, or the new ones would go to the public cloud unasked.
    pub async fn replace_account(&self, name: String, mut new: NewAccount) -> Result<Account> {
        let old = self.context.account(&name)?;
        new.endpoint = new.endpoint.or(old.endpoint.clone());
        let given = self.accept(provider(&old.provider)?, &name, new).await?;
        let users = self.clusters_in(&old)?;
        let owner = if users.is_empty() { None } else { Some(self.same_owner(&old, &users, &*given.cloud).await?) };
        let (store, id, secret) = (self.store().clone(), old.id.clone(), given.fields.to_secret()?);
        let save = move |secrets: &Secrets| {
            let entry = account_secret(&id);
            secrets.put(&entry, &secret)?;
            store.renew_account(&id, given.endpoint.as_deref(), owner.as_ref()).inspect_err(|error| {
                if error.code == ErrorCode::NotFound {
                    drop(secrets.remove(&entry));
                }
            })
        };
        let renewed = self.context.with_secrets(save).await?;
        self.context.forget_cloud(&old);
        Ok(renewed)
    }

    /// Without the account, Slipway could neither change nor delete what a cluster has there.
    pub fn ensure_account_unused(&self, name: &str) -> Result<()> {
        let users = self.clusters_in(&self.context.account(name)?)?;
        if users.is_empty() {
            return Ok(());
        }
        Err(Error::new(ErrorCode::Conflict, format!("It is in use by {}.", the_clusters(&users)))
            .about(name)
            .remedy("Delete or forget each first, or move its pools. New credentials can take the old ones' place."))
    }

    /// Returns the saved profiles that still name it.
    pub async fn remove_account(&self, name: String) -> Result<Vec<String>> {
        self.ensure_account_unused(&name)?;
        let AccountUse { account, profiles, .. } = self.account(&name)?;
        let entry = account_secret(&account.id);
        self.context.with_secrets(move |secrets| secrets.remove(&entry)).await?;
        self.store().remove_account(&account.id)?;
        self.context.forget_cloud(&account);
        Ok(profiles)
    }

    /// The name as it would be saved.
    pub fn free_account_name(&self, name: &str) -> Result<String> {
        let name = name.trim();
        if name.is_empty() || name.chars().count() > LONGEST_NAME || name.chars().any(char::is_control) {
            return Err(Error::bad_input(format!("An account's name is 1 to {LONGEST_NAME} characters on one line.")));
        }
        if self.store().accounts()?.iter().any(|account| account.name == name) {
            return Err(Error::new(ErrorCode::Conflict, format!("There is already an account named `{name}`."))
                .remedy("Choose another name, or replace that account's credentials."));
        }
        Ok(name.into())
    }

    fn uses_of(&self, account: Account) -> Result<AccountUse> {
        let saved = self.store().profiles()?.into_iter().map(|saved| saved.profile);
        let naming = saved.filter(|profile| profile.names_account(&account.name));
        let profiles = naming.map(|profile| profile.name).collect();
        Ok(AccountUse { clusters: names(&self.clusters_in(&account)?), profiles, account })
    }

    /// A cluster whose last pool there was dropped counts until its ledger has nothing there.
    fn clusters_in(&self, account: &Account) -> Result<Vec<ClusterRecord>> {
        let mut users = Vec::new();
        for record in self.store().clusters()? {
            let is_named = record.profile.names_account(&account.name);
            if is_named || accounts_used(&self.context, &record)?.contains(&account.id) {
                users.push(record);
            }
        }
        Ok(users)
    }
}
