//! Makes a bundle: finds all that a profile's machines and add-ons would fetch, and has it packed.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    time::Duration,
};

use slipway_addons::{Downloads, Tool, checksum_in, expand, helm_download, platform};
use slipway_bundle::{Manifest, Packer, Runtime, Writer, is_package_file};
use slipway_cluster::kubeconfig::Program;
use slipway_model::*;

use crate::{
    Context, addons,
    kubeadm::{
        downloads::{self, Download},
        layout::{EtcdPlace, Resolved},
        observe::wanted_version,
    },
};

const KUBEADM_ANSWERS_IN: Duration = Duration::from_secs(120);

/// All that is to be packed.
#[derive(Default)]
struct Order {
    /// Checksums, by address.
    downloads: BTreeMap<String, String>,
    /// What is on this computer already, by the address that it came from.
    fetched: BTreeMap<String, PathBuf>,
    packages: BTreeMap<String, PathBuf>,
    needs_helm: bool,
    warnings: Vec<Error>,
}

/// `record` has the profile, and what was resolved if this computer knows the cluster. It contacts no machine.
pub async fn make(
    context: &Context,
    mut record: ClusterRecord,
    request: &BundleRequest,
    to: &Path,
    report: &(dyn Fn(BundleProgress) + Sync),
) -> Result<BundleSummary> {
    refuse_the_impossible(&record.profile)?;
    let mut order = Order { packages: package_files(&request.packages)?, ..Order::default() };
    let writer = Writer::create(to)?;
    report(BundleProgress { item: "Finding what the profile needs".into(), done: 0, total: 0, bytes: 0 });

    // The bundle that the profile names may be the one that this is to replace.
    let sources = record.profile.sources.take().unwrap_or_default();
    let resolved = Resolved::of(&record)?;
    let mut manifest = Manifest {
        profile: record.profile.name.clone(),
        made_at: slipway_store::now(),
        architectures: request.architectures.iter().copied().collect(),
        runtime: runtime_of(resolved.as_ref()),
        ..Manifest::default()
    };
    if manifest.architectures.is_empty() {
        manifest.architectures.insert(Architecture::default());
    }
    let store = Downloads::in_data_folder(context.store.folder());
    for release in releases(context, &record, resolved.as_ref(), &request.releases).await? {
        context.releases.confirm(release).await?;
        manifest.releases.insert(release, kubeadms_images(&store, release).await?);
        for cargo in addons::cargo(context, &record, release).await? {
            order.needs_helm |= cargo.needs_helm;
            order.fetched.extend(cargo.files);
            order.warnings.extend(cargo.warnings);
            manifest.workloads.extend(cargo.images);
        }
    }
    manifest.workloads.retain(|name| !request.skip_images.iter().any(|start| name.starts_with(start)));
    for name in sources.images.iter().flatten() {
        manifest.workloads.insert(name.parse::<ImageName>()?.to_string());
    }
    let programs = programs(&manifest, EtcdPlace::of(&record.profile).is_external());
    let programs = programs.into_iter().map(|download| (download.url, download.checksum_url)).collect();
    order.downloads = downloads::checksums(&context.releases, programs).await?;
    if order.needs_helm {
        order.add_helm(&store, request.computer.as_deref()).await?;
    }
    order.pack(writer, manifest, report).await
}

fn refuse_the_impossible(profile: &Profile) -> Result<()> {
    let backend = profile.backend().info();
    if !backend.takes("sources") {
        let cause = format!("The {} backend cannot install from a bundle.", backend.kind);
        return Err(Error::new(ErrorCode::Unsupported, cause).about("backend").remedy("Use `backend: kubeadm`."));
    }
    if platform().0 != "linux" {
        let cause = "A bundle is made on Linux, since only kubeadm knows which images a release needs.";
        let remedy = "Run `slipway bundle` on Linux or in WSL, with `--computer` for this one. It can be used here.";
        return Err(Error::new(ErrorCode::Unsupported, cause).remedy(remedy));
    }
    Ok(())
}

/// A cluster keeps the runtime that it was made with, and so must its new nodes.
fn runtime_of(resolved: Option<&Resolved>) -> Runtime {
    let usual = super::runtime(None);
    match resolved.cloned() {
        Some(Resolved { containerd, runc, cni_plugins, etcd, .. }) => {
            Runtime { containerd, runc, cni_plugins, etcd: etcd.unwrap_or(usual.etcd) }
        }
        None => usual,
    }
}

/// The profile's, those asked for, and those that a known cluster runs or would stop at on its way.
async fn releases(
    context: &Context,
    record: &ClusterRecord,
    resolved: Option<&Resolved>,
    more: &[String],
) -> Result<BTreeSet<Version>> {
    let target = wanted_version(context, record).await?;
    let mut all = BTreeSet::from([target]);
    if let Some(Resolved { kubernetes, stops, .. }) = resolved {
        // A backup from before the upgrade is restored with the release that wrote it.
        all.insert(*kubernetes);
        for minor in kubernetes.minor + 1..target.minor {
            let patch = stops.iter().find(|stop| stop.minor == minor).map(|stop| stop.patch);
            all.insert(context.releases.resolve(Some(VersionRequest { minor, patch })).await?);
        }
    }
    for text in more {
        all.insert(context.releases.resolve(Some(text.parse()?)).await?);
    }
    Ok(all)
}

