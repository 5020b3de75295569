//! Sees to what a script needs, just before it runs: sends it the bundle's parts, or points it at the proxy.

use std::collections::HashSet;

use serde_json::json;
use slipway_bundle::Bundle;
use slipway_engine::StepContext;
use slipway_model::{Result, Secret};

use super::{Needs, architecture_of, network, stock};
use crate::kubeadm::{script::Script, site::Site, transfer};

/// A folder for each step, which is gone once that has finished.
const INCOMING: &str = "/var/lib/slipway/incoming";

/// Returns the script as it is to run.
pub async fn provide(site: &Site, kind: &str, script: Script, step: &StepContext) -> Result<Script> {
    let (needs, supply) = (script.needs().clone(), &site.layout().supply);
    if let Some(password) = supply.proxy_password.as_ref().filter(|_| needs != Needs::Nothing) {
        step.redact(password);
        step.redact(&Secret::new(network::in_url(password.expose())));
    }
    let delivery = |bundle| Delivery { site, bundle, kind, step, folder: format!("{INCOMING}/{kind}") };
    let with_proxy = |script: Script| script.set("PROXY_SETTINGS", network::proxy_settings(site.layout()).expose());
    match (needs, supply.bundle.as_deref()) {
        (Needs::Nothing, _) => Ok(script),
        (Needs::ProxySettings, _) => Ok(with_proxy(script)),
        (Needs::Files(addresses), Some(bundle)) => delivery(bundle).files(script, addresses).await,
        (Needs::Packages, Some(bundle)) => delivery(bundle).packages(script).await,
        (Needs::Images(names), Some(bundle)) => delivery(bundle).images(names).await.map(|()| script),
        // Not from the machine's own file, which a restore needs before the stage `sources` has written it.
        _ if supply.proxy.is_some() => Ok(with_proxy(script).before(r#"set -a; eval "$PROXY_SETTINGS"; set +a"#)),
        _ => Ok(script),
    }
}

struct Delivery<'a> {
    site: &'a Site,
    bundle: &'a Bundle,
    kind: &'a str,
    step: &'a StepContext,
    folder: String,
}

impl Delivery<'_> {
    async fn run(&self, script: Script) -> Result<String> {
        self.site.run_on(self.site.member(), self.kind, script.set("FOLDER", &self.folder), self.step).await
    }

    /// Once an earlier run of the step has ended, which may still be reading the folder.
    async fn clear(&self) -> Result<()> {
        self.run(Script::new(r#"rm -rf "$FOLDER""#)).await.map(drop)
    }

    /// Returns its path on the machine.
    async fn send(&self, part: &str, name: &str) -> Result<String> {
        let path = format!("{}/{name}", self.folder);
        self.step.log(&format!("Sending {name} from the bundle ({} KiB)", self.bundle.size(part)?.div_ceil(1024)));
        transfer::upload(self.site.context(), self.site.member(), &path, self.bundle.part(part)?).await?;
        Ok(path)
    }

    fn tidying(&self, script: Script) -> Script {
        script.set("FOLDER", &self.folder).then(r#"rm -rf "$FOLDER""#)
    }

    /// The machine still holds each against the checksum that the cluster has recorded.
    async fn files(self, script: Script, addresses: Vec<String>) -> Result<Script> {
        self.clear().await?;
        let mut downloads = script.variables().get("DOWNLOADS").cloned().unwrap_or_default();
        for address in &addresses {
            let name = address.rsplit('/').next().unwrap_or_default();
            let path = self.send(self.bundle.file(address)?, name).await?;
            downloads = downloads.replace(&format!("{address} "), &format!("file://{path} "));
        }
        Ok(self.tidying(script.set("DOWNLOADS", downloads)))
    }

    async fn packages(self, script: Script) -> Result<Script> {
        self.clear().await?;
        if !self.run(stock::missing_packages(&script)).await?.trim().is_empty() {
            for (name, part) in stock::packages_for(self.bundle, &self.site.machine().facts) {
                self.send(part, name).await?;
            }
        }
        Ok(self.tidying(script.before(include_str!("../scripts/bundled_packages.sh"))))
    }

    /// One at a time, so that the disk never holds more than one twice, and the next attempt goes on where this stopped.
    async fn images(self, names: Vec<String>) -> Result<()> {
        let architecture = architecture_of(self.bundle, self.site.machine());
        self.clear().await?;
        let loaded = self.run(Script::new("ctr -n k8s.io images ls | awk '{ print $1, $3 }'")).await?;
        let loaded: HashSet<_> = loaded.lines().collect();
        for name in &names {
            let image = self.bundle.manifest.images.get(name).ok_or_else(|| self.bundle.lacks(name))?;
            let parts = architecture.and_then(|architecture| image.parts.get(&architecture));
            let parts = parts.ok_or_else(|| self.bundle.lacks(&format!("{name} for this machine's architecture")))?;
            let digest = format!("sha256:{}", image.top);
            if loaded.contains(format!("{name} {digest}").as_str()) {
                continue;
            }
            let held = self.run(Script::new("ctr -n k8s.io content ls -q")).await?;
            for part in parts {
                if !held.contains(part.as_str()) {
                    self.send(part, &format!("blobs/sha256/{part}")).await?;
                }
            }
            let index = json!({"schemaVersion": 2, "manifests": [{
                "mediaType": image.media_type,
                "digest": digest,
                "size": self.bundle.size(&image.top)?,
                "annotations": {"io.containerd.image.name": name},
            }]});
            self.run(Script::new(include_str!("../scripts/import_image.sh")).set("INDEX", index).set("IMAGE", name))
                .await?;
        }
        Ok(())
    }
}
