//! Looks at a cluster for a plan: its API, Terraform's plan, and the machines that kOps would replace.

use std::collections::BTreeSet;

use slipway_cluster::{Api, LiveNode};
use slipway_model::*;
use slipway_store::now;

use crate::{
    access,
    choose::{Chosen, check_upgrade},
    job::Runner,
    kops::Kops,
    layout::{Group, Layout},
    reports::{ResourceChange, Verb},
    terraform::Terraform,
};

/// While Slipway has yet to make the VPC or a subnet, kOps takes that for its own work.
const NETWORK_KINDS: [&str; 4] = ["aws_vpc", "aws_subnet", "aws_route", "aws_internet_gateway"];

#[derive(Default)]
pub struct Survey {
    pub api: Option<Api>,
    /// Its API has answered once.
    pub has_run: bool,
    pub needs_credential: bool,
    pub is_healthy: bool,
    /// Terraform's plan. `None` if there is none to be had before the cluster is registered.
    pub changes: Option<Vec<ResourceChange>>,
    /// The instance groups whose machines are to be replaced.
    pub outdated: BTreeSet<String>,
    pub warnings: Vec<Error>,
}

impl Survey {
    pub async fn take(Chosen { job, registered, .. }: &Chosen, layout: &Layout) -> Result<Self> {
        let (mut survey, runner) = (Self::default(), job.runner());
        tokio::try_join!(job.kops(), job.terraform())?;
        survey.has_run = job.context.has_api(&job.record.id).await?;
        let Some(registered) = registered else {
            if survey.has_run {
                let cause = format!("The state store no longer has the cluster {}.", job.resolved.name);
                let remedy = "Restore its files from the bucket's earlier versions, or delete the cluster.";
                return Err(Error::new(ErrorCode::NotFound, cause).about(job.resolved.store.url()).remedy(remedy));
            }
            return survey.sketch(&runner, layout).await;
        };
        job.store().ensure_unlocked(job.name()).await?;
        if survey.has_run {
            let mut running = survey.ask_api(&runner, layout).await?;
            running.push(registered.kubernetes()?);
            check_upgrade(&running, layout.kubernetes)?;
        }
        let terraform = Terraform::rendered(&runner, layout).await?;
        let mut changes = without_network(terraform.preview().await?, layout);
        if survey.has_run {
            keep_etcd(&changes, &terraform.addresses)?;
        }
        if terraform.addresses.iter().any(|address| address.starts_with("aws_autoscaling_group.")) {
            let outdated = Kops::new(&runner)?.outdated_groups(survey.api.is_some()).await?;
            survey.outdated.extend(outdated);
        }
        if needs_balancer(&changes, layout) {
            foresee_new_addresses(&mut changes, &terraform.addresses, layout);
        }
        let is_changed = |group: &&Group| {
            let template = group.template_address(&layout.resolved.name);
            terraform.addresses.contains(&template) && changes.iter().any(|change| change.address == template)
        };
        survey.outdated.extend(layout.groups.iter().filter(is_changed).map(|group| group.name.clone()));
        survey.changes = Some(changes);
        Ok(survey)
    }

    /// A sketch differs from what will be applied, so its failure proves nothing. The operation finds out.
    async fn sketch(mut self, runner: &Runner, layout: &Layout) -> Result<Self> {
        let previewed = match Terraform::sketched(runner, layout).await {
            Ok(terraform) => terraform.preview().await,
            Err(error) => Err(error),
        };
        match previewed {
            Ok(changes) => self.changes = Some(without_network(changes, layout)),
            Err(error) if error.code == ErrorCode::Command => {
                let cause = format!("{}'s plan cannot be shown yet. {}", runner.job.terraform_title(), error.cause);
                let remedy = "If you go ahead, the plan is in the log of its step, and it may only add.";
                self.warnings.push(Error::new(ErrorCode::Command, cause).remedy(remedy));
            }
            Err(error) => return Err(error),
        }
        Ok(self)
    }

    /// Returns the nodes' releases.
    async fn ask_api(&mut self, runner: &Runner, layout: &Layout) -> Result<Vec<Version>> {
        let (context, record) = (&runner.job.context, &runner.job.record);
        let expiry = context.identity(record).await?.expires_at();
        self.needs_credential = expiry.is_none_or(|expiry| expiry - now() <= EXPIRY_WARNING);
        let api = match access::connect(context, record).await? {
            Ok(api) => api,
            Err(error) => {
                self.needs_credential = true;
                self.warnings.push(error.remedy("If this computer's address has changed, set `network.allow`."));
                return Ok(Vec::new());
            }
        };
        let nodes = api.nodes().await?;
        let fewest: u32 = layout.groups.iter().map(|group| *group.pool.limits().start()).sum();
        let are_ready = nodes.len() >= fewest as usize && nodes.iter().all(|live| live.node.ready);
        self.is_healthy = are_ready && api.why_no_dns().await?.is_none();
        self.api = Some(api);
        Ok(nodes.iter().filter_map(release_of).collect())
    }
}

/// An update counts too: the balancer gets an address in each zone that is added.
pub fn needs_balancer(changes: &[ResourceChange], layout: &Layout) -> bool {
    let address = layout.resolved.balancer_address();
    changes.iter().any(|change| change.address == address && change.verb != Verb::Destroy)
}

/// The balancer's addresses are built into every machine, but kOps learns new ones only once they exist.
fn foresee_new_addresses(changes: &mut Vec<ResourceChange>, in_state: &[String], layout: &Layout) {
    for address in in_state.iter().filter(|address| !address.starts_with("aws_autoscaling_lifecycle_hook.")) {
        let is_a_groups = layout.groups.iter().any(|group| group.owns(&layout.resolved.name, address));
        if is_a_groups && changes.iter().all(|change| change.address != *address) {
            changes.push(ResourceChange { address: address.clone(), verb: Verb::Update });
        }
    }
    changes.sort_by(|one, other| one.address.cmp(&other.address));
}

fn release_of(live: &LiveNode) -> Option<Version> {
    Version::try_from(live.node.version.clone()).ok()
}

fn without_network(mut changes: Vec<ResourceChange>, layout: &Layout) -> Vec<ResourceChange> {
    if !layout.has_network() {
        changes.retain(|change| NETWORK_KINDS.iter().all(|kind| !change.kind().starts_with(kind)));
    }
    changes
}

/// For a cluster that has run: its data is on those volumes.
fn keep_etcd(changes: &[ResourceChange], in_state: &[String]) -> Result<()> {
    if in_state.is_empty() {
        let cause = "Terraform's state is empty, so it would build the cluster a second time.";
        let remedy = "Restore the state from the bucket's earlier versions, or delete the cluster.";
        return Err(Error::new(ErrorCode::Conflict, cause).remedy(remedy));
    }
    match changes.iter().find(|change| change.kind() == "aws_ebs_volume" && change.is_removal()) {
        Some(change) => Err(Error::new(ErrorCode::Unsupported, "Terraform would destroy a volume of etcd.")
            .about(&change.address)
            .remedy("Undo what was changed about the control planes with kOps or Terraform themselves.")),
        None => Ok(()),
    }
}
