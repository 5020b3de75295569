//! From a saved account to its cloud, and to what that offers.

use std::{sync::Arc, time::Duration};

use slipway_clouds::{Cloud, Fields};
use slipway_model::*;

use crate::{Context, memo::Memo};

const MINUTE: Duration = Duration::from_secs(60);

/// What this process remembers of accounts.
pub struct Accounts {
    clouds: Memo<Key, Arc<dyn Cloud>>,
    regions: Memo<Key, Vec<Region>>,
    catalogues: Memo<(Key, String), Arc<Catalogue>>,
    /// The store keeps known prices for longer. This also spares asking again for unknown ones at every edit.
    prices: Memo<(Key, String, Vec<String>), Prices>,
}

/// An account with one set of credentials.
#[derive(PartialEq)]
struct Key {
    id: String,
    updated_at: Millis,
}

fn key(account: &Account) -> Key {
    Key { id: account.id.clone(), updated_at: account.updated_at }
}

impl Default for Accounts {
    fn default() -> Self {
        Self {
            clouds: Memo::lasting(Duration::MAX),
            regions: Memo::lasting(60 * MINUTE),
            // A catalogue has the user's networks, which change.
            catalogues: Memo::lasting(2 * MINUTE),
            prices: Memo::lasting(5 * MINUTE),
        }
    }
}

/// The name among the secrets of an account's [`Fields`].
pub fn account_secret(account_id: &str) -> String {
    format!("account/{account_id}")
}

impl Context {
    pub fn account(&self, name: &str) -> Result<Account> {
        self.store.accounts()?.into_iter().find(|account| account.name == name).ok_or_else(|| {
            Error::new(ErrorCode::NotFound, format!("There is no account named `{name}`."))
                .remedy("`slipway account list` shows them, and `slipway account add` adds one.")
        })
    }

    pub fn account_by_id(&self, id: &str) -> Result<Account> {
        let found = self.store.accounts()?.into_iter().find(|account| account.id == id);
        found.ok_or_else(|| Error::new(ErrorCode::NotFound, "The account has been removed."))
    }

    /// The same one for all callers, so that they share its rate limit. It has the account's newest credentials.
    pub async fn cloud(&self, account: &Account) -> Result<Arc<dyn Cloud>> {
        let (context, account) = (self.clone(), self.account_by_id(&account.id)?);
        self.accounts.clouds.get(key(&account), async move { context.connect_to(account).await }).await
    }

    /// Before anything is made in an account that was never checked.
    pub async fn learn_owner(&self, account: &Account) -> Result<()> {
        match account.owner {
            Some(_) => Ok(()),
            None => self.store.note_owner(account, &self.cloud(account).await?.check().await?.owner),
        }
    }

    /// A command or a cached login can come to stand for someone else, to whom all of a cluster seems gone.
    pub async fn confirm_owner(&self, account: &Account) -> Result<()> {
        let Some(old) = account.owner.as_ref().filter(|old| old.id.is_some()) else { return Ok(()) };
        let now = self.cloud(account).await?.check().await?.owner;
        if now.id.is_none() || now.id == old.id {
            return Ok(());
        }
        let cause = format!("The credentials are now for {}, not for {}, which has the cluster.", now.title, old.title);
        Err(Error::new(ErrorCode::Conflict, cause).remedy("Sign in as before, or replace the account's credentials."))
    }

    pub async fn regions(&self, account: &Account) -> Result<Vec<Region>> {
        let cloud = self.cloud(account).await?;
        self.accounts.regions.get(key(account), async move { cloud.regions().await }).await
    }

    pub async fn catalogue(&self, account: &Account, region: &str) -> Result<Arc<Catalogue>> {
        let (cloud, region) = (self.cloud(account).await?, region.to_owned());
        let key = (key(account), region.clone());
        self.accounts.catalogues.get(key, async move { cloud.catalogue(&region).await.map(Arc::new) }).await
    }

    /// The provider is asked only for the sizes whose price has not been kept.
    pub async fn prices(&self, account: &Account, region: &str, sizes: &[String]) -> Result<Prices> {
        let kept = self.store.kept_prices(&account.id, region)?;
        let is_kept = |size: &String| kept.as_ref().is_some_and(|kept| kept.sizes.contains_key(size));
        let mut wanted: Vec<String> = sizes.iter().filter(|size| !is_kept(size)).cloned().collect();
        wanted.sort();
        wanted.dedup();
        let mut prices = match kept {
            Some(kept) if wanted.is_empty() => kept,
            Some(kept) => {
                let fetched = self.fetch_prices(account, region, wanted).await?;
                if fetched.currency.is_none() {
                    kept
                } else if fetched.currency == kept.currency {
                    Prices { sizes: kept.sizes.into_iter().chain(fetched.sizes).collect(), ..fetched }
                } else {
                    self.fetch_prices(account, region, sizes.to_vec()).await?
                }
            }
            None => self.fetch_prices(account, region, wanted).await?,
        };
        prices.sizes.retain(|size, _| sizes.contains(size));
        Ok(prices)
    }

    /// The next call for its regions, catalogues or prices asks the provider.
    pub fn forget_offers(&self, account: &Account) -> Result<()> {
        self.accounts.regions.forget(|key| key.id == account.id);
        self.accounts.catalogues.forget(|(key, _)| key.id == account.id);
        self.accounts.prices.forget(|(key, ..)| key.id == account.id);
        self.store.forget_prices(&account.id)
    }

    /// Drops credentials that were replaced or removed from this process's memory.
    pub fn forget_cloud(&self, account: &Account) {
        self.accounts.clouds.forget(|each| *each == key(account));
    }

    async fn fetch_prices(&self, account: &Account, region: &str, sizes: Vec<String>) -> Result<Prices> {
        let (cloud, store) = (self.cloud(account).await?, self.store.clone());
        let (account, region) = (account.clone(), region.to_owned());
        let key = (key(&account), region.clone(), sizes.clone());
        let fetch = async move {
            let prices = cloud.prices(&region, &sizes).await?;
            if prices.currency.is_some() {
                store.keep_prices(&account, &region, &prices)?;
            }
            Ok(prices)
        };
        self.accounts.prices.get(key, fetch).await
    }

    async fn connect_to(&self, account: Account) -> Result<Arc<dyn Cloud>> {
        let name = account.name.clone();
        let connect = self.with_secrets(move |secrets| {
            let secret = secrets.get(&account_secret(&account.id))?.ok_or_else(|| {
                Error::new(ErrorCode::SecretsUnavailable, "The account's credentials are gone.")
                    .remedy("Give them again with `slipway account replace`.")
            })?;
            let provider = slipway_clouds::provider(&account.provider)?;
            slipway_clouds::connect(provider, &Fields::from_secret(&secret)?, account.endpoint.as_deref())
        });
        connect.await.map_err(|error| Error { subject: error.subject.or(Some(name)), ..error })
    }
}
