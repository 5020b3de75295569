//! What plans and steps share: the account, the ledger's line, and finding and awaiting the cluster.

use std::{sync::Arc, time::Duration};

use slipway_backends::{
    Context,
    cloud::not_offered,
    graph::{Effects, Graph},
};
use slipway_clouds::{
    Cloud,
    alibaba::{self, Client, Cluster},
};
use slipway_engine::{Step, StepContext};
use slipway_model::{profile::AckSettings, *};
use slipway_store::now;

use crate::ledger::{Companion, Line};

pub const PROVIDER: &str = "alibaba";
pub const MINUTE: Duration = Duration::from_secs(60);

pub struct Job {
    pub context: Context,
    pub record: ClusterRecord,
    pub settings: AckSettings,
    pub account: Account,
    pub region: String,
    pub client: Arc<Client>,
}

pub enum Sighting {
    /// The ledger has no id, and no cluster has the tag.
    Nothing,
    /// The id and the tag agree.
    Own(Cluster),
    /// It has the ledger's id, and not the tag.
    Unmarked(Cluster),
    /// Nothing has the ledger's id.
    Gone,
}

/// Grows, so that short work is noticed soon and long work costs few requests.
#[derive(Default)]
pub struct Pause(Duration);

impl Pause {
    pub async fn wait(&mut self) {
        self.0 = self.0.mul_f32(1.5).clamp(Duration::from_millis(200), Duration::from_secs(10));
        tokio::time::sleep(self.0).await;
    }
}

/// The account of that name, if it is Alibaba's.
pub fn account_named(context: &Context, name: &str) -> Result<Account> {
    let account =
        context.account(name).map_err(|error| Error { code: ErrorCode::BadInput, ..error }.about("ack.account"))?;
    if account.provider != PROVIDER {
        let cause = format!("The ack backend needs an account at {PROVIDER}, not {}.", account.provider);
        return Err(Error::bad_input(cause).about("ack.account").remedy("`slipway account list` shows the choices."));
    }
    Ok(account)
}

/// A region is part of a host's name, so a mistyped one must not be dialled.
pub async fn check_region(context: &Context, account: &Account, region: &str) -> Result<()> {
    let regions = context.regions(account).await?;
    match regions.iter().any(|each| each.id == region) {
        true => Ok(()),
        false => Err(not_offered("region", region, regions.iter().map(|each| each.id.as_str())).about("ack.region")),
    }
}

impl Job {
    pub async fn new(context: &Context, record: ClusterRecord) -> Result<Self> {
        let settings = record.profile.ack.clone().ok_or_else(|| Error::internal("The profile has no `ack`."))?;
        let (account, region) = (account_named(context, &settings.account)?, settings.region.clone());
        match Line::read(context, &record.id)? {
            Some(line) if line.account != account.id || line.region != region => {
                let key = if line.region == region { "ack.account" } else { "ack.region" };
                let error = Error::new(ErrorCode::Unsupported, "A cluster's account and region are fixed.");
                return Err(error.about(key).remedy("Keep them, or make a new cluster there."));
            }
            Some(_) => {}
            None => check_region(context, &account, &region).await?,
        }
        let client = alibaba::account(context.cloud(&account).await?)?;
        Ok(Self { context: context.clone(), record, settings, account, region, client })
    }

    pub fn name(&self) -> &str {
        &self.record.profile.name
    }

    pub fn is_private(&self) -> bool {
        self.settings.private_endpoint == Some(true)
    }

    pub fn step<F, Fut>(self: &Arc<Self>, kind: &str, title: &str, work: F) -> Step
    where
        F: Fn(Arc<Self>, StepContext) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<()>> + Send + 'static,
    {
        let job = self.clone();
        Step::new(self.name(), kind, title.to_owned(), move |step| work(job.clone(), step))
    }

    /// The work is one chain, so each step follows all before it.
    pub fn append(&self, graph: &mut Graph, step: Step, effects: Effects) {
        let before = graph.keys();
        graph.add(self.name(), step, before, effects);
    }

    pub fn blank_line(&self) -> Line {
        Line {
            account: self.account.id.clone(),
            region: self.region.clone(),
            name: self.name().into(),
            ..Line::default()
        }
    }

    /// A blank one, if none has been written.
    pub fn line(&self) -> Result<Line> {
        Ok(Line::read(&self.context, &self.record.id)?.unwrap_or_else(|| self.blank_line()))
    }

    pub fn write(&self, line: &Line) -> Result<()> {
        self.context.store.record_resource(&self.record.id, &line.resource())
    }

    pub fn amend(&self, change: impl FnOnce(&mut Line)) -> Result<()> {
        let mut line = self.line()?;
        change(&mut line);
        self.write(&line)
    }

    pub fn owns(&self, cluster: &Cluster) -> bool {
        cluster.mark.as_ref() == Some(&self.record.id)
    }

