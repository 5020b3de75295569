//! A machine as its steps see it: how they run scripts on it, and reach the cluster's API.

use std::{sync::Arc, time::Duration};

use slipway_cluster::{Api, Identity};
use slipway_engine::{Step, StepContext};
use slipway_model::{Error, Result};
use tokio::sync::Mutex;

use super::{
    access::Gateway,
    layout::{Layout, Machine, Member},
    script::Script,
    stages::Stage,
    supply::{Needs, delivery},
};
use crate::Context;

/// Long enough for a slow line, or for a package manager that someone else is using.
const INSTALL_DEADLINE: Duration = Duration::from_secs(20 * 60);
/// All machines share this computer's line.
const BUNDLE_DEADLINE: Duration = Duration::from_secs(3 * 3600);
const WAIT_DEADLINE: Duration = Duration::from_secs(5 * 60);

/// The way to the API, as far as planning or a step has found it.
#[derive(Clone, Default)]
pub struct Link {
    pub identity: Option<Identity>,
    pub api: Option<Api>,
}

struct Shared {
    context: Context,
    layout: Layout,
    link: Mutex<Link>,
}

#[derive(Clone)]
pub struct Site {
    shared: Arc<Shared>,
    pub index: usize,
}

/// What a step does, once for each attempt.
pub trait Work<Fut>: Fn(Site, StepContext) -> Fut + Send + Sync + 'static {}
impl<Fut, F: Fn(Site, StepContext) -> Fut + Send + Sync + 'static> Work<Fut> for F {}

pub trait Attempt: Future<Output = Result<()>> + Send + 'static {}
impl<Fut: Future<Output = Result<()>> + Send + 'static> Attempt for Fut {}

impl Site {
    /// One for each of the layout's machines.
    pub fn all(context: &Context, layout: Layout, link: Link) -> Vec<Self> {
        let shared = Arc::new(Shared { context: context.clone(), layout, link: Mutex::new(link) });
        (0..shared.layout.machines.len()).map(|index| Self { shared: shared.clone(), index }).collect()
    }

    pub fn context(&self) -> &Context {
        &self.shared.context
    }

    pub fn layout(&self) -> &Layout {
        &self.shared.layout
    }

    pub fn machine(&self) -> &Machine {
        &self.layout().machines[self.index]
    }

    pub fn member(&self) -> &Member {
        &self.machine().member
    }

    /// For steps that come after the one that gains it.
    pub async fn identity(&self) -> Result<Identity> {
        self.shared.link.lock().await.identity.clone().ok_or_else(|| Error::internal("There is no credential yet."))
    }

    pub async fn use_identity(&self, identity: Identity) {
        *self.shared.link.lock().await = Link { identity: Some(identity), api: None };
    }

    /// One client for the whole operation. Once it has failed, it moves to any control plane that answers.
    pub async fn api(&self) -> Result<Api> {
        let identity = self.identity().await?;
        let mut link = self.shared.link.lock().await;
        if let Some(api) = link.api.as_ref().filter(|api| !api.is_lost()) {
            return Ok(api.clone());
        }
        match Gateway::within(self.context(), self.layout(), identity).connect().await {
            Ok(api) => Ok(link.api.insert(api).clone()),
            Err(error) => link.api.clone().filter(|_| !error.transient).ok_or(error),
        }
    }

    /// Runs a script that only looks.
    pub async fn ask(&self, script: Script, step: Option<&StepContext>) -> Result<String> {
        script.run_on(self.context(), self.member(), step).await
    }

