//! A host is written as its address alone, or as a mapping.

use std::{borrow::Cow, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{MapAccess, Visitor, value::MapAccessDeserializer},
};
use ts_rs::TS;

use super::SshSettings;

/// A machine: its address alone, or its details.
#[derive(Clone, Debug, Default, PartialEq, TS)]
#[ts(as = "HostEntry")]
pub struct Host {
    pub address: String,
    pub name: Option<String>,
    pub internal: Option<String>,
    pub ssh: Option<SshSettings>,
    /// No profile can say this.
    pub made: Option<Made>,
}

/// What a cloud knows of a machine that Slipway made there.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Made {
    pub provider: String,
    pub provider_id: Option<String>,
    pub zone: Option<String>,
    pub size: Option<String>,
    /// The ranges from which a balancer that cannot filter passes clients on to it.
    pub proxied_from: Vec<ipnet::Ipv4Net>,
}

impl Host {
    pub fn at(address: impl Into<String>) -> Self {
        Self { address: address.into(), ..Self::default() }
    }
}

#[derive(Serialize, TS)]
#[serde(untagged)]
enum HostEntry {
    Address(String),
    Details(Box<HostDetails>),
}

#[derive(Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
struct HostDetails {
    /// An IP address, a DNS name, or a Host of `~/.ssh/config`.
    address: String,
    /// The node's name. Omitted: the machine's host name, which Slipway never changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// The machine's IPv4 address for cluster traffic. Omitted: the one at which SSH reaches it.
    #[serde(skip_serializing_if = "Option::is_none")]
    internal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ssh: Option<SshSettings>,
}

impl Serialize for Host {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.clone() {
            Self { address, name: None, internal: None, ssh: None, .. } => HostEntry::Address(address),
            Self { address, name, internal, ssh, .. } => {
                HostEntry::Details(Box::new(HostDetails { address, name, internal, ssh }))
            }
        }
        .serialize(serializer)
    }
}

/// By hand, because an untagged enum would lose the line and the name of a mistyped key.
impl<'de> Deserialize<'de> for Host {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(HostVisitor)
    }
}

struct HostVisitor;

impl<'de> Visitor<'de> for HostVisitor {
    type Value = Host;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an address, or a mapping with `address`")
    }

    fn visit_str<E>(self, address: &str) -> Result<Host, E> {
        Ok(Host::at(address))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Host, A::Error> {
        let HostDetails { address, name, internal, ssh } = HostDetails::deserialize(MapAccessDeserializer::new(map))?;
        Ok(Host { address, name, internal, ssh, made: None })
    }
}

impl JsonSchema for Host {
    fn schema_name() -> Cow<'static, str> {
        "Host".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [{"type": "string"}, generator.subschema_for::<HostDetails>()]})
    }
}
