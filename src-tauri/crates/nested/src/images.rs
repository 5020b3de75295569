//! The syncer's image on the host's nodes, where no registry has it. Tenants share it, and the last one removes it.

use std::{sync::Arc, time::Duration};

use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use slipway_backends::{
    Context,
    graph::{Graph, when},
    kubeadm::{images, layout::Member},
};
use slipway_engine::StepContext;
use slipway_model::{Action, Error, ErrorCode, Leftover, Resource, Result};
use slipway_syncer::image::Image;

use crate::{
    design::{Component, Design},
    host::items,
    placing::members,
    work::Work,
};

const KIND: &str = "syncer-image";

/// A line of the ledger.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Placed {
    pub node: String,
    pub reference: String,
}

impl Placed {
    pub fn wanted(design: &Design) -> Vec<Self> {
        let Some(loaded) = &design.resolved.loaded else { return Vec::new() };
        loaded.nodes.iter().map(|node| Self { node: node.clone(), reference: loaded.reference.clone() }).collect()
    }

    pub fn recorded(context: &Context, cluster_id: &str) -> Result<Vec<Self>> {
        let lines = context.store.resources(cluster_id)?.into_iter().filter(|line| line.kind == KIND);
        lines.map(|line| serde_json::from_value(line.detail).map_err(Error::internal)).collect()
    }

    pub fn line(&self) -> Resource {
        Resource { kind: KIND.into(), name: format!("{} {}", self.node, self.reference), detail: json!(self) }
    }

    pub fn leftover(&self) -> Leftover {
        Leftover { subject: self.node.clone(), what: format!("The image {} in its containerd.", self.reference) }
    }

    /// `None` for a node that has left the host.
    pub fn machine(&self, work: &Work) -> Result<Option<Member>> {
        Ok(members(&work.context, &work.host)?.into_iter().find(|member| member.node == self.node))
    }

    fn is_used_by(&self, set: &Value) -> bool {
        let pod = &set["spec"]["template"]["spec"];
        let required = &pod["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
        let is_here = |term: &Value| term["matchFields"][0]["values"][0] == self.node.as_str();
        items(&pod["containers"]).any(|container| container["image"] == self.reference.as_str())
            && items(&required["nodeSelectorTerms"]).any(is_here)
    }
}

/// The machine, if it lacks the image.
async fn lacking(work: &Work, placed: &Placed) -> Result<Option<Member>> {
    let Some(machine) = placed.machine(work)? else { return Ok(None) };
    let has = images::has(&work.context, &machine, &placed.reference).await.map_err(|error| {
        let first = error.remedy.clone().unwrap_or_default();
        error.remedy(format!("{first} With `nested.templates.syncer.image`, no login to the host is needed.").trim())
    })?;
    Ok((!has).then_some(machine))
}

async fn all_lacking(work: &Work) -> Result<Vec<Member>> {
    let wanted = Placed::wanted(&work.design);
    let looks: Vec<_> = wanted.iter().map(|placed| lacking(work, placed)).collect();
    Ok(try_join_all(looks).await?.into_iter().flatten().collect())
}

/// With no image to load, no node is logged in to.
pub async fn add_load(graph: &mut Graph, work: &Arc<Work>, image: Option<Image>) -> Result<()> {
    let lacking = if image.is_some() { all_lacking(work).await? } else { Vec::new() };
    let nodes: Vec<String> = lacking.into_iter().map(|machine| machine.node).collect();
    let effects = when(!nodes.is_empty(), Action::Add, format!("Load the syncer's image onto {}", nodes.join(", ")));
    let step = work.step("image", "Load the syncer's image", move |work, step| load(work, image.clone(), step));
    work.add(graph, step.deadline(Duration::from_secs(30 * 60)).expect(Duration::from_secs(10)), &[], effects);
    Ok(())
}

async fn load(work: Arc<Work>, image: Option<Image>, step: StepContext) -> Result<()> {
    let Some(image) = image else { return Ok(()) };
    let folder = tempfile::tempdir().map_err(|error| {
        Error::new(ErrorCode::Storage, format!("No temporary folder can be made for the image: {error}."))
    })?;
    let (archive, reference) = (folder.path().join("syncer.tar"), image.reference.clone());
    let to = archive.clone();
    tokio::task::spawn_blocking(move || image.write(&to)).await.map_err(Error::internal)??;
    let (machines, mut loads) = (all_lacking(&work).await?, Vec::new());
    for machine in &machines {
        loads.push(images::load(&work.context, machine, &reference, &archive, &work.design.id, &step));
    }
    try_join_all(loads).await.map(drop)
}

/// For the images of an older Slipway, or on nodes that the syncer has left.
pub fn add_tidying(graph: &mut Graph, work: &Arc<Work>) -> Result<()> {
    let (mut former, wanted) = (Placed::recorded(&work.context, &work.design.id)?, Placed::wanted(&work.design));
    former.retain(|placed| !wanted.contains(placed));
    let summary = "Remove the syncer's former image, unless another tenant uses it";
    let effects = when(!former.is_empty(), Action::Change, summary);
    let step = work.step("former-image", "Remove the former image", move |work, step| {
        let former = former.clone();
        async move {
            for placed in former {
                match remove(&work, &placed, &step).await {
                    // The node may be down, and the tenant is none the worse. The ledger keeps it for later.
                    Err(error) => step.log(&format!("The image stays on {} for now. {}", placed.node, error.cause)),
                    Ok(()) => step.log(&format!("{} needs it no longer.", placed.node)),
                }
            }
            Ok(())
        }
    });
    work.add(graph, step, &["syncer"], effects);
    Ok(())
}

/// Strikes it off the ledger even where it stays for another tenant, whose own ledger has it.
pub async fn remove(work: &Work, placed: &Placed, step: &StepContext) -> Result<()> {
    let sets = work.host.api().await?.objects("apps/v1", "StatefulSet", "", &Component::Syncer.selector()).await?;
    if sets.iter().any(|set| placed.is_used_by(set)) {
        step.log(&format!("Another tenant uses the image on {}.", placed.node));
    } else if let Some(machine) = placed.machine(work)? {
        images::remove(&work.context, &machine, &placed.reference, &work.design.id, step).await?;
    }
    work.context.store.remove_resource(&work.design.id, KIND, &placed.line().name)
}
