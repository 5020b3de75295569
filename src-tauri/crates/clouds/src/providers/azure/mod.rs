//! Microsoft Azure, through its Resource Manager. Each site is one marked resource group.

mod arm;
mod bodies;
mod catalogue;
mod check;
mod controller;
mod credentials;
mod dialect;
mod environment;
mod firewall;
mod images;
mod listing;
mod making;
mod marks;
mod operation;
mod parts;
mod prices;
mod refusal;
mod removing;
mod resource;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use arm::Arm;
use async_trait::async_trait;
use credentials::Principal;
use listing::Lister;
use operation::once_known;
use prices::PriceList;
use slipway_model::{AccountCheck, Catalogue, Image, Prices, ProviderInfo, Region, Result, Version};
use url::Url;

use crate::{
    Cloud, Controller, Entry, Fields, Found, Kind, Machine, Manners, Order, Part, Progress, Provider, Site, Source,
};

const NAME: &str = "Azure";

pub struct Azure;

impl Provider for Azure {
    fn info(&self) -> ProviderInfo {
        ProviderInfo {
            id: "azure",
            title: "Microsoft Azure",
            files: "The JSON that `az ad sp create-for-rbac` prints, or a file that sets AZURE_… or ARM_… variables",
            machines: true,
            fields: credentials::fields(),
        }
    }

    fn usual_files(&self, home: &Path) -> Vec<PathBuf> {
        vec![home.join(".azure").join("service_principal_entries.json")]
    }

    fn import(&self, source: &Source) -> Result<Vec<Entry>> {
        credentials::import(source.text())
    }

    fn connect(&self, fields: &Fields, endpoint: Option<&Url>) -> Result<Arc<dyn Cloud>> {
        let principal = Principal::new(fields)?;
        let prices = PriceList::new(principal.environment, endpoint)?;
        Ok(Arc::new(Account { arm: Arm::new(principal, endpoint)?, lister: Lister::new(), prices }))
    }
}

struct Account {
    arm: Arm,
    lister: Lister,
    prices: PriceList,
}

#[async_trait]
impl Cloud for Account {
    fn manners(&self) -> Manners {
        // Nothing need settle: a create call names what it makes, so a second one makes no duplicate.
        Manners { settles_in: Duration::ZERO, lets_go_in: Duration::from_secs(20) }
    }

    async fn check(&self) -> Result<AccountCheck> {
        check::check(&self.arm).await
    }

    async fn regions(&self) -> Result<Vec<Region>> {
        catalogue::regions(&self.arm).await
    }

    async fn catalogue(&self, region: &str) -> Result<Catalogue> {
        catalogue::catalogue(&self.arm, region).await
    }

    async fn image(&self, region: &str, id: &str) -> Result<Image> {
        images::named(&self.arm, region, id.trim()).await
    }

    async fn prices(&self, region: &str, sizes: &[String]) -> Result<Prices> {
        self.prices.of(region, sizes).await
    }

    fn billed_disk_gib(&self, gib: u32) -> u32 {
        prices::billed_disk_gib(gib)
    }

    fn kinds(&self) -> &'static [Kind] {
        parts::KINDS
    }

    fn site_parts(&self, site: &Site) -> Vec<Part> {
        parts::of_site(site)
    }

    fn machine_parts(&self, _: &Site, machine: &Machine) -> Vec<Part> {
        parts::of_machine(machine)
    }

    async fn list(&self, region: &str, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
        self.lister.list(&self.arm, region, kind, cluster).await
    }

    async fn create(&self, order: &Order<'_>) -> Result<Found> {
        once_known(order.progress, || making::create(&self.arm, order)).await
    }

    async fn complete(&self, order: &Order<'_>, found: Found) -> Result<Found> {
        once_known(order.progress, || making::complete(&self.arm, order, found.clone())).await
    }

    async fn aim(
        &self,
        site: &Site,
        made: &BTreeMap<String, Found>,
        machines: &[BTreeMap<String, Found>],
        progress: Progress<'_>,
    ) -> Result<()> {
        once_known(progress, || making::aim(&self.arm, site, made, machines, progress)).await
    }

    async fn remove(&self, _: &str, found: &Found, progress: Progress<'_>) -> Result<()> {
        removing::remove(&self.arm, found, progress).await
    }

    async fn controller(&self, site: &Site, made: &BTreeMap<String, Found>, kubernetes: Version) -> Result<Controller> {
        controller::controller(&self.arm, site, made, kubernetes).await
    }
}
