//! Removes a tenant from its host, and waits until it is gone. The tenant's own API is not needed.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use slipway_backends::{
    Context, Planned,
    deletion::forget_step,
    graph::{Graph, when},
    kubeadm,
};
use slipway_cluster::{ObjectName, rollout::Hindrance};
use slipway_engine::StepContext;
use slipway_model::*;
use slipway_syncer::names::{NAME, NAMESPACE};

use crate::{
    design::{Component, Design, Resolved},
    folders,
    host::{is_ready, items, name_of, namespace},
    images::{self, Placed},
    render::RBAC,
    work::{Work, passing, until},
};

const NAMESPACE_LINE: &str = "host-namespace";
const DEADLINE: Duration = Duration::from_secs(30 * 60);

pub fn ledger_lines(design: &Design) -> Vec<Resource> {
    let line = |name: &str| Resource { kind: NAMESPACE_LINE.into(), name: name.into(), detail: Value::Null };
    let mut lines = vec![line(design.root()), line(design.pods())];
    lines.extend(design.resolved.fixed.storage.nodes().into_iter().map(folders::line));
    lines.extend(Placed::wanted(design).iter().map(Placed::line));
    lines
}

pub fn leftovers(context: &Context, record: &ClusterRecord) -> Result<Vec<Leftover>> {
    let Some(resolved) = Resolved::of(record)? else { return Ok(Vec::new()) };
    let (design, host) = (Design::new(record, resolved), record.profile.host.as_deref().unwrap_or_default());
    let mut left = Vec::new();
    for line in context.store.resources(&record.id)?.into_iter().filter(|line| line.kind == NAMESPACE_LINE) {
        let what = match line.name == design.root() {
            true => format!(
                "The namespace in {host} with the control plane and its keys, and the ClusterRole, its binding and \
                 any volumes that are named after it."
            ),
            false => format!("The namespace in {host} with the cluster's pods and claims, which may cost money."),
        };
        left.push(Leftover { subject: line.name, what });
    }
    left.extend(folders::recorded(context, &record.id)?.iter().map(|node| folders::leftover(&design, node)));
    left.extend(Placed::recorded(context, &record.id)?.iter().map(Placed::leftover));
    Ok(left)
}

/// `None` for what cannot be reached, if the deletion is to go on without it.
fn reached<T>(found: Result<T>, skips: bool) -> Result<Option<T>> {
    match found {
        Err(error) if error.question.is_none() && skips => Ok(None),
        Err(error) if error.question.is_none() => {
            let first = error.remedy.clone().unwrap_or_default();
            Err(error.remedy(format!("{first} To go on without it, pass --skip-unreachable.").trim()))
        }
        other => other.map(Some),
    }
}

pub async fn plan(context: &Context, record: ClusterRecord, deletion: Deletion) -> Result<Planned> {
    let (mut graph, mut left) = (Graph::default(), Vec::new());
    if !record.resolved.is_null() {
        left = match reached(Work::open(context, &record).await, deletion.skip_unreachable)? {
            Some(work) => add_steps(&mut graph, &work, deletion).await?,
            None => leftovers(context, &record)?,
        };
    }
    let (lane, step) = (record.profile.name.clone(), forget_step(context, &record, "forget"));
    let after = graph.keys();
    graph.add(&lane, step, after, when(true, Action::Remove, "Forget the cluster and its credential"));
    let mut planned = Planned::new(record, OperationKind::Delete, graph);
    planned.plan.left = left;
    Ok(planned)
}

