//! Deletes a cluster in an order that leaves nothing: Services' balancers, the Cluster, and only then its credentials.

use std::{sync::Arc, time::Duration};

use slipway_backends::{
    Context, Planned,
    cloud::SingleSite,
    deletion::forget_step,
    graph::{Graph, when},
    kubeadm::wind_down,
};
use slipway_clouds::{
    Class, Cloud, Found, Site, converge,
    openstack::{self, client::Project, server_groups},
};
use slipway_engine::{Step, StepContext};
use slipway_model::*;

use crate::{
    access::recorded_server,
    design::namespace_of,
    kinds::{CLUSTER, MACHINE, NAMESPACE, OPENSTACK_CLUSTER, OPENSTACK_MACHINE, SECRET, is_leaving, name_of},
    live::{Live, with_reason},
    management::Management,
    render,
    work::{credentials, machines, redact_credentials, step_with},
};

const DEADLINE: Duration = Duration::from_secs(60 * 60);

/// The cluster's share of OpenStack.
#[derive(Clone)]
struct Ground {
    project: Arc<Project>,
    site: Site,
}

pub fn in_management(record: &ClusterRecord) -> Leftover {
    let host = record.profile.host.as_deref().unwrap_or_default();
    let what = format!("The namespace in {host} that has the cluster's objects and the OpenStack credentials.");
    Leftover { subject: namespace_of(&record.id), what }
}

pub fn in_cloud(record: &ClusterRecord) -> Leftover {
    let what = "In OpenStack, all with this id in a tag or a name: servers, balancers, networks, server groups and \
        volumes. They may cost money.";
    Leftover { subject: record.id.clone(), what: what.into() }
}

/// `None` for what cannot be reached, if the deletion is to go on without it.
fn reached<T>(found: Result<T>, deletion: Deletion) -> Result<Option<T>> {
    match found {
        Ok(found) => Ok(Some(found)),
        Err(error) if error.question.is_some() => Err(error),
        Err(_) if deletion.skip_unreachable => Ok(None),
        Err(error) => {
            let first = error.remedy.clone().unwrap_or_default();
            Err(error.remedy(format!("{first} To go on without it, pass --skip-unreachable.").trim()))
        }
    }
}

pub async fn plan(context: &Context, record: ClusterRecord, deletion: Deletion) -> Result<Planned> {
    let (mut graph, mut left, lane) = (Graph::default(), Vec::new(), record.profile.name.clone());
    // The site is in the ledger before any step runs.
    if let Some(site) = SingleSite::recorded(context, &record)? {
        match reached(observe(context, &record).await, deletion)? {
            Some((management, live)) => {
                // Its workloads would be stopped, and its machines would stay.
                live.check_not_paused(&site.place.site.stem)?;
                left = add_steps(context, &mut graph, &record, deletion, site, Arc::new(management), &live).await?;
            }
            // Its controllers would make again whatever Slipway deleted.
            None => left = vec![in_management(&record), in_cloud(&record)],
        }
    }
    let step = forget_step(context, &record, "forget");
    let after = graph.keys();
    graph.add(&lane, step, after, when(true, Action::Remove, "Forget the cluster and its credential"));
    let mut planned = Planned::new(record, OperationKind::Delete, graph);
    planned.plan.left = left;
    Ok(planned)
}

async fn observe(context: &Context, record: &ClusterRecord) -> Result<(Management, Arc<Live>)> {
    let management = Management::connect(context, record).await?;
    let live = management.live().await?;
    Ok((management, live))
}

async fn observe_ground(context: &Context, site: &SingleSite) -> Result<(Ground, Vec<Found>)> {
    context.confirm_owner(&site.account).await?;
    let project = openstack::project(context.cloud(&site.account).await?)?;
    let ground = Ground { project, site: site.place.site.clone() };
    let found = ground.inventory().await?;
    Ok((ground, found))
}

