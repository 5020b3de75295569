//! An add-on is written as its name alone, or as a mapping.

use std::{collections::BTreeMap, fmt};

use schemars::JsonSchema;
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{MapAccess, Visitor, value::MapAccessDeserializer},
};
use serde_json::Value;
use ts_rs::TS;

/// An add-on: its name in the catalogue, or its details.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema, TS)]
#[serde(untagged)]
pub enum AddonEntry {
    Name(String),
    Details(Box<Addon>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Addon {
    /// Its name in the catalogue. With `chart` or `manifest`, a name of your choice.
    pub name: String,
    /// The catalogue's options for it. The value of a secret one is the name of a password saved in Slipway.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub options: Option<BTreeMap<String, Value>>,
    /// A chart's folder or archive, its `oci://` or `https://` address, or its name in `repository`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chart: Option<String>,
    /// The address of the Helm repository that has `chart`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    /// The chart's exact version. Omitted: the catalogue's, or else the newest when it is first installed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// Helm values. They go over the catalogue's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<BTreeMap<String, Value>>,
    /// Helm values that are secret: a path such as `auth.password`, and the name of a password saved in Slipway.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secrets: Option<BTreeMap<String, String>>,
    /// A file or folder of Kubernetes objects, or a file's `https://` address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manifest: Option<String>,
    /// The checksum of the file that `manifest` or `chart` names. An `https://` address needs one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<String>,
    /// For your own chart or manifest. Omitted: one named after the add-on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// Add-ons that must be ready before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs: Option<Vec<String>>,
    /// How many seconds it may take to become ready. Omitted: the catalogue's limit, or 600.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u32>,
}

impl Addon {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// It is the user's own chart or manifest.
    pub fn has_source(&self) -> bool {
        self.chart.is_some() || self.manifest.is_some()
    }

    /// Its source, if that is on this computer.
    pub fn path_mut(&mut self) -> Option<&mut String> {
        let chart = self.chart.as_mut().filter(|_| self.repository.is_none());
        chart.or(self.manifest.as_mut()).filter(|source| !source.contains("://"))
    }
}

impl AddonEntry {
    pub fn name(&self) -> &str {
        match self {
            Self::Name(name) => name,
            Self::Details(addon) => &addon.name,
        }
    }

    pub fn addon(&self) -> Addon {
        match self {
            Self::Name(name) => Addon::named(name),
            Self::Details(addon) => Addon::clone(addon),
        }
    }
}

impl From<Addon> for AddonEntry {
    fn from(addon: Addon) -> Self {
        if addon == Addon::named(&addon.name) { Self::Name(addon.name) } else { Self::Details(addon.into()) }
    }
}

/// By hand, because an untagged enum would lose the line and the name of a mistyped key.
impl<'de> Deserialize<'de> for AddonEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntryVisitor)
    }
}

struct EntryVisitor;

impl<'de> Visitor<'de> for EntryVisitor {
    type Value = AddonEntry;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an add-on's name, or a mapping with `name`")
    }

    fn visit_str<E>(self, name: &str) -> Result<AddonEntry, E> {
        Ok(AddonEntry::Name(name.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<AddonEntry, A::Error> {
        Addon::deserialize(MapAccessDeserializer::new(map)).map(|addon| AddonEntry::Details(addon.into()))
    }
}
