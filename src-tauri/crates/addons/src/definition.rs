//! `addon.yaml`, as docs/writing-addons.md describes it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use slipway_model::{Addon, AddonCategory, AddonOffer, AddonOption, Retirement, Supported};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Definition {
    #[serde(skip)]
    pub name: String,
    /// Its own folder, unless it is built in.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
    pub title: String,
    pub purpose: String,
    pub home: Option<String>,
    pub category: AddonCategory,
    pub version: Option<String>,
    pub kubernetes: Supported,
    pub namespace: Option<String>,
    pub needs: Vec<Need>,
    pub after: Vec<String>,
    pub conflicts: Vec<String>,
    pub providers: Vec<String>,
    pub retired: Option<Retirement>,
    pub options: Vec<AddonOption>,
    pub checks: Vec<Check>,
    pub manifests: Vec<Manifest>,
    pub patches: Vec<Value>,
    pub objects: Vec<Value>,
    pub chart: Option<Chart>,
    pub values: Value,
    pub afterwards: Vec<Value>,
    pub provides: Vec<String>,
    pub ready: Ready,
    pub nodes: NodeNeeds,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = "an add-on's name, or `{addon, when}`")]
pub enum Need {
    Always(String),
    When { addon: String, when: String },
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub unless: String,
    pub cause: String,
    pub remedy: String,
    #[serde(default)]
    pub warn: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manifest {
    pub url: Option<String>,
    pub file: Option<String>,
    pub sha256: Option<String>,
    pub when: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Chart {
    pub repository: Option<String>,
    pub name: Option<String>,
    pub url: Option<String>,
    pub folder: Option<String>,
    pub sha256: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ready {
    pub seconds: Option<u32>,
    pub objects: Vec<Value>,
}

/// What a pod network asks of the machines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NodeNeeds {
    pub ports: Vec<Port>,
    pub modules: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Port {
    /// `tcp` or `udp`.
    pub protocol: String,
    pub port: u16,
}

impl Definition {
    /// Of the user's own chart or manifest, whose paths are whole.
    pub(crate) fn of_own(addon: &Addon) -> Self {
        let by_kind = |source: &String| match source.contains("://") {
            true => (Some(source.clone()), None),
            false => (None, Some(source.clone())),
        };
        let (sha256, repository) = (addon.sha256.clone(), addon.repository.clone());
        let manifest = addon.manifest.as_ref().map(by_kind);
        let manifest = manifest.map(|(url, file)| Manifest { url, file, sha256: sha256.clone(), when: None });
        let chart = addon.chart.as_ref().map(by_kind).map(|(url, folder)| match repository {
            Some(_) => Chart { repository, name: addon.chart.clone(), sha256, ..Chart::default() },
            None => Chart { url, folder, sha256, ..Chart::default() },
        });
        Self {
            name: addon.name.clone(),
            folder: Some(PathBuf::new()),
            title: addon.name.clone(),
            namespace: addon.namespace.clone(),
            manifests: manifest.into_iter().collect(),
            chart,
            ..Self::default()
        }
    }

    pub fn namespace(&self) -> &str {
        self.namespace.as_deref().unwrap_or(&self.name)
    }

    /// A preset has not.
    pub fn has_content(&self) -> bool {
        self.chart.is_some() || !(self.manifests.is_empty() && self.objects.is_empty() && self.afterwards.is_empty())
    }

    pub fn offer(&self) -> AddonOffer {
        let always = |need: &Need| if let Need::Always(name) = need { Some(name.clone()) } else { None };
        let sometimes = |need: &Need| if let Need::When { addon, .. } = need { Some(addon.clone()) } else { None };
        AddonOffer {
            name: self.name.clone(),
            title: self.title.clone(),
            purpose: self.purpose.clone(),
            category: self.category,
            home: self.home.clone(),
            version: self.version.clone(),
            kubernetes: self.kubernetes.clone(),
            is_chart: self.chart.is_some(),
            folder: self.folder.as_ref().and_then(|own| Some(own.parent()?.display().to_string())),
            needs: self.needs.iter().filter_map(always).collect(),
            may_need: self.needs.iter().filter_map(sometimes).collect(),
            conflicts: self.conflicts.clone(),
            providers: self.providers.clone(),
            retired: self.retired.clone(),
            options: self.options.clone(),
        }
    }
}
