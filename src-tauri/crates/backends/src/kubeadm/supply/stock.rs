//! The part of preflight that holds a bundle against all that a plan will take from it.

use std::{collections::BTreeSet, sync::Arc};

use slipway_bundle::Bundle;
use slipway_model::{Error, Result, VersionRequest};

use super::{Needs, architecture_of, lacks_release};
use crate::{
    Context,
    kubeadm::{
        downloads,
        facts::{Facts, Family},
        layout::{Layout, Machine},
        observe::{concurrently, in_time},
        preflight::finding,
        script::Script,
        stages,
    },
};

/// Prints the names of those that the packages' own script would have to fetch.
pub fn missing_packages(installing: &Script) -> Script {
    installing.with_body(include_str!("../scripts/missing_packages.sh"))
}

/// The names and parts of those that fit the machine's family and architecture.
pub fn packages_for<'a>(bundle: &'a Bundle, facts: &Facts) -> Vec<(&'a String, &'a String)> {
    let endings = match facts.family() {
        Some(Family::Rhel) => [format!(".{}.rpm", facts.one("machine")), ".noarch.rpm".into()],
        _ => [format!("_{}.deb", facts.architecture().unwrap_or_default()), "_all.deb".into()],
    };
    bundle.manifest.packages.iter().filter(|(name, _)| endings.iter().any(|ending| name.ends_with(ending))).collect()
}

/// Nothing without a bundle. One that anything is to be taken from is read whole, so that damage stops no operation.
pub async fn check(context: &Context, layout: &Layout, machines: &[Machine]) -> Result<()> {
    let Some(bundle) = &layout.supply.bundle else { return Ok(()) };
    let releases = layout.hops.iter().chain([&layout.resolved.kubernetes]);
    Error::all(releases.filter(|version| !bundle.manifest.releases.contains_key(*version)).map(|version| {
        lacks_release(bundle, Some(VersionRequest { minor: version.minor, patch: Some(version.patch) }))
    }))?;

    let (mut problems, mut files, mut looks) = (Vec::new(), BTreeSet::new(), Vec::new());
    let mut is_used = !layout.hops.is_empty();
    for machine in machines {
        let facts = &machine.facts;
        // A machine of an architecture that Slipway does not support is refused already.
        let Some(architecture) = facts.architecture() else { continue };
        if architecture_of(bundle, machine).is_none() {
            let remedy = format!("Make it again with `--architecture {architecture}`.");
            problems.push(bundle.lacks(&format!("anything for {architecture}")).remedy(remedy));
            continue;
        }
        for version in layout.hops.iter().filter(|_| facts.is_member()) {
            files.extend(downloads::kubernetes(*version, facts, downloads::PROGRAMS).into_iter().map(|file| file.url));
        }
        let mut to_do = stages::preparation(layout, machine)?;
        to_do.retain(|stage| !stage.still_to_do(facts).is_empty());
        for stage in &to_do {
            match stage.script.needs() {
                Needs::Files(addresses) => files.extend(addresses.iter().cloned()),
                Needs::Packages => {
                    looks.push(check_packages(context, bundle, machine, missing_packages(&stage.script)))
                }
                Needs::Images(_) => {}
                Needs::Nothing | Needs::ProxySettings | Needs::Registry => continue,
            }
            is_used = true;
        }
    }
    for address in &files {
        match (bundle.file(address), layout.resolved.checksums.get(address)) {
            (Err(error), _) => problems.push(error),
            (Ok(part), Some(recorded)) if part != recorded => {
                problems.push(bundle.lacks(&format!("the same {address} that the cluster was made with")));
            }
            _ => {}
        }
    }
    problems.extend(concurrently(looks).await.into_iter().filter_map(Result::err));
    Error::all(problems)?;
    if is_used {
        let bundle = Arc::clone(bundle);
        tokio::task::spawn_blocking(move || bundle.verify()).await.map_err(Error::internal)??;
    }
    Ok(())
}

async fn check_packages(context: &Context, bundle: &Bundle, machine: &Machine, look: Script) -> Result<()> {
    let Machine { member, facts, .. } = machine;
    let missing = in_time(&member.address, look.run_on(context, member, None)).await?;
    let (joint, fetch) = match facts.family() {
        Some(Family::Rhel) => ('-', "dnf download --resolve"),
        _ => ('_', "apt-get install --download-only --no-install-recommends"),
    };
    let held = packages_for(bundle, facts);
    let is_held = |name: &str| held.iter().any(|(file, _)| file.starts_with(&format!("{name}{joint}")));
    let lacking: BTreeSet<_> = missing.lines().filter(|name| !is_held(name)).collect();
    if lacking.is_empty() {
        return Ok(());
    }
    let names = Vec::from_iter(lacking).join(" ");
    Err(finding(
        &member.address,
        format!("It lacks these packages, and so does the bundle: {names}."),
        format!(
            "Install them. Or run `{fetch} {names}` on a machine like it that has the internet, \
             and make the bundle with `--packages FOLDER`."
        ),
    ))
}
