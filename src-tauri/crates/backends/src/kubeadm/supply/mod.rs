//! Where a machine's programs, packages and images come from: the internet, a proxy, a mirror or a bundle.
//!
//! A script says what it [`Needs`], and `delivery` sees to that when it is run, outside its digest. So the order of
//! steps knows nothing of this, and installing from elsewhere does nothing again that is done. `network` is the stage
//! that sets a proxy, mirrors and CAs up, `stock` holds a bundle against a plan, and `bundling` makes one.

mod authorities;
pub mod bundling;
pub(super) mod delivery;
pub(super) mod network;
pub(super) mod stock;

use std::{collections::BTreeMap, sync::Arc};

use slipway_addons::expand;
use slipway_bundle::{Bundle, Runtime};
use slipway_model::{profile::Proxy, *};

use super::{downloads, layout::Machine};
use crate::{Context, choice};

/// What a script takes from outside its machine.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Needs {
    #[default]
    Nothing,
    /// The proxy's address and login, as `$PROXY_SETTINGS`.
    ProxySettings,
    /// Those that `scripts/packages.sh` finds missing.
    Packages,
    /// The addresses in `$DOWNLOADS`.
    Files(Vec<String>),
    /// It pulls images itself.
    Registry,
    /// These must be in containerd, from the bundle.
    Images(Vec<String>),
}

#[derive(Clone, Default)]
pub struct Supply {
    pub bundle: Option<Arc<Bundle>>,
    pub proxy: Option<Proxy>,
    pub proxy_password: Option<Secret>,
    /// Where the password is kept. Unlike its name, no later password has it.
    pub proxy_entry: Option<String>,
    pub mirrors: BTreeMap<String, String>,
    /// Certificates, as PEM.
    pub authorities: String,
}

impl Supply {
    pub async fn of(context: &Context, profile: &Profile) -> Result<Self> {
        let sources = profile.sources.clone().unwrap_or_default();
        let (mut proxy_password, mut proxy_entry) = (None, None);
        if let Some(name) = sources.proxy.as_ref().and_then(|proxy| proxy.credential.as_ref()) {
            let entry = context.password_entry("sources.proxy.credential", name)?;
            proxy_password = Some(context.password(name, entry.clone()).await?);
            proxy_entry = Some(entry);
        }
        let files = sources.authorities.unwrap_or_default();
        Ok(Self {
            authorities: files.iter().map(|path| authorities::read(&expand(path))).collect::<Result<_>>()?,
            bundle: bundle_of(profile)?.map(Arc::new),
            proxy: sources.proxy,
            proxy_password,
            proxy_entry,
            mirrors: sources.mirrors.unwrap_or_default(),
        })
    }

    /// The release that a profile's `kubernetes` stands for.
    pub async fn release(&self, context: &Context, request: Option<VersionRequest>) -> Result<Version> {
        release(context, self.bundle.as_deref(), request).await
    }

    /// For the plan.
    pub fn choice(&self) -> Option<Choice> {
        let bundle = self.bundle.as_ref()?.summary();
        Some(choice("Bundle", format!("{} ({:.12}), sent through SSH", bundle.path, bundle.fingerprint)))
    }
}

pub fn bundle_of(profile: &Profile) -> Result<Option<Bundle>> {
    profile.bundle().map(|path| Bundle::open(&expand(path))).transpose()
}

/// With a bundle, the newest in it that will do.
pub async fn release(context: &Context, bundle: Option<&Bundle>, request: Option<VersionRequest>) -> Result<Version> {
    let Some(bundle) = bundle else { return context.releases.resolve(request).await };
    let newest = bundle.manifest.releases.keys().rfind(|held| request.is_none_or(|request| request.allows(**held)));
    newest.copied().ok_or_else(|| lacks_release(bundle, request))
}

fn lacks_release(bundle: &Bundle, request: Option<VersionRequest>) -> Error {
    let wanted = match request {
        Some(VersionRequest { minor, patch: Some(patch) }) => format!("1.{minor}.{patch}"),
        Some(VersionRequest { minor, .. }) => format!("1.{minor}"),
        None => "stable".into(),
    };
    let held = bundle.summary().kubernetes.join(", ");
    bundle
        .lacks(&format!("Kubernetes {wanted}; it has {held}"))
        .remedy(format!("Choose one that it has, or make it again with `--release {wanted}`."))
}

/// For a new cluster: the bundle's, which another release of Slipway may have made, or else this release's.
pub fn runtime(bundle: Option<&Bundle>) -> Runtime {
    bundle.map(|bundle| bundle.manifest.runtime.clone()).unwrap_or_else(|| Runtime {
        containerd: downloads::CONTAINERD.into(),
        runc: downloads::RUNC.into(),
        cni_plugins: downloads::CNI_PLUGINS.into(),
        etcd: downloads::ETCD.into(),
    })
}

/// Those of a release that can run on this node. A worker needs CoreDNS's too, since it could not pull it later.
pub fn images_of(bundle: &Bundle, machine: &Machine, version: Version) -> Vec<String> {
    let is_everywhere = |name: &str| ["/pause:", "/kube-proxy:", "/coredns:"].iter().any(|part| name.contains(part));
    let all = bundle.manifest.releases.get(&version).into_iter().flatten();
    all.filter(|name| machine.member.is_control_plane() || is_everywhere(name)).cloned().collect()
}

/// `None` if the bundle was not made for such a machine.
fn architecture_of(bundle: &Bundle, machine: &Machine) -> Option<Architecture> {
    bundle.manifest.architectures.iter().copied().find(|each| machine.facts.architecture() == Some(each.name()))
}
