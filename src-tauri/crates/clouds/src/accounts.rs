//! From what a user types or has in files to a connection.

use std::{
    collections::BTreeMap,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, de::DeserializeOwned};
use slipway_model::{
    BackendKind, Error, ErrorCode, ProviderInfo, Result, Secret,
    input::{self, Tolerate, yaml},
};
use url::Url;

use crate::Cloud;

pub const MAX_FILE_BYTES: u64 = 1 << 20;

pub trait Provider: Sync {
    fn info(&self) -> ProviderInfo;
    /// Where the provider's own tools keep credentials. Nothing is taken from there unless the user picks it.
    fn usual_files(&self, home: &Path) -> Vec<PathBuf>;
    /// One entry for each account in the file. It runs no program and uses no network.
    fn import(&self, source: &Source) -> Result<Vec<Entry>>;
    /// Refuses fields that are blank or do not go together. It uses no network.
    fn connect(&self, fields: &Fields, endpoint: Option<&Url>) -> Result<Arc<dyn Cloud>>;
}

/// One account of a file. That one cannot be used does not spoil the others.
#[derive(Debug)]
pub struct Entry {
    /// Its name in the file, by which the user picks it.
    pub name: String,
    pub fields: Result<Fields>,
    /// A command that using it would run on this computer, which the user must see first.
    pub runs: Option<String>,
}

impl Entry {
    pub fn new(name: impl Into<String>, fields: Result<Fields>) -> Self {
        Self { name: name.into(), fields, runs: None }
    }
}

/// An account's settings, by the keys of its provider's fields. They are kept as one secret.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Fields(BTreeMap<String, Secret>);

impl Fields {
    pub fn with(mut self, key: &str, value: impl AsRef<str>) -> Self {
        self.0.insert(key.into(), Secret::new(value.as_ref()));
        self
    }

    /// Without the blanks that pasting brings. An empty field is absent.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(|value| value.expose().trim()).filter(|value| !value.is_empty())
    }

    /// For a password, whose blanks count.
    pub fn verbatim(&self, key: &str) -> Option<&str> {
        self.get(key).and(self.0.get(key).map(Secret::expose))
    }

    pub fn require(&self, key: &str) -> Result<&str> {
        self.get(key).ok_or_else(|| Error::bad_input("It is empty.").about(key).remedy("Give it a value."))
    }

    /// For the cells of a table, which is read whatever its encoding.
    pub(crate) fn ungarbled(self) -> Result<Self> {
        if let Some((key, _)) = self.0.iter().find(|(_, value)| value.expose().contains(char::REPLACEMENT_CHARACTER)) {
            return Err(Error::bad_input("It is not UTF-8.").about(key).remedy("Check it, and save it as CSV UTF-8."));
        }
        Ok(self)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn to_secret(&self) -> Result<Secret> {
        let plain: BTreeMap<_, _> = self.0.iter().map(|(key, value)| (key, value.expose())).collect();
        serde_json::to_string(&plain).map(Secret::new).map_err(Error::internal)
    }

    pub fn from_secret(secret: &Secret) -> Result<Self> {
        serde_json::from_str(secret.expose()).map_err(|_| Error::internal("The account's secret cannot be read."))
    }
}

/// A file of credentials, or pasted text.
#[derive(Debug)]
pub struct Source {
    pub text: Secret,
    /// None for pasted text.
    pub path: Option<PathBuf>,
    pub home: Option<PathBuf>,
}

impl Source {
    pub fn read(path: &Path, home: Option<&Path>) -> Result<Self> {
        let text = input::open_regular(path).map_err(|error| unreadable(&error)).and_then(Self::read_text);
        let text = text.map_err(|error| error.about(path.display()))?;
        Ok(Self { text, path: std::path::absolute(path).ok(), home: home.map(Into::into) })
    }

    pub fn read_text(source: impl Read) -> Result<Secret> {
        // Excel saves a table of keys in the computer's code page, with any title or display name in it.
        let tolerate = Tolerate::InTableWith("accesskeyid");
        input::read_text(source, MAX_FILE_BYTES as usize, tolerate).map_err(|error| unreadable(&error))
    }

    pub fn text(&self) -> &str {
        self.text.expose().trim_start_matches('\u{feff}')
    }

    /// A file that this one names. A relative path starts at this one's folder.
    pub fn beside(&self, name: &str) -> Result<Self> {
        let folder = self.path.as_deref().and_then(Path::parent);
        let path = match (Path::new(name).strip_prefix("~"), &self.home, folder) {
            (Ok(rest), Some(home), _) => home.join(rest),
            (_, _, Some(folder)) => folder.join(name),
            _ if Path::new(name).is_absolute() => name.into(),
            _ => {
                let error = Error::bad_input("Pasted text has no folder for this path to start at.").about(name);
                return Err(error.remedy("Pick the file instead of pasting it."));
            }
        };
        Self::read(&path, self.home.as_deref())
    }
}

fn unreadable(error: &io::Error) -> Error {
    Error::bad_input(format!("It cannot be read: {error}.")).remedy("Check that it is the right file.")
}

/// `malformed` gets " at line N", and never the parser's message, which may quote a password.
pub(crate) fn parse_yaml<T: DeserializeOwned>(text: &str, malformed: impl FnOnce(String) -> Error) -> Result<T> {
    serde_saphyr::from_str_with_options(text, yaml::options(yaml::MAX_DEPTH)).map_err(|error| {
        let place = error.location().map(|place| format!(" at line {}", place.line())).unwrap_or_default();
        yaml::excess(&error, yaml::MAX_DEPTH).unwrap_or_else(|| malformed(place))
    })
}

pub fn endpoint(text: &str) -> Result<Url> {
    let is_plain = |url: &Url| url.username().is_empty() && url.password().is_none() && url.query().is_none();
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https") && is_plain(url));
    url.ok_or_else(|| {
        Error::bad_input("The endpoint is not a plain web address.")
            .remedy("Write one such as https://cloud.example.com:8443, with no login and no query.")
    })
}

/// For an account that a pool names.
pub fn ensure_machines(provider: &dyn Provider) -> Result<()> {
    let info = provider.info();
    if info.machines { Ok(()) } else { Err(no_machines(&info)) }
}

pub(crate) fn no_machines(provider: &ProviderInfo) -> Error {
    let backends = BackendKind::AVAILABLE.into_iter().filter(|kind| kind.info().provider == Some(provider.id));
    let ways: String = backends.map(|kind| format!("Use this account with `backend: {kind}`. ")).collect();
    Error::new(ErrorCode::Unsupported, format!("Slipway makes no machines at {}.", provider.title))
        .remedy(format!("{ways}Machines that you make there yourself go under a pool's `hosts`."))
}

/// Checks the fields against the provider's list first.
pub fn connect(provider: &dyn Provider, fields: &Fields, endpoint_text: Option<&str>) -> Result<Arc<dyn Cloud>> {
    let required = provider.info().fields.into_iter().filter(|field| field.required);
    Error::all(required.filter_map(|field| fields.require(field.key).err()))?;
    provider.connect(fields, endpoint_text.map(endpoint).transpose()?.as_ref())
}
