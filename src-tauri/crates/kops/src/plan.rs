//! Puts the steps together that bring a cluster in line with its profile. They run one after another.

use std::{collections::BTreeMap, sync::Arc};

use slipway_backends::{
    Context, Lease, Planned, addons, choice,
    cloud::{Yard, add_site},
    graph::{Effects, Graph, when},
    today,
};
use slipway_engine::Step;
use slipway_model::*;

use crate::{
    access,
    choose::{self, Chosen},
    job::Job,
    layout::{Group, Layout, lane},
    price,
    reports::ResourceChange,
    scaling, spec,
    steps::{self, Apply, MINUTE, TERRAFORM_DEADLINE, VALIDATION_DEADLINE},
    store::Registered,
    survey::{Survey, needs_balancer},
};

/// A graph in which each step waits for the one before it.
#[derive(Default)]
pub struct Chain {
    pub graph: Graph,
    pub last: Vec<String>,
}

impl Chain {
    /// Without effects, the step is left out.
    pub fn then(&mut self, lane: &str, step: Step, effects: Effects) {
        let after = std::mem::replace(&mut self.last, vec![step.key().to_owned()]);
        self.graph.add(lane, step, after, effects);
    }

    /// Shows Terraform's lines under the latest step.
    pub fn itemise(&mut self, changes: &[ResourceChange]) {
        let Some(key) = self.last.first() else { return };
        for change in changes {
            self.graph.itemise(key, &change.address, change.action(), change.summary());
        }
    }
}

pub async fn plan(context: &Context, record: ClusterRecord) -> Result<Planned> {
    let chosen = choose::choose(context, record).await?;
    let layout = choose::layout(&chosen.job, &chosen.yard, true)?;
    let survey = Survey::take(&chosen, &layout).await?;
    let Chosen { job, yard, registered } = &chosen;
    let desired = match registered.is_some() && layout.groups.iter().any(Group::is_elastic) {
        true => scaling::desired(job).await?,
        false => BTreeMap::new(),
    };
    let (graph, counts) = {
        let chain = Chain::default();
        Planner { job, yard, layout: &layout, registered: registered.as_ref(), survey: &survey, chain }
            .build(&desired)?
    };

    let kind = if survey.has_run { OperationKind::Update } else { OperationKind::Create };
    let mut planned = Planned::new(job.record.clone(), kind, graph);
    planned.resources = counts;
    planned.resources.push(yard.place.resource());
    planned.plan.choices = choices(job, yard, &layout);
    planned.plan.warnings = survey.warnings;
    planned.plan.warnings.extend(layout.kubernetes.end_of_life_warning(today()));
    planned.plan.estimate = Some(price::estimate(context, &job.record.profile).await?);
    let lease = Lease::observe(context, &job.record, survey.api, 0).await?;
    planned.plan.warnings.extend(lease.conflict());
    planned.lease = Some(lease);
    addons::extend(context, planned).await
}

struct Planner<'a> {
    job: &'a Arc<Job>,
    yard: &'a Arc<Yard>,
    layout: &'a Layout,
    registered: Option<&'a Registered>,
    survey: &'a Survey,
    chain: Chain,
}

