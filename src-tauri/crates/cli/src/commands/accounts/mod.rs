//! `account` and `price`: cloud accounts, and what they offer.

mod giving;

use std::{path::Path, process::ExitCode};

use serde::Serialize;
use serde_json::json;
use slipway_model::*;

use super::Cli;
use crate::{
    arguments::{AccountCommand, AccountSource, Place},
    output::note,
    progress::waiting,
    text,
};

const ASKING: &str = "Asking the provider";

/// A line of `account sizes`.
#[derive(Serialize)]
struct PricedSize<'a> {
    #[serde(flatten)]
    size: &'a Size,
    monthly: Option<f64>,
    currency: Option<&'a str>,
}

impl Cli {
    pub async fn account(&self, command: AccountCommand) -> Result<ExitCode> {
        match command {
            AccountCommand::Add { name, provider, source } => self.add_account(&name, &provider, source).await,
            AccountCommand::List => {
                let empty = "There are no accounts. Add one with `slipway account add`.";
                self.listing(&self.app.accounts().await?, text::accounts, empty)
            }
            AccountCommand::Check { name } => self.check_account(&name).await,
            AccountCommand::Replace { name, source } => self.replace_account(&name, source).await,
            AccountCommand::Remove { name } => self.remove_account(&name).await,
            AccountCommand::Search { name, region } => self.search_account(&name, region).await,
            AccountCommand::Providers { provider: None } => {
                self.listing(&self.app.providers().await?, text::providers, "")
            }
            AccountCommand::Providers { provider: Some(id) } => {
                let provider = self.app.provider(&id)?;
                self.output.result(&provider, || text::provider(&provider))
            }
            AccountCommand::Regions { name } => {
                let regions = self.asker.call(async || waiting(ASKING, self.app.regions(name.clone())).await).await?;
                self.listing(&regions, text::regions, "The account has no regions.")
            }
            AccountCommand::Sizes { place, like, prices } => self.sizes(&place, like, prices).await,
            AccountCommand::Images(place) => {
                let empty = "The region has none of the images that Slipway knows. A pool's `image` can name your own.";
                self.listing(&self.catalogue(&place).await?.images, text::images, empty)
            }
            AccountCommand::Networks(place) => {
                let empty = "The account has no networks in this region.";
                self.listing(&self.catalogue(&place).await?.networks, text::networks, empty)
            }
        }
    }

    pub async fn price(&self, file: &Path) -> Result<ExitCode> {
        let profile = slipway_app::read_profile(file)?;
        let estimate = self.asker.call(async || waiting(ASKING, self.app.estimate(profile.clone())).await).await?;
        self.output.result(&estimate, || match text::estimate(&estimate) {
            nothing if nothing.is_empty() => "The profile makes nothing in a cloud.".into(),
            priced => priced,
        })
    }

    async fn add_account(&self, name: &str, provider: &str, source: AccountSource) -> Result<ExitCode> {
        let (provider, name) = (self.app.provider(provider)?, self.app.free_account_name(name)?);
        let add = async |new| self.app.add_account(name.clone(), provider.id.into(), new).await;
        let account = self.give_credentials(&name, &provider, source, add).await?;
        self.output.result(&account, || saved("Added", &name))
    }

    async fn replace_account(&self, name: &str, source: AccountSource) -> Result<ExitCode> {
        let provider = self.app.provider(&self.app.account(name)?.account.provider)?;
        let replace = async |new| waiting("Replacing", self.app.replace_account(name.into(), new)).await;
        let account = self.give_credentials(name, &provider, source, replace).await?;
        self.output.result(&account, || saved("Replaced the credentials of", name))
    }

    async fn check_account(&self, name: &str) -> Result<ExitCode> {
        let check = self.asker.call(async || waiting(ASKING, self.app.check_account(name.into())).await).await?;
        self.output.result(&check, || text::account_check(&check))?;
        Ok(if check.missing.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    async fn remove_account(&self, name: &str) -> Result<ExitCode> {
        self.app.ensure_account_unused(name)?;
        let profiles = self.app.account(name)?.profiles;
        if !profiles.is_empty() {
            note(&text::plain(&format!("These saved profiles name it: {}.", profiles.join(", "))));
        }
        self.asker.approve(&format!("Remove the account {name} and its credentials from this computer"))?;
        let profiles = self.asker.call(async || self.app.remove_account(name.into()).await).await?;
        self.output.result(&json!({ "removed": name, "profiles": profiles }), || format!("Removed {name}."))
    }

    /// It fails if a region was not searched, since then "nothing was found" cannot be relied on.
    async fn search_account(&self, name: &str, region: Option<String>) -> Result<ExitCode> {
        let search = async || waiting("Searching", self.app.search_account(name.into(), region.clone())).await;
        let search = self.asker.call(search).await?;
        self.output.result(&search, || text::account_search(&search))?;
        search.failed.iter().for_each(|failure| note(&text::error(failure)));
        Ok(if search.failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    async fn catalogue(&self, Place { name, region }: &Place) -> Result<Catalogue> {
        self.asker.call(async || waiting(ASKING, self.app.catalogue(name.clone(), region.clone())).await).await
    }

    async fn sizes(&self, place: &Place, like: Option<String>, with_prices: bool) -> Result<ExitCode> {
        let (mut sizes, like) = (self.catalogue(place).await?.sizes, like.unwrap_or_default().to_lowercase());
        sizes.retain(|size| size.id.to_lowercase().contains(&like));
        sizes.sort_by_key(|size| (size.cores, size.memory_bytes));
        let mut prices = Prices::default();
        if with_prices && !sizes.is_empty() {
            let ids = sizes.iter().map(|size| size.id.clone()).collect();
            let asked = waiting(ASKING, self.app.prices(place.name.clone(), place.region.clone(), ids)).await;
            prices = asked.inspect_err(|error| note(&text::warning(error))).unwrap_or_default();
        }
        let currency = prices.currency.as_deref();
        let priced =
            sizes.iter().map(|size| PricedSize { size, monthly: prices.sizes.get(&size.id).copied(), currency });
        let table = |_: &[PricedSize]| text::sizes(&sizes, with_prices.then_some(&prices));
        self.listing(&priced.collect::<Vec<_>>(), table, "The region has no such size.")
    }
}

fn saved(done: &str, name: &str) -> String {
    text::plain(&format!("{done} {name}. Try `slipway account check {}`.", shell_word(name)))
}
