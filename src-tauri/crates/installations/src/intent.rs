//! Works out the record and the Secrets that a task asks for, from those that there are.

use serde_json::{Value, json};
use slipway_model::{Error, Result, Secret};

use crate::{
    InstallationDatabase, InstallationFileStore, InstallationSecrets, SecretSource,
    compare::{is_current, namesake},
    render::{BACKUP_STORE, DATABASE, ENVIRONMENT, FILE_STORE},
    secrets::{self, Contents, contents_of, encoded},
    site::{Names, Record, SECRET, name_of, sha256},
};

/// Adds to the settings what giving these secrets implies.
pub(crate) fn imply(record: &mut Record, given: &InstallationSecrets) {
    record.settings.licensed |= given.licence.is_some();
    record.settings.secret_environment.extend(given.environment.keys().cloned());
}

/// The Secrets that the record needs: as given, or else as among the `live` objects. The record gets its licence's name.
pub(crate) fn secrets(
    names: &Names,
    record: &mut Record,
    given: &InstallationSecrets,
    live: &[Value],
) -> Result<Vec<Value>> {
    let kept = |name: &str| {
        let found = live.iter().find(|each| each["kind"] == "Secret" && name_of(each) == name);
        found.map(contents_of).filter(|contents| !contents.is_empty())
    };
    let settings = record.settings.clone();
    let old_licence = record.licence.take().unwrap_or_default();
    let licence = |text: &Secret| Ok(Contents::from([("license".into(), text.clone())]));
    type Slot<'a> = (&'a str, &'a str, &'a str, bool, &'a Option<SecretSource>, fn(&Secret) -> Result<Contents>);
    let is_in_s3 = matches!(settings.file_store, InstallationFileStore::S3 { .. });
    let is_postgres = settings.database == InstallationDatabase::Postgres;
    let slots: [Slot; 4] = [
        ("licence", "a licence", &old_licence, settings.licensed, &given.licence, licence),
        ("databaseUrl", "the database's URL", DATABASE, is_postgres, &given.database_url, secrets::database),
        (
            "fileStoreKeys",
            "the keys of the files' bucket",
            FILE_STORE,
            is_in_s3,
            &given.file_store_keys,
            secrets::s3_keys,
        ),
        (
            "backupKeys",
            "the keys of the backups' bucket",
            BACKUP_STORE,
            settings.backups.is_some(),
            &given.backup_keys,
            secrets::s3_keys,
        ),
    ];
    let (mut wanted, mut problems) = (Vec::new(), Vec::new());
    for (key, what, name, is_needed, source, parse) in slots {
        let contents = match source {
            Some(source) if is_needed => source.read().and_then(|text| parse(&text)),
            Some(_) => Err(Error::bad_input(format!("The settings have no use for {what}.")).remedy("Leave that out.")),
            None if is_needed => kept(name).ok_or_else(|| missing(what)),
            None => continue,
        };
        match contents {
            Ok(contents) if key == "licence" => {
                let text = contents.values().next().map(Secret::expose).unwrap_or_default();
                let name = format!("{}-{}-license", names.namespace, &sha256(text)[..6]);
                record.licence = Some(name.clone());
                wanted.push((name, contents));
            }
            Ok(contents) => wanted.push((name.to_owned(), contents)),
            Err(problem) => problems.push(problem.about(key)),
        }
    }
    let (before, mut variables) = (kept(ENVIRONMENT).unwrap_or_default(), Contents::new());
    for name in &settings.secret_environment {
        let old = || before.get(name).cloned().ok_or_else(|| missing("this variable's value"));
        match given.environment.get(name).map_or_else(old, SecretSource::read) {
            Ok(value) => drop(variables.insert(name.clone(), value)),
            Err(problem) => problems.push(problem.about(format!("environment.{name}"))),
        }
    }
    wanted.extend((!variables.is_empty()).then(|| (ENVIRONMENT.to_owned(), variables)));
    Error::all(problems)?;
    let object = |(name, contents): &(String, Contents)| {
        names.object(SECRET, name, "secret", json!({"data": encoded(contents)}))
    };
    Ok(wanted.iter().map(object).collect())
}

fn missing(what: &str) -> Error {
    Error::bad_input(format!("The installation needs {what}.")).remedy("Give that from a file or a saved credential.")
}

/// Whether the server's pods hold a secret that is about to be replaced under the same name.
pub(crate) fn outdates_pods(wanted: &[Value], live: &[Value]) -> bool {
    let mut read_by_pods = wanted.iter().filter(|secret| name_of(secret) != BACKUP_STORE);
    read_by_pods.any(|secret| namesake(secret, live).is_some_and(|old| !is_current(secret, old)))
}