impl<'a> Planner<'a> {
    /// Also returns the ledger's lines for the counts that need no step.
    fn build(mut self, desired: &BTreeMap<String, u32>) -> Result<(Graph, Vec<Resource>)> {
        let (job, layout, survey, name) = (self.job, self.layout, self.survey, self.job.name());
        let (leaving, mut changes) = (self.leaving(), survey.changes.clone().unwrap_or_default());
        let is_unknown = survey.changes.is_none();
        self.chain.last = add_site(&mut self.chain.graph, self.yard, Vec::new());
        self.add_registration(!changes.is_empty());

        // kOps builds the balancer's addresses into the machines and the API's certificate, so it must exist first.
        let is_rebalanced = is_unknown || needs_balancer(&changes, layout);
        if is_rebalanced {
            let address = layout.resolved.balancer_address();
            let own = take(&mut changes, |change| change.address == address);
            self.add_apply("balancer", "Make the API's balancer", vec![address], &own);
        }

        // No worker may boot a newer release than its control plane, and pods need somewhere to go.
        let control_first = survey.has_run && self.outdated(true).next().is_some();
        let is_a_workers = |change: &ResourceChange| {
            layout
                .groups
                .iter()
                .any(|group| !group.is_control_plane() && group.owns(&layout.resolved.name, &change.address))
        };
        let holds_workers = control_first && changes.iter().any(is_a_workers);
        let is_staged = holds_workers || !leaving.is_empty();
        if is_staged {
            let early = take(&mut changes, |change| !(change.is_removal() || holds_workers && is_a_workers(change)));
            self.add_part("terraform-first", "Apply what must come first", &early);
        }
        if holds_workers {
            self.add_rolls(true);
        }
        let mut counts = Vec::new();
        if !leaving.is_empty() {
            let held = take(&mut changes, |change| !change.is_removal());
            self.add_part("terraform-workers", "Apply the workers that stay", &held);
            // A new group begins with its `min`, which may be no machine at all.
            counts = self.add_counts(desired)?;
            self.add_drains(&leaving);
        }
        if is_unknown || is_rebalanced || !changes.is_empty() {
            self.add_apply("terraform", "Apply kOps's output", Vec::new(), &changes);
        }
        for group in &leaving {
            let step = job.step(&lane(group), "unregister", "Drop the group", group.clone(), steps::unregister_group);
            let summary = "Drop the instance group from the state store, and with it its machines";
            self.chain.then(&lane(group), step, when(true, Action::Remove, summary));
        }
        if leaving.is_empty() {
            counts = self.add_counts(desired)?;
        }
        if !holds_workers {
            self.add_rolls(true);
        }
        self.add_rolls(false);

        let is_changing = !self.chain.graph.steps.is_empty();
        let step = job.step(name, "access", "Sign in", (), access::sign_in);
        let needed = !survey.has_run || survey.needs_credential || is_rebalanced;
        let summary = "Wait for the API, and keep an administrator's certificate from kOps that lasts a year";
        self.chain.then(
            name,
            step.deadline(VALIDATION_DEADLINE).expect(4 * MINUTE),
            when(needed, Action::Add, summary),
        );
        if is_changing || !survey.is_healthy {
            let (step, effects) = steps::validation(job);
            self.chain.then(name, step, effects);
            let step = job.step(name, "dns", "Wait for cluster DNS", (), steps::await_dns);
            self.chain.then(name, step, when(true, Action::Wait, "Wait until cluster DNS is available"));
        }
        Ok((self.chain.graph, counts))
    }

    fn add_registration(&mut self, has_changes: bool) {
        let (job, layout) = (self.job, self.layout);
        let mut effects = match self.registered {
            Some(registered) => {
                let wanted = spec::cluster(layout, &job.resolved.store.url());
                let differences = spec::differences(&wanted, &registered.cluster).into_iter();
                differences.map(|what| (Action::Change, format!("Set the cluster's {what}"))).collect()
            }
            None => when(true, Action::Add, format!("Register {} with kOps", job.resolved.name)),
        };
        for group in &layout.groups {
            let name = &group.name;
            match self.registered.and_then(|registered| registered.groups.get(name)) {
                Some(found) => {
                    let differences = spec::differences(&spec::instance_group(layout, group), found).into_iter();
                    effects
                        .extend(differences.map(|what| (Action::Change, format!("In the group {name}, set {what}"))));
                    let most = *group.pool.limits().end();
                    let shrinks = found["spec"]["maxSize"].as_u64().is_some_and(|before| before > u64::from(most));
                    let summary = format!("Drain and delete the machines of {name} beyond {most}");
                    effects.extend(when(shrinks, Action::Remove, summary));
                }
                None => {
                    let (count, size) = (group.pool.machines(), group.pool.size.as_deref().unwrap_or_default());
                    let summary = format!("Add the group {name}: {count} × {size} in {}", group.zones.join(", "));
                    effects.push((Action::Add, summary));
                }
            }
        }
        // kOps itself may have been used to add what Slipway does not set, and Terraform is about to undo that.
        if effects.is_empty() && has_changes {
            effects = when(true, Action::Change, "Write the profile's objects to the state store");
        }
        let step = job.step(job.name(), "register", "Register with kOps", self.yard.clone(), steps::register);
        self.chain.then(job.name(), step.deadline(30 * MINUTE).expect(MINUTE / 2), effects);
    }

    /// A target brings what it depends on with it, so each run may make any of the plan's removals.
    fn add_apply(&mut self, kind: &str, title: &str, targets: Vec<String>, shown: &[ResourceChange]) {
        let (job, all) = (self.job, self.survey.changes.iter().flatten());
        let approved = all.filter(|change| change.is_removal()).map(|change| change.address.clone()).collect();
        let step =
            job.step(job.name(), kind, title, Apply { yard: self.yard.clone(), targets, approved }, steps::apply);
        let action = if self.survey.has_run { Action::Change } else { Action::Add };
        let summary = format!("{title}, with {}", job.terraform_title());
        self.chain.then(job.name(), step.deadline(TERRAFORM_DEADLINE).expect(3 * MINUTE), when(true, action, summary));
        self.chain.itemise(shown);
    }

