//! Gathers the keys and the saved password to offer a host, in order, before it is dialled.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use russh::keys::{PrivateKey, PublicKey};
use slipway_model::{Error, ErrorCode, Result, Secret};

use crate::agent::Agent;
use crate::connector::Context;
use crate::route::{Hop, Named};
use crate::{Login, keys};

const DEFAULT_FILES: [&str; 3] = ["id_ed25519", "id_ecdsa", "id_rsa"];

pub struct Identity {
    /// Reads as the object of "refused".
    pub description: String,
    pub key: Source,
}

pub enum Source {
    Held(Arc<PrivateKey>),
    Agent(PublicKey),
    /// A file whose passphrase has not been given.
    Locked(PathBuf, Option<PublicKey>),
}

impl Source {
    pub fn public(&self) -> Option<&PublicKey> {
        match self {
            Self::Held(key) => Some(key.public_key()),
            Self::Agent(key) => Some(key),
            Self::Locked(_, key) => key.as_ref(),
        }
    }
}

#[derive(Default)]
pub struct Identities {
    pub keys: Vec<Identity>,
    /// With its credential's name.
    pub password: Option<(String, Secret)>,
    pub agent: Option<Agent>,
    /// Why files that nobody insisted on were passed over. It is told only if the login fails.
    pub unusable: Vec<Error>,
}

impl Identities {
    pub async fn gather(hop: &Hop, context: &Context) -> Result<Self> {
        let mut found = Self::default();
        let only_named = hop.named.is_some() && !hop.is_jump;
        // Reading a named key that is not encrypted must not wait for, or wake, the agent.
        let needs_agent = match &hop.named {
            Some(Named::KeyFile(path)) if only_named => keys::decode_file(path, None).is_err(),
            _ => !only_named,
        };
        if needs_agent {
            found.agent = Agent::open(&context.environment).await;
        }
        if !only_named {
            found.add_optional_files(&hop.identity_files, context);
        }
        match &hop.named {
            Some(Named::KeyFile(path)) => found.add_file(path, context)?,
            Some(Named::Credential(name)) => match context.keychain.credential(name).await? {
                Login::Password(password) => found.password = hop.is_machines_user.then(|| (name.clone(), password)),
                Login::Key(text) => {
                    let key = keys::decode(text.expose(), None).map_err(|error| error.about(name))?;
                    found.add(format!("the saved key `{name}`"), Source::Held(Arc::new(key)));
                }
            },
            None => {}
        }
        if !only_named && !hop.identities_only {
            for key in found.agent.as_ref().map(|agent| agent.keys.clone()).unwrap_or_default() {
                found.add(format!("the agent's key {}", keys::fingerprint(&key)), Source::Agent(key));
            }
        }
        if let Some(folder) = context.environment.ssh_folder().filter(|_| !only_named && hop.identity_files.is_empty())
        {
            found.add_optional_files(&DEFAULT_FILES.map(|name| folder.join(name)), context);
        }
        Ok(found)
    }

    fn add_optional_files(&mut self, paths: &[PathBuf], context: &Context) {
        for path in paths.iter().filter(|path| path.exists()) {
            if let Err(error) = self.add_file(path, context) {
                self.unusable.push(error);
            }
        }
    }

    fn add_file(&mut self, path: &Path, context: &Context) -> Result<()> {
        let source = match keys::decode_file(path, None) {
            Ok(key) => Source::Held(Arc::new(key)),
            Err(error) => match (context.answers.key(path), keys::public_half(path)) {
                (Some(unlocked), _) if error.code == ErrorCode::NeedsAnswer => Source::Held(unlocked),
                (_, Some(public)) if self.agent.as_ref().is_some_and(|agent| agent.holds(&public)) => {
                    Source::Agent(public)
                }
                (_, public) if error.code == ErrorCode::NeedsAnswer => Source::Locked(path.to_owned(), public),
                _ => return Err(error),
            },
        };
        self.add(format!("the key {}", path.display()), source);
        Ok(())
    }

    /// A key is offered once, because sshd allows only a few tries.
    fn add(&mut self, description: String, key: Source) {
        let data = key.public().map(PublicKey::key_data);
        if data.is_none() || self.keys.iter().all(|added| added.key.public().map(PublicKey::key_data) != data) {
            self.keys.push(Identity { description, key });
        }
    }
}
