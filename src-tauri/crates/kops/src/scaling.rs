//! A pool's `count` between its `min` and `max`. kOps knows only the limits, and an autoscaler moves what is between.

use std::collections::BTreeMap;

use slipway_clouds::aws::api::{Query, Service};
use slipway_model::*;

use crate::{
    job::{Job, Runner},
    layout::Group,
};

const AUTO_SCALING: Service = Service::new("autoscaling", "2011-01-01", ("NextToken", "NextToken"));
const LINE: &str = "kops-count";

/// The size that each of the cluster's scaling groups is asked to have, by its name in AWS.
pub async fn desired(job: &Job) -> Result<BTreeMap<String, u32>> {
    let query = Query::new(AUTO_SCALING, "DescribeAutoScalingGroups");
    let listed = job.ec2.at(&job.region).list("list scaling groups", query, "AutoScalingGroups").await?;
    let sizes = listed.iter().filter_map(|group| {
        let name = group.text("AutoScalingGroupName").filter(|name| name.ends_with(&job.resolved.name))?;
        Some((name.to_owned(), group.text("DesiredCapacity")?.parse().ok()?))
    });
    Ok(sizes.collect())
}

/// The count is set once for each edit, so that applying a profile does not undo an autoscaler's work.
pub fn was_set(job: &Job, group: &Group) -> Result<bool> {
    Ok(job.context.store.resource(&job.record.id, LINE, &group.name)? == Some(line(group)))
}

pub fn line(group: &Group) -> Resource {
    Resource { kind: LINE.into(), name: group.name.clone(), detail: group.pool.machines().into() }
}

pub fn forget(job: &Job, group: &str) -> Result<()> {
    job.context.store.remove_resource(&job.record.id, LINE, group)
}

pub async fn set(runner: Runner, group: Group) -> Result<()> {
    let job = &runner.job;
    let query = Query::new(AUTO_SCALING, "SetDesiredCapacity")
        .set("AutoScalingGroupName", group.cloud_name(&job.resolved.name))
        .set("DesiredCapacity", group.pool.machines());
    job.ec2.at(&job.region).call("size the scaling group", query).await?;
    job.context.store.record_resource(&job.record.id, &line(&group))
}
