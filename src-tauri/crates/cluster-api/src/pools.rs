//! A pool's steps: apply its objects, follow each new machine in a lane, and wait until the pool has settled.
//!
//! Cluster API names machines as it makes them, so a lane stands for the pool's first new machine, or its second.

use std::{collections::HashSet, sync::Arc, time::Duration};

use serde_json::Value;
use slipway_backends::graph::{Effects, Graph, when};
use slipway_engine::StepContext;
use slipway_model::*;

use crate::{
    compare::differs,
    kinds::{MACHINE, is_leaving, machine_spec},
    live::{Live, Machine, with_reason},
    plan::Rotation,
    render::{self, PoolObjects, with_replicas},
    work::{Work, machines, step_with},
};

/// For each pool. The pool's own last step waits for any more machines.
const MOST_LANES: u64 = 50;
/// Of all pools. They only wait, and must leave room for the steps that do something.
const LANES_AT_ONCE: usize = 64;
const MACHINE_DEADLINE: Duration = Duration::from_secs(30 * 60);

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Server,
    Join,
    Ready,
}

/// The stage, its step's kind and title, and the seconds that it usually takes.
const STAGES: [(Stage, &str, &str, u64); 3] = [
    (Stage::Server, "server", "Make the server", 90),
    (Stage::Join, "join", "Join the cluster", 90),
    (Stage::Ready, "ready", "Wait until the node is Ready", 45),
];

pub struct PoolPlan {
    pub objects: Arc<PoolObjects>,
    /// With the profile's own batch, if a rotation asked for another.
    afterwards: Option<Arc<PoolObjects>>,
    effects: Effects,
    replicas: u64,
    /// The machines that are as they should be.
    settled: Arc<HashSet<String>>,
    /// Single machines to delete, the unwell first.
    replaced: Vec<String>,
    is_settled: bool,
    /// For a machine to be drained and another to be made.
    turn: Duration,
}

pub fn pool_lane(pool: &str) -> String {
    format!("pool {pool}")
}

impl PoolPlan {
    pub async fn observe(work: &Work, live: &Live, pool: &Pool, rotation: &Rotation) -> Result<Self> {
        let (design, stem) = (&work.design, work.design.name());
        let (usual, found) = (render::pool(design, pool, None), live.group(stem, pool));
        if found.is_some_and(is_leaving) {
            return Err(Error::new(ErrorCode::Conflict, "The management cluster is still deleting this pool.")
                .about(&pool.name)
                .remedy("Apply again once it has gone."));
        }
        let (all, template) = (live.machines_of(stem, pool), usual.template_name.clone());
        let old = all.iter().filter(|machine| !machine.is_from(&template)).count() as u64;
        let batched = Some(render::pool(design, pool, rotation.batch)).filter(|it| old > 0 && it.group != usual.group);
        let (objects, afterwards) = match batched {
            Some(batched) => (batched, Some(Arc::new(usual))),
            None => (usual, None),
        };
        let (group, replicas) = with_replicas(&objects, found);
        let mut is_outdated = differs(&group, found);
        if is_outdated && found.is_some() {
            // Its webhooks say now what they would refuse.
            work.management.api().await?.try_object(&group, "").await?;
        }
        for template in &objects.templates {
            is_outdated = is_outdated || work.management.is_outdated(template).await?;
        }
        let effects = if is_outdated { effects(work, &objects, found, replicas, old) } else { Vec::new() };

        let (mut replaced, staying): (Vec<Machine>, Vec<Machine>) =
            all.iter().partition(|machine| rotation.machines.iter().any(|name| name == machine.name()));
        replaced.sort_by_key(|machine| machine.is_ready());
        let settled = staying.iter().filter(|machine| machine.is_from(&template) && machine.is_ready());
        let is_settled = !is_outdated && replaced.is_empty() && live.why_unsettled(stem, pool, &template) == Ok(None);
        Ok(Self {
            objects: Arc::new(objects),
            afterwards,
            effects,
            replicas,
            settled: Arc::new(settled.map(|machine| machine.name().to_owned()).collect()),
            replaced: replaced.iter().map(|machine| machine.name().to_owned()).collect(),
            is_settled,
            turn: MACHINE_DEADLINE + design.profile.drain.clone().unwrap_or_default().timeout(),
        })
    }

