//! `credential`: saved SSH keys and passwords.

use std::{path::Path, process::ExitCode};

use serde_json::json;
use slipway_model::{Credential, Error, ErrorCode, NewCredential, Question, Result, SshSettings};

use super::{Cli, machines, path_text};
use crate::{
    arguments::{CredentialCommand, CredentialSource, Route},
    output::note,
    questions::TRIES,
    text,
};

impl Cli {
    pub async fn credential(&self, command: CredentialCommand) -> Result<ExitCode> {
        match command {
            CredentialCommand::Add { name, source } => self.add_credential(&name, source).await,
            CredentialCommand::List => {
                let empty = "There are no credentials. Save one with `slipway credential add`.";
                self.listing(&self.app.credentials().await?, text::credentials, empty)
            }
            CredentialCommand::Test { name, address, route } => self.test_credential(name, address, route).await,
            CredentialCommand::Rename { name, to } => {
                self.app.rename_credential(name.clone(), to.clone()).await?;
                self.output.result(&json!({ "name": to }), || format!("Renamed {name} to {to}."))
            }
            CredentialCommand::Remove { name } => {
                // A generated key has no other copy. A name that is unknown is the app's to explain.
                if self.app.credentials().await?.iter().any(|each| each.credential.name == name) {
                    self.asker.approve(&format!("Remove the credential {name} for good"))?;
                }
                self.asker.call(async || self.app.remove_credential(name.clone()).await).await?;
                self.output.result(&json!({ "removed": name }), || format!("Removed {name}."))
            }
        }
    }

    async fn add_credential(&self, name: &str, source: CredentialSource) -> Result<ExitCode> {
        let credential = match source {
            CredentialSource { key: Some(file), .. } => self.add_key_file(name, &file).await?,
            CredentialSource { password: true, .. } => {
                let password = self.asker.secret(&Question::Password { user: name.to_owned() }, "Password", true)?;
                self.add(name, NewCredential::Password { password }).await?
            }
            _ => self.add(name, NewCredential::Generate).await?,
        };
        note(&format!("Saved. Use it in a profile with `ssh: {{credential: {}}}`.", credential.name));
        self.output.result(&credential, || credential.public_key.as_deref().map(text::plain).unwrap_or_default())
    }

    async fn add(&self, name: &str, new: NewCredential) -> Result<Credential> {
        self.asker.call(async || self.app.add_credential(name.to_owned(), new.clone()).await).await
    }

    /// The passphrase is part of the call, so it is asked for here and not answered to the app.
    async fn add_key_file(&self, name: &str, file: &Path) -> Result<Credential> {
        let path = path_text(file)?;
        let question = Question::Passphrase { path: path.clone() };
        let (mut passphrase, mut tries) = (None, 0);
        loop {
            let error = match self.add(name, NewCredential::KeyFile { path: path.clone(), passphrase }).await {
                Err(error) if error.question.is_none() => error,
                other => return other,
            };
            match error.code {
                ErrorCode::NeedsAnswer if tries == 0 => {}
                ErrorCode::Unauthorised if (1..TRIES).contains(&tries) && self.asker.can_ask_again(&question) => {
                    note(&text::headline(&error));
                }
                _ => return Err(error),
            }
            tries += 1;
            passphrase = Some(self.asker.secret(&question, &format!("Passphrase of {}", text::plain(&path)), false)?);
        }
    }

    async fn test_credential(&self, name: String, address: String, route: Route) -> Result<ExitCode> {
        let [host] = &machines::hosts(std::slice::from_ref(&address))?[..] else {
            return Err(Error::bad_input("This is more than one machine.").about(address).remedy("Give one address."));
        };
        let given = SshSettings { credential: Some(name.clone()), ..route.into() };
        let ssh = host.ssh.clone().unwrap_or_default().over(&given);
        self.asker.call(async || self.app.test_login(host.address.clone(), ssh.clone()).await).await?;
        let document = json!({ "credential": name, "address": host.address });
        self.output.result(&document, || format!("Logged in to {} with {name}, and became root.", host.address))
    }
}
