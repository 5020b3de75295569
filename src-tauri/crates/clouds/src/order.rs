//! What is asked of a cloud, with nothing left open.

use std::collections::BTreeMap;

use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair};
use base64::{Engine, prelude::BASE64_STANDARD};
use ipnet::{IpNet, Ipv4Net};
use serde::{Deserialize, Serialize};
use slipway_model::{CloudNetwork, Error, Image, Result, Role, Secret, Size, Subnet};

use crate::{Found, Part};

pub const SSH_PORT: u16 = 22;
pub const API_PORT: u16 = 6443;
/// Where control planes take the PROXY protocol from a balancer that cannot filter.
pub const PROXIED_API_PORT: u16 = 6444;

/// A cluster's share of one region of one account.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub cluster_id: String,
    /// Begins every name: a letter first, then 23 more lower-case letters, digits and hyphens at the most.
    pub stem: String,
    pub region: String,
    /// Where it has machines, in the order of first use. It only grows, and is empty where a region is not divided.
    pub zones: Vec<String>,
    /// A /16 for a new network.
    pub range: Ipv4Net,
    /// The user's network, with the subnets to use. It is never changed, marked or removed.
    pub existing: Option<CloudNetwork>,
    /// Those subnets are private, so machines get no public address.
    #[serde(default)]
    pub is_private: bool,
    /// Who may reach SSH on every machine, and the API on control planes and the balancer.
    pub allow: Vec<IpNet>,
    /// The cluster's machines elsewhere, which may send anything, as this site's own may.
    pub peers: Vec<Ipv4Net>,
    /// It has a balancer on [`API_PORT`] in front of its control planes.
    pub balancer: bool,
    /// The cluster runs the cloud's controller, so control planes get the identity that it needs.
    pub controller: bool,
}

impl Site {
    pub fn name(&self, suffix: &str) -> String {
        format!("{}-{suffix}", self.stem)
    }

    /// For what takes no tags. It has 45 characters before the suffix.
    pub fn marked_name(&self, suffix: &str) -> String {
        format!("slipway-{}-{suffix}", self.cluster_id)
    }

    /// The /20 of a new network that is this zone's.
    pub fn zone_range(&self, zone: &str) -> Option<Ipv4Net> {
        self.range.subnets(20).ok()?.nth(self.zones.iter().position(|each| each == zone)?)
    }

    /// The first of the user's subnets that serves this zone.
    pub fn existing_subnet(&self, zone: Option<&str>) -> Option<&Subnet> {
        self.existing.as_ref()?.subnets.iter().find(|subnet| subnet.zone.is_none() || subnet.zone.as_deref() == zone)
    }

    /// For a firewall's [`Part::settings`].
    pub fn admitted(&self) -> String {
        let (allow, peers) = (self.allow.iter().map(IpNet::to_string), self.peers.iter().map(Ipv4Net::to_string));
        let list = |ranges: Vec<String>| ranges.join(",");
        format!("allow={} peers={} balancer={}", list(allow.collect()), list(peers.collect()), self.balancer)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    /// Of the machine and its node: the site's stem and more, 52 characters at the most.
    pub name: String,
    pub pool: String,
    pub role: Role,
    pub zone: Option<String>,
    pub size: Size,
    pub image: Image,
    /// It counts only if the size comes with no disk.
    pub disk_gib: u32,
}

impl Machine {
    pub fn is_control_plane(&self) -> bool {
        self.role == Role::ControlPlane
    }
}

/// Completes "Waiting for …".
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);

/// One part to create or complete.
pub struct Order<'a> {
    pub site: &'a Site,
    pub part: &'a Part,
    /// Whose part it is, unless it is the site's.
    pub machine: Option<&'a Machine>,
    /// The site's and the machine's earlier parts, by key.
    pub made: &'a BTreeMap<String, Found>,
    /// A UUID for the provider's idempotency key. It stays the same while an attempt's outcome is unknown.
    pub token: &'a str,
    /// The cluster's Ed25519 key, as a line for `authorized_keys`.
    pub public_key: &'a str,
    /// A shell script of under 4 KiB that the machine must run as root at its first boot. It is safe to run again.
    pub first_boot: Option<&'a Secret>,
    pub progress: Progress<'a>,
}

impl Order<'_> {
    /// A public key whose private half nobody holds. It is for a cloud that e-mails a root password unless it is given
    /// a key, and takes each key only once, when another of the cluster's sites has registered [`Self::public_key`].
    pub fn unheld_key(&self) -> Result<String> {
        let pair = Ed25519KeyPair::generate().map_err(Error::internal)?;
        let blob = [&b"\0\0\0\x0bssh-ed25519\0\0\0\x20"[..], pair.public_key().as_ref()].concat();
        Ok(format!("ssh-ed25519 {} unheld", BASE64_STANDARD.encode(blob)))
    }

    pub fn needs(&self, key: &str) -> Result<&Found> {
        self.made.get(key).ok_or_else(|| Error::internal(format!("The part `{key}` has not been made yet.")))
    }

    pub fn machine(&self) -> Result<&Machine> {
        self.machine.ok_or_else(|| Error::internal("The part belongs to no machine."))
    }

    pub fn first_boot(&self) -> Result<&str> {
        self.first_boot.map(Secret::expose).ok_or_else(|| Error::internal("The part has no first-boot script."))
    }
}