    /// By id once that is known, and else by the tag. A name proves nothing.
    pub async fn look(&self) -> Result<Sighting> {
        let known = self.line()?.id;
        let id = match &known {
            Some(id) => Some(id.clone()),
            None => {
                self.client.clusters(&self.region).await?.into_iter().find(|each| self.owns(each)).map(|own| own.id)
            }
        };
        let Some(id) = id else { return Ok(Sighting::Nothing) };
        Ok(match self.client.cluster(&self.region, &id).await? {
            Some(cluster) if self.owns(&cluster) => Sighting::Own(cluster),
            Some(cluster) => Sighting::Unmarked(cluster),
            None if known.is_some() => Sighting::Gone,
            None => Sighting::Nothing,
        })
    }

    /// [`Sighting::Nothing`] only once ACK has had time to list what an unanswered request may have made.
    pub async fn look_patiently(&self, step: &StepContext) -> Result<Sighting> {
        let (asked_at, mut pause) = (self.line()?.asked_at, Pause::default());
        loop {
            let has_settled = Duration::from_millis(now().abs_diff(asked_at)) >= self.client.manners().settles_in;
            let sighting = self.look().await?;
            if has_settled || !matches!(sighting, Sighting::Nothing) {
                return Ok(sighting);
            }
            step.waiting_for("the cluster to be listed, if it was made");
            pause.wait().await;
        }
    }

    /// Whether the ledger's task still runs. Its failure is returned once.
    pub async fn task_runs(&self) -> Result<bool> {
        let Some(task) = self.line()?.task else { return Ok(false) };
        let outcome = match self.client.task(&self.region, &task.id, &task.doing).await {
            Ok(alibaba::Task::Running) => return Ok(true),
            Ok(alibaba::Task::Failed(error)) => Err(error),
            Err(error) if error.transient || error.code == ErrorCode::Unauthorised => return Err(error),
            // Where a task cannot be read, the cluster's state tells.
            Ok(alibaba::Task::Succeeded) | Err(_) => Ok(false),
        };
        self.amend(|line| line.task = None)?;
        outcome
    }

    /// Follows the ledger's task, and any other work of ACK's, until the cluster runs.
    pub async fn running(&self, step: &StepContext) -> Result<Cluster> {
        let mut pause = Pause::default();
        loop {
            let task_runs = self.task_runs().await?;
            match self.look().await? {
                Sighting::Own(cluster) | Sighting::Unmarked(cluster) if task_runs || cluster.is_busy() => {
                    step.waiting_for(&format!("ACK to finish its work on the cluster, which is `{}`", cluster.state));
                }
                _ if task_runs => step.waiting_for("ACK to list the cluster"),
                Sighting::Own(cluster) if cluster.is_running() => return Ok(cluster),
                Sighting::Own(cluster) => return Err(unusable(&cluster)),
                Sighting::Unmarked(cluster) => return Err(self.unmarked(&cluster)),
                Sighting::Nothing | Sighting::Gone => return Err(self.lost()),
            }
            pause.wait().await;
        }
    }

    /// What ACK has made for it, with what the ledger remembers where ACK may have stopped telling.
    pub async fn companions(&self, cluster: &Cluster) -> Result<Vec<Companion>> {
        let line = self.line()?;
        let listed = match self.client.made_for(&self.region, &cluster.id).await {
            Err(error) if cluster.is_spoilt() && !error.transient && error.code != ErrorCode::Forbidden => Vec::new(),
            listed => listed?,
        };
        let mut all: Vec<_> =
            listed.into_iter().map(|each| Companion { id: each.id, kind: each.kind, goes: each.goes }).collect();
        let remembered = line.companions.into_iter().filter(|_| cluster.is_spoilt());
        let vpc = cluster.vpc.clone().filter(|_| line.has_new_vpc);
        for companion in remembered.chain(vpc.map(|id| Companion { id, kind: "VPC".into(), goes: false })) {
            if all.iter().all(|each| each.id != companion.id) {
                all.push(companion);
            }
        }
        Ok(all)
    }

    /// Writes down all that a deletion will have to know.
    pub async fn note(&self, cluster: &Cluster) -> Result<()> {
        let companions = self.companions(cluster).await?;
        self.amend(|line| {
            line.id = Some(cluster.id.clone());
            line.balancer = cluster.balancer.clone();
            line.companions = companions;
        })
    }

    pub fn unmarked(&self, cluster: &Cluster) -> Error {
        let forget = format!("`slipway forget {}`", self.name());
        let (cause, remedy) = match cluster.mark {
            Some(_) => ("Another Slipway has adopted the cluster.", format!("Drop the record with {forget}.")),
            None => (
                "The cluster does not carry Slipway's tag, so it is left alone.",
                format!("Take it back with `ack.adopt: {}`, or drop the record with {forget}.", cluster.id),
            ),
        };
        Error::new(ErrorCode::Conflict, cause).about(&cluster.id).remedy(remedy)
    }

    pub fn lost(&self) -> Error {
        Error::new(ErrorCode::NotFound, "ACK no longer has the cluster.")
            .about(self.name())
            .remedy(format!("Run `slipway delete {}`, and then apply the profile for a new one.", self.name()))
    }
}

pub fn unusable(cluster: &Cluster) -> Error {
    Error::new(ErrorCode::Cloud, format!("ACK reports the cluster as `{}`.", cluster.state))
        .about(&cluster.id)
        .remedy("ACK's console says why. Mend that and resume, or delete the cluster.")
}