/// Each waits for all before it. Returns what stays.
async fn add_steps(
    context: &Context,
    graph: &mut Graph,
    record: &ClusterRecord,
    deletion: Deletion,
    site: SingleSite,
    management: Arc<Management>,
    live: &Live,
) -> Result<Vec<Leftover>> {
    let (lane, mut left) = (record.profile.name.as_str(), Vec::new());
    let (ground, found) = reached(observe_ground(context, &site).await, deletion)?.unzip();
    let (found, site) = (found.unwrap_or_default(), site.place.site);
    let is_running = live.get(CLUSTER, &site.stem).is_some_and(|cluster| !is_leaving(cluster));
    let api = match is_running && recorded_server(context, &record.id)?.is_some() {
        true => reached(context.connect(record).await, deletion)?,
        false => None,
    };
    let erases_volumes = api.is_some() && deletion.delete_volumes;
    if let Some(api) = api {
        left = wind_down::add_steps(graph, lane, api, deletion).await;
    }
    let mut add = |step: Step, action: Action, summary: String| {
        let after = graph.keys();
        graph.add(lane, step, after, when(true, action, summary));
    };

    if let Some(ground) = &ground {
        let of_class = |class: Class| found.iter().filter(move |each| each.by_cluster && ground.is(each, class));
        if of_class(Class::Balancer).next().is_some() {
            let step = step_with(ground, lane, "balancers", "Delete Services' balancers", |ground, step| async move {
                ground.sweep(Class::Balancer, &step).await
            });
            add(
                step,
                Action::Remove,
                "Delete any balancer of a Service that remains, which would hold the router".into(),
            );
        }
        for volume in of_class(Class::Disk).filter(|_| !erases_volumes) {
            if left.iter().all(|known| known.subject != volume.id) {
                let what = format!("The volume {} of a claim, which may still cost money.", volume.name);
                left.push(Leftover { subject: volume.id.clone(), what });
            }
        }
    }
    let (host, count) = (management.name().to_owned(), live.all(MACHINE).len() as u64);
    let step = step_with(&(management, site, ground.clone()), lane, "cluster", "Delete the cluster", delete_cluster);
    let summary =
        format!("Delete the cluster in {host}, with its {}, its balancer and what else was made", machines(count));
    add(step.deadline(DEADLINE).expect(Duration::from_secs(180)), Action::Remove, summary);
    match &ground {
        Some(ground) => {
            let step = step_with(ground, lane, "cloud-remove-groups", "Delete the remaining groups", delete_groups);
            add(step, Action::Remove, "Delete its server group, and any security group of a Service".into());
            let step = step_with(ground, lane, "cloud-prove", "Check that nothing is left", prove);
            add(step, Action::Wait, "List all that carries the cluster's mark, to prove that it is gone".into());
        }
        None => left.push(in_cloud(record)),
    }
    Ok(left)
}

async fn delete_cluster(
    (management, site, ground): (Arc<Management>, Site, Option<Ground>),
    step: StepContext,
) -> Result<()> {
    let (namespace, live) = (&management.namespace, management.live().await?);
    // The provider needs credentials that work, and the account may have been given new ones.
    if let Some(ground) = ground.filter(|_| live.get(OPENSTACK_CLUSTER, &site.stem).is_some()) {
        redact_credentials(&ground.project, &site, &step);
        let secret = [credentials(&ground.project, &site)];
        management.apply(&secret, &step).await?;
    }
    // The second outlives the first only if Cluster API never took it up.
    for kind in [CLUSTER, OPENSTACK_CLUSTER] {
        management.delete(&kind.named(namespace, &site.stem), &step).await?;
        let hindrance = |live: &Live| -> Result<Option<String>> {
            let staying =
                live.get(kind, &site.stem).or(live.all(MACHINE).first()).or(live.all(OPENSTACK_MACHINE).first());
            Ok(staying.map(|object| with_reason(&format!("{} to go", name_of(object)), object, "Deleting")))
        };
        management.until(&step, hindrance).await?;
    }
    // A namespace can take long to go, and the credentials must not wait for that.
    management.delete(&SECRET.named(namespace, &render::credentials_name(&site)), &step).await?;
    if management.api().await?.object(&NAMESPACE.named("", namespace)).await?.is_some_and(|found| !is_leaving(&found)) {
        management.delete(&NAMESPACE.named("", namespace), &step).await?;
    }
    Ok(())
}

async fn delete_groups(ground: Ground, step: StepContext) -> Result<()> {
    for group in server_groups::list(&ground.project, &ground.site).await? {
        step.log(&format!("Deleting the server group {}.", group.name));
        server_groups::remove(&ground.project, &ground.site, &group).await?;
    }
    ground.sweep(Class::Free, &step).await
}

/// Listings lag behind, so what is still there is a transient failure.
async fn prove(ground: Ground, step: StepContext) -> Result<()> {
    let found = ground.inventory().await?;
    let names: Vec<_> =
        found.iter().filter(|each| !ground.is(each, Class::Disk)).map(|each| each.name.as_str()).collect();
    if names.is_empty() {
        step.log("Nothing that was to go carries the mark any more.");
        return Ok(());
    }
    let cause = format!("These still carry the cluster's mark: {}.", names.join(", "));
    Err(Error::new(ErrorCode::Conflict, cause).remedy("Delete them in OpenStack, and resume.").transient())
}

impl Ground {
    async fn inventory(&self) -> Result<Vec<Found>> {
        converge::inventory(&*self.project, &self.site.region, Some(&self.site.cluster_id)).await
    }

    fn is(&self, found: &Found, class: Class) -> bool {
        converge::kind_of(&*self.project, &found.kind).is_ok_and(|kind| kind.class == class)
    }

    /// Removes what the cloud controller made and did not give back. Cluster API knows nothing of it.
    async fn sweep(&self, class: Class, step: &StepContext) -> Result<()> {
        let mut going = self.inventory().await?;
        going.retain(|found| found.by_cluster && self.is(found, class));
        let progress = |what: &str| step.waiting_for(what);
        for found in going.iter().rev() {
            step.log(&format!("Deleting the {} {}.", found.kind.replace('-', " "), found.name));
            self.project.remove(&self.site.region, found, &progress).await?;
        }
        Ok(())
    }
}