    fn add_part(&mut self, kind: &str, title: &str, changes: &[ResourceChange]) {
        if !changes.is_empty() {
            self.add_apply(kind, title, changes.iter().map(|change| change.address.clone()).collect(), changes);
        }
    }

    /// The whole cluster need not be valid first: a group may be leaving, or be rolled, because it is broken.
    fn add_drains(&mut self, leaving: &[String]) {
        let (job, layout, survey) = (self.job, self.layout, self.survey);
        if survey.api.is_none() {
            return;
        }
        let staying = layout.groups.iter().filter(|group| !group.is_control_plane()).map(|group| group.name.clone());
        let staying: Vec<_> = staying.filter(|name| !survey.outdated.contains(name)).collect();
        let effects = when(!staying.is_empty(), Action::Wait, "Wait until the workers that stay can take the pods");
        let step = job.step(job.name(), "room", "Wait for the workers that stay", Some(staying), steps::validate);
        self.chain.then(job.name(), step.deadline(VALIDATION_DEADLINE).expect(3 * MINUTE), effects);
        for group in leaving {
            let step = job.step(&lane(group), "drain", "Drain the nodes", group.clone(), steps::drain);
            let summary = "Evict the pods of its nodes; their emptyDir data is lost";
            self.chain.then(&lane(group), step.deadline(24 * 60 * MINUTE), when(true, Action::Remove, summary));
        }
    }

    fn add_counts(&mut self, desired: &BTreeMap<String, u32>) -> Result<Vec<Resource>> {
        let (job, layout, mut lines) = (self.job, self.layout, Vec::new());
        for group in layout.groups.iter().filter(|group| !group.is_control_plane()) {
            let (count, now) = (group.pool.count.unwrap_or(0), desired.get(&group.cloud_name(&job.resolved.name)));
            if !group.is_elastic() || now.unwrap_or(group.pool.limits().start()) == &count {
                lines.push(scaling::line(group));
            } else if now.is_none() || !scaling::was_set(job, group)? {
                let step = job.step(&lane(&group.name), "count", "Size the group", group.clone(), scaling::set);
                let action = if now.is_some_and(|now| *now > count) { Action::Remove } else { Action::Change };
                self.chain.then(&lane(&group.name), step, when(true, action, format!("Ask for {count} machines")));
            }
        }
        Ok(lines)
    }

    fn add_rolls(&mut self, control_planes: bool) {
        let has_run = self.survey.has_run;
        let summary = match has_run {
            true => "Drain and replace its outdated machines; their local data is lost",
            false => "Replace its outdated machines, which never formed a cluster",
        };
        for group in self.outdated(control_planes) {
            let (input, machines) = ((group.name.clone(), has_run), *group.pool.limits().end());
            let step = steps::roll_step(self.job, &group.name, machines, input, steps::roll);
            self.chain.then(&lane(&group.name), step, when(true, Action::Remove, summary));
        }
    }

    fn outdated(&self, control_planes: bool) -> impl Iterator<Item = &'a Group> + use<'a> {
        let (layout, survey) = (self.layout, self.survey);
        layout
            .groups
            .iter()
            .filter(move |group| group.is_control_plane() == control_planes && survey.outdated.contains(&group.name))
    }

    /// The registered instance groups that the profile does not have.
    fn leaving(&self) -> Vec<String> {
        let names = self.registered.into_iter().flat_map(|registered| registered.groups.keys());
        names.filter(|name| self.layout.groups.iter().all(|group| group.name != **name)).cloned().collect()
    }
}

fn take(changes: &mut Vec<ResourceChange>, is_taken: impl Fn(&ResourceChange) -> bool) -> Vec<ResourceChange> {
    changes.extract_if(.., |change| is_taken(change)).collect()
}

fn choices(job: &Job, yard: &Yard, layout: &Layout) -> Vec<Choice> {
    let (resolved, allowed) = (&job.resolved, layout.allow.iter().map(ToString::to_string));
    let store = if resolved.store.is_own { "a bucket of the cluster's own".into() } else { resolved.store.url() };
    let mut choices = vec![
        choice("Kubernetes", layout.kubernetes.to_string()),
        choice("Name in kOps", resolved.name.clone()),
        choice("State store", store),
        choice("Applied by", job.terraform_title()),
        choice("Pod network", resolved.pod_network.plugin.to_string()),
        choice("API open to", allowed.collect::<Vec<_>>().join(", ")),
    ];
    let images = yard.place.pools.iter();
    choices.extend(images.map(|(pool, chosen)| choice(&format!("Image of {pool}"), chosen.image.title.clone())));
    choices
}
