//! On-demand prices, from the Price List API.

use futures::{future::try_join_all, try_join};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use slipway_model::{HOURS_A_MONTH, Prices, Result};

use super::Regional;
use crate::{
    http::{Repeat, pages},
    providers::aws::api::{PRICING, Partition},
};

/// For more sizes than this, the region's whole list takes fewer requests.
const MOST_ASKED_SINGLY: usize = 10;
/// The balancer has an address in each zone, and three control planes are spread over three.
const BALANCER_ADDRESSES: f64 = 3.0;
const LINUX: [(&str, &str); 5] = [
    ("operatingSystem", "Linux"),
    ("operation", "RunInstances"),
    ("tenancy", "Shared"),
    ("preInstalledSw", "NA"),
    ("capacitystatus", "Used"),
];
pub const GP3: [(&str, &str); 2] = [("productFamily", "Storage"), ("volumeApiName", "gp3")];

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Page {
    /// Each product is a JSON document in a string.
    #[serde(default)]
    price_list: Vec<String>,
    next_token: Option<String>,
}

/// What one unit of some usage costs.
pub struct Rate {
    /// Mostly with a code for the region in front: "EU-BoxUsage:t3.large".
    pub usage: String,
    pub size: Option<String>,
    pub unit: String,
    pub currency: String,
    pub amount: f64,
}

impl Rate {
    fn all_of(product: &str) -> Vec<Self> {
        let product: Value = serde_json::from_str(product).unwrap_or_default();
        let attributes = &product["product"]["attributes"];
        let values =
            |object: &Value| object.as_object().into_iter().flat_map(|map| map.values().cloned()).collect::<Vec<_>>();
        let rate = |dimension: Value| {
            let (currency, amount) = dimension["pricePerUnit"].as_object()?.iter().next()?;
            Some(Self {
                usage: attributes["usagetype"].as_str()?.into(),
                size: attributes["instanceType"].as_str().map(String::from),
                unit: dimension["unit"].as_str()?.into(),
                currency: currency.clone(),
                amount: amount.as_str()?.parse().ok().filter(|amount: &f64| amount.is_finite())?,
            })
        };
        let terms = values(&product["terms"]["OnDemand"]);
        terms.iter().flat_map(|term| values(&term["priceDimensions"])).filter_map(rate).collect()
    }

    fn is(&self, usage: &str, unit: &str) -> bool {
        let without_region = self.usage.split_once('-').map(|(_, rest)| rest);
        (self.usage == usage || without_region == Some(usage)) && self.unit.eq_ignore_ascii_case(unit)
    }
}

pub async fn read(aws: Regional<'_>, sizes: &[String]) -> Result<Prices> {
    let asked: Vec<Vec<_>> = match sizes.len() {
        ..=MOST_ASKED_SINGLY => sizes.iter().map(|size| [&LINUX[..], &[("instanceType", size)]].concat()).collect(),
        _ => vec![LINUX.into()],
    };
    let (machines, disks, addresses, balancers) = try_join!(
        try_join_all(asked.iter().map(|filters| rates(aws, "AmazonEC2", filters))),
        rates(aws, "AmazonEC2", &GP3),
        rates(aws, "AmazonVPC", &[("group", "VPCPublicIPv4Address")]),
        rates(aws, "AWSELB", &[("productFamily", "Load Balancer-Network")]),
    )?;
    let all: Vec<_> = machines.into_iter().chain([disks, addresses, balancers]).flatten().collect();
    let currency = all.first().map(|rate| rate.currency.clone());
    // Where the list has two prices for one thing, neither is picked.
    let only = |wanted: &dyn Fn(&Rate) -> bool| {
        let mut rates = all.iter().filter(|rate| wanted(rate) && Some(&rate.currency) == currency.as_ref());
        let amount = rates.next()?.amount;
        rates.all(|rate| rate.amount == amount).then_some(amount)
    };
    let hourly = |usage: &str| only(&|rate| rate.is(usage, "Hrs")).map(|amount| amount * HOURS_A_MONTH);
    let size = |size: &String| {
        let amount =
            only(&|rate| rate.size.as_ref() == Some(size) && rate.usage.contains("BoxUsage") && rate.unit == "Hrs");
        Some((size.clone(), amount.filter(|amount| *amount > 0.0)? * HOURS_A_MONTH))
    };
    let address = hourly("PublicIPv4:InUseAddress");
    Ok(Prices {
        sizes: sizes.iter().filter_map(size).collect(),
        disk_gib: only(&|rate| rate.is("EBS:VolumeUsage.gp3", "GB-Mo")),
        address,
        balancer: hourly("LoadBalancerUsage").zip(address).map(|(own, address)| own + BALANCER_ADDRESSES * address),
        currency,
    })
}

/// Empty in a partition without the API.
pub async fn rates(aws: Regional<'_>, service: &str, filters: &[(&str, &str)]) -> Result<Vec<Rate>> {
    let Some(served_in) = Partition::of(aws.region)?.prices_in else { return Ok(Vec::new()) };
    let term = |(field, value): &(&str, &str)| json!({"Type": "TERM_MATCH", "Field": field, "Value": value});
    let filters: &Vec<_> = &[("regionCode", aws.region)].iter().chain(filters).map(term).collect();
    pages(|cursor: Option<String>| async move {
        let mut body =
            json!({"ServiceCode": service, "Filters": filters, "FormatVersion": "aws_v1", "MaxResults": 100});
        if let Some(cursor) = cursor {
            body["NextToken"] = cursor.into();
        }
        let request = aws
            .client
            .request(Method::POST, PRICING, served_in, "/")?
            .header("content-type", "application/x-amz-json-1.1")
            .header("x-amz-target", "AWSPriceListService.GetProducts")
            .body(body.to_string());
        let page: Page = aws.client.send("list prices", request, Repeat::Safe).await?.json()?;
        let rates = page.price_list.iter().flat_map(|product| Rate::all_of(product)).collect();
        Ok((rates, page.next_token.filter(|token| !token.is_empty())))
    })
    .await
}
