//! Gathers an account's credentials from a file, from flags and from the terminal.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use slipway_app::{choose_entry, read_account_text};
use slipway_model::*;

use crate::{
    arguments::AccountSource,
    commands::{Cli, path_text},
    output::note,
    text,
};

impl Cli {
    /// Calls `save` until it takes them, asking once for each field that it misses.
    pub(super) async fn give_credentials(
        &self,
        name: &str,
        provider: &ProviderInfo,
        source: AccountSource,
        save: impl AsyncFn(NewAccount) -> Result<Account>,
    ) -> Result<Account> {
        let mut new = NewAccount { endpoint: source.endpoint, ..NewAccount::default() };
        for pair in &source.set {
            let (field, value) = split(provider, "--set", pair)?;
            if field.secret {
                let cause = "It is a secret, and arguments show in your shell's history and to other users.";
                return Err(Error::bad_input(cause).about(field.key).remedy(how_to_give(field)));
            }
            new.fields.insert(field.key.into(), Secret::new(value));
        }
        for pair in &source.set_file {
            let (field, path) = split(provider, "--set-file", pair)?;
            new.fields.insert(field.key.into(), field_in(field, path)?);
        }
        match source.from {
            Some(path) => self.pick_entry(name, provider, account_file(&path)?, source.entry, &mut new).await?,
            None if self.asker.has_terminal() => self.ask_for(provider.fields.iter(), &mut new)?,
            None if new.fields.is_empty() => {
                return Err(Error::new(ErrorCode::NeedsAnswer, "There is no terminal to ask for the credentials on.")
                    .remedy(format!("Pass --from FILE. `slipway account providers {}` says which.", provider.id)));
            }
            None => {}
        }
        loop {
            let mut error = match self.asker.call(async || save(new.clone()).await).await {
                Ok(account) => return Ok(account),
                Err(error) => error,
            };
            let wanted: Option<Vec<_>> = error.parts().iter().map(|part| not_given(provider, &new, part)).collect();
            match wanted.filter(|_| self.asker.has_terminal()) {
                Some(wanted) => {
                    error.parts().iter().for_each(|part| note(&text::headline(part)));
                    self.ask_for(wanted.into_iter(), &mut new)?;
                }
                None => {
                    name_flags(provider, &new, &mut error);
                    return Err(error);
                }
            }
        }
    }

    async fn pick_entry(
        &self,
        name: &str,
        provider: &ProviderInfo,
        file: AccountFile,
        wanted: Option<String>,
        new: &mut NewAccount,
    ) -> Result<()> {
        let entries = self.app.read_accounts(provider.id.into(), file.clone()).await?;
        let names: Vec<_> = entries.iter().map(|entry| entry.name.as_str()).collect();
        let chosen = choose_entry(&names, wanted.as_deref(), name).map_err(|error| {
            let choices = error.remedy.clone().unwrap_or_default();
            error.remedy(format!("Pass --entry NAME. {choices}"))
        })?;
        let entry = &entries[chosen];
        if entries.len() > 1 && wanted.is_none() {
            note(&text::plain(&format!("Taking {} from the file; --entry picks another.", shell_word(&entry.name))));
        }
        if let Some(command) = entry.runs.as_ref().filter(|_| entry.problem.is_none()) {
            note(&text::plain(&format!("To sign in, {name} will run this command as you:\n\n  {command}\n\n")));
            self.asker.approve("Allow that")?;
        }
        (new.file, new.entry, new.approved) = (Some(file), Some(entry.name.clone()), entry.runs.clone());
        Ok(())
    }

    /// For those that have not been given.
    fn ask_for<'a>(&self, fields: impl Iterator<Item = &'a Field>, new: &mut NewAccount) -> Result<()> {
        for field in fields {
            if new.fields.contains_key(field.key) {
                continue;
            }
            note(&console::style(field.help).dim().to_string());
            let label = format!("{}{}", field.label, if field.required { "" } else { " (optional)" });
            // A terminal takes one line, and would pass the rest of a pasted key to the shell.
            let value = match field.long {
                true => match self.asker.typed(&format!("{label}, as the path of its file"), false)?.expose().trim() {
                    "" => Secret::new(""),
                    path => field_in(field, path)?,
                },
                false => self.asker.typed(&label, field.secret)?,
            };
            new.fields.insert(field.key.into(), value);
        }
        Ok(())
    }
}

/// The error does not repeat `pair`, which may be a secret given by mistake.
fn split<'a>(provider: &'a ProviderInfo, flag: &str, pair: &'a str) -> Result<(&'a Field, &'a str)> {
    let (key, value) = pair.split_once('=').ok_or_else(|| {
        Error::bad_input("It takes a field's key, `=`, and what follows for that field.")
            .about(flag)
            .remedy(format!("`slipway account providers {}` lists the keys.", provider.id))
    })?;
    Ok((provider.field(key.trim())?, value))
}

fn account_file(path: &Path) -> Result<AccountFile> {
    Ok(match path.to_str() {
        Some("-") => AccountFile::Text { text: read_account_text(io::stdin())? },
        _ if path.is_file() || !path.exists() => AccountFile::File { path: path_text(path)? },
        // A pipe, as from `<(pass show cloud)`, can be read only once.
        _ => AccountFile::Text { text: read(path).map_err(|error| error.about(path.display()))? },
    })
}

/// Without the line ending that editors add. The error does not repeat `path`, for the same reason as in [`split`].
fn field_in(field: &Field, path: &str) -> Result<Secret> {
    let path = match (path.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(path),
    };
    let text = read(&path).map_err(|error| error.about(format!("the file for {}", field.key)))?;
    Ok(Secret::new(text.expose().trim_end_matches(['\r', '\n'])))
}

fn read(path: &Path) -> Result<Secret> {
    let unreadable = |error| Error::bad_input(format!("It cannot be read: {error}.")).remedy("Check its path.");
    File::open(path).map_err(unreadable).and_then(read_account_text)
}

/// The field that the problem is about, unless flags or the terminal gave it.
fn not_given<'a>(provider: &'a ProviderInfo, new: &NewAccount, problem: &Error) -> Option<&'a Field> {
    let key = problem.subject.as_deref().filter(|_| problem.code == ErrorCode::BadInput)?;
    provider.field(key).ok().filter(|_| !new.fields.contains_key(key))
}

fn name_flags(provider: &ProviderInfo, new: &NewAccount, error: &mut Error) {
    error.problems.iter_mut().for_each(|problem| name_flags(provider, new, problem));
    if let Some(field) = not_given(provider, new, error) {
        let remedies: Vec<_> = error.remedy.take().into_iter().chain([how_to_give(field)]).collect();
        error.remedy = Some(remedies.join(" "));
    }
}

fn how_to_give(Field { key, secret, long, .. }: &Field) -> String {
    match *secret || *long {
        true => format!("Pass --set-file {key}=FILE, or type it when asked on a terminal."),
        false => format!("Pass --set {key}=VALUE."),
    }
}