    /// Waits first for an earlier run of the step `kind`, which may have outlived its connection.
    pub async fn has_mark(&self, kind: &str, mark: &str, step: &StepContext) -> Result<bool> {
        Ok(self.run(kind, Script::new(r#"ls "$STATE/marks""#), step).await?.lines().any(|found| found == mark))
    }

    /// Runs a script as the step `kind`: after any earlier run of that step, and only on a machine that is ours.
    pub async fn run(&self, kind: &str, script: Script, step: &StepContext) -> Result<String> {
        let script = delivery::provide(self, kind, script, step).await?;
        self.run_on(self.member(), kind, script, step).await
    }

    /// As [`Self::run`], on any machine, for a script that needs nothing more.
    pub async fn run_on(&self, member: &Member, kind: &str, script: Script, step: &StepContext) -> Result<String> {
        let script = if kind == "claim" { script } else { script.before("require_claim") };
        let script = script.before(include_str!("scripts/turn.sh")).set("STEP", kind).set("CLUSTER", &self.layout().id);
        script.run_on(self.context(), member, Some(step)).await
    }

    /// Writes the machine into the ledger, in place of a former address.
    pub fn record(&self) -> Result<()> {
        let (Machine { member, recorded, .. }, id) = (self.machine(), &self.layout().id);
        member.record(self.context(), id)?;
        let former = recorded.as_ref().filter(|former| former.address != member.address);
        former.map_or(Ok(()), |former| former.strike_off(self.context(), id))
    }

    pub fn is_upgrading(&self) -> bool {
        self.machine().facts.version().is_some_and(|running| running < self.layout().resolved.kubernetes)
    }

    pub fn key(&self, kind: &str) -> String {
        Step::key_of(&self.member().address, kind)
    }

    fn step_in<Fut: Attempt>(&self, lane: &str, kind: &str, title: &str, seconds: u64, work: impl Work<Fut>) -> Step {
        let site = self.clone();
        let step = Step::new(lane, kind, title, move |step| work(site.clone(), step));
        step.expect(Duration::from_secs(seconds)).deadline(WAIT_DEADLINE)
    }

    pub fn cluster_step<Fut: Attempt>(&self, kind: &str, title: &str, seconds: u64, work: impl Work<Fut>) -> Step {
        self.step_in(&self.layout().name, kind, title, seconds, work)
    }

    pub fn wait_step<Fut: Attempt>(&self, kind: &str, title: &str, seconds: u64, work: impl Work<Fut>) -> Step {
        self.step_in(&self.member().address, kind, title, seconds, work)
    }

    /// A step in the lane of `member`, which need not be in the layout any more.
    pub fn step_about<Fut: Attempt>(
        &self,
        member: &Member,
        kind: &str,
        title: &str,
        seconds: u64,
        work: impl Fn(Site, Member, StepContext) -> Fut + Send + Sync + 'static,
    ) -> Step {
        let about = member.clone();
        self.step_in(&member.address, kind, title, seconds, move |site, step| work(site, about.clone(), step))
    }

    /// A script goes on when its connection is lost, so cancelling has to stop it on the machine.
    pub fn script_step<Fut: Attempt>(&self, kind: &str, title: &str, seconds: u64, work: impl Work<Fut>) -> Step {
        let (site, stop) = (self.clone(), Script::new(format!("stop_step {kind}")));
        self.wait_step(kind, title, seconds, work).deadline(INSTALL_DEADLINE).on_stop(move || {
            let (site, stop) = (site.clone(), stop.clone());
            async move {
                if let Err(error) = site.ask(stop, None).await {
                    tracing::warn!(%error, "could not stop a step on its machine");
                }
            }
        })
    }

    /// The deadline of a step that takes programs, packages or images from their source.
    pub fn time_to_fetch(&self) -> Duration {
        if self.layout().supply.bundle.is_some() { BUNDLE_DEADLINE } else { INSTALL_DEADLINE }
    }

    /// A step that is one script.
    pub fn plain_step(&self, kind: &'static str, title: &str, seconds: u64, script: Script) -> Step {
        let script = Arc::new(script);
        self.script_step(kind, title, seconds, move |site: Site, step| {
            let script = Script::clone(&script);
            async move { site.run(kind, script, &step).await.map(drop) }
        })
    }

    /// A stage on a machine that is leaving, or under another kind than its own.
    pub fn stage_step_about(&self, member: &Member, kind: &str, stage: &Stage) -> Step {
        let (lock, script) = (stage.kind, Arc::new(stage.marking()));
        self.step_about(member, kind, stage.title, stage.expected.as_secs(), move |site, member, step| {
            let script = Script::clone(&script);
            async move { site.run_on(&member, lock, script, &step).await.map(drop) }
        })
    }

    pub fn stage_step(&self, stage: &Stage) -> Step {
        let (kind, script) = (stage.kind, Arc::new(stage.marking()));
        let deadline = if *script.needs() == Needs::Nothing { INSTALL_DEADLINE } else { self.time_to_fetch() };
        let step = self.script_step(kind, stage.title, stage.expected.as_secs(), move |site: Site, step| {
            let script = script.clone();
            async move {
                if kind == "claim" {
                    site.record()?;
                }
                site.run(kind, Script::clone(&script), &step).await.map(drop)
            }
        });
        step.deadline(deadline)
    }
}
