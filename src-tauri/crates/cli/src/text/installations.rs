//! Mattermost installations, their backups, and the clusters that have room for one.

use console::style;
use slipway_installations::*;
use slipway_model::shell_word;

use super::{count, indent, plain, table, time, took, warning, word};

const DATE: &str = "%Y-%m-%d %H:%M";

pub fn installations(cluster: &str, found: &Installations) -> String {
    let row = |each: &Installation| {
        let InstallationSettings { version, size, domain, .. } = each.settings.clone();
        let drift = if each.drift.is_empty() { String::new() } else { count(each.drift.len(), "difference") };
        vec![each.name.clone(), word(&each.state), pods(each), version, size, domain, drift]
    };
    let cluster = plain(&shell_word(cluster));
    let listed = match (found.installations.is_empty(), found.operator) {
        (false, _) => {
            table(&["NAME", "STATE", "PODS", "VERSION", "SIZE", "DOMAIN", "DRIFT"], found.installations.iter().map(row))
        }
        (true, true) => {
            format!("There are no installations. Make one with `slipway installation create {cluster} NAME`.\n")
        }
        (true, false) => {
            format!("There are no installations, and no operator: `slipway addon add {cluster} mattermost-operator`.\n")
        }
    };
    listed + &found.problems.iter().map(warning).collect::<String>()
}

fn pods(installation: &Installation) -> String {
    format!("{}/{}", installation.pods_ready, installation.pods_wanted)
}

fn bucket(bucket: &S3Bucket) -> String {
    format!("{} at {}", bucket.address_of(&bucket.prefix), bucket.endpoint)
}

pub fn installation(found: &Installation) -> String {
    let settings = &found.settings;
    let yes = |holds: bool| if holds { "yes" } else { "no" }.to_owned();
    let database = match &settings.database {
        InstallationDatabase::Postgres => "PostgreSQL".into(),
        InstallationDatabase::MysqlOperator { storage } => format!("MySQL in the cluster, {storage}"),
    };
    let files = match &settings.file_store {
        InstallationFileStore::Volume { storage, shared: true } => format!("a shared volume, {storage}"),
        InstallationFileStore::Volume { storage, .. } => format!("a volume, {storage}"),
        InstallationFileStore::S3 { bucket: place } => bucket(place),
        InstallationFileStore::MinioOperator { storage } => format!("MinIO in the cluster, {storage}"),
    };
    let facts = [
        ("Address", format!("https://{} through {}", settings.domain, settings.ingress_class)),
        ("Namespace", found.namespace.clone()),
        ("Ready", yes(found.ready)),
        ("Stable", yes(found.stable)),
        ("Pods", pods(found)),
        ("Image", settings.image.clone()),
        ("Version", settings.version.clone()),
        ("Running", found.running_version.clone().unwrap_or_default()),
        ("Size", settings.size.clone()),
        ("Licence", yes(settings.licensed)),
        ("Database", database),
        ("Files", files),
        ("Backups", settings.backups.as_ref().map(bucket).unwrap_or_default()),
        ("Network policies", yes(settings.network_policies)),
        ("Objective", settings.slo.map(|share| format!("{share}%")).unwrap_or_default()),
        ("Created", time(found.created_at, DATE)),
    ];
    let variables = settings.environment.iter().map(|(name, value)| vec![name.clone(), value.clone()]);
    let secret = settings.secret_environment.iter().map(|name| vec![name.clone(), "(secret)".into()]);
    let rows = facts.into_iter().map(|(topic, value)| vec![topic.into(), value]).chain(variables).chain(secret);
    let reason = found.reason.as_ref().map(|reason| format!(": {}", plain(reason))).unwrap_or_default();
    let head =
        format!("{} is {}{reason}\n{}", style(&found.name).bold(), word(&found.state), indent(&table(&[], rows), 2));
    if found.drift.is_empty() {
        return head;
    }
    let rows = found.drift.iter().map(|each| vec![each.what.clone(), each.wanted.clone(), each.actual.clone()]);
    let heading = style("It has drifted. `slipway installation update` puts this back:").yellow();
    format!("{head}\n{heading}\n{}", indent(&table(&["WHAT", "WANTED", "ACTUAL"], rows), 2))
}

pub fn installation_backups(backups: &[InstallationBackup]) -> String {
    let row = |each: &InstallationBackup| {
        let size = each.bytes.map(|bytes| format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))).unwrap_or_default();
        let took = each.finished_at.map(|end| took(Some(each.started_at), Some(end))).unwrap_or_default();
        let place = each.reason.clone().unwrap_or_else(|| each.bucket.address_of(&each.key));
        vec![each.id.clone(), word(&each.state), time(each.started_at, DATE), took, size, each.version.clone(), place]
    };
    table(&["ID", "STATE", "STARTED", "TOOK", "SIZE", "VERSION", "OBJECT OR REASON"], backups.iter().map(row))
}

pub fn installation_places(size: &str, places: &[InstallationPlace]) -> String {
    let row = |each: &InstallationPlace| {
        let free = each.free.map(|free| {
            let gibibytes = free.memory_bytes as f64 / f64::from(1 << 30);
            [format!("{:.1}", free.cpu_millis as f64 / 1000.0), format!("{gibibytes:.1} GiB"), free.pods.to_string()]
        });
        let verdict = each.problem.as_ref().map_or("It fits.".into(), |problem| problem.cause.clone());
        [each.cluster.clone()].into_iter().chain(free.unwrap_or_default()).chain([verdict]).collect()
    };
    let advice = match places.first().filter(|best| best.fits) {
        Some(best) => format!("{} has the most room for the size {size}.", plain(&best.cluster)),
        None if places.is_empty() => return "There are no clusters.".into(),
        None => format!("No cluster can take the size {size}."),
    };
    format!(
        "{}\n{advice}",
        table(&["CLUSTER", "FREE CORES", "FREE MEMORY", "FREE PODS", "VERDICT"], places.iter().map(row))
    )
}
