//! From a catalogue and a profile to recipes, without a cluster.

mod built_in;
mod choosing;
mod filling;
mod ncp;

use std::fs;

use slipway_addons::{ClusterFacts, Facts, Recipe, Selection};
use slipway_model::{Profile, Result};
use tempfile::TempDir;

fn facts() -> Facts {
    let (pods, services) = (Some("10.8.0.0/16".into()), Some("10.9.0.0/16".into()));
    let (kubernetes, domain) = ("1.35.1".into(), "cluster.test".into());
    let cluster =
        ClusterFacts { name: "demo".into(), kubernetes, minor: 35, pods, services, domain, ..Default::default() };
    Facts { cluster, ..Facts::default() }
}

/// Each entry is a name, and its definition but for the title and the purpose.
fn catalogue(entries: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, keys) in entries {
        fs::create_dir(folder.path().join(name)).unwrap();
        fs::write(folder.path().join(name).join("addon.yaml"), format!("title: T\npurpose: P\n{keys}")).unwrap();
    }
    folder
}

fn select(folder: &TempDir, addons: &str) -> Result<Selection> {
    let profile = Profile::parse(&format!("name: demo\nbackend: imported\naddons: {addons}"))?;
    Selection::of(&Profile { catalogues: Some(vec![folder.path().display().to_string()]), ..profile }, facts())
}

fn recipe(selection: &Selection, name: &str) -> Result<Recipe> {
    let wanted = selection.get(name).unwrap();
    Recipe::of(selection, wanted, &wanted.masked_secrets())
}

const CHART: &str = "version: 1.0.0\nchart: {url: oci://registry.test/chart}\n";
