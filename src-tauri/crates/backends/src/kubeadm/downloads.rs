//! The programs that a node needs, where their makers publish them, and their checksums.

use std::collections::BTreeMap;

use futures::future::join_all;
use slipway_model::{Error, ErrorCode, Result, Version};

use super::{facts::Facts, layout::Resolved};
use crate::releases::{KUBERNETES_DOWNLOADS, Releases, no_such_release};

/// For new clusters. containerd 2.3 is the long-term release.
pub const CONTAINERD: &str = "2.3.4";
pub const RUNC: &str = "1.5.1";
pub const CNI_PLUGINS: &str = "1.9.1";
pub const ETCD: &str = "3.6.14";

/// containerd's ordinary build is linked against this; RHEL 9 has an older one.
const CONTAINERD_GLIBC: (u32, u32) = (2, 35);
pub const PROGRAMS: &str = "/usr/local/bin";

pub struct Download {
    pub url: String,
    pub checksum_url: String,
    /// A file's path, or the folder for an archive's files.
    pub destination: String,
}

impl Download {
    fn new(folder: &str, file: &str, checksum_file: &str, destination: &str) -> Self {
        Self {
            url: format!("{folder}/{file}"),
            checksum_url: format!("{folder}/{checksum_file}"),
            destination: destination.into(),
        }
    }
}

fn github(project: &str, version: &str) -> String {
    format!("https://github.com/{project}/releases/download/v{version}")
}

pub fn etcd(version: &str, facts: &Facts, destination: &str) -> Download {
    let file = format!("etcd-v{version}-linux-{}.tar.gz", facts.architecture().unwrap_or_default());
    Download::new(&github("etcd-io/etcd", version), &file, "SHA256SUMS", destination)
}

pub fn runtime(resolved: &Resolved, facts: &Facts) -> Vec<Download> {
    let arch = facts.architecture().unwrap_or_default();
    let Resolved { containerd, runc, cni_plugins, .. } = resolved;
    let build = if facts.glibc() < CONTAINERD_GLIBC { "containerd-static" } else { "containerd" };
    let daemon = format!("{build}-{containerd}-linux-{arch}.tar.gz");
    let plugins = format!("cni-plugins-linux-{arch}-v{cni_plugins}.tgz");
    vec![
        Download::new(&github("containerd/containerd", containerd), &daemon, &format!("{daemon}.sha256sum"), PROGRAMS),
        Download::new(
            &github("opencontainers/runc", runc),
            &format!("runc.{arch}"),
            "runc.sha256sum",
            &format!("{PROGRAMS}/runc"),
        ),
        Download::new(
            &github("containernetworking/plugins", cni_plugins),
            &plugins,
            &format!("{plugins}.sha256"),
            "/opt/cni/bin",
        ),
    ]
}

/// Workers get kubectl too: their routing unit watches the Nodes with it.
pub fn kubernetes(version: Version, facts: &Facts, destination: &str) -> Vec<Download> {
    let arch = facts.architecture().unwrap_or_default();
    let folder = format!("{KUBERNETES_DOWNLOADS}/v{version}/bin/linux/{arch}");
    let program = |name| Download::new(&folder, name, &format!("{name}.sha256"), &format!("{destination}/{name}"));
    ["kubeadm", "kubelet", "kubectl"].map(program).into()
}

/// Fetches the checksums that these machines need and that are not recorded yet.
pub async fn pin_checksums(
    releases: &Releases,
    resolved: &mut Resolved,
    hops: &[Version],
    machines: Vec<&Facts>,
) -> Result<()> {
    let needed = machines.into_iter().flat_map(|facts| {
        let releases =
            hops.iter().chain([&resolved.kubernetes]).flat_map(|version| kubernetes(*version, facts, PROGRAMS));
        let etcd = resolved.etcd.iter().map(|version| etcd(version, facts, PROGRAMS));
        runtime(resolved, facts).into_iter().chain(releases).chain(etcd)
    });
    let needed = needed.collect();
    pin(releases, resolved, needed).await
}

pub async fn pin(releases: &Releases, resolved: &mut Resolved, needed: Vec<Download>) -> Result<()> {
    let missing: BTreeMap<String, String> = needed
        .into_iter()
        .filter(|download| !resolved.checksums.contains_key(&download.url))
        .map(|download| (download.url, download.checksum_url))
        .collect();
    let mut fetches = Vec::new();
    for (url, checksum_url) in &missing {
        fetches.push(releases.checksum(checksum_url, url.rsplit('/').next().unwrap_or(url)));
    }
    for ((url, checksum_url), checksum) in missing.iter().zip(join_all(fetches).await) {
        let checksum = checksum?.ok_or_else(|| match url.starts_with(KUBERNETES_DOWNLOADS) {
            true => no_such_release(&resolved.kubernetes.to_string()),
            false => Error::new(ErrorCode::Download, "The maker no longer publishes this checksum file.")
                .about(checksum_url)
                .remedy("Use a newer release of Slipway."),
        })?;
        resolved.checksums.insert(url.clone(), checksum);
    }
    Ok(())
}