    pub fn changes_machines(&self) -> bool {
        !self.is_settled
    }

    /// Returns the key of the last step, as does the next.
    pub fn add_apply(&self, graph: &mut Graph, work: &Arc<Work>, after: Vec<String>) -> String {
        let (lane, shared) = (pool_lane(&self.objects.pool.name), (work.clone(), self.objects.clone()));
        let step = step_with(&shared, &lane, "pool", "Apply the pool", |(work, objects), step| async move {
            apply(&work, &objects, &step).await
        });
        let mut last = step.key().to_owned();
        graph.add(&lane, step, after, self.effects.clone());
        for name in &self.replaced {
            let shared = (work.clone(), self.objects.clone(), name.clone());
            let step = step_with(&shared, name, "replace", "Drain and delete the machine", replace);
            let before = std::mem::replace(&mut last, step.key().to_owned());
            let effects = when(true, Action::Remove, "Drain and delete the machine; its pool makes another");
            graph.add(name, step.deadline(2 * self.turn).expect(Duration::from_secs(90)), [before], effects);
        }
        last
    }

    /// `served` is the step without which only the first control plane can come up.
    pub fn add_waits(&self, graph: &mut Graph, work: &Arc<Work>, begun: String, served: &str) -> String {
        let pool = &self.objects.pool;
        let (mut last, done) = (vec![begun.clone(), served.to_owned()], self.settled.len() as u64);
        let coming = if self.is_settled { 0 } else { self.replicas.saturating_sub(done) };
        for place in 0..coming.min(MOST_LANES) {
            let (lane, mut before) = (format!("{} #{}", pool.name, done + place + 1), begun.clone());
            for (stage, kind, title, seconds) in STAGES {
                let shared = (work.clone(), self.objects.clone(), self.settled.clone());
                let step = step_with(&shared, &lane, kind, title, move |(work, objects, settled), step| async move {
                    follow(&work, &objects, &settled, place as usize, stage, &step).await
                });
                let mut after = vec![std::mem::replace(&mut before, step.key().to_owned())];
                if pool.role != Role::ControlPlane || done + place > 0 || stage == Stage::Ready {
                    after.push(served.to_owned());
                }
                // Machines may come one after another.
                let step = step.deadline(self.turn * (place as u32 + 1)).expect(Duration::from_secs(seconds));
                graph.add(&lane, step.limit("machines", LANES_AT_ONCE), after, when(true, Action::Wait, title));
            }
            last.push(before);
        }
        let (lane, shared) = (pool_lane(&pool.name), (work.clone(), self.objects.clone(), self.afterwards.clone()));
        let step = step_with(&shared, &lane, "ready", "Wait for the pool", settle);
        let (key, turns) = (step.key().to_owned(), coming.saturating_sub(MOST_LANES) as u32 + 2);
        let effects = when(!self.is_settled, Action::Wait, "Wait until its machines are up to date and Ready");
        graph.add(&lane, step.deadline(self.turn * turns).expect(Duration::from_secs(20)), last, effects);
        key
    }
}

