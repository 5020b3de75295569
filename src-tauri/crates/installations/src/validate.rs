//! What is wrong with a name or with settings, as far as that can be told without a cluster.

use slipway_model::{
    Error, Result,
    profile::{is_domain, is_name},
};
use url::Url;

use crate::{InstallationDatabase, InstallationFileStore, InstallationSettings, S3Bucket, sizes::Size};

/// The operators append to it, and what they make must fit in 63 characters.
const LONGEST_NAME: usize = 32;
const LAST_RELEASE_WITH_MYSQL: u32 = 10;
const SECRET_ENDINGS: [&str; 7] =
    ["PASSWORD", "SECRET", "SECRETACCESSKEY", "SALT", "DATASOURCE", "REPLICAS", "MM_CONFIG"];

fn bad(key: &str, cause: impl Into<String>, remedy: &str) -> Error {
    Error::bad_input(cause).about(key).remedy(remedy)
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    if is_name(name) && name.len() <= LONGEST_NAME {
        return Ok(());
    }
    let remedy = format!("Use up to {LONGEST_NAME} small letters, digits and hyphens, with no hyphen at either end.");
    Err(bad("name", format!("`{name}` cannot name an installation."), &remedy))
}

/// Each one's subject is `name`, or a key's path.
pub fn problems(name: &str, settings: &InstallationSettings) -> Vec<Error> {
    let InstallationSettings { version, image, domain, helpers, .. } = settings;
    let size = Size::named(&settings.size);
    let has_several_pods = size.as_ref().is_ok_and(|size| size.pods > 1);
    let mut found: Vec<Error> = check_name(name).err().into_iter().chain(size.err()).collect();
    let mut need = |holds: bool, key: &str, cause: String, remedy: &str| {
        found.extend((!holds).then(|| bad(key, cause, remedy)));
    };
    need(is_version(version), "version", format!("`{version}` is no tag or digest."), "Give one such as `11.7.3`.");
    let is_bare = is_image(image) && !image.rsplit('/').next().unwrap_or_default().contains([':', '@']);
    need(is_bare, "image", format!("`{image}` is no image without a tag."), "The tag is the version.");
    let is_host = is_domain(domain) && domain.parse::<std::net::IpAddr>().is_err();
    let cause = if domain.is_empty() { "There is no domain.".into() } else { format!("`{domain}` is no domain name.") };
    need(is_host, "domain", cause, "Give one in small letters, such as `chat.example.com`.");
    let class = Some(settings.ingress_class.clone());
    for (key, name) in [("ingressClass", &class), ("issuer", &settings.issuer), ("tlsSecret", &settings.tls_secret)] {
        let Some(name) = name else { continue };
        need(
            is_domain(name),
            key,
            format!("`{name}` cannot name an object."),
            "Use small letters, digits and hyphens.",
        );
    }
    let images =
        [("postgres", &helpers.postgres_image), ("rclone", &helpers.rclone_image), ("nginx", &helpers.nginx_image)];
    for (key, image) in images {
        need(is_image(image), &format!("helpers.{key}Image"), format!("`{image}` is no image."), "Give NAME:TAG.");
    }
    let is_short = helpers.keep_jobs_seconds.is_none_or(|seconds| i32::try_from(seconds).is_ok());
    need(is_short, "helpers.keepJobsSeconds", "That is longer than Kubernetes takes.".into(), "Keep them for ever.");
    need(settings.ndots <= 15, "ndots", format!("{} is more than a resolver takes.", settings.ndots), "Give 0 to 15.");
    let is_share = settings.slo.is_none_or(|share| share > 0.0 && share < 100.0);
    need(is_share, "slo", "An objective is above 0 and below 100.".into(), "Give a percentage, such as 99.5.");
    for name in settings.environment.keys().chain(&settings.secret_environment) {
        let cause = format!("`{name}` cannot name a variable.");
        need(is_variable(name), "environment", cause, "Use letters, digits and underscores, and no digit first.");
    }
    for name in settings.environment.keys() {
        let is_secret =
            settings.secret_environment.contains(name) || SECRET_ENDINGS.iter().any(|end| name.ends_with(end));
        let cause = format!("`{name}` is a secret, and settings are kept in the open.");
        need(!is_secret, "environment", cause, "Give it as a secret variable only.");
    }
    if let InstallationDatabase::MysqlOperator { .. } = settings.database {
        let is_old = release(version).is_none_or(|(major, _)| major <= LAST_RELEASE_WITH_MYSQL);
        need(is_old, "database", format!("Mattermost {version} does not run on MySQL."), "Use PostgreSQL.");
        let cause = "Only PostgreSQL is backed up.".into();
        need(settings.backups.is_none(), "backups", cause, "Use PostgreSQL, or the MySQL operator's own backups.");
    }
    if let InstallationFileStore::Volume { shared, .. } = settings.file_store {
        let cause = format!("The size {} has several pods, which cannot share this volume.", settings.size);
        need(shared || !has_several_pods, "fileStore.shared", cause, "Keep the files in S3, or on a shared volume.");
    }
    for (key, storage) in storages(settings) {
        need(mebibytes(storage).is_some(), key, format!("`{storage}` is no amount."), "Give one such as `10Gi`.");
    }
    if let InstallationFileStore::S3 { bucket } = &settings.file_store {
        found.extend(bucket_problems("fileStore.bucket", bucket));
    }
    found.extend(settings.backups.iter().flat_map(|bucket| bucket_problems("backups", bucket)));
    found
}