/// Returns what stays.
async fn add_steps(graph: &mut Graph, work: &Arc<Work>, deletion: Deletion) -> Result<Vec<Leftover>> {
    let (skips, keeps) = (deletion.skip_unreachable, !deletion.delete_volumes);
    let (design, host, api) = (&work.design, work.host.name(), work.host.api().await?);
    let nodes = api.objects("v1", "Node", "", "").await?;
    let dead: Vec<String> =
        nodes.iter().filter(|node| skips && !is_ready(node)).map(|node| name_of(node).to_owned()).collect();
    let mut left = what_stays(work).await?;

    let gone = dead.clone();
    let step = work.step("stop", "Stop the control plane", move |work, step| stop(work, gone.clone(), step));
    work.add(graph, step, &[], when(true, Action::Remove, "Stop the syncer and the control plane"));

    let mut to_clean = Vec::new();
    for name in folders::in_use(work).await? {
        let found = match nodes.iter().find(|node| name_of(node) == name) {
            Some(node) if !is_ready(node) => {
                let error = Error::new(ErrorCode::Unreachable, "This node has etcd's folder, and is not Ready.");
                reached(Err::<Value, _>(error.about(&name).remedy("Bring it back.")), skips)?
            }
            other => other.cloned(),
        };
        match found {
            Some(node) => to_clean.push(node),
            None => left.push(folders::leftover(design, &name)),
        }
    }
    let names = to_clean.iter().map(name_of).collect::<Vec<_>>().join(", ");
    let effects = when(!to_clean.is_empty(), Action::Remove, format!("Erase etcd's data on {names}"));
    let step = work.step("folders", "Erase etcd's data", move |work, step| {
        let nodes = to_clean.clone();
        async move { folders::remove(&work, &nodes, &step).await }
    });
    work.add(graph, step, &["stop"], effects);

    let claims = api.objects("v1", "PersistentVolumeClaim", design.pods(), "").await?;
    if keeps {
        left.extend(doomed_volumes(work).await?.iter().map(retained));
    }
    let summary = "Set the volumes of the cluster's claims to Retain, so that the host keeps them";
    let effects = when(keeps && !claims.is_empty(), Action::Change, summary);
    work.add(graph, work.step("retain", "Keep the volumes", retain), &["stop"], effects);

    let step = work.step("namespaces", "Delete the namespaces", move |work, step| clear(work, dead.clone(), step));
    let (key, step) = (step.key().to_owned(), step.deadline(DEADLINE).expect(Duration::from_secs(30)));
    let summary = format!("Delete both namespaces in {host}, with all the cluster's pods, objects and keys");
    work.add(graph, step, &["folders", "retain"], when(true, Action::Remove, summary));
    let loss = if keeps { "Delete this claim, but not its volume" } else { "Delete this claim, with its data" };
    for claim in claims {
        let namespace = claim["metadata"]["labels"][NAMESPACE].as_str().unwrap_or(design.pods());
        let name = claim["metadata"]["annotations"][NAME].as_str().unwrap_or(name_of(&claim));
        graph.itemise(&key, &format!("{namespace}/{name}"), Action::Remove, loss);
    }

    let step = work.step("prove", "Check that nothing is left", prove).deadline(DEADLINE);
    let summary = "Delete etcd's volumes and the syncer's rights, and check that nothing with its mark is left";
    work.add(graph, step, &["namespaces"], when(true, Action::Remove, summary));

    let mut to_remove = Vec::new();
    for placed in Placed::recorded(&work.context, &design.id)? {
        let Some(machine) = placed.machine(work)? else { continue };
        match reached(kubeadm::images::has(&work.context, &machine, &placed.reference).await, skips)? {
            Some(_) => to_remove.push(placed),
            None => left.push(placed.leftover()),
        }
    }
    let summary = "Remove the syncer's image from the nodes, unless another tenant uses it";
    let effects = when(!to_remove.is_empty(), Action::Remove, summary);
    let step = work.step("image", "Remove the syncer's image", move |work, step| {
        let all = to_remove.clone();
        async move {
            for placed in &all {
                images::remove(&work, placed, &step).await?;
            }
            Ok(())
        }
    });
    work.add(graph, step, &["stop"], effects);
    Ok(left)
}

async fn what_stays(work: &Work) -> Result<Vec<Leftover>> {
    let (design, api, mut left) = (&work.design, work.host.api().await?, Vec::new());
    for name in [design.root(), design.pods()] {
        if api.object(&namespace(name)).await?.is_some_and(|found| !work.host.is_marked(&found)) {
            let what = "This namespace lacks the cluster's mark, so it is not deleted.".into();
            left.push(Leftover { subject: name.into(), what });
        }
    }
    left.extend(volumes(work).await?.iter().filter(|volume| !goes(work, volume)).map(retained));
    Ok(left)
}

