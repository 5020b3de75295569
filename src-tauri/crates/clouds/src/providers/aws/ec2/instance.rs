//! Instances. They need no key pair: the first-boot script lets Slipway in.

use base64::{Engine, prelude::BASE64_STANDARD};
use slipway_model::{Error, ErrorCode, Result};

use super::{
    Query, Regional, Xml, images,
    marks::{Listing, tagged, tags, tags_for_controller},
    parts::{CONTROL_GROUP, INSTANCE, NODES_GROUP, PROFILE, SERVICES_GROUP, subnet_id},
    volume,
};
use crate::{
    Found, Order, Progress, State,
    http::{Fault, Refusal, poll},
    providers::aws::api::NAME,
};

pub const INSTANCES: Listing = Listing {
    kind: INSTANCE,
    action: "DescribeInstances",
    set: "reservationSet",
    id_field: "instanceId",
    id_filter: "instance-id",
    made_by_controllers: false,
};

/// `None` once it is terminated, after which it is still listed for an hour.
pub fn state(instance: &Xml) -> Option<State> {
    match instance.text("instanceState/name") {
        Some("running") => Some(State::Ready),
        Some("stopping" | "stopped") => Some(State::Stopped),
        Some("shutting-down") => Some(State::Leaving),
        Some("terminated") => None,
        _ => Some(State::Pending),
    }
}

fn described(found: Found, instance: &Xml) -> Option<Found> {
    let zone = instance.text("placement/availabilityZone");
    Some(Found {
        state: state(instance)?,
        zone: zone.map(String::from),
        public: instance.text("ipAddress").map(String::from),
        private: instance.text("privateIpAddress").and_then(|address| address.parse().ok()),
        provider_id: zone.map(|zone| format!("aws:///{zone}/{}", found.id)),
        ..found
    })
}

pub async fn list(aws: Regional<'_>, cluster: Option<&str>) -> Result<Vec<Found>> {
    let marked = INSTANCES.marked(aws, cluster).await?;
    Ok(marked.into_iter().filter_map(|(found, instance)| described(found, &instance)).collect())
}

/// What all of Slipway's instances have. A hop limit of 1 keeps pods from the role and the first-boot script.
pub fn launch(size: &str, image: &str, root: &images::Root, disk_gib: u32, subnet: &str) -> Query {
    Query::ec2("RunInstances")
        .set("MinCount", 1)
        .set("MaxCount", 1)
        .set("InstanceType", size)
        .set("ImageId", image)
        .set("MetadataOptions.HttpEndpoint", "enabled")
        .set("MetadataOptions.HttpTokens", "required")
        .set("MetadataOptions.HttpPutResponseHopLimit", 1)
        .set("BlockDeviceMapping.1.DeviceName", &root.device)
        .set("BlockDeviceMapping.1.Ebs.VolumeType", "gp3")
        .set("BlockDeviceMapping.1.Ebs.VolumeSize", disk_gib)
        .set("BlockDeviceMapping.1.Ebs.Encrypted", true)
        .set("BlockDeviceMapping.1.Ebs.DeleteOnTermination", true)
        .set("NetworkInterface.1.DeviceIndex", 0)
        .set("NetworkInterface.1.SubnetId", subnet)
        .set("NetworkInterface.1.AssociatePublicIpAddress", true)
        .set("NetworkInterface.1.DeleteOnTermination", true)
}

pub async fn create(aws: Regional<'_>, order: &Order<'_>) -> Result<String> {
    let (machine, controller) = (order.machine()?, order.site.controller);
    let zone = machine.zone.as_deref().ok_or_else(|| Error::internal("The machine has no zone."))?;
    let (_, root) = images::by_id(aws, &machine.image.id).await?;
    if machine.disk_gib < root.gib {
        let error = Error::bad_input(format!("Its image needs a disk of {} GiB.", root.gib)).about(&machine.pool);
        return Err(error.remedy("Raise the pool's `disk`."));
    }
    let groups = [(NODES_GROUP, true), (CONTROL_GROUP, machine.is_control_plane()), (SERVICES_GROUP, controller)];
    let groups = groups.into_iter().filter(|(_, needed)| *needed).map(|(key, _)| Ok(&order.needs(key)?.id));
    let groups = groups.collect::<Result<Vec<_>>>()?;
    let profile = (controller && machine.is_control_plane()).then(|| order.needs(PROFILE.id)).transpose()?;

    let query = launch(&machine.size.id, &machine.image.id, &root, machine.disk_gib, subnet_id(order, zone)?)
        .set("ClientToken", order.token)
        .set("UserData", BASE64_STANDARD.encode(order.first_boot()?))
        .each("NetworkInterface.1.SecurityGroupId.#", groups)
        .maybe("IamInstanceProfile.Name", profile.map(|profile| &profile.name));
    let made = [("instance", tags_for_controller(order)), ("volume", tags(order)), ("network-interface", tags(order))];
    let answer = aws.insist(&format!("start a {} in {zone}", machine.size.id), tagged(query, &made)).await?;
    Ok(answer.need("instancesSet/item/instanceId")?.into())
}

pub async fn complete(aws: Regional<'_>, order: &Order<'_>, found: Found) -> Result<Found> {
    poll(&format!("the instance {} to run", found.name), order.progress, || async {
        let Some(instance) = INSTANCES.one(aws, &found.id).await? else { return Ok(None) };
        match described(found.clone(), &instance) {
            Some(found @ Found { state: State::Ready, public: Some(_), private: Some(_), .. }) => Ok(Some(found)),
            Some(Found { state: State::Ready | State::Pending, .. }) => Ok(None),
            Some(Found { state: State::Stopped, .. }) => Err(Error::new(ErrorCode::Cloud, "The instance is stopped.")
                .about(&found.name)
                .remedy("Start or terminate it in the EC2 console, and then resume.")),
            _ => Err(why_it_ended(&instance).about(&found.name)),
        }
    })
    .await
}

/// A launch that was accepted can still fail, and EC2 then terminates the instance.
fn why_it_ended(instance: &Xml) -> Error {
    let code = instance.text("stateReason/code").unwrap_or_default();
    let fault = match code {
        _ if code.contains("Capacity") => Fault::Capacity,
        _ if code.contains("LimitExceeded") => Fault::Quota,
        _ if code.contains("KMS") => Fault::Permission,
        "Server.InternalError" => Fault::Server,
        _ => Fault::Invalid,
    };
    let message = instance.text("stateReason/message").unwrap_or("it was terminated");
    Refusal::new(fault, message).error(NAME, "start the instance")
}

pub async fn remove(aws: Regional<'_>, found: &Found, progress: Progress<'_>) -> Result<()> {
    let before = INSTANCES.one(aws, &found.id).await?.unwrap_or_default();
    let own = before.items("blockDeviceMapping").filter(|disk| disk.is("ebs/deleteOnTermination", "true"));
    let volumes: Vec<_> = own.filter_map(|disk| disk.text("ebs/volumeId")).collect();
    aws.delete("terminate the instance", Query::ec2("TerminateInstances").set("InstanceId.1", &found.id)).await?;
    poll(&format!("the instance {} to be terminated", found.name), progress, || async {
        Ok(INSTANCES.one(aws, &found.id).await?.as_ref().and_then(state).is_none().then_some(()))
    })
    .await?;
    volume::gone(aws, &volumes, &format!("the disk of {}", found.name), progress).await
}
