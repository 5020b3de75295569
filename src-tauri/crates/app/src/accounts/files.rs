//! From a file, pasted text and typed fields to credentials that a provider takes. Nothing is dialled or run.

use std::{io::Read, sync::Arc};

use slipway_clouds::{Cloud, Entry, Fields, MAX_FILE_BYTES, Provider, Source, provider};
use slipway_model::*;
use slipway_ssh::Environment;
use tokio::task::spawn_blocking;

use crate::App;

/// Trying an entry loads the system's roots, and a file may have hundreds.
const MOST_TRIED: usize = 24;

pub(super) struct Accepted {
    pub fields: Fields,
    pub endpoint: Option<String>,
    pub cloud: Arc<dyn Cloud>,
}

/// For a pipe, which can be read only once.
pub fn read_account_text(input: impl Read) -> Result<Secret> {
    Source::read_text(input)
}

/// The position among a file's entries of the `wanted` one, or else of the one that `account` would take by itself.
pub fn choose_entry(entries: &[&str], wanted: Option<&str>, account: &str) -> Result<usize> {
    let named = |name: &str| {
        let exact = entries.iter().position(|entry| *entry == name);
        exact.or_else(|| entries.iter().position(|entry| entry.to_lowercase() == name.to_lowercase()))
    };
    let chosen = match wanted {
        Some(wanted) => named(wanted),
        None => named(account.trim()).or((entries.len() == 1).then_some(0)).or_else(|| named("default")),
    };
    chosen.ok_or_else(|| {
        let cause = match wanted {
            Some(wanted) => format!("The file has no account named `{wanted}`."),
            None => format!("The file has {} accounts.", entries.len()),
        };
        let known: Vec<_> = entries.iter().map(|entry| shell_word(entry)).collect();
        Error::bad_input(cause).remedy(format!("Choose from {}.", known.join(", ")))
    })
}

impl App {
    pub async fn account_files(&self, provider_id: String) -> Result<Vec<String>> {
        let provider = provider(&provider_id)?;
        let usual = self.shared.environment.home.iter().flat_map(|home| provider.usual_files(home));
        Ok(usual.filter(|path| path.is_file()).filter_map(|path| path.into_os_string().into_string().ok()).collect())
    }

    pub async fn read_accounts(&self, provider_id: String, file: AccountFile) -> Result<Vec<AccountEntry>> {
        let (provider, environment) = (provider(&provider_id)?, self.shared.environment.clone());
        let describe = move |(position, Entry { name, fields, runs }): (usize, Entry)| {
            let missing = fields.as_ref().map(|fields| missing(provider, fields, position < MOST_TRIED));
            let missing = missing.unwrap_or_default();
            AccountEntry { name, problem: fields.err(), runs: runs.as_deref().map(shown), missing }
        };
        let read = move || Ok(read(provider, file, &environment)?.into_iter().enumerate().map(describe).collect());
        spawn_blocking(read).await.map_err(Error::internal)?
    }

    pub(super) async fn accept(
        &self,
        provider: &'static dyn Provider,
        name: &str,
        new: NewAccount,
    ) -> Result<Accepted> {
        let (name, environment) = (name.to_owned(), self.shared.environment.clone());
        spawn_blocking(move || accept(provider, &name, new, &environment)).await.map_err(Error::internal)?
    }
}

fn accept(provider: &dyn Provider, name: &str, new: NewAccount, environment: &Environment) -> Result<Accepted> {
    let endpoint = new.endpoint.as_deref().map(str::trim).filter(|text| !text.is_empty());
    endpoint.map(slipway_clouds::endpoint).transpose().map_err(|error| error.about("endpoint"))?;
    let mut fields = match new.file {
        Some(file) => {
            let mut entries = read(provider, file, environment)?;
            let names: Vec<_> = entries.iter().map(|entry| entry.name.as_str()).collect();
            let chosen = choose_entry(&names, new.entry.as_deref(), name)?;
            approved_fields(entries.swap_remove(chosen), new.approved.as_deref())?
        }
        None => Fields::default(),
    };
    let info = provider.info();
    for (key, value) in new.fields.iter().filter(|(_, value)| !value.expose().trim().is_empty()) {
        info.field(key)?;
        check_size(value.expose().len()).map_err(|error| error.about(key))?;
        fields = fields.with(key, value.expose());
    }
    let cloud = slipway_clouds::connect(provider, &fields, endpoint)?;
    Ok(Accepted { fields, endpoint: endpoint.map(Into::into), cloud })
}

/// Some fields are needed only beside others, as a password is beside a user's name. Only trying tells those.
fn missing(provider: &dyn Provider, fields: &Fields, should_try: bool) -> Vec<String> {
    let absent: Vec<_> = provider.info().fields.into_iter().filter(|field| fields.get(field.key).is_none()).collect();
    let mut missing: Vec<_> = absent.iter().filter(|field| field.required).map(|field| field.key).collect();
    while should_try
        && let filled = missing.iter().fold(fields.clone(), |fields, key| fields.with(key, "given"))
        && let Err(Error { subject: Some(subject), .. }) = provider.connect(&filled, None)
        && let Some(field) = absent.iter().find(|field| field.key == subject && !missing.contains(&field.key))
    {
        missing.push(field.key);
    }
    missing.into_iter().map(Into::into).collect()
}

/// The file is read again after its command was shown, and may have changed in between.
fn approved_fields(Entry { name, fields, runs }: Entry, approved: Option<&str>) -> Result<Fields> {
    let fields = fields.map_err(|error| Error { subject: error.subject.or(Some(name.clone())), ..error })?;
    let refusal = match (runs.as_deref().map(shown), approved) {
        (Some(command), None) => {
            Error::new(ErrorCode::NeedsAnswer, format!("To sign in, it runs `{command}`, which needs your approval."))
        }
        (Some(command), Some(approved)) if command != approved => {
            Error::new(ErrorCode::PlanChanged, "The command that it runs is not the one that was approved.")
        }
        _ => return Ok(fields),
    };
    Err(refusal.about(name).remedy("Read the file again, and approve its command."))
}

/// Nothing in it can hide or reorder the rest.
fn shown(command: &str) -> String {
    command
        .chars()
        .map(|each| if is_invisible(each) { each.escape_default().to_string() } else { each.into() })
        .collect()
}

/// Never empty.
fn read(provider: &dyn Provider, file: AccountFile, environment: &Environment) -> Result<Vec<Entry>> {
    let source = match file {
        AccountFile::File { path } => Source::read(&environment.expand(path), environment.home.as_deref())?,
        AccountFile::Text { text } => {
            check_size(text.expose().len())?;
            Source { text, path: None, home: environment.home.clone() }
        }
    };
    let ProviderInfo { title, files, .. } = provider.info();
    let useless = |cause: &str| Error::bad_input(cause).remedy(format!("For {title}, Slipway reads: {files}"));
    let entries = match source.text().trim() {
        "" => Err(useless("It is empty.")),
        _ => provider.import(&source),
    };
    let entries =
        entries.and_then(|found| if found.is_empty() { Err(useless("It has no account.")) } else { Ok(found) });
    let place = source.path.map(|path| path.display().to_string());
    entries.map_err(|error| Error { subject: error.subject.or(place), ..error })
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes as u64 > MAX_FILE_BYTES {
        return Err(Error::bad_input("It is over 1 MiB, which no credentials are."));
    }
    Ok(())
}
