//! Puts an image that no registry has into a node's containerd, and takes it out again.

use std::{fs::File, path::Path};

use slipway_engine::StepContext;
use slipway_model::{Error, ErrorCode, Result};

use super::{layout::Member, script::Script, transfer};
use crate::Context;

fn script(function: &str, reference: &str) -> Script {
    Script::new(include_str!("scripts/own_image.sh")).then(function).set("IMAGE", reference)
}

pub async fn has(context: &Context, node: &Member, reference: &str) -> Result<bool> {
    Ok(!script("digest_of_image", reference).run_on(context, node, None).await?.trim().is_empty())
}

/// `archive` is an OCI archive that names `reference`. `owner` keeps two uploads to one node apart.
pub async fn load(
    context: &Context,
    node: &Member,
    reference: &str,
    archive: &Path,
    owner: &str,
    step: &StepContext,
) -> Result<()> {
    let file = File::open(archive).map_err(|error| {
        Error::new(ErrorCode::Storage, format!("The image cannot be read: {error}.")).about(archive.display())
    })?;
    transfer::upload(context, node, &upload_of(owner), file).await?;
    script("load_image", reference).set("ARCHIVE", upload_of(owner)).run_on(context, node, Some(step)).await.map(drop)
}

/// Also removes what an interrupted [`load`] left.
pub async fn remove(context: &Context, node: &Member, reference: &str, owner: &str, step: &StepContext) -> Result<()> {
    script("remove_image", reference).set("ARCHIVE", upload_of(owner)).run_on(context, node, Some(step)).await.map(drop)
}

fn upload_of(owner: &str) -> String {
    format!("/var/lib/slipway/image-{owner}.tar")
}
