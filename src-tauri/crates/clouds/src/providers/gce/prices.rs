//! List prices from the Cloud Billing Catalog, which sells cores and memory by series and says which only in words.

use std::{sync::Arc, time::Duration};

use futures::try_join;
use serde::Deserialize;
use slipway_model::{HOURS_A_MONTH, Prices, Result};
use url::Url;

use super::{
    catalogue::MachineType,
    client::Project,
    instance::{has_balanced_disk, series},
};
use crate::http::below;

pub const COMPUTE_ENGINE: &str = "6F81-5844-456A";
const NETWORKING: &str = "E505-1604-58F8";
const CURRENCY: &str = "USD";
/// The catalog has tens of thousands of entries and no filter, so little of each is asked for, and seldom.
const FIELDS: &str = "nextPageToken,skus(description,serviceRegions,category/usageType,\
                      pricingInfo/pricingExpression(usageUnit,tieredRates/unitPrice))";
const KEPT_FOR: Duration = Duration::from_secs(24 * 3600);
/// These show two cores, and are billed for a share of one.
const SHARED_CORES: [(&str, f64); 3] = [("e2-micro", 0.25), ("e2-small", 0.5), ("e2-medium", 1.0)];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Sku {
    description: String,
    service_regions: Vec<String>,
    category: Category,
    pricing_info: Vec<Pricing>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Category {
    usage_type: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Pricing {
    pricing_expression: Expression,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Expression {
    usage_unit: String,
    tiered_rates: Vec<Tier>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tier {
    unit_price: Money,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Money {
    units: Option<String>,
    nanos: i32,
}

impl Sku {
    /// Without its place: "E2 Instance Core" of "E2 Instance Core running in Frankfurt".
    fn product(&self) -> &str {
        let place = [" running in ", " in ", " for "].iter().find_map(|word| self.description.find(word));
        &self.description[..place.unwrap_or(self.description.len())]
    }

    /// Past any free allowance, which a whole billing account shares.
    fn price(&self, unit: &str) -> Option<f64> {
        let expression = &self.pricing_info.last()?.pricing_expression;
        let amount = |Tier { unit_price: Money { units, nanos } }: &Tier| {
            Some(units.as_deref().unwrap_or("0").parse::<f64>().ok()? + f64::from(*nanos) / 1e9)
        };
        let amounts: Vec<f64> = expression.tiered_rates.iter().map(amount).collect::<Option<_>>()?;
        amounts.into_iter().find(|amount| *amount > 0.0).filter(|_| expression.usage_unit == unit)
    }
}

struct PriceList<'a> {
    skus: &'a [Sku],
    region: &'a str,
}

impl PriceList<'_> {
    /// Known only if all entries for these products agree. The region's own come before global ones.
    fn rate(&self, products: &[impl AsRef<str>], unit: &str) -> Option<f64> {
        let prices_in = |place: &str| -> Vec<Option<f64>> {
            let sold = self.skus.iter().filter(|sku| sku.service_regions.iter().any(|each| each == place));
            let named = sold.filter(|sku| products.iter().any(|product| product.as_ref() == sku.product()));
            named.map(|sku| sku.price(unit)).collect()
        };
        let prices = [self.region, "global"].into_iter().map(prices_in).find(|prices| !prices.is_empty())?;
        prices[0].filter(|_| prices.iter().all(|price| *price == prices[0]))
    }

    fn hourly(&self, size: &MachineType) -> Option<f64> {
        let cores = match size {
            MachineType { bundled_local_ssds: Some(_), .. } => return None,
            MachineType { is_shared_cpu: true, .. } => SHARED_CORES.iter().find(|(name, _)| *name == size.name)?.1,
            _ => f64::from(size.guest_cpus),
        };
        let products = |part: &str| match &*series(&size.name).to_uppercase() {
            "C2" => ["", " Instance"].map(|word| format!("Compute optimized{word} {part}")).to_vec(),
            name => ["", " AMD", " Arm", " Predefined"].map(|word| format!("{name}{word} Instance {part}")).to_vec(),
        };
        let (core, gibibyte) = (self.rate(&products("Core"), "h")?, self.rate(&products("Ram"), "GiBy.h")?);
        Some(cores * core + f64::from(size.memory_mb) / 1024.0 * gibibyte)
    }
}

impl Project {
    pub fn skus_url(&self, service: &str, page_size: &str) -> Url {
        let mut url = below(&self.billing, ["services", service, "skus"]);
        url.query_pairs_mut().extend_pairs([("currencyCode", CURRENCY), ("pageSize", page_size), ("fields", FIELDS)]);
        url
    }

    async fn on_demand_skus(&self) -> Result<(Arc<Vec<Sku>>, Duration)> {
        let list = |service| self.all::<Sku>("list prices", self.skus_url(service, "5000"), None);
        let (compute, networking) = try_join!(list(COMPUTE_ENGINE), list(NETWORKING))?;
        let on_demand = compute.into_iter().chain(networking).filter(|sku| sku.category.usage_type == "OnDemand");
        Ok((Arc::new(on_demand.collect()), KEPT_FOR))
    }

    pub async fn list_prices(&self, region: &str, sizes: &[String]) -> Result<Prices> {
        let (types, skus) = try_join!(self.machine_types(region), self.skus.get(self.on_demand_skus()))?;
        let (list, monthly) = (PriceList { skus: &skus, region }, |hourly: f64| hourly * HOURS_A_MONTH);
        let asked = types.into_iter().map(|(each, _)| each).filter(|each| sizes.contains(&each.name));
        let balancers = [
            "Cloud Load Balancer Forwarding Rule Minimum",
            "Network Load Balancing: Forwarding Rule Minimum Service Charge",
        ];
        Ok(Prices {
            currency: Some(CURRENCY.into()),
            sizes: asked.filter_map(|each| list.hourly(&each).map(|hourly| (each.name, monthly(hourly)))).collect(),
            disk_gib: list
                .rate(&["Balanced PD Capacity"], "GiBy.mo")
                .filter(|_| sizes.iter().all(|size| has_balanced_disk(size))),
            address: list.rate(&["External IP Charge on a Standard VM"], "h").map(monthly),
            balancer: list.rate(&balancers, "h").map(monthly),
        })
    }
}
