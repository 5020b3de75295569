//! The programs that a node needs, where their makers publish them, and their checksums.

use std::collections::BTreeMap;

use futures::future::join_all;
use slipway_bundle::Runtime;
use slipway_model::{Error, ErrorCode, Result, Version};

use super::{
    facts::Facts,
    layout::{Layout, Resolved},
    supply::Supply,
};
use crate::{
    Context,
    releases::{KUBERNETES_DOWNLOADS, Releases, no_such_release},
};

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
    etcd_for(version, facts.architecture().unwrap_or_default(), destination)
}

pub fn etcd_for(version: &str, arch: &str, destination: &str) -> Download {
    let file = format!("etcd-v{version}-linux-{arch}.tar.gz");
    Download::new(&github("etcd-io/etcd", version), &file, "SHA256SUMS", destination)
}

pub fn runtime(resolved: &Resolved, facts: &Facts) -> Vec<Download> {
    let releases = Runtime {
        containerd: resolved.containerd.clone(),
        runc: resolved.runc.clone(),
        cni_plugins: resolved.cni_plugins.clone(),
        ..Runtime::default()
    };
    runtime_for(&releases, facts.architecture().unwrap_or_default(), facts.glibc() < CONTAINERD_GLIBC)
}

pub fn runtime_for(
    Runtime { containerd, runc, cni_plugins, .. }: &Runtime,
    arch: &str,
    is_static: bool,
) -> Vec<Download> {
    let build = if is_static { "containerd-static" } else { "containerd" };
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
    kubernetes_for(version, facts.architecture().unwrap_or_default(), destination)
}

/// kubeadm is first.
pub fn kubernetes_for(version: Version, arch: &str, destination: &str) -> Vec<Download> {
    let folder = format!("{KUBERNETES_DOWNLOADS}/v{version}/bin/linux/{arch}");
    let program = |name| Download::new(&folder, name, &format!("{name}.sha256"), &format!("{destination}/{name}"));
    ["kubeadm", "kubelet", "kubectl"].map(program).into()
}

/// Fetches the checksums that these machines need and that are not recorded yet.
pub async fn pin_checksums(
    context: &Context,
    layout: &Layout,
    resolved: &mut Resolved,
    machines: Vec<&Facts>,
) -> Result<()> {
    let needed = machines.into_iter().flat_map(|facts| {
        let releases = layout.hops.iter().chain([&resolved.kubernetes]);
        let releases = releases.flat_map(|version| kubernetes(*version, facts, PROGRAMS));
        let etcd = resolved.etcd.iter().map(|version| etcd(version, facts, PROGRAMS));
        runtime(resolved, facts).into_iter().chain(releases).chain(etcd)
    });
    let needed = needed.collect();
    pin(context, &layout.supply, resolved, needed).await
}

/// A bundle has them as the makers gave them when it was made.
pub async fn pin(context: &Context, supply: &Supply, resolved: &mut Resolved, needed: Vec<Download>) -> Result<()> {
    let missing: BTreeMap<String, String> = needed
        .into_iter()
        .filter(|download| !resolved.checksums.contains_key(&download.url))
        .map(|download| (download.url, download.checksum_url))
        .collect();
    match &supply.bundle {
        Some(bundle) => {
            for url in missing.into_keys() {
                let checksum = bundle.file(&url)?.to_owned();
                resolved.checksums.insert(url, checksum);
            }
        }
        None => resolved.checksums.extend(checksums(&context.releases, missing).await?),
    }
    Ok(())
}

/// `files` has the address of each one's checksum file, and the result its checksum.
pub async fn checksums(releases: &Releases, files: BTreeMap<String, String>) -> Result<BTreeMap<String, String>> {
    let (mut fetches, mut found) = (Vec::new(), BTreeMap::new());
    for (url, checksum_url) in &files {
        fetches.push(releases.checksum(checksum_url, url.rsplit('/').next().unwrap_or(url)));
    }
    for ((url, checksum_url), checksum) in files.iter().zip(join_all(fetches).await) {
        let checksum = checksum?.ok_or_else(|| match url.strip_prefix(KUBERNETES_DOWNLOADS) {
            Some(path) => no_such_release(path.trim_start_matches("/v").split('/').next().unwrap_or_default()),
            None => Error::new(ErrorCode::Download, "The maker no longer publishes this checksum file.")
                .about(checksum_url)
                .remedy("Use a newer release of Slipway."),
        })?;
        found.insert(url.clone(), checksum);
    }
    Ok(found)
}
