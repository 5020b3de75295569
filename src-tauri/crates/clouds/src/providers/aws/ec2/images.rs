//! Machine images. Anyone may publish one under any name, so a family's come only from its maker's account.

use futures::future::try_join_all;
use slipway_model::{Architecture, Error, ErrorCode, IMAGE_FAMILIES, Image, Result};

use super::{Query, Regional, Xml};
use crate::{http::gone_is_none, providers::aws::api::Partition};

/// An image's root disk.
pub struct Root {
    pub device: String,
    pub gib: u32,
}

/// The maker's account and the pattern of its names. The `?????` is `amd64` or `arm64`, and keeps variants out.
fn published(family: &str, partition: &str) -> Option<(&'static str, &'static str)> {
    let canonical = match partition {
        "aws" => Some("099720109477"),
        "aws-us-gov" => Some("513442679011"),
        "aws-cn" => Some("837727238323"),
        _ => None,
    };
    Some(match (family, partition) {
        ("ubuntu-24.04", _) => (canonical?, "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-?????-server-2*"),
        ("ubuntu-22.04", _) => (canonical?, "ubuntu/images/hvm-ssd/ubuntu-jammy-22.04-?????-server-2*"),
        ("debian-12", "aws") => ("136693071363", "debian-12-a????-2*"),
        ("debian-13", "aws") => ("136693071363", "debian-13-a????-2*"),
        ("rocky-9", "aws") => ("792107900819", "Rocky-9-EC2-Base-9.*"),
        _ => return None,
    })
}

pub fn architecture(name: &str) -> Option<Architecture> {
    match name {
        "x86_64" => Some(Architecture::Amd64),
        "arm64" => Some(Architecture::Arm64),
        _ => None,
    }
}

fn image(item: &Xml, family: Option<&str>) -> Option<Image> {
    let id = item.text("imageId")?;
    Some(Image {
        id: id.into(),
        family: family.map(String::from),
        title: item.text("name").unwrap_or(id).into(),
        architecture: architecture(item.text("architecture")?)?,
    })
}

pub async fn current(aws: Regional<'_>) -> Result<Vec<Image>> {
    Ok(try_join_all(IMAGE_FAMILIES.map(|family| newest(aws, family))).await?.concat())
}

pub async fn newest(aws: Regional<'_>, family: &str) -> Result<Vec<Image>> {
    let Some((owner, names)) = published(family, Partition::of(aws.region)?.id) else { return Ok(Vec::new()) };
    let query =
        Query::ec2("DescribeImages").set("Owner.1", owner).filter("name", [names]).filter("state", ["available"]);
    let mut listed = aws.list("list images", query, "imagesSet").await?;
    listed.retain(|item| item.is("imageOwnerId", owner));
    listed.sort_by(|one, other| other.text("creationDate").cmp(&one.text("creationDate")));
    let mut images: Vec<_> = listed.iter().filter_map(|item| image(item, Some(family))).collect();
    images.sort_by_key(|image| image.architecture);
    images.dedup_by_key(|image| image.architecture);
    Ok(images)
}

pub async fn by_id(aws: Regional<'_>, id: &str) -> Result<(Image, Root)> {
    let query = Query::ec2("DescribeImages").set("ImageId.1", id).set("IncludeDeprecated", true);
    let listed = if id.starts_with("ami-") {
        gone_is_none(aws.list("look at the image", query, "imagesSet").await)?
    } else {
        None
    };
    let item = listed.and_then(|mut listed| listed.pop()).ok_or_else(|| {
        Error::new(ErrorCode::NotFound, format!("The account sees no such image in {}.", aws.region))
            .about(id)
            .remedy("Give a family, or an `ami-…` id of this region: an image has another id in each.")
    })?;
    let is_usable = !item.is("platform", "windows") && !item.is("rootDeviceType", "instance-store");
    let image = image(&item, None).filter(|_| is_usable).ok_or_else(|| {
        let error = Error::bad_input("It is not a Linux image for x86-64 or ARM with an EBS root disk.");
        error.about(id).remedy("Choose another image.")
    })?;
    let device = item.need("rootDeviceName")?;
    let disk = item.items("blockDeviceMapping").find(|disk| disk.is("deviceName", device));
    let gib = disk.and_then(|disk| disk.text("ebs/volumeSize")?.parse().ok()).unwrap_or_default();
    Ok((image, Root { device: device.into(), gib }))
}