async fn kubeadms_images(store: &Downloads, release: Version) -> Result<Vec<String>> {
    let Download { url, checksum_url, .. } = downloads::kubernetes_for(release, &platform().1, "").remove(0);
    let tag = format!("v{release}");
    let tool = Tool {
        name: "kubeadm",
        title: format!("kubeadm {release}"),
        version: release.to_string(),
        url,
        checksums_url: checksum_url,
        version_arguments: &["version", "-o", "short"],
        is_usable: Box::new(move |printed| printed.trim() == tag),
    };
    let mut command = tool.find(store).await?.command();
    command.args(["config", "images", "list"]).arg(format!("--kubernetes-version=v{release}"));
    let failed = |why: String| {
        Error::new(ErrorCode::Command, format!("It did not list its images: {why}"))
            .about(&tool.title)
            .remedy("Check that this computer can run it.")
    };
    let output = Program::run(command, KUBEADM_ANSWERS_IN).await.map_err(|error| failed(error.to_string()))?;
    if output.status != 0 {
        return Err(failed(output.stderr));
    }
    output.stdout.lines().map(|line| line.parse::<ImageName>().map(|name| name.to_string())).collect()
}

fn programs(Manifest { architectures, runtime, releases, .. }: &Manifest, has_own_etcd: bool) -> Vec<Download> {
    // A restore takes the tools of the etcd that wrote the backup, which a tag such as 3.6.5-0 names.
    let tags = releases.values().flatten().filter_map(|name| name.split_once("/etcd:")?.1.split('-').next());
    let etcds: Vec<&str> = if has_own_etcd { vec![runtime.etcd.as_str()] } else { tags.collect() };
    let mut all = Vec::new();
    for arch in architectures.iter().map(|architecture| architecture.name()) {
        // Which build of containerd a machine takes is known only once it has been looked at.
        all.extend([false, true].into_iter().flat_map(|is_static| downloads::runtime_for(runtime, arch, is_static)));
        all.extend(releases.keys().flat_map(|release| downloads::kubernetes_for(*release, arch, "")));
        all.extend(etcds.iter().map(|version| downloads::etcd_for(version, arch, "")));
    }
    all
}

fn package_files(folders: &[String]) -> Result<BTreeMap<String, PathBuf>> {
    let mut all = BTreeMap::new();
    for folder in folders {
        let refuse =
            |cause: String| Error::bad_input(cause).about(folder).remedy("Give a folder of .deb or .rpm files.");
        let entries = expand(folder).read_dir().map_err(|error| refuse(format!("It cannot be read: {error}.")))?;
        let named = entries.flatten().map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()));
        // apt writes the colon of an epoch as %3a, which its own addresses would decode.
        let packages = named.filter(|(name, path)| is_package_file(name) && path.is_file());
        let packages: Vec<_> = packages.map(|(name, path)| (name.replace('%', "_"), path)).collect();
        if packages.is_empty() {
            return Err(refuse("It holds no package.".into()));
        }
        all.extend(packages);
    }
    Ok(all)
}

impl Order {
    async fn add_helm(&mut self, store: &Downloads, computer: Option<&str>) -> Result<()> {
        let (system, processor) = platform();
        let (url, checksums_url) = helm_download(computer.unwrap_or(&format!("{system}-{processor}")));
        let sums = store.fetch(&checksums_url).await?;
        let checksum = checksum_in(&String::from_utf8_lossy(&sums), url.rsplit('/').next().unwrap_or_default());
        let checksum = checksum.ok_or_else(|| {
            Error::new(ErrorCode::Download, "It has no checksum of Helm.")
                .about(&checksums_url)
                .remedy("Look for a proxy or sign-in page between this computer and the internet.")
        })?;
        self.downloads.insert(url, checksum);
        self.fetched.insert(checksums_url, store.keep(&sums)?);
        Ok(())
    }

    async fn pack(
        mut self,
        writer: Writer,
        manifest: Manifest,
        report: &(dyn Fn(BundleProgress) + Sync),
    ) -> Result<BundleSummary> {
        let images: BTreeSet<_> = manifest.releases.values().flatten().chain(&manifest.workloads).cloned().collect();
        let total = images.len() + self.downloads.len() + self.fetched.len() + self.packages.len();
        let mut packer = Packer::new(writer, manifest, total, report)?;
        // Images first, since a wrong name among them is the likeliest fault.
        for name in &images {
            packer.image(&name.parse::<ImageName>()?).await?;
        }
        for (url, checksum) in &self.downloads {
            packer.download(url, checksum).await?;
        }
        for (address, path) in self.fetched {
            let part = packer.copy(&address, &path)?;
            packer.manifest.files.insert(address, part);
        }
        for (name, path) in self.packages {
            let part = packer.copy(&name, &path)?;
            packer.manifest.packages.insert(name, part);
        }
        // Each release gave the same ones.
        self.warnings.sort_by_cached_key(ToString::to_string);
        self.warnings.dedup();
        Ok(BundleSummary { warnings: self.warnings, ..packer.finish().await?.summary() })
    }
}
