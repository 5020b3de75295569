//! Images, by an exact version: `PUBLISHER:OFFER:SKU:VERSION`, or the resource id of the user's own.

use futures::future::try_join_all;
use serde_json::{Value, json};
use slipway_model::{Architecture, Error, ErrorCode, Image, Result};
use url::Url;

use super::{
    arm::{Arm, COMPUTE},
    catalogue::architecture,
    resource::Resource,
};
use crate::http::{below, gone_is_none};

const GALLERIES: &str = "2025-03-03";

/// Each family's title, publisher and offer, and its SKUs for amd64 and arm64. Rocky Linux needs a Marketplace plan.
const FAMILIES: [(&str, &str, [&str; 2], [&str; 2]); 4] = [
    ("ubuntu-24.04", "Ubuntu 24.04", ["Canonical", "ubuntu-24_04-lts"], ["server", "server-arm64"]),
    ("debian-12", "Debian 12", ["Debian", "debian-12"], ["12-gen2", "12-arm64"]),
    ("debian-13", "Debian 13", ["Debian", "debian-13"], ["13-gen2", "13-arm64"]),
    (
        "ubuntu-22.04",
        "Ubuntu 22.04",
        ["Canonical", "0001-com-ubuntu-server-jammy"],
        ["22_04-lts-gen2", "22_04-lts-arm64"],
    ),
];

pub async fn current(arm: &Arm, region: &str) -> Result<Vec<Image>> {
    let images = FAMILIES.into_iter().flat_map(|(family, title, [publisher, offer], [amd64, arm64])| {
        [(amd64, Architecture::Amd64), (arm64, Architecture::Arm64)].map(|(sku, architecture)| async move {
            let version = newest(arm, versions(arm, region, [publisher, offer, sku]).await?).await?;
            Ok::<_, Error>(version.map(|version| Image {
                id: format!("{publisher}:{offer}:{sku}:{version}"),
                family: Some(family.into()),
                title: format!("{title} ({version})"),
                architecture,
            }))
        })
    });
    Ok(try_join_all(images.collect::<Vec<_>>()).await?.into_iter().flatten().collect())
}

async fn versions(arm: &Arm, region: &str, [publisher, offer, sku]: [&str; 3]) -> Result<Url> {
    let location = arm.in_subscription(&["providers", "Microsoft.Compute", "locations", region], COMPUTE).await?;
    Ok(below(
        &location,
        ["publishers", publisher, "artifacttypes", "vmimage", "offers", offer, "skus", sku, "versions"],
    ))
}

/// Azure's own order is that of text, in which 1.9 follows 1.10.
async fn newest(arm: &Arm, versions: Url) -> Result<Option<String>> {
    let all: Option<Vec<Resource>> = gone_is_none(arm.api.get("list images", versions).await)?;
    let numbers = |version: &String| version.split('.').map(|number| number.parse::<u64>().ok()).collect::<Vec<_>>();
    Ok(all.into_iter().flatten().map(|image| image.name).max_by_key(numbers))
}

pub async fn named(arm: &Arm, region: &str, id: &str) -> Result<Image> {
    let (lower, urn) = (id.to_lowercase(), id.split(':').collect::<Vec<_>>());
    let path = lower.split('/').collect::<Vec<_>>();
    let (id, described) = match (&urn[..], &path[..]) {
        (&[publisher, offer, sku, version], [_]) if !urn.contains(&"") => {
            let versions = versions(arm, region, [publisher, offer, sku]).await?;
            let version = match version {
                "latest" => newest(arm, versions.clone()).await?.unwrap_or_else(|| version.into()),
                exact => exact.into(),
            };
            let image = arm.api.get(&format!("read the image {id}"), below(&versions, [&*version])).await?;
            (format!("{publisher}:{offer}:{sku}:{version}"), image)
        }
        (_, ["", "subscriptions", _, _, _, _, "microsoft.compute", "images", _]) => {
            (id.to_owned(), arm.read(id, COMPUTE).await?)
        }
        (
            _,
            ["", "subscriptions", _, _, _, _, "microsoft.compute", "galleries", _, "images", _, "versions", version],
        ) if *version != "latest" => {
            arm.read(id, GALLERIES).await?;
            let definition = id.rsplitn(3, '/').last().unwrap_or(id);
            (id.to_owned(), arm.read(definition, GALLERIES).await?)
        }
        _ => {
            return Err(Error::bad_input("It does not name one image.").about(id).remedy(
                "Write PUBLISHER:OFFER:SKU:VERSION, or the resource ID of a managed image or a gallery image's version.",
            ));
        }
    };
    if ["plan", "purchasePlan"].iter().any(|key| described.properties[key].is_object()) {
        return Err(Error::new(ErrorCode::Unsupported, "It needs a Marketplace plan, which Slipway does not buy.")
            .about(id)
            .remedy("Choose an image that has none."));
    }
    Ok(Image { title: id.clone(), id, family: None, architecture: architecture(described.property("/architecture")) })
}

pub fn reference(id: &str) -> Value {
    match id.split(':').collect::<Vec<_>>()[..] {
        [publisher, offer, sku, version] => {
            json!({"publisher": publisher, "offer": offer, "sku": sku, "version": version})
        }
        _ => json!({"id": id}),
    }
}
