//! What the syncer is given. A tenant keeps its syncer when Slipway is updated, so fields may only be added.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use serde::{Deserialize, Serialize};
use slipway_model::profile::Allowance;

/// Where the pod has its Secret: `slipway sync --config FOLDER`.
pub const FOLDER: &str = "/etc/slipway";
/// [`Settings`] as JSON.
pub const SETTINGS_FILE: &str = "settings.json";
/// For the tenant's API, with its certificates embedded.
pub const KUBECONFIG_FILE: &str = "tenant.kubeconfig";
/// The tenant's authority, by which the callers of [`KUBELET_PORT`] are checked.
pub const AUTHORITY_FILE: &str = "ca.crt";
/// For [`Settings::kubelet_host`].
pub const CERTIFICATE_FILE: &str = "tls.crt";
pub const KEY_FILE: &str = "tls.key";

/// Logs, exec, attach and port-forward, over TLS. It opens once both APIs have been listed, and so tells readiness.
pub const KUBELET_PORT: u16 = 10250;
/// The common name of the only client that is served there.
pub const KUBELET_CLIENT: &str = "kube-apiserver-kubelet-client";
/// The image's user and group.
pub const USER: i64 = 65532;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub cluster_id: String,
    /// The host's namespace for the copies.
    pub namespace: String,
    /// The tenant's service range. It is a part of the host's, so that a Service has one address in both.
    pub services: Ipv4Net,
    pub domain: String,
    /// The tenant's release, such as v1.34.3, which its nodes report.
    pub kubernetes: String,
    /// The name at which the tenant's API server finds the syncer. `None` while it runs outside the host.
    /// If it is an address, the syncer listens on no other.
    pub kubelet_host: Option<String>,
    pub allow: Vec<Allowance>,
    /// Prefixes of the annotations that are copied.
    pub annotations: Vec<String>,
}

/// Of the tenant's `kubernetes` Service, and of the host's Service in front of its API servers, on port 443.
pub fn api_address(services: Ipv4Net) -> Ipv4Addr {
    nth(services, 1)
}

/// Of the tenant's `kube-system/kube-dns` Service.
pub fn dns_address(services: Ipv4Net) -> Ipv4Addr {
    nth(services, 10)
}

fn nth(range: Ipv4Net, index: u32) -> Ipv4Addr {
    Ipv4Addr::from_bits(range.network().to_bits().saturating_add(index))
}
