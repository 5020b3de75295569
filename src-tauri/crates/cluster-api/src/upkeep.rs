//! The steps around the pools: the server group before them, and after them what is left over and the autoscaler.

use std::{sync::Arc, time::Duration};

use serde_json::Value;
use slipway_backends::graph::{Graph, when};
use slipway_clouds::openstack::server_groups::{self, ServerGroup};
use slipway_cluster::{ObjectName, labels::POOL};
use slipway_engine::StepContext;
use slipway_model::*;

use crate::{
    kinds::{DEPLOYMENT, DEPLOYMENT_LABEL, MACHINE, label, name_of},
    live::{Live, with_reason},
    management::POLL,
    orphans,
    pools::pool_lane,
    render,
    work::{Work, machines, step_with},
};

const REMOVAL_DEADLINE: Duration = Duration::from_secs(30 * 60);

/// Returns the step's key.
pub fn add_server_group(graph: &mut Graph, work: &Arc<Work>, account: &Account, found: &[ServerGroup]) -> String {
    let shared = (work.clone(), account.clone());
    let step =
        step_with(&shared, work.lane(), "server-group", "Make the server group", |(work, account), _| async move {
            let Some(policy) = work.design.server_group_policy() else { return Ok(()) };
            work.context.learn_owner(&account).await?;
            server_groups::ensure(&work.project, &work.design.site, policy).await
        });
    let wanted = work.design.server_group();
    let is_needed = wanted.is_some_and(|name| found.iter().filter(|group| group.name == name).count() != 1);
    let policy = work.design.server_group_policy().unwrap_or_default();
    let (key, summary) = (step.key().to_owned(), format!("Make a server group with {policy} for the control planes"));
    graph.add(work.lane(), step, [], when(is_needed, Action::Add, summary));
    key
}

/// They wait until the profile's pools are `ready`, so that pods have somewhere to go. Returns the last one's key.
pub async fn add_removals(
    graph: &mut Graph,
    work: &Arc<Work>,
    live: &Live,
    templates: &[&str],
    groups: &[ServerGroup],
    ready: Vec<String>,
) -> Result<String> {
    let (design, mut after, owned) = (&work.design, ready.clone(), read(work).await?);
    let drain = design.profile.drain.clone().unwrap_or_default().timeout();
    for deployment in orphans::deployments(design, &owned) {
        let name = name_of(deployment);
        let (lane, shared) = (pool_lane(label(deployment, POOL).unwrap_or(name)), (work.clone(), name.to_owned()));
        let step = step_with(&shared, &lane, "remove-pool", "Remove the pool", remove_pool);
        let count = live.all(MACHINE).iter().filter(|machine| label(machine, DEPLOYMENT_LABEL) == Some(name)).count();
        let summary = format!("Remove the pool, draining and deleting its {}", machines(count as u64));
        after.push(step.key().to_owned());
        let step = step.deadline(REMOVAL_DEADLINE + drain).expect(Duration::from_secs(90));
        graph.add(&lane, step, ready.clone(), when(true, Action::Remove, summary));
    }
    let has_templates = !orphans::templates_to_be(design, &owned, templates)?.is_empty();
    let has_groups = groups.iter().any(|group| Some(&group.name) != design.server_group().as_ref());
    let effects = [
        when(has_templates, Action::Change, "Delete the templates that no pool uses any more"),
        when(has_groups, Action::Change, "Delete the server group that no machine is in any more"),
    ];
    let step = step_with(work, work.lane(), "tidy", "Delete what is no longer used", tidy);
    let key = step.key().to_owned();
    graph.add(work.lane(), step, after, effects.concat());
    Ok(key)
}

async fn read(work: &Work) -> Result<Live> {
    let api = work.management.api().await?;
    Live::read(&api, &work.management.namespace, &orphans::KINDS).await
}

async fn remove_pool((work, name): (Arc<Work>, String), step: StepContext) -> Result<()> {
    let (management, owned) = (&work.management, read(&work).await?);
    orphans::guard(&work.design, &owned)?;
    if orphans::deployments(&work.design, &owned).into_iter().any(|each| name_of(each) == name) {
        management.delete(&DEPLOYMENT.named(&management.namespace, &name), &step).await?;
    }
    let hindrance = |live: &Live| -> Result<Option<String>> {
        let staying = live.all(MACHINE).iter().find(|machine| label(machine, DEPLOYMENT_LABEL) == Some(name.as_str()));
        let staying = staying.or(live.get(DEPLOYMENT, &name));
        Ok(staying.map(|object| with_reason(&format!("{} to go", name_of(object)), object, "Deleting")))
    };
    management.until(&step, hindrance).await
}

async fn tidy(work: Arc<Work>, step: StepContext) -> Result<()> {
    let (design, owned) = (&work.design, read(&work).await?);
    for (kind, name) in orphans::templates(design, &owned)? {
        work.management.delete(&kind.named(&work.management.namespace, &name), &step).await?;
    }
    for group in server_groups::list(&work.project, &design.site).await? {
        if Some(&group.name) != design.server_group().as_ref() {
            server_groups::remove(&work.project, &design.site, &group).await?;
        }
    }
    Ok(())
}

pub async fn add_autoscaler(graph: &mut Graph, work: &Arc<Work>, after: Vec<String>) -> Result<()> {
    let (management, objects) = (&work.management, render::autoscaler(&work.design));
    let (api, host, mut is_needed) = (management.api().await?, management.name(), false);
    let is_wanted = work.design.runs_autoscaler();
    for object in &objects {
        let name = ObjectName::of(object, "");
        is_needed = match is_wanted {
            true => is_needed || management.is_outdated(object).await? || api.hindrance(&name, None).await?.is_some(),
            false => is_needed || api.object_metadata(&name).await?.is_some(),
        };
    }
    let (action, title) =
        if is_wanted { (Action::Add, "Run the autoscaler") } else { (Action::Change, "Stop the autoscaler") };
    let step = step_with(&(work.clone(), objects), work.lane(), "autoscaler", title, autoscale);
    graph.add(
        work.lane(),
        step.expect(Duration::from_secs(20)),
        after,
        when(is_needed, action, format!("{title} in {host}")),
    );
    Ok(())
}

async fn autoscale((work, objects): (Arc<Work>, Vec<Value>), step: StepContext) -> Result<()> {
    let management = &work.management;
    let mut names: Vec<_> = objects.iter().map(|object| ObjectName::of(object, "")).collect();
    names.reverse();
    if !work.design.runs_autoscaler() {
        for name in &names {
            management.delete(name, &step).await?;
        }
        return Ok(());
    }
    management.apply(&objects, &step).await?;
    while let Some(hindrance) = management.api().await?.hindrance(&names[0], None).await? {
        step.waiting_for(&hindrance.why);
        tokio::time::sleep(POLL).await;
    }
    Ok(())
}
