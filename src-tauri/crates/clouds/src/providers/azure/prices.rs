//! The Retail Prices API. It is public, and gets no token.

use jiff::Timestamp;
use serde::Deserialize;
use slipway_model::{HOURS_A_MONTH, Prices, Result};
use url::Url;

use super::{
    arm::{quoted, with},
    dialect::{Anonymous, RATE},
    environment::{CHINA, Environment, PUBLIC},
};
use crate::http::{Api, link, pages, service};

const CURRENCY: &str = "USD";
/// For more sizes than this, the filter would be too long, and the region's whole list is read.
const MOST_NAMED_SIZES: usize = 10;
const ADDRESS_METER: &str = "Standard IPv4 Static Public IP";
const BALANCER_METER: &str = "Standard Included LB Rules and Outbound Rules";
/// A Standard SSD is billed as the smallest of these tiers that holds it, in GiB.
const DISK_TIERS: [(&str, u32); 8] =
    [("E4", 32), ("E6", 64), ("E10", 128), ("E15", 256), ("E20", 512), ("E30", 1024), ("E40", 2048), ("E50", 4096)];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meter {
    currency_code: String,
    retail_price: Option<f64>,
    unit_of_measure: String,
    effective_start_date: String,
    arm_region_name: String,
    arm_sku_name: String,
    product_name: String,
    meter_name: String,
}

pub struct PriceList {
    api: Api<Anonymous>,
    url: Url,
    environment: &'static Environment,
}

impl PriceList {
    pub fn new(environment: &'static Environment, endpoint: Option<&Url>) -> Result<Self> {
        let url = service("https://prices.azure.com/api/retail/prices", endpoint)?;
        Ok(Self { api: Api::new(Anonymous, RATE)?, url, environment })
    }

    pub async fn of(&self, region: &str, sizes: &[String]) -> Result<Prices> {
        // Another company runs that cloud, and its prices are not in this list.
        if *self.environment == CHINA {
            return Ok(Prices::default());
        }
        let here = format!("armRegionName eq {}", quoted(region));
        let (machines, disks, addresses, balancers) = tokio::try_join!(
            self.machines(&here, sizes),
            self.meters(format!("{here} and productName eq 'Standard SSD Managed Disks'")),
            self.meters(format!("{here} and meterName eq '{ADDRESS_METER}'")),
            self.meters(format!("meterName eq '{BALANCER_METER}'")),
        )?;
        let size = |size: &String| Some((size.clone(), monthly(&machines, |meter| meter.is_linux_machine(size))?));
        let address = monthly(&addresses, |_| true);
        let balancer_in = |region: &str| monthly(&balancers, |meter| meter.arm_region_name == region);
        let balancer = balancer_in(region).or(balancer_in("Global").filter(|_| *self.environment == PUBLIC));
        Ok(Prices {
            currency: Some(CURRENCY.into()),
            sizes: sizes.iter().filter_map(size).collect(),
            disk_gib: disk_gib(&disks),
            address,
            balancer: balancer.zip(address).map(|(balancer, address)| balancer + address),
        })
    }

    async fn machines(&self, here: &str, sizes: &[String]) -> Result<Vec<Meter>> {
        let all = format!("{here} and serviceName eq 'Virtual Machines'");
        let names: Vec<_> = sizes.iter().map(|size| format!("armSkuName eq {}", quoted(size))).collect();
        match names.len() {
            0 => Ok(Vec::new()),
            1..=MOST_NAMED_SIZES => self.meters(format!("{all} and ({})", names.join(" or "))).await,
            _ => self.meters(all).await,
        }
    }

    async fn meters(&self, filter: String) -> Result<Vec<Meter>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "PascalCase")]
        struct Page {
            items: Vec<Meter>,
            next_page_link: Option<String>,
        }
        let first = &with(self.url.clone(), "$filter", &format!("priceType eq 'Consumption' and {filter}"));
        pages(|next: Option<Url>| async move {
            let page: Page = self.api.get("list prices", next.unwrap_or_else(|| first.clone())).await?;
            let next = page.next_page_link.filter(|next| !next.is_empty());
            Ok((page.items, next.map(|next| link(&self.url, &next)).transpose()?))
        })
        .await
    }
}

impl Meter {
    /// A size also has meters for Windows, for Cloud Services, and for machines that can be taken away.
    fn is_linux_machine(&self, size: &str) -> bool {
        let says = |word: &&str| self.product_name.contains(word) || self.meter_name.contains(word);
        self.arm_sku_name.eq_ignore_ascii_case(size)
            && !["Windows", "Cloud Services", "CloudServices", "Spot", "Low Priority"].iter().any(says)
    }

    fn monthly(&self) -> Option<f64> {
        match &*self.unit_of_measure {
            "1 Hour" | "1/Hour" => Some(self.retail_price? * HOURS_A_MONTH),
            "1 Month" | "1/Month" => self.retail_price,
            _ => None,
        }
    }
}

/// The price in force. Where the meters disagree, it is unknown.
fn monthly(meters: &[Meter], is_it: impl Fn(&Meter) -> bool) -> Option<f64> {
    let since =
        |meter: &Meter| meter.effective_start_date.parse::<Timestamp>().ok().filter(|start| *start <= Timestamp::now());
    let meters: Vec<_> = meters.iter().filter(|meter| meter.currency_code == CURRENCY && is_it(meter)).collect();
    let latest: Timestamp = meters.iter().filter_map(|meter| since(meter)).max()?;
    let mut prices = meters.iter().filter(|meter| since(meter) == Some(latest)).map(|meter| meter.monthly());
    let first = prices.next()?;
    first.filter(|_| prices.all(|price| price == first))
}

/// There is a price for one GiB only if all tiers agree on it, but for rounding.
fn disk_gib(meters: &[Meter]) -> Option<f64> {
    let rate = |(tier, gib): (&str, u32)| {
        let name = format!("{tier} LRS Disk");
        Some(monthly(meters, |meter| meter.meter_name == name)? / f64::from(gib))
    };
    let rates = DISK_TIERS.into_iter().map(rate).collect::<Option<Vec<_>>>()?;
    rates.first().copied().filter(|first| rates.iter().all(|rate| (rate - first).abs() <= first / 100.0))
}

pub fn billed_disk_gib(gib: u32) -> u32 {
    DISK_TIERS.into_iter().map(|(_, holds)| holds).find(|holds| *holds >= gib).unwrap_or(gib)
}
