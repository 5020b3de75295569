//! What is sent to make each part.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use slipway_model::Result;

use super::{
    firewall, images,
    parts::{self, API, CONTROL_FIREWALL, SUBNET, SUBNET_ROLE, WORKER_FIREWALL},
    resource::{PRINCIPAL_ID, zone_number},
};
use crate::{API_PORT, MARK, Order};

/// Azure insists on an administrator. This is the one that the first-boot script makes anyway.
const USER: &str = "slipway";
const CONTRIBUTOR: &str = "b24988ac-6180-42a0-ab88-20f7382dd24c";
const NETWORK_CONTRIBUTOR: &str = "4d97b98b-1d4f-4787-a291-c67834d212e7";

/// `id` is what the resource's will be.
pub fn body(order: &Order<'_>, id: &str, subscription: &str) -> Result<Value> {
    let kind = order.part.kind;
    let mut body = match kind {
        parts::ROLE => return role(order, subscription),
        parts::IDENTITY => json!({}),
        parts::VNET => network(order),
        parts::FIREWALL => json!({"properties": {"securityRules": firewall::rules(order)?}}),
        parts::ADDRESS | parts::BALANCER_ADDRESS => json!({
            "sku": {"name": "Standard"},
            "properties": {"publicIPAllocationMethod": "Static", "publicIPAddressVersion": "IPv4"},
        }),
        parts::INTERFACE => interface(order)?,
        parts::MACHINE => machine(order)?,
        parts::BALANCER => balancer(order, id)?,
        _ => json!({"properties": {}}),
    };
    body["location"] = json!(order.site.region);
    body["tags"] = json!({MARK: order.site.cluster_id});
    let zone = order.machine.and_then(|machine| machine.zone.as_deref());
    if let (parts::ADDRESS | parts::MACHINE, Some(zone)) = (kind, zone) {
        body["zones"] = json!([zone_number(zone)]);
    }
    Ok(body)
}

pub fn pool_id(balancer: &str) -> String {
    format!("{balancer}/backendAddressPools/{API}")
}

fn reference(order: &Order<'_>, key: &str) -> Result<Value> {
    Ok(json!({"id": order.needs(key)?.id}))
}

fn network(order: &Order<'_>) -> Value {
    let range = order.site.range;
    // The rest is left for the user's own subnets.
    let subnet = range.subnets(20).ok().and_then(|mut subnets| subnets.next()).unwrap_or(range);
    json!({"properties": {
        "addressSpace": {"addressPrefixes": [range]},
        "subnets": [{"name": SUBNET, "properties": {"addressPrefix": subnet}}],
    }})
}

fn role(order: &Order<'_>, subscription: &str) -> Result<Value> {
    let role = if order.part.key == SUBNET_ROLE { NETWORK_CONTRIBUTOR } else { CONTRIBUTOR };
    let definitions = format!("/subscriptions/{subscription}/providers/Microsoft.Authorization/roleDefinitions");
    Ok(json!({"properties": {
        "roleDefinitionId": format!("{definitions}/{role}"),
        "principalId": parts::more(order.needs(parts::IDENTITY.id)?, PRINCIPAL_ID)?,
        // With this, Azure does not wait for Entra to know the new identity everywhere.
        "principalType": "ServicePrincipal",
        "description": order.part.name,
    }}))
}

fn interface(order: &Order<'_>) -> Result<Value> {
    let firewall = if order.machine()?.is_control_plane() { CONTROL_FIREWALL } else { WORKER_FIREWALL };
    Ok(json!({"properties": {
        "networkSecurityGroup": reference(order, firewall)?,
        "ipConfigurations": [{"name": "primary", "properties": {
            "primary": true,
            "privateIPAllocationMethod": "Dynamic",
            "subnet": {"id": parts::subnet_id(order.site, order.made)?},
            "publicIPAddress": reference(order, parts::ADDRESS.id)?,
            "applicationSecurityGroups": [reference(order, parts::MEMBERS.id)?],
        }}],
    }}))
}

fn machine(order: &Order<'_>) -> Result<Value> {
    let machine = order.machine()?;
    let key = json!({"path": format!("/home/{USER}/.ssh/authorized_keys"), "keyData": order.public_key});
    let mut body = json!({"properties": {
        "hardwareProfile": {"vmSize": machine.size.id},
        "storageProfile": {
            "imageReference": images::reference(&machine.image.id),
            "osDisk": {
                "name": parts::disk_name(machine),
                "createOption": "FromImage",
                "deleteOption": "Delete",
                "diskSizeGB": parts::disk_gib(machine.disk_gib),
                "managedDisk": {"storageAccountType": "StandardSSD_LRS"},
            },
        },
        "osProfile": {
            "computerName": machine.name,
            "adminUsername": USER,
            // Not `userData`, which the metadata service would show to any pod.
            "customData": BASE64_STANDARD.encode(order.first_boot()?),
            "linuxConfiguration": {"disablePasswordAuthentication": true, "ssh": {"publicKeys": [key]}},
        },
        "networkProfile": {"networkInterfaces": [reference(order, parts::INTERFACE.id)?]},
    }});
    if order.site.controller && machine.is_control_plane() {
        let identity = order.needs(parts::IDENTITY.id)?.id.as_str();
        body["identity"] = json!({"type": "UserAssigned", "userAssignedIdentities": {identity: {}}});
    }
    Ok(body)
}

/// It keeps the client's address, so the control planes' own firewall decides who gets through.
fn balancer(order: &Order<'_>, id: &str) -> Result<Value> {
    let address = reference(order, parts::BALANCER_ADDRESS.id)?;
    Ok(json!({"sku": {"name": "Standard"}, "properties": {
        "frontendIPConfigurations": [{"name": API, "properties": {"publicIPAddress": address}}],
        "backendAddressPools": [{"name": API}],
        "probes": [{"name": API, "properties": {"protocol": "Tcp", "port": API_PORT, "intervalInSeconds": 5}}],
        "loadBalancingRules": [{"name": API, "properties": {
            "protocol": "Tcp",
            "frontendPort": API_PORT,
            "backendPort": API_PORT,
            "frontendIPConfiguration": {"id": format!("{id}/frontendIPConfigurations/{API}")},
            "backendAddressPool": {"id": pool_id(id)},
            "probe": {"id": format!("{id}/probes/{API}")},
            // Watches and shells are quiet for longer than the usual four minutes.
            "idleTimeoutInMinutes": 30,
            "enableTcpReset": true,
            "disableOutboundSnat": true,
        }}],
    }}))
}