fn retained(volume: &Value) -> Leftover {
    let what = "The host keeps this volume when its claim is deleted. It has the cluster's data, and may cost money.";
    Leftover { subject: name_of(volume).into(), what: what.into() }
}

/// Those that the host would erase with the tenant's own claims. etcd's are not among them.
async fn doomed_volumes(work: &Work) -> Result<Vec<Value>> {
    let pods = work.design.pods();
    let is_ours = work.host.api().await?.object(&namespace(pods)).await?.is_some_and(|it| work.host.is_marked(&it));
    let mut all = volumes(work).await?;
    all.retain(|volume| {
        let is_bound = volume["spec"]["claimRef"]["namespace"] == pods && volume["status"]["phase"] == "Bound";
        is_ours && is_bound && goes(work, volume)
    });
    Ok(all)
}

async fn retain(work: Arc<Work>, step: StepContext) -> Result<()> {
    let change = json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}});
    for volume in doomed_volumes(&work).await? {
        let name = ObjectName::new("v1", "PersistentVolume", "", name_of(&volume));
        work.host.api().await?.amend_object(&name, &change).await?;
        step.log(&format!("The host keeps the {name}."));
    }
    Ok(())
}

/// Those of the claims in the tenant's namespaces.
async fn volumes(work: &Work) -> Result<Vec<Value>> {
    let mut all = work.host.api().await?.objects("v1", "PersistentVolume", "", "").await?;
    let own = [work.design.root(), work.design.pods()];
    all.retain(|volume| own.iter().any(|name| volume["spec"]["claimRef"]["namespace"] == *name));
    Ok(all)
}

fn goes(work: &Work, volume: &Value) -> bool {
    work.host.is_marked(volume) || volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete"
}

/// The syncer is first, so that it makes nothing again.
async fn stop(work: Arc<Work>, dead: Vec<String>, step: StepContext) -> Result<()> {
    for component in Component::ALL.into_iter().rev() {
        work.host.delete(&work.design.set(component), &step).await?;
    }
    for component in Component::ALL {
        let labels = format!("{},{}", component.selector(), work.host.mark());
        work.await_no_pods(work.design.root(), &labels, &dead, &step).await?;
    }
    Ok(())
}

async fn clear(work: Arc<Work>, dead: Vec<String>, step: StepContext) -> Result<()> {
    let (host, names) = (&work.host, [work.design.pods(), work.design.root()]);
    for name in names {
        host.delete(&namespace(name), &step).await?;
    }
    for name in names {
        if host.api().await?.object(&namespace(name)).await?.is_some_and(|found| host.is_marked(&found)) {
            work.await_no_pods(name, "", &dead, &step).await?;
        }
    }
    until(&step, || async {
        let staying = host.api().await?.objects("v1", "Namespace", "", &host.mark()).await?;
        Ok(staying.iter().find(|found| names.contains(&name_of(found))).map(why_it_stays))
    })
    .await
}

fn why_it_stays(namespace: &Value) -> Hindrance {
    let held = items(&namespace["status"]["conditions"]).find(|condition| condition["status"] == "True");
    let reason = held.and_then(|condition| condition["message"].as_str()).map(|message| format!(" ({message})"));
    passing(format!("the namespace {} to go{}", name_of(namespace), reason.unwrap_or_default()))
}

async fn prove(work: Arc<Work>, step: StepContext) -> Result<()> {
    let (host, root) = (&work.host, work.design.root());
    until(&step, || async {
        let mut staying = None;
        for (api_version, kind) in [(RBAC, "ClusterRoleBinding"), (RBAC, "ClusterRole"), ("v1", "PersistentVolume")] {
            for object in host.api().await?.objects(api_version, kind, "", &host.mark()).await? {
                let name = ObjectName::new(api_version, kind, "", name_of(&object));
                if name.name.starts_with(root) {
                    host.delete(&name, &step).await?;
                    staying = Some(passing(format!("the {name} to go")));
                }
            }
        }
        let volumes = volumes(&work).await?;
        let erasing = volumes.iter().find(|volume| goes(&work, volume));
        Ok(staying.or(erasing.map(|volume| passing(format!("the host to erase the volume {}", name_of(volume))))))
    })
    .await?;
    step.log("Nothing in the host carries the cluster's mark any more.");
    Ok(())
}
