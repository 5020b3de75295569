//! Where a plan starts: with no cluster, a failed one, a stranger that the profile adopts, or Slipway's own.

use slipway_clouds::alibaba::Cluster;
use slipway_model::*;

use crate::job::{Job, Sighting, unusable};

pub enum Start {
    /// `others` are the region's clusters. With `has_wreck`, an earlier attempt must be cleared away first.
    Create {
        others: Vec<Cluster>,
        has_wreck: bool,
    },
    Adopt(Cluster),
    Keep(Cluster),
}

impl Start {
    pub async fn find(job: &Job) -> Result<Self> {
        let line = job.line()?;
        let was_used = line.server.is_some();
        // Only such a cluster can hold nothing of the user's.
        let is_unborn = !was_used && !line.is_adopted;
        match (job.look().await?, job.settings.adopt.as_deref()) {
            (Sighting::Own(own), Some(id)) if id != own.id => {
                let cause = format!("`{}` already stands for the ACK cluster {}.", job.name(), own.id);
                let error = Error::new(ErrorCode::Conflict, cause).about("ack.adopt");
                Err(error.remedy("Remove `adopt`, or adopt the other cluster under another name."))
            }
            (Sighting::Own(own), _) if is_unborn && own.is_spoilt() => Self::create(job, true).await,
            (Sighting::Own(own), _) => usable(own).map(Self::Keep),
            (Sighting::Unmarked(cluster), Some(id)) if id == cluster.id && (cluster.mark.is_none() || !was_used) => {
                adoptable(job, cluster).map(Self::Adopt)
            }
            (Sighting::Unmarked(cluster), _) => Err(job.unmarked(&cluster)),
            (Sighting::Gone, adopt) => {
                job.context.confirm_owner(&job.account).await?;
                if is_unborn && adopt.is_none() { Self::create(job, true).await } else { Err(job.lost()) }
            }
            (Sighting::Nothing, Some(id)) => match job.client.cluster(&job.region, id).await? {
                Some(cluster) => adoptable(job, cluster).map(Self::Adopt),
                None => Err(Error::bad_input(format!("The account has no cluster {id} in {}.", job.region))
                    .about("ack.adopt")
                    .remedy("Give the cluster's ID from ACK's console, not its name, and its region.")),
            },
            (Sighting::Nothing, None) => Self::create(job, false).await,
        }
    }

    async fn create(job: &Job, has_wreck: bool) -> Result<Self> {
        let mut others = job.client.clusters(&job.region).await?;
        others.retain(|each| !job.owns(each));
        let Some(namesake) = others.iter().find(|each| each.name == job.name()) else {
            return Ok(Self::Create { others, has_wreck });
        };
        let remedy = match namesake.is_serverless {
            true => format!("Choose another name, or take that cluster over with `ack.adopt: {}`.", namesake.id),
            false => "Choose another name.".into(),
        };
        let cause = format!("The ACK cluster {} has this name, and is not this profile's.", namesake.id);
        Err(Error::new(ErrorCode::Conflict, cause).about("name").remedy(remedy))
    }

    pub fn cluster(&self) -> Option<&Cluster> {
        match self {
            Self::Create { .. } => None,
            Self::Adopt(cluster) | Self::Keep(cluster) => Some(cluster),
        }
    }
}

fn usable(cluster: Cluster) -> Result<Cluster> {
    if cluster.is_running() || cluster.is_busy() { Ok(cluster) } else { Err(unusable(&cluster)) }
}

fn adoptable(job: &Job, cluster: Cluster) -> Result<Cluster> {
    if cluster.region != job.region {
        let error = Error::bad_input(format!("The cluster {} is in {}.", cluster.id, cluster.region));
        return Err(error.about("ack.region").remedy("Write that region."));
    }
    if !cluster.is_serverless {
        let error = Error::new(ErrorCode::Unsupported, format!("The cluster {} is not a serverless one.", cluster.id));
        return Err(error.about("ack.adopt").remedy("Add it by its kubeconfig, with `slipway import`."));
    }
    let here = job.context.store.clusters()?;
    if let Some(holder) = here.iter().find(|each| cluster.mark.as_ref() == Some(&each.id)) {
        let name = &holder.profile.name;
        let error = Error::new(ErrorCode::Conflict, format!("Slipway already has this cluster, as `{name}`."));
        return Err(error.about("ack.adopt").remedy(format!("Use that name, or first run `slipway forget {name}`.")));
    }
    usable(cluster)
}
