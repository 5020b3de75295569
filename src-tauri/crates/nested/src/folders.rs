//! Removes etcd's folders from the host's nodes, by a pod, since Slipway cannot log in to every host.

use serde_json::{Value, json};
use slipway_backends::Context;
use slipway_cluster::ObjectName;
use slipway_engine::StepContext;
use slipway_model::{Leftover, Resource, Result};

use crate::{
    design::{COMPONENT, Design, FOLDERS, Storage},
    host::{is_leaving, name_of, namespace},
    placing::architecture,
    render::{self, CLEANER, ENFORCE},
    work::{Work, passing, until},
};

const KIND: &str = "etcd-folder";

pub fn line(node: String) -> Resource {
    Resource { kind: KIND.into(), name: node, detail: Value::Null }
}

/// The nodes in the ledger.
pub fn recorded(context: &Context, cluster_id: &str) -> Result<Vec<String>> {
    let lines = context.store.resources(cluster_id)?.into_iter();
    Ok(lines.filter(|line| line.kind == KIND).map(|line| line.name).collect())
}

pub fn leftover(design: &Design, node: &str) -> Leftover {
    Leftover { subject: node.into(), what: format!("The folder {FOLDERS}/{}, with etcd's data.", design.id) }
}

/// Of those, the ones that have a volume. Without it, etcd never made a folder.
pub async fn in_use(work: &Work) -> Result<Vec<String>> {
    let Storage::Folders(folders) = &work.design.resolved.fixed.storage else { return Ok(Vec::new()) };
    let (recorded, mut nodes) = (recorded(&work.context, &work.design.id)?, Vec::new());
    for (member, folder) in folders.iter().enumerate() {
        let volume = ObjectName::new("v1", "PersistentVolume", "", &render::volume_name(&work.design, member));
        let is_there = work.host.api().await?.object(&volume).await?.is_some();
        if is_there && recorded.contains(&folder.node) && !nodes.contains(&folder.node) {
            nodes.push(folder.node.clone());
        }
    }
    Ok(nodes)
}

pub async fn remove(work: &Work, nodes: &[Value], step: &StepContext) -> Result<()> {
    let (design, host) = (&work.design, &work.host);
    let (root, pod) = (namespace(design.root()), design.in_root("Pod", CLEANER));
    // Someone may have deleted the namespace, and the pod needs one.
    until(step, || async {
        Ok(host.own(&root).await?.filter(is_leaving).map(|_| passing("the root namespace to go, to make it again")))
    })
    .await?;
    let mut permissive = render::root_namespace(design);
    permissive["metadata"]["labels"][ENFORCE] = json!("privileged");
    host.apply(&permissive, step).await?;

    let selector = format!("{COMPONENT}={CLEANER}");
    for node in nodes {
        host.delete(&pod, step).await?;
        work.await_no_pods(design.root(), &selector, &[], step).await?;
        host.apply(&render::cleaner(design, name_of(node), architecture(node)), step).await?;
        until(step, || async {
            if host.own(&pod).await?.is_some_and(|found| found["status"]["phase"] == "Succeeded") {
                return Ok(None);
            }
            let hindrance = host.api().await?.pod_hindrance(design.root(), &selector).await?;
            Ok(hindrance.or(Some(passing(format!("the folder on {} to be removed", name_of(node))))))
        })
        .await?;
        work.context.store.remove_resource(&design.id, KIND, name_of(node))?;
    }
    Ok(())
}
