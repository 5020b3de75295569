//! Gets a chart onto this computer, verified.

use std::{collections::HashMap, path::PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use slipway_model::{Error, ErrorCode, Result, nearest};
use url::Url;

use crate::{
    Definition, Workshop,
    definition::Chart,
    documents::{expand, read_document, read_file, read_tree},
    downloads::{check_sum, sha256, unwritable},
};

pub(crate) enum ChartSource {
    /// `digest` is that of its files.
    Local {
        path: PathBuf,
        digest: String,
    },
    Repository {
        url: String,
        name: String,
        sha256: Option<String>,
    },
    Address {
        url: String,
        sha256: Option<String>,
    },
}

#[derive(Deserialize)]
struct Index {
    entries: HashMap<String, Vec<Listed>>,
}

#[derive(Deserialize)]
struct Listed {
    version: String,
    #[serde(default)]
    urls: Vec<String>,
    digest: Option<String>,
}

impl ChartSource {
    pub fn of(definition: &Definition, chart: &Chart) -> Result<Self> {
        let Chart { repository, name, url, folder, sha256: checksum } = chart.clone();
        if let Some((url, name)) = repository.zip(name) {
            return Ok(Self::Repository { url: url.trim_end_matches('/').into(), name, sha256: checksum });
        }
        if let Some(url) = url {
            return Ok(Self::Address { url, sha256: checksum });
        }
        let within = definition.folder.as_ref().ok_or_else(|| Error::internal("No chart is built in."))?;
        let path = within.join(expand(&folder.unwrap_or_default()));
        if !path.is_file() && !path.join("Chart.yaml").is_file() {
            return Err(Error::bad_input("This is neither a folder with a Chart.yaml nor a chart's archive.")
                .about(path.display())
                .remedy("Check its path. For a chart in a repository, give `repository` too."));
        }
        let mut sums = String::new();
        for (file, bytes) in read_tree(&path, |_| true)? {
            check_sum(&bytes, checksum.as_deref(), &file.display().to_string())?;
            let inside: Vec<_> =
                file.strip_prefix(&path).unwrap_or(&file).iter().map(|part| part.to_string_lossy()).collect();
            sums += &format!("{} {}\n", sha256(&bytes), inside.join("/"));
        }
        Ok(Self::Local { path, digest: sha256(sums.as_bytes()) })
    }

    /// The same on every computer.
    pub fn essence(&self) -> Value {
        match self {
            Self::Local { digest, .. } => json!(digest),
            Self::Repository { url, name, sha256 } => json!([url, name, sha256]),
            Self::Address { url, sha256 } => json!([url, sha256]),
        }
    }

    /// What a bundle has it under, given the version that the profile or the catalogue names. `None` for a local one.
    pub fn address(&self, named: Option<&str>) -> Option<String> {
        let version = named.map(|version| format!(" {version}")).unwrap_or_default();
        match self {
            Self::Local { .. } => None,
            Self::Repository { url, name, .. } => Some(format!("{url} {name}{version}")),
            Self::Address { url, .. } => Some(format!("{url}{version}")),
        }
    }

    /// `version` is the `named` one, or else that which was chosen before.
    pub async fn fetch(&self, workshop: &Workshop, named: Option<&str>, version: Option<&str>) -> Result<PathBuf> {
        if let Self::Repository { sha256, .. } | Self::Address { sha256, .. } = self
            && let Some(address) = self.address(named).filter(|_| workshop.downloads.bundle.is_some())
        {
            let bytes = workshop.downloads.fetch(&address).await?;
            return check_sum(&bytes, sha256.as_deref(), &address).and_then(|()| workshop.downloads.keep(&bytes));
        }
        match self {
            Self::Local { path, .. } => Ok(path.clone()),
            Self::Address { url, sha256 } => from_address(workshop, url, sha256.as_deref(), version).await,
            Self::Repository { url, name, sha256 } => {
                let address = format!("{url}/index.yaml");
                let (bytes, source) = (workshop.downloads.fetch(&address).await?, address.clone());
                let index = tokio::task::spawn_blocking(move || read_document::<Index>(&bytes, &source));
                let index = index.await.map_err(Error::internal)??;
                let listed = index.find(name, version).map_err(|error| error.about(url))?;
                let file =
                    Url::parse(&address).and_then(|base| base.join(listed.urls.first().map_or("", String::as_str)));
                let file =
                    file.map_err(|error| Error::bad_input(format!("Its index is faulty: {error}.")).about(url))?;
                let checksum = listed.digest.as_deref().filter(|_| file.scheme() != "oci");
                let checksum = sha256.as_deref().or(checksum.map(|digest| digest.trim_start_matches("sha256:")));
                from_address(workshop, file.as_str(), checksum, Some(&listed.version)).await
            }
        }
    }
}

async fn from_address(
    workshop: &Workshop,
    url: &str,
    checksum: Option<&str>,
    version: Option<&str>,
) -> Result<PathBuf> {
    if url.starts_with("oci://") {
        // A registry names each part by its checksum, and Helm verifies those.
        let folder = tempfile::tempdir().map_err(|error| unwritable(&std::env::temp_dir(), error))?;
        workshop.helm().await?.pull(url, version, folder.path()).await?;
        let pulled = folder.path().read_dir().ok().and_then(|mut files| files.next()?.ok());
        let bytes = read_file(&pulled.ok_or_else(|| Error::internal("Helm left no chart."))?.path())?;
        return check_sum(&bytes, checksum, url).and_then(|()| workshop.downloads.keep(&bytes));
    }
    let checksum = checksum.ok_or_else(|| {
        Error::new(ErrorCode::Download, "No checksum is published for it.").about(url).remedy("Give one as `sha256`.")
    })?;
    Ok(workshop.downloads.verified(url, checksum).await?.0)
}

pub fn is_same_version(one: &str, other: &str) -> bool {
    one.trim_start_matches('v') == other.trim_start_matches('v')
}

impl Index {
    /// With no `version`, the newest that is no pre-release.
    fn find(&self, name: &str, version: Option<&str>) -> Result<&Listed> {
        let all = self.entries.get(name).ok_or_else(|| {
            let nearest = nearest(name, self.entries.keys().map(String::as_str)).unwrap_or_default();
            Error::bad_input(format!("It has no chart named `{name}`.")).remedy(format!("Did you mean `{nearest}`?"))
        })?;
        let numbers = |listed: &&Listed| -> Option<Vec<u64>> {
            listed.version.trim_start_matches('v').split('+').next()?.split('.').map(|part| part.parse().ok()).collect()
        };
        let newest = all.iter().filter(|listed| numbers(listed).is_some()).max_by_key(numbers);
        let found =
            version.map_or(newest, |version| all.iter().find(|listed| is_same_version(&listed.version, version)));
        found.ok_or_else(|| {
            let example = newest.or(all.first()).map_or("", |listed| &listed.version);
            Error::bad_input(format!("It has no version {} of {name}.", version.unwrap_or("but pre-releases")))
                .remedy(format!("Give an exact `version`, such as {example}."))
        })
    }
}