/// `old` machines are from other templates.
fn effects(work: &Work, objects: &PoolObjects, found: Option<&Value>, replicas: u64, old: u64) -> Effects {
    let (chosen, kubernetes) = (work.design.choice(&objects.pool), work.design.kubernetes);
    let each = format!("{} with {} and Kubernetes {kubernetes}", chosen.size.id, chosen.image.title);
    let Some(found) = found else { return when(true, Action::Add, format!("Make {}: {each}", machines(replicas))) };
    let before = found["spec"]["replicas"].as_u64().unwrap_or(0);
    let is_new = machine_spec(found)["infrastructureRef"]["name"] != objects.template_name.as_str();
    let mut effects = [
        when(replicas > before, Action::Add, format!("Add {}", machines(replicas.saturating_sub(before)))),
        when(
            replicas < before,
            Action::Remove,
            format!("Drain and delete {}", machines(before.saturating_sub(replicas))),
        ),
        when(is_new && old > 0, Action::Remove, format!("Replace its machines in turn, each by a new {each}")),
    ]
    .concat();
    if effects.is_empty() {
        effects.push((Action::Change, "Bring its settings in line; its machines stay".into()));
    }
    effects
}

async fn apply(work: &Work, objects: &PoolObjects, step: &StepContext) -> Result<()> {
    work.management.apply(&objects.templates, step).await?;
    let (kind, name) = work.design.group(&objects.pool);
    let found = work.management.api().await?.object(&kind.named(&work.management.namespace, &name)).await?;
    let group = [with_replicas(objects, found.as_ref()).0];
    work.management.apply(&group, step).await
}

async fn follow(
    work: &Work,
    objects: &PoolObjects,
    settled: &HashSet<String>,
    place: usize,
    stage: Stage,
    step: &StepContext,
) -> Result<()> {
    let (stem, pool, template) = (work.design.name(), &objects.pool, objects.template_name.as_str());
    let hindrance = |live: &Live| -> Result<Option<String>> {
        let mut new = live.machines_of(stem, pool);
        new.retain(|machine| {
            machine.is_from(template) && !is_leaving(machine.object) && !settled.contains(machine.name())
        });
        let Some(machine) = new.get(place) else {
            // An autoscaler may have found that the pool needs fewer.
            return Ok(live.why_unsettled(stem, pool, template)?.map(|why| format!("its turn, and so for {why}")));
        };
        machine.check()?;
        Ok(match stage {
            Stage::Server => machine.why_no_server(),
            Stage::Join => machine.why_no_node(),
            Stage::Ready => machine.why_not_ready(),
        })
    };
    work.management.until(step, hindrance).await
}

async fn settle(shared: (Arc<Work>, Arc<PoolObjects>, Option<Arc<PoolObjects>>), step: StepContext) -> Result<()> {
    let (work, objects, afterwards) = shared;
    let hindrance = |live: &Live| live.why_unsettled(work.design.name(), &objects.pool, &objects.template_name);
    work.management.until(&step, hindrance).await?;
    if let Some(usual) = &afterwards {
        apply(&work, usual, &step).await?;
        work.management.until(&step, hindrance).await?;
    }
    Ok(())
}

async fn replace((work, objects, name): (Arc<Work>, Arc<PoolObjects>, String), step: StepContext) -> Result<()> {
    let (stem, pool, management) = (work.design.name(), &objects.pool, &work.management);
    // A healthy machine goes only once the one before it has its successor. An unwell one serves nobody.
    let hindrance = |live: &Live| -> Result<Option<String>> {
        let all = live.machines_of(stem, pool);
        if !all.iter().any(|machine| machine.name() == name && machine.is_ready()) {
            return Ok(None);
        }
        let wanted = live.group(stem, pool).and_then(|group| group["spec"]["replicas"].as_u64()).unwrap_or(0);
        let ready = all.iter().filter(|machine| machine.is_ready()).count() as u64;
        Ok((ready < wanted).then(|| format!("the pool's other machines ({ready} of {wanted} are Ready)")))
    };
    management.until(&step, hindrance).await?;
    management.delete(&MACHINE.named(&management.namespace, &name), &step).await?;
    let going = |live: &Live| -> Result<Option<String>> {
        Ok(live.get(MACHINE, &name).map(|machine| with_reason("it to go", machine, "Deleting")))
    };
    management.until(&step, going).await
}
