//! The Mattermost resource that follows from a record.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use slipway_cluster::labels::ZONE;
use slipway_model::Result;
use url::{Position, Url};

use crate::{
    InstallationDatabase, InstallationFileStore, InstallationSettings,
    site::{MATTERMOST, Names, Record, literal},
    sizes::Size,
};

// The names of the Secrets.
pub(crate) const DATABASE: &str = "database";
pub(crate) const FILE_STORE: &str = "file-store";
pub(crate) const ENVIRONMENT: &str = "environment";
pub(crate) const BACKUP_STORE: &str = "backup-store";
/// The one that cert-manager fills, unless the settings name another.
pub(crate) const CERTIFICATE: &str = "certificate";

const HOST: &str = "kubernetes.io/hostname";
/// The group that Mattermost's image runs as.
const GROUP: u32 = 2000;

pub(crate) fn mattermost(names: &Names, record: &Record) -> Result<Value> {
    let settings = &record.settings;
    let size = Size::named(&settings.size)?;
    let mut spec = json!({
        "image": settings.image,
        "version": settings.version,
        "replicas": if record.hibernating { 0 } else { size.pods },
        "mattermostEnv": environment(settings),
        "ingress": {"enabled": !record.hibernating, "host": settings.domain, "ingressClass": settings.ingress_class},
        "database": database(&settings.database, size),
        "fileStore": file_store(&settings.file_store),
        "scheduling": {"resources": size.resources(), "affinity": {"podAntiAffinity": near(names, &[HOST, ZONE])}},
        "dnsConfig": {"options": [{"name": "ndots", "value": settings.ndots.to_string()}]},
        "podTemplate": {"extraAnnotations": {"slipway.dev/restarts": record.restarts.to_string()}},
    });
    if let Some(licence) = &record.licence {
        spec["licenseSecret"] = json!(licence);
    }
    if let Some(secret) = tls_secret(settings) {
        spec["ingress"]["tlsSecret"] = secret.into();
    }
    if let Some(annotations) = ingress_annotations(settings) {
        spec["ingress"]["annotations"] = annotations;
    }
    if let InstallationFileStore::Volume { shared, .. } = settings.file_store {
        spec["podTemplate"]["securityContext"] = json!({"fsGroup": GROUP, "fsGroupChangePolicy": "OnRootMismatch"});
        // Only one node can mount the volume, and Jobs are copies of the pod: all must go where it is.
        if !shared {
            spec["scheduling"]["affinity"] = json!({"podAffinity": near(names, &[HOST])});
            spec["deploymentTemplate"] = json!({"deploymentStrategyType": "Recreate"});
        }
    }
    Ok(names.object(MATTERMOST, &names.namespace, "server", json!({"spec": spec})))
}

pub(crate) fn tls_secret(settings: &InstallationSettings) -> Option<&str> {
    settings.tls_secret.as_deref().or(settings.issuer.as_ref().map(|_| CERTIFICATE))
}

pub(crate) fn ingress_annotations(settings: &InstallationSettings) -> Option<Value> {
    settings.issuer.as_ref().map(|issuer| json!({"cert-manager.io/cluster-issuer": issuer}))
}

/// Preferred only, so that a cluster with one node or no zones still takes every pod.
fn near(names: &Names, topologies: &[&str]) -> Value {
    let selector = json!({"matchLabels": names.server_labels()});
    let term = |key| json!({"weight": 100, "podAffinityTerm": {"topologyKey": key, "labelSelector": selector}});
    json!({"preferredDuringSchedulingIgnoredDuringExecution": topologies.iter().map(term).collect::<Value>()})
}

fn environment(settings: &InstallationSettings) -> Value {
    // mmctl reaches the server through the local mode's socket.
    let mut plain = vec![("MM_SERVICESETTINGS_ENABLELOCALMODE", "true")];
    if let InstallationFileStore::S3 { bucket } = &settings.file_store {
        let is_secure = Url::parse(&bucket.endpoint).is_ok_and(|url| url.scheme() == "https");
        let of_store = [
            ("MM_FILESETTINGS_AMAZONS3SSL", if is_secure { "true" } else { "false" }),
            ("MM_FILESETTINGS_AMAZONS3REGION", bucket.region.as_str()),
            ("MM_FILESETTINGS_AMAZONS3PATHPREFIX", bucket.prefix.as_str()),
        ];
        plain.extend(of_store.into_iter().filter(|(_, value)| !value.is_empty()));
    }
    plain.extend(settings.environment.iter().map(|(name, value)| (name.as_str(), value.as_str())));
    let mut all: BTreeMap<&str, Value> =
        plain.into_iter().map(|(name, value)| (name, json!({"name": name, "value": literal(value)}))).collect();
    for name in &settings.secret_environment {
        all.insert(name, json!({"name": name, "valueFrom": {"secretKeyRef": {"name": ENVIRONMENT, "key": name}}}));
    }
    all.into_values().collect()
}

fn database(database: &InstallationDatabase, size: Size) -> Value {
    match database {
        InstallationDatabase::Postgres => json!({"external": {"secret": DATABASE}}),
        InstallationDatabase::MysqlOperator { storage } => {
            json!({"operatorManaged": {"type": "mysql", "storageSize": storage, "replicas": size.pods}})
        }
    }
}

fn file_store(store: &InstallationFileStore) -> Value {
    match store {
        InstallationFileStore::Volume { storage, shared } => {
            let mode = if *shared { "ReadWriteMany" } else { "ReadWriteOnce" };
            json!({"local": {"enabled": true, "storageSize": storage, "accessModes": [mode]}})
        }
        InstallationFileStore::S3 { bucket } => {
            let host =
                Url::parse(&bucket.endpoint).map(|url| url[Position::BeforeHost..Position::AfterPort].to_owned());
            json!({"external": {"url": host.unwrap_or_default(), "bucket": bucket.name, "secret": FILE_STORE}})
        }
        // MinIO cannot go from one server to several, so the count does not follow the size.
        InstallationFileStore::MinioOperator { storage } => {
            json!({"operatorManaged": {"storageSize": storage, "replicas": 1}})
        }
    }
}
