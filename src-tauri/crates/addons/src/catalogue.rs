//! The add-ons that are built in, and those in the user's folders.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use include_dir::{Dir, include_dir};
use slipway_model::{AddonOffer, Error, ErrorCode, Profile, Result, VersionRequest, nearest, profile::is_name};

use crate::{
    Definition,
    documents::{expand, read_document, read_file, unreadable},
    options,
};

const FILE: &str = "addon.yaml";
static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../addons");

/// An entry that cannot be read fails only those who ask for it.
#[derive(Clone)]
pub struct Catalogue(BTreeMap<String, Arc<Result<Definition>>>);

impl Catalogue {
    pub fn of(profile: &Profile) -> Result<Self> {
        Self::with(profile.catalogues.as_deref().unwrap_or_default())
    }

    pub fn with(folders: &[String]) -> Result<Self> {
        static PARSED: LazyLock<Catalogue> = LazyLock::new(|| {
            let entries = BUILT_IN.dirs().filter_map(|folder| {
                let file = folder.get_file(folder.path().join(FILE))?;
                Some(entry(file.path(), Ok(file.contents()), None))
            });
            Catalogue(entries.collect())
        });
        let mut all = PARSED.clone();
        for folder in folders.iter().map(|folder| expand(folder)) {
            let files = definitions_in(&folder)?;
            all.0.extend(files.iter().map(|file| entry(file, read_file(file).as_deref(), file.parent())));
        }
        Ok(all)
    }

    /// Fails for one that is unknown or retired.
    pub fn get(&self, name: &str) -> Result<&Definition> {
        let Some(entry) = self.0.get(name) else {
            let nearest = nearest(name, self.0.keys().map(String::as_str)).unwrap_or_default();
            return Err(Error::bad_input(format!("The catalogue has no add-on named `{name}`."))
                .remedy(format!("Did you mean `{nearest}`? `slipway addon catalogue` lists them.")));
        };
        let definition = Result::as_ref(entry).map_err(Error::clone)?;
        match &definition.retired {
            Some(retired) => Err(Error::new(ErrorCode::Unsupported, format!("`{name}` is retired. {}", retired.why))
                .remedy(format!("Use `{}`.", retired.successor))),
            None => Ok(definition),
        }
    }

    /// By category, then by name.
    pub fn offers(&self) -> Result<Vec<AddonOffer>> {
        Error::all(self.0.values().filter_map(|entry| Result::as_ref(entry).err().cloned()))?;
        let mut offers: Vec<_> = self.0.values().flat_map(|entry| entry.iter().map(Definition::offer)).collect();
        offers.sort_by_key(|offer| offer.category);
        Ok(offers)
    }
}

/// A file of a built-in add-on.
pub(crate) fn built_in_file(addon: &str, file: &str) -> Option<&'static [u8]> {
    BUILT_IN.get_file(Path::new(addon).join(file)).map(include_dir::File::contents)
}

/// A single add-on's folder counts as a catalogue too.
fn definitions_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let inside = std::fs::read_dir(folder).map_err(|error| unreadable(folder, &error))?;
    let folders = inside.flatten().map(|entry| entry.path()).chain([folder.to_owned()]);
    let files: Vec<_> = folders.map(|folder| folder.join(FILE)).filter(|file| file.is_file()).collect();
    if files.is_empty() {
        let remedy = format!("Give each add-on a folder there, with a file {FILE}.");
        return Err(Error::bad_input("The folder holds no add-on.").about(folder.display()).remedy(remedy));
    }
    Ok(files)
}

fn entry(file: &Path, bytes: Result<&[u8], &Error>, folder: Option<&Path>) -> (String, Arc<Result<Definition>>) {
    let name = file.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned();
    let source = file.display().to_string();
    let definition = bytes.map_err(Error::clone).and_then(|bytes| {
        let read: Definition = read_document(bytes, &source)?;
        let definition = Definition { name: name.clone(), folder: folder.map(Path::to_owned), ..read };
        let faults = faults(&definition).into_iter();
        let remedy = "See the manual's page on writing an add-on.";
        Error::all(faults.map(|cause| Error::bad_input(cause).about(&source).remedy(remedy))).map(|()| definition)
    });
    (name, Arc::new(definition))
}

fn faults(definition: &Definition) -> Vec<String> {
    let Definition { name, title, purpose, chart, manifests, kubernetes, version, .. } = definition;
    let is_one = |given: &[&Option<String>]| given.iter().filter(|each| each.is_some()).count() == 1;
    let is_remote = chart.as_ref().is_some_and(|chart| chart.folder.is_none());
    let rules = [
        (is_name(name), "Its folder's name is not lower-case letters, digits and hyphens."),
        (is_name(definition.namespace()), "`namespace` is not a valid name."),
        (!title.is_empty() && !purpose.is_empty(), "It needs a `title` and a `purpose`."),
        (
            definition.has_content() || !definition.needs.is_empty() || definition.retired.is_some(),
            "It has no `chart`, `manifests`, `objects` or `needs`.",
        ),
        (
            chart.iter().all(|chart| {
                is_one(&[&chart.repository, &chart.url, &chart.folder])
                    && chart.repository.is_some() == chart.name.is_some()
            }),
            "`chart` needs `repository` with `name`, or `url`, or `folder`.",
        ),
        (!is_remote || version.is_some(), "A chart that is downloaded needs a `version`."),
        (
            manifests
                .iter()
                .all(|each| is_one(&[&each.url, &each.file]) && each.url.is_some() <= each.sha256.is_some()),
            "Each of `manifests` needs `url` with `sha256`, or `file`.",
        ),
        (
            kubernetes.from.iter().chain(&kubernetes.to).all(|minor| minor.parse::<VersionRequest>().is_ok()),
            "`kubernetes` takes minor releases, such as 1.34.",
        ),
        (
            definition.nodes.ports.iter().all(|port| matches!(&*port.protocol, "tcp" | "udp")),
            "A port's protocol is tcp or udp.",
        ),
    ];
    let broken = rules.into_iter().filter(|(holds, _)| !holds).map(|(_, cause)| cause.to_owned());
    broken.chain(definition.options.iter().filter_map(options::fault)).collect()
}
