//! The steps that create, adopt and upgrade a cluster. Each looks first, so each is safe to repeat.

use std::sync::Arc;

use ipnet::Ipv4Net;
use serde_json::{Value, json};
use slipway_engine::StepContext;
use slipway_model::*;
use slipway_store::{new_id, now};

use crate::{
    closed,
    job::{Job, Sighting},
    ledger::{Line, OpenTask},
    network::Place,
    releases::upstream,
};

#[derive(Clone)]
pub struct Order {
    /// ACK's name for the release.
    pub version: String,
    pub place: Place,
    pub services: Ipv4Net,
}

impl Order {
    fn settings(&self, job: &Job, token: &str) -> Value {
        let mut settings = json!({
            "name": job.name(),
            "client_token": token,
            "kubernetes_version": self.version,
            "service_cidr": self.services.to_string(),
            "endpoint_public_access": !job.is_private(),
            // Without this, a serverless cluster has no DNS.
            "service_discovery_types": ["CoreDNS"],
            // A VPC of the user's is never changed.
            "snat_entry": self.has_new_vpc(),
        });
        match &self.place {
            Place::New { zone } => settings["zone_id"] = json!(zone),
            Place::Existing { vpc, vswitches } => {
                settings["vpcid"] = json!(vpc);
                settings["vswitch_ids"] = json!(vswitches);
            }
        }
        settings
    }

    fn has_new_vpc(&self) -> bool {
        matches!(self.place, Place::New { .. })
    }
}

pub async fn create(job: Arc<Job>, order: Order, step: StepContext) -> Result<()> {
    job.context.learn_owner(&job.account).await?;
    match job.look_patiently(&step).await? {
        Sighting::Nothing => {}
        Sighting::Own(cluster) => {
            step.log(&format!("An earlier request made the cluster {}.", cluster.id));
            return job.amend(|line| line.id = Some(cluster.id));
        }
        // The ledger has its id, and the next step judges it.
        Sighting::Unmarked(_) | Sighting::Gone => return Ok(()),
    }
    let mut line = Line { asked_at: now(), has_new_vpc: order.has_new_vpc(), ..job.line()? };
    let is_first = line.token.is_empty();
    if is_first {
        line.token = new_id();
    }
    job.write(&line)?;
    match job.client.create_cluster(&job.region, &job.record.id, order.settings(&job, &line.token)).await {
        Ok((id, task)) => {
            step.log(&format!("The cluster is {id}, and its task {}.", task.as_deref().unwrap_or("has no id")));
            job.write(&Line { id: Some(id), task: OpenTask::of(task, "create the cluster"), ..line })
        }
        // What has the name may be an earlier request's cluster, which is not listed yet.
        Err(error) if error.transient || error.code == ErrorCode::Conflict => {
            job.write(&Line { asked_at: now(), ..line })?;
            Err(error)
        }
        Err(error) => {
            // Nothing was made, so all of the profile may still be changed; unless an earlier request went unanswered.
            if is_first {
                Line::strike(&job.context, &job.record.id)?;
            }
            Err(closed::suggest(closed::explain(error)))
        }
    }
}

/// `mark` is the one that the plan saw.
pub async fn adopt(job: Arc<Job>, id: String, mark: Option<String>, step: StepContext) -> Result<()> {
    job.context.learn_owner(&job.account).await?;
    let cluster = job.client.cluster(&job.region, &id).await?.ok_or_else(|| job.lost())?;
    if cluster.mark != mark && !job.owns(&cluster) {
        let error = Error::new(ErrorCode::PlanChanged, "The cluster's tag has changed since this plan was made.");
        return Err(error.about(&id).remedy("Plan again."));
    }
    let earlier = Some(job.line()?).filter(|line| line.id.as_ref() == Some(&id));
    let line = earlier.unwrap_or_else(|| job.blank_line());
    job.write(&Line { id: Some(id.clone()), name: cluster.name, is_adopted: true, ..line })?;
    job.client.mark_cluster(&job.region, &id, &job.record.id).await?;
    match job.look().await? {
        Sighting::Own(_) => step.log(&format!("The cluster {id} carries Slipway's tag.")),
        _ => return Err(Error::new(ErrorCode::Cloud, "ACK does not show the cluster's new tag yet.").transient()),
    }
    Ok(())
}

pub async fn await_running(job: Arc<Job>, step: StepContext) -> Result<()> {
    let line = job.line()?;
    let is_new = line.server.is_none() && !line.is_adopted;
    let cluster = job.running(&step).await.map_err(|error| if is_new { closed::explain(error) } else { error })?;
    job.note(&cluster).await?;
    for each in &job.line()?.companions {
        step.log(&format!("ACK made the {} {} for it.", each.noun(), each.id));
    }
    Ok(())
}

pub async fn upgrade(job: Arc<Job>, version: String, step: StepContext) -> Result<()> {
    let (wanted, before) = (upstream(&version)?, job.running(&step).await?);
    if upstream(&before.version)? >= wanted {
        return Ok(());
    }
    let task = job.client.upgrade_cluster(&job.region, &before.id, &version).await?;
    step.log(&format!("The upgrade's task {}.", task.as_ref().map_or("has no id".into(), |id| format!("is {id}"))));
    job.amend(|line| line.task = OpenTask::of(task, "upgrade the cluster"))?;
    let after = job.running(&step).await?;
    if upstream(&after.version)? >= wanted {
        return Ok(());
    }
    Err(Error::new(ErrorCode::Cloud, format!("ACK's work has ended, and the cluster still runs {}.", after.version))
        .about(&after.id)
        .remedy("Look at the upgrade's checks in ACK's console, and then resume."))
}
