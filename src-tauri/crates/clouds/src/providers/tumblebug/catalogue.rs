//! The sizes, prices and images that the server has collected from its clouds.

use std::collections::BTreeMap;

use futures::{future::try_join_all, try_join};
use serde::Deserialize;
use serde_json::json;
use slipway_model::{
    Architecture, Balancing, Catalogue, Error, HOURS_A_MONTH, IMAGE_FAMILIES, Image, Prices, Result, Size,
};

use super::{
    api::{Server, or_empty},
    connection::Connection,
};

pub const NO_BALANCER: &str =
    "CB-Tumblebug's load balancers admit everyone, and can be neither limited to ranges nor made to name the client.";

#[derive(Deserialize)]
pub struct Specs {
    #[serde(deserialize_with = "or_empty")]
    pub spec: Vec<Spec>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    id: String,
    csp_spec_name: String,
    #[serde(rename = "vCPU")]
    cores: u32,
    #[serde(rename = "memoryGiB")]
    memory_gib: f64,
    architecture: String,
    /// In US dollars; not above zero if it is unknown.
    cost_per_hour: f64,
    #[serde(deserialize_with = "or_empty")]
    details: Vec<Detail>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Detail {
    key: String,
    value: String,
}

impl Spec {
    fn size(&self) -> Option<Size> {
        let size = Size {
            id: self.csp_spec_name.clone(),
            reference: Some(self.id.clone()),
            cores: self.cores,
            memory_bytes: (self.memory_gib * f64::from(1 << 30)) as u64,
            architecture: architecture(&self.architecture)?,
            ..Size::default()
        };
        (!size.id.is_empty() && size.cores > 0).then_some(size)
    }

    /// NCP's sizes list the images that they boot, and Azure's their generations.
    fn boots(&self, image: &ImageRecord) -> bool {
        let lists =
            |key, item| detail(&self.details, key).is_none_or(|list| list.split(',').any(|each| each.trim() == item));
        lists("CorrespondingImageIds", &*image.csp_image_name)
            && detail(&image.details, "HyperVGeneration").is_none_or(|own| lists("HyperVGenerations", own))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Images {
    #[serde(deserialize_with = "or_empty")]
    image_list: Vec<ImageRecord>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ImageRecord {
    id: String,
    csp_image_name: String,
    provider_name: String,
    #[serde(deserialize_with = "or_empty")]
    region_list: Vec<String>,
    os_type: String,
    os_architecture: String,
    os_distribution: String,
    creation_date: String,
    #[serde(deserialize_with = "or_empty")]
    details: Vec<Detail>,
}

impl ImageRecord {
    fn is_at(&self, connection: &Connection) -> bool {
        connection.is_among(&self.provider_name, &self.region_list)
    }

    fn image(&self, family: Option<&str>) -> Option<Image> {
        let title = if self.os_distribution.is_empty() { &self.id } else { &self.os_distribution };
        let architecture = architecture(&self.os_architecture)?;
        Some(Image { id: self.id.clone(), family: family.map(Into::into), title: title.clone(), architecture })
    }
}

fn detail<'a>(details: &'a [Detail], key: &str) -> Option<&'a str> {
    details.iter().find(|detail| detail.key == key && !detail.value.is_empty()).map(|detail| &*detail.value)
}

/// Clouds that name none have only x86.
fn architecture(name: &str) -> Option<Architecture> {
    match &*name.to_lowercase() {
        "x86_64" | "na" | "" => Some(Architecture::Amd64),
        "arm64" => Some(Architecture::Arm64),
        _ => None,
    }
}

/// Of each family and architecture, the newest among those that the most sizes boot.
fn current(records: &[ImageRecord], specs: &[Spec]) -> Vec<Image> {
    let mut ranked: Vec<_> = records.iter().collect();
    ranked.sort_by_cached_key(|record| {
        let is_full = !record.os_distribution.to_lowercase().contains("minimal");
        (
            specs.iter().filter(|spec| spec.boots(record)).count(),
            is_full,
            &record.creation_date,
            &record.os_distribution,
        )
    });
    let images = ranked.into_iter().filter_map(|record| {
        let place =
            IMAGE_FAMILIES.iter().position(|family| *family == record.os_type.to_lowercase().replace(' ', "-"))?;
        record.image(Some(IMAGE_FAMILIES[place])).map(|image| ((place, image.architecture), image))
    });
    images.collect::<BTreeMap<_, _>>().into_values().collect()
}

impl Server {
    /// Those whose name holds `name`.
    async fn specs(&self, connection: &Connection, name: &str) -> Result<Vec<Spec>> {
        let Specs { spec } =
            self.search("list sizes", "filterSpecsByRange", &connection.filter("cspSpecName", name)).await?;
        Ok(spec)
    }

    pub async fn offer(&self, region: &str) -> Result<Catalogue> {
        let connection = self.connection(region).await?;
        // The server tells a plain system from somebody's appliance only for Ubuntu.
        let mut plain_ubuntu = connection.filter("osType", "ubuntu");
        plain_ubuntu["includeBasicImageOnly"] = json!(true);
        let images = self.search::<Images>("list images", "searchImage", &plain_ubuntu);
        let (specs, Images { mut image_list }, (networks, mut taken)) =
            try_join!(self.specs(&connection, ""), images, self.networks(&connection))?;
        image_list.retain(|record| record.is_at(&connection));
        // The server refuses Docker's usual range on AWS and GCP.
        taken.extend("172.17.0.0/16".parse::<ipnet::Ipv4Net>());
        let mut sizes: Vec<_> = specs.iter().filter_map(Spec::size).collect();
        sizes.sort_by_key(|size| (size.cores, size.memory_bytes, size.id.clone()));
        let balancing = Balancing::Unavailable { why: NO_BALANCER.into() };
        Ok(Catalogue {
            zones: connection.zones(),
            sizes,
            images: current(&image_list, &specs),
            networks,
            taken,
            balancing,
        })
    }

    pub async fn named_image(&self, region: &str, id: &str) -> Result<Image> {
        let (connection, url) = (self.connection(region).await?, self.own(&["resources", "image", id], &[]));
        let record: ImageRecord = self.get(&format!("use the image {id}"), url).await?;
        record.image(None).filter(|_| record.is_at(&connection)).ok_or_else(|| {
            let error = Error::bad_input(format!("It is no x86-64 or ARM64 image of {region}.")).about(id);
            error.remedy("Name an image that CB-Tumblebug lists for that connection.")
        })
    }

    pub async fn price_list(&self, region: &str, sizes: &[String]) -> Result<Prices> {
        let connection = self.connection(region).await?;
        let specs = try_join_all(sizes.iter().map(|size| self.specs(&connection, size))).await?;
        let priced =
            specs.into_iter().flatten().filter(|spec| spec.cost_per_hour > 0.0 && sizes.contains(&spec.csp_spec_name));
        let sizes = priced.map(|spec| (spec.csp_spec_name, spec.cost_per_hour * HOURS_A_MONTH)).collect();
        Ok(Prices { currency: Some("USD".into()), sizes, ..Prices::default() })
    }
}
