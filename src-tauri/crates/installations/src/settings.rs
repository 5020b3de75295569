//! What an installation should be. Nothing here is secret: the cluster keeps it in the open.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use slipway_model::{Error, Result};
use ts_rs::TS;
use url::Url;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct InstallationSettings {
    /// The image's tag or digest.
    pub version: String,
    /// Without a tag.
    pub image: String,
    /// The name of an `InstallationSize`.
    pub size: String,
    pub domain: String,
    pub ingress_class: String,
    /// A cert-manager ClusterIssuer that is to make the domain's certificate.
    pub issuer: Option<String>,
    /// The Secret, in the installation's namespace, that has the domain's certificate.
    pub tls_secret: Option<String>,
    /// Giving a licence sets it. Clearing it removes the licence.
    pub licensed: bool,
    pub environment: BTreeMap<String, String>,
    /// The variables whose values are secrets. Giving a value adds its name.
    pub secret_environment: BTreeSet<String>,
    /// Its kind cannot change.
    pub database: InstallationDatabase,
    /// Its kind cannot change.
    pub file_store: InstallationFileStore,
    pub network_policies: bool,
    /// The percentage of API requests that should succeed, such as 99.5. It needs Sloth.
    pub slo: Option<f64>,
    /// The resolver's option of that name, 0 to 15.
    pub ndots: u8,
    /// Where backups of the database go.
    pub backups: Option<S3Bucket>,
    pub helpers: InstallationHelpers,
}

impl Default for InstallationSettings {
    fn default() -> Self {
        Self {
            version: "11.7.3".into(),
            image: "mattermost/mattermost-enterprise-edition".into(),
            size: "100users".into(),
            domain: String::new(),
            ingress_class: "traefik".into(),
            issuer: None,
            tls_secret: None,
            licensed: false,
            environment: BTreeMap::new(),
            secret_environment: BTreeSet::new(),
            database: InstallationDatabase::Postgres,
            file_store: InstallationFileStore::Volume { storage: "10Gi".into(), shared: false },
            network_policies: true,
            slo: None,
            ndots: 5,
            backups: None,
            helpers: InstallationHelpers::default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum InstallationDatabase {
    /// One that exists. Its URL is among the secrets.
    Postgres,
    /// Made in the cluster by the MySQL operator, for Mattermost 10 and older. `storage` is such as `10Gi`.
    MysqlOperator { storage: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum InstallationFileStore {
    /// A claim on the default storage class. A size with several pods needs it `shared` (ReadWriteMany).
    Volume { storage: String, shared: bool },
    /// Its keys are among the secrets.
    S3 { bucket: S3Bucket },
    /// Made in the cluster by the MinIO operator.
    MinioOperator { storage: String },
}

/// A bucket that exists, in any S3-compatible store.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct S3Bucket {
    /// Such as `https://s3.eu-west-1.amazonaws.com`.
    pub endpoint: String,
    pub name: String,
    /// It may be empty, as may `prefix`.
    pub region: String,
    /// A folder in the bucket, with no slash at either end.
    pub prefix: String,
}

/// What Slipway runs beside Mattermost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct InstallationHelpers {
    /// It dumps and restores, and must be no older than the database.
    pub postgres_image: String,
    /// It moves dumps to and from the bucket.
    pub rclone_image: String,
    /// It answers 410 during hibernation.
    pub nginx_image: String,
    /// How long a Job that has ended stays, with its pod's log. Null: until it is deleted.
    pub keep_jobs_seconds: Option<u32>,
}

impl Default for InstallationHelpers {
    fn default() -> Self {
        Self {
            postgres_image: "postgres:18-alpine".into(),
            rclone_image: "rclone/rclone:1".into(),
            nginx_image: "nginx:stable-alpine".into(),
            keep_jobs_seconds: Some(3600),
        }
    }
}

impl S3Bucket {
    /// From `https://HOST/BUCKET[/PREFIX][?region=REGION]`.
    pub fn from_url(text: &str) -> Result<Self> {
        let is_plain = |url: &Url| {
            let has_only_region = url.query_pairs().all(|(key, _)| key == "region");
            matches!(url.scheme(), "http" | "https") && !url.authority().contains('@') && has_only_region
        };
        // It is not quoted, as it may hold keys.
        let url = Url::parse(text).ok().filter(|url| is_plain(url) && url.path() != "/").ok_or_else(|| {
            Error::bad_input("That is not the address of a bucket.")
                .remedy("Write it as https://HOST/BUCKET, and if need be add /PREFIX and ?region=REGION.")
        })?;
        let path = url.path().trim_matches('/');
        let (name, prefix) = path.split_once('/').unwrap_or((path, ""));
        let region = url.query_pairs().next().map(|(_, region)| region.into_owned()).unwrap_or_default();
        Ok(Self { endpoint: url.origin().ascii_serialization(), name: name.into(), region, prefix: prefix.into() })
    }

    /// Such as `s3://bucket/key`.
    pub fn address_of(&self, key: &str) -> String {
        format!("s3://{}/{key}", self.name)
    }
}
