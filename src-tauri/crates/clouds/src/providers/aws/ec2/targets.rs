//! The target group: which control planes the balancer sends to.

use slipway_model::Result;

use super::{
    Query, Regional, balancer,
    instance::{INSTANCES, state},
    parts::vpc_id,
};
use crate::{API_PORT, Found, Order, State, providers::aws::api::ELB};

pub async fn create_group(aws: Regional<'_>, order: &Order<'_>) -> Result<String> {
    let query = Query::new(ELB, "CreateTargetGroup")
        .set("VpcId", vpc_id(order)?)
        .set("TargetType", "instance")
        .set("Protocol", "TCP")
        .set("Port", API_PORT)
        .set("HealthCheckProtocol", "HTTPS")
        .set("HealthCheckPath", "/readyz")
        .set("HealthCheckIntervalSeconds", 10)
        .set("HealthCheckTimeoutSeconds", 5)
        .set("HealthyThresholdCount", 2)
        .set("UnhealthyThresholdCount", 2);
    balancer::create_named(aws, order, query).await
}

pub async fn aim(aws: Regional<'_>, group: &str, wanted: &[&str]) -> Result<()> {
    let about = |action| Query::new(ELB, action).set("TargetGroupArn", group);
    let health = aws.insist("list the balancer's targets", about("DescribeTargetHealth")).await?;
    let targets =
        health.items("TargetHealthDescriptions").filter(|target| !target.is("TargetHealth/State", "draining"));
    let present: Vec<_> = targets.filter_map(|target| target.text("Target/Id")).collect();

    let missing: Vec<_> = wanted.iter().copied().filter(|id| !present.contains(id)).collect();
    if !missing.is_empty() {
        // AWS takes only running instances, and a dead one must not keep the others out.
        let instances = INSTANCES.filtered(aws, INSTANCES.id_filter, &missing).await?;
        let running = instances.iter().filter(|instance| state(instance) == Some(State::Ready));
        let running: Vec<_> = running.filter_map(|instance| instance.text("instanceId")).collect();
        if !running.is_empty() {
            aws.call("add to the balancer", about("RegisterTargets").each("Targets.member.#.Id", running)).await?;
        }
    }
    let extra: Vec<_> = present.into_iter().filter(|id| !wanted.contains(id)).collect();
    if !extra.is_empty() {
        aws.call("take from the balancer", about("DeregisterTargets").each("Targets.member.#.Id", extra)).await?;
    }
    Ok(())
}

pub async fn remove_group(aws: Regional<'_>, group: &Found) -> Result<()> {
    aws.delete("delete the target group", Query::new(ELB, "DeleteTargetGroup").set("TargetGroupArn", &group.id)).await
}
