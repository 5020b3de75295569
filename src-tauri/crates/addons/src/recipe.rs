//! One add-on with its options and secrets filled in. Making it asks no server, so an unchanged add-on costs no download.

use std::{collections::BTreeMap, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use rand::distr::{Alphanumeric, SampleString};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use slipway_cluster::ObjectName;
use slipway_model::{Error, OptionKind, Result, Secret};

use crate::{
    Definition, Selection, Wanted,
    catalogue::built_in_file,
    charts::ChartSource,
    definition::Manifest,
    documents::{check_objects, expand, read_tree},
    downloads::{check_sum, sha256},
    patch::{Lists, Patch, merge},
    template::Scope,
};

const DEFAULT_SECONDS: u32 = 600;
const GENERATED_LENGTH: usize = 32;
const MASK: &str = "[redacted]";

pub struct Recipe {
    pub name: String,
    pub title: String,
    pub namespace: String,
    /// `None` leaves it to the chart.
    pub version: Option<String>,
    /// How long it may take to become ready.
    pub seconds: u32,
    pub values: Value,
    pub afterwards: Vec<Value>,
    /// By option.
    pub generated: BTreeMap<String, Secret>,
    pub(crate) after: Vec<String>,
    pub(crate) chart: Option<ChartSource>,
    pub(crate) manifests: Vec<Source>,
    pub(crate) patches: Vec<Patch>,
    pub(crate) objects: Vec<Value>,
    pub(crate) awaited: Vec<Awaited>,
    pub(crate) secrets: Vec<Secret>,
    /// Of all that decides what the cluster gets.
    pub(crate) digest: String,
}

pub(crate) enum Source {
    Remote { url: String, sha256: String },
    Read { file: String, bytes: Vec<u8> },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Awaited {
    #[serde(flatten)]
    pub name: ObjectName,
    pub condition: Option<String>,
}

#[derive(Default)]
pub struct Secrets {
    /// By the name of the saved password.
    pub saved: BTreeMap<String, Secret>,
    /// By option: those that were made up before.
    pub generated: BTreeMap<String, Secret>,
}

impl Wanted {
    /// The saved passwords that it names, each with the key that does.
    pub fn passwords(&self) -> Vec<(String, &str)> {
        let secret = self.definition.options.iter().filter(|option| option.kind == OptionKind::Secret);
        let named = secret.filter_map(|option| {
            Some((format!("{}.options.{}", self.path, option.key), self.options.get(&option.key)?.as_str()?))
        });
        let values = self.addon.secrets.iter().flatten().map(|(_, name)| (format!("{}.secrets", self.path), &**name));
        named.chain(values).collect()
    }

    /// The keys of the options whose secrets are made up.
    pub fn generated(&self) -> Vec<String> {
        let made_up =
            self.definition.options.iter().filter(|option| option.generate && self.options[&option.key] == true);
        made_up.map(|option| option.key.clone()).collect()
    }

    /// For showing it, and for checking it without the keyring.
    pub fn masked_secrets(&self) -> Secrets {
        let masked = |key: String| (key, Secret::new(MASK));
        let saved = self.passwords().into_iter().map(|(_, name)| masked(name.into())).collect();
        Secrets { saved, generated: self.generated().into_iter().map(masked).collect() }
    }
}

impl Recipe {
    /// It may read files. `secrets` has every saved password that `wanted` names.
    pub fn of(selection: &Selection, wanted: &Wanted, secrets: &Secrets) -> Result<Self> {
        let (mut options, mut generated) = (wanted.options.clone(), BTreeMap::new());
        for key in wanted.generated() {
            let new = || Secret::new(Alphanumeric.sample_string(&mut rand::rng(), GENERATED_LENGTH));
            generated.insert(key.clone(), secrets.generated.get(&key).cloned().unwrap_or_else(new));
        }
        for option in wanted.definition.options.iter().filter(|option| option.kind == OptionKind::Secret) {
            let saved = wanted.options[&option.key].as_str().and_then(|name| secrets.saved.get(name));
            options.insert(option.key.clone(), saved.or(generated.get(&option.key)).map(Secret::expose).into());
        }
        let all: Vec<_> = secrets.saved.values().chain(generated.values()).cloned().collect();
        let filled = Self::fill(&selection.scope(wanted, &options), wanted, secrets);
        let filled = filled.map_err(|error| masked(&all, within(&wanted.path, error)))?;
        Ok(Self { generated, secrets: all, ..filled })
    }

    fn fill(scope: &Scope, Wanted { addon, definition, after, .. }: &Wanted, secrets: &Secrets) -> Result<Self> {
        let mut values = scope.fill(&definition.values)?.filter(Value::is_object).unwrap_or(json!({}));
        merge(&mut values, &json!(addon.values.clone().unwrap_or_default()), Lists::Replace);
        for (path, name) in addon.secrets.iter().flatten() {
            let secret = json!(secrets.saved.get(name).map(Secret::expose));
            let nested = path.rsplit('.').fold(secret, |inner, key| Map::from_iter([(key.to_owned(), inner)]).into());
            merge(&mut values, &nested, Lists::Replace);
        }
        let (objects, afterwards) = (scope.fill_all(&definition.objects)?, scope.fill_all(&definition.afterwards)?);
        check_objects(&objects, "objects").and(check_objects(&afterwards, "afterwards"))?;
        let mut manifests = Vec::new();
        for manifest in &definition.manifests {
            if scope.holds(manifest.when.as_deref())? {
                manifests.extend(sources(definition, manifest)?);
            }
        }
        let mut patches = Vec::new();
        for mut patch in definition.patches.iter().cloned() {
            let when = patch.as_object_mut().and_then(|keys| keys.remove("when"));
            if scope.holds(when.as_ref().and_then(Value::as_str))? {
                patches.extend(typed(scope.fill_all(&[patch])?, "patches")?);
            }
        }
        let namespace = definition.namespace().to_owned();
        let mut awaited: Vec<Awaited> = typed(scope.fill_all(&definition.ready.objects)?, "ready.objects")?;
        for each in awaited.iter_mut().filter(|each| each.name.namespace.is_empty()) {
            each.name.namespace.clone_from(&namespace);
        }
        let version = addon.version.clone().or(definition.version.clone());
        let chart = definition.chart.as_ref().map(|chart| ChartSource::of(definition, chart)).transpose()?;
        let sums = manifests.iter().map(|source| match source {
            Source::Remote { sha256, .. } => sha256.clone(),
            Source::Read { bytes, .. } => sha256(bytes),
        });
        let sums: Vec<_> = sums.collect();
        let mut essence =
            json!([chart.as_ref().map(ChartSource::essence), version, values, sums, patches, objects, afterwards]);
        essence.sort_all_objects();
        Ok(Self {
            name: addon.name.clone(),
            title: definition.title.clone(),
            seconds: addon.timeout.or(definition.ready.seconds).unwrap_or(DEFAULT_SECONDS),
            digest: sha256(essence.to_string().as_bytes()),
            after: after.clone(),
            generated: BTreeMap::new(),
            secrets: Vec::new(),
            namespace,
            version,
            values,
            afterwards,
            chart,
            manifests,
            patches,
            objects,
            awaited,
        })
    }

    pub fn is_chart(&self) -> bool {
        self.chart.is_some()
    }

    /// Helm and the API server quote the values that they refuse.
    pub(crate) fn blame(&self, error: Error) -> Error {
        masked(&self.secrets, within(&self.name, error))
    }
}

/// The secret in the forms in which it may come back.
pub(crate) fn spellings(secret: &Secret) -> [Secret; 3] {
    let quoted = json!(secret.expose()).to_string();
    [secret.clone(), Secret::new(BASE64_STANDARD.encode(secret.expose())), Secret::new(&quoted[1..quoted.len() - 1])]
}

fn masked(secrets: &[Secret], error: Error) -> Error {
    let cause = secrets.iter().flat_map(spellings).fold(error.cause, |cause, each| cause.replace(each.expose(), MASK));
    Error { cause, problems: error.problems.into_iter().map(|each| masked(secrets, each)).collect(), ..error }
}

fn within(place: &str, error: Error) -> Error {
    let subject = error.subject.as_ref().filter(|subject| *subject != place);
    let subject = Some(subject.map_or(place.into(), |subject| format!("{place} ({subject})")));
    Error { subject, problems: error.problems.into_iter().map(|each| within(place, each)).collect(), ..error }
}

fn typed<T: serde::de::DeserializeOwned>(items: Vec<Value>, key: &str) -> Result<Vec<T>> {
    serde_json::from_value(items.into()).map_err(|error| {
        Error::bad_input(format!("The add-on's `{key}` cannot be read: {error}.")).remedy("Mend its addon.yaml.")
    })
}

fn sources(definition: &Definition, Manifest { url, file, sha256, .. }: &Manifest) -> Result<Vec<Source>> {
    if let Some((url, sha256)) = url.clone().zip(sha256.as_ref()) {
        return Ok(vec![Source::Remote { url, sha256: sha256.to_lowercase() }]);
    }
    let file = file.clone().unwrap_or_default();
    let Some(folder) = &definition.folder else {
        let bytes = built_in_file(&definition.name, &file)
            .ok_or_else(|| Error::internal("It is not built in.").about(&file))?;
        return Ok(vec![Source::Read { file, bytes: bytes.into() }]);
    };
    let is_manifest = |path: &Path| {
        path.extension().is_some_and(|end| ["yaml", "yml", "json"].iter().any(|known| end.eq_ignore_ascii_case(known)))
    };
    let read = read_tree(&folder.join(expand(&file)), is_manifest)?.into_iter().map(|(path, bytes)| {
        let file = path.display().to_string();
        check_sum(&bytes, sha256.as_deref(), &file).map(|()| Source::Read { file, bytes })
    });
    read.collect()
}

#[cfg(test)]
mod tests {
    use slipway_model::Profile;

    use super::*;
    use crate::{ClusterFacts, Facts};

    #[test]
    fn a_default_class_yields_to_the_backends_own() {
        for addon in ["local-path", "{name: nfs, options: {server: files.test, path: /srv}}"] {
            let profile = Profile::parse(&format!("name: demo\nbackend: imported\naddons: [{addon}]")).unwrap();
            for has_default_class in [false, true] {
                let cluster =
                    ClusterFacts { kubernetes: "1.35.1".into(), minor: 35, has_default_class, ..Default::default() };
                let selection = Selection::of(&profile, Facts { cluster, ..Facts::default() }).unwrap();
                let recipe = Recipe::of(&selection, &selection.wanted[0], &Secrets::default()).unwrap();
                let is_default = json!([recipe.patches, recipe.objects]).to_string().contains("is-default-class");
                assert_eq!(is_default, !has_default_class, "{addon}");
            }
        }
    }
}