/// What an update cannot do, because data would be left behind or the volume would refuse it.
pub(crate) fn forbidden_changes(before: &InstallationSettings, after: &InstallationSettings) -> Vec<Error> {
    use std::mem::discriminant;
    let is_shared = |store: &InstallationFileStore| matches!(store, InstallationFileStore::Volume { shared: true, .. });
    let fixed = |key| bad(key, "Its kind cannot change, as its data would not follow.", "Make a new installation.");
    let mut found = Vec::new();
    if discriminant(&before.database) != discriminant(&after.database) {
        found.push(fixed("database"));
    }
    if discriminant(&before.file_store) != discriminant(&after.file_store)
        || is_shared(&before.file_store) != is_shared(&after.file_store)
    {
        found.push(fixed("fileStore"));
    }
    for (key, old) in storages(before) {
        // The operator would stop at a change to a bound claim, and heed no later setting either.
        if storages(after).iter().any(|(same, new)| *same == key && mebibytes(new) != mebibytes(old)) {
            found.push(bad(key, format!("The operator cannot resize its volume of {old}."), "Keep that size."));
        }
    }
    found
}

fn storages(settings: &InstallationSettings) -> Vec<(&'static str, &str)> {
    let mut all = Vec::new();
    if let InstallationDatabase::MysqlOperator { storage } = &settings.database {
        all.push(("database.storage", storage.as_str()));
    }
    if let InstallationFileStore::Volume { storage, .. } | InstallationFileStore::MinioOperator { storage } =
        &settings.file_store
    {
        all.push(("fileStore.storage", storage.as_str()));
    }
    all
}

fn mebibytes(amount: &str) -> Option<u64> {
    let (number, shift) = [("Mi", 0), ("Gi", 10), ("Ti", 20)]
        .into_iter()
        .find_map(|(unit, shift)| Some((amount.strip_suffix(unit)?, shift)))?;
    number.parse::<u32>().ok().filter(|number| *number > 0).map(|number| u64::from(number) << shift)
}

fn bucket_problems(key: &str, bucket: &S3Bucket) -> Vec<Error> {
    let is_endpoint = Url::parse(&bucket.endpoint).is_ok_and(|url| {
        // With no user, path or query, the URL is its origin.
        matches!(url.scheme(), "http" | "https") && url.as_str() == url.origin().ascii_serialization() + "/"
    });
    let checks = [
        // It is not quoted, as it may hold a password.
        (
            is_endpoint,
            "endpoint",
            "That is not the address of an S3 server alone.",
            "Give one such as `https://s3.example.com`.",
        ),
        (
            !bucket.name.is_empty() && is_word(&bucket.name, "-._"),
            "name",
            "That cannot name a bucket.",
            "Give its name alone.",
        ),
        (
            is_word(&bucket.region, "-_"),
            "region",
            "That cannot name a region.",
            "Give one such as `eu-west-1`, or none.",
        ),
        (bucket.prefix.is_empty() || is_key(&bucket.prefix), "prefix", "That cannot name a folder.", KEY_RULE),
    ];
    let failed = checks.into_iter().filter(|(holds, ..)| !holds);
    failed.map(|(_, part, cause, remedy)| bad(&format!("{key}.{part}"), cause, remedy)).collect()
}

pub(crate) const KEY_RULE: &str = "Use letters, digits and `-._`, with single slashes between the parts.";

pub(crate) fn is_key(text: &str) -> bool {
    text.split('/').all(|part| !matches!(part, "" | "." | "..") && is_word(part, "-._"))
}

fn is_word(text: &str, also: &str) -> bool {
    text.chars().all(|letter| letter.is_ascii_alphanumeric() || also.contains(letter))
}

fn is_variable(text: &str) -> bool {
    is_word(text, "_") && text.starts_with(|first: char| !first.is_ascii_digit())
}

fn is_image(text: &str) -> bool {
    is_word(text, "-._/:@") && text.starts_with(|first: char| first.is_ascii_alphanumeric())
}

fn is_version(text: &str) -> bool {
    let is_tag = |tag: &str| tag.len() <= 128 && is_word(tag, "-._") && tag.starts_with(char::is_alphanumeric);
    let is_digest =
        |digest: &str| digest.strip_prefix("sha256:").is_some_and(|hash| hash.len() == 64 && hex::decode(hash).is_ok());
    text.split_once('@').map_or(is_tag(text) || is_digest(text), |(tag, digest)| is_tag(tag) && is_digest(digest))
}

/// The major and minor numbers, if the tag has them.
fn release(version: &str) -> Option<(u32, u32)> {
    let mut numbers = version.trim_start_matches("release-").split(['.', '-', '@']).map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next().and_then(Result::ok).unwrap_or(0)))
}

/// Mattermost migrates its database forwards only.
pub(crate) fn downgrade_warning(of_data: &str, of_server: &str) -> Option<Error> {
    (release(of_server)? < release(of_data)?).then(|| {
        let cause = format!("The data is that of Mattermost {of_data}, which {of_server} may be unable to use.");
        bad("version", cause, "Keep to the newer release, or restore a backup that the older one made.")
    })
}
