//! Saved SSH keys and passwords. Their names and public parts are in SQLite, and the rest with the secrets.

use async_trait::async_trait;
use slipway_backends::{cloud, credential_secret};
use slipway_model::*;
use slipway_ssh::{Keychain, Login, keys};
use slipway_store::{Secrets, Store, new_id, now};

use crate::{App, not_found, profiles::reworded};

const LONGEST_NAME: usize = 64;

pub(crate) struct StoredKeychain {
    pub store: Store,
    pub secrets: Secrets,
}

#[async_trait]
impl Keychain for StoredKeychain {
    fn pinned(&self, host: &str) -> Result<Vec<HostKey>> {
        self.store.host_keys(Some(host))
    }

    fn pin(&self, key: &HostKey) -> Result<()> {
        self.store.pin_host_key(key)
    }

    async fn credential(&self, name: &str) -> Result<Login> {
        let (kind, entry) = match find(&self.store, name) {
            Err(_) if cloud::is_key_secret(name) => (CredentialKind::SshKey, name.to_owned()),
            found => found.map(|credential| (credential.kind, credential_secret(&credential)))?,
        };
        let secrets = self.secrets.clone();
        let secret = tokio::task::spawn_blocking(move || secrets.get(&entry)).await.map_err(Error::internal)?;
        let secret = secret
            .map_err(|error| Error { subject: error.subject.or(Some(name.into())), ..error })?
            .ok_or_else(|| {
                Error::new(ErrorCode::SecretsUnavailable, format!("The secret of the credential `{name}` is gone."))
                    .remedy("Add it again under another name, and use that.")
            })?;
        Ok(match kind {
            CredentialKind::SshKey => Login::Key(secret),
            CredentialKind::Password => Login::Password(secret),
        })
    }
}

fn find(store: &Store, name: &str) -> Result<Credential> {
    let found = store.credentials()?.into_iter().find(|credential| credential.name == name);
    found.ok_or_else(|| not_found("credential", name, "slipway credential list"))
}

/// The profile with every use of the credential `from` changed to `to`; `None` if it has none.
fn renamed(profile: &Profile, from: &str, to: &str) -> Option<Profile> {
    let mut profile = profile.clone();
    let uses = profile.credentials_mut().filter(|name| *name == from);
    let count = uses.map(|name| *name = to.into()).count() + slipway_addons::rename_password(&mut profile, from, to);
    (count > 0).then_some(profile)
}

impl App {
    pub async fn credentials(&self) -> Result<Vec<CredentialUse>> {
        let (clusters, profiles) = (self.store().clusters()?, self.store().profiles()?);
        let uses = |credential: Credential| {
            let user = |profile| Some(renamed(profile, &credential.name, "")?.name);
            CredentialUse {
                clusters: clusters.iter().filter_map(|record| user(&record.profile)).collect(),
                profiles: profiles.iter().filter_map(|saved| user(&saved.profile)).collect(),
                credential,
            }
        };
        Ok(self.store().credentials()?.into_iter().map(uses).collect())
    }

    pub async fn add_credential(&self, name: String, new: NewCredential) -> Result<Credential> {
        let name = self.free_credential_name(&name)?;
        let (environment, comment) = (self.shared.environment.clone(), format!("slipway {name}"));
        // Deriving the key of an encrypted file takes a while.
        let read = tokio::task::spawn_blocking(move || {
            let key = match new {
                NewCredential::Password { password } if password.expose().is_empty() => {
                    return Err(Error::bad_input("The password is empty."));
                }
                NewCredential::Password { password } => return Ok((CredentialKind::Password, password, None, None)),
                NewCredential::Generate => keys::generate(&comment),
                NewCredential::KeyText { text, passphrase } => keys::read(text.expose(), passphrase.as_ref()),
                NewCredential::KeyFile { path, passphrase } => {
                    keys::read_file(&path, &environment, passphrase.as_ref())
                }
            }?;
            Ok((CredentialKind::SshKey, key.private, Some(key.public), Some(key.fingerprint)))
        });
        let (kind, secret, public_key, fingerprint) = read.await.map_err(Error::internal)??;
        let credential = Credential { id: new_id(), name, kind, public_key, fingerprint, created_at: now() };
        let (store, saved) = (self.store().clone(), credential.clone());
        let save = move |secrets: &Secrets| {
            secrets.put(&credential_secret(&saved), &secret)?;
            store.add_credential(&saved).inspect_err(|_| drop(secrets.remove(&credential_secret(&saved))))
        };
        self.context.with_secrets(save).await.map(|()| credential)
    }

    /// A forgotten cluster's cloud machines run on, and its key is the only way in to them.
    pub(crate) async fn keep_cluster_key(&self, record: &ClusterRecord) -> Result<Option<Leftover>> {
        let entry = cloud::key_secret(&record.id);
        let Some(text) = self.context.with_secrets(move |secrets| secrets.get(&entry)).await? else { return Ok(None) };
        let name = format!("{:.50} {:.8}", record.profile.name, record.id);
        if find(self.store(), &name).is_err() {
            self.add_credential(name.clone(), NewCredential::KeyText { text, passphrase: None }).await?;
        }
        Ok(Some(Leftover {
            subject: name,
            what: "The SSH key of the machines' user `slipway`, now a saved credential.".into(),
        }))
    }

    /// Clusters and saved profiles that use it follow. Profile files elsewhere do not.
    pub async fn rename_credential(&self, name: String, to: String) -> Result<()> {
        let credential = find(self.store(), &name)?;
        let to = self.free_credential_name(&to)?;
        let clusters = self.store().clusters()?.into_iter();
        let clusters: Vec<_> = clusters
            .filter_map(|record| Some(ClusterRecord { profile: renamed(&record.profile, &name, &to)?, ..record }))
            .collect();
        let mut profiles = Vec::new();
        for saved in self.store().profiles()? {
            if let Some(profile) = renamed(&saved.profile, &name, &to) {
                let text = reworded(&saved.text, "redential", &name, &to, &profile)?;
                profiles.push(SavedProfile { profile, text, updated_at: now() });
            }
        }
        self.store().rename_credential(&credential.id, &to, &clusters, &profiles)
    }

    /// Refused while a cluster uses it, since Slipway could then neither change nor delete that cluster.
    pub async fn remove_credential(&self, name: String) -> Result<()> {
        let credential = find(self.store(), &name)?;
        let users = self.credentials().await?.into_iter().filter(|used| used.credential.id == credential.id);
        let clusters: Vec<_> = users.flat_map(|used| used.clusters).collect();
        if !clusters.is_empty() {
            return Err(Error::new(
                ErrorCode::Conflict,
                format!("It is in use by the cluster {}.", clusters.join(", ")),
            )
            .about(name)
            .remedy("Apply a profile with another credential there first, or delete the cluster."));
        }
        let entry = credential_secret(&credential);
        self.context.with_secrets(move |secrets| secrets.remove(&entry)).await?;
        self.context.ssh.drop_connections();
        self.store().remove_credential(&credential.id)
    }

    pub async fn test_login(&self, address: String, ssh: SshSettings) -> Result<()> {
        self.context.ssh.test(&address, &ssh).await
    }

    pub async fn key_files(&self) -> Result<Vec<KeyFile>> {
        Ok(keys::find(&self.shared.environment))
    }

    fn free_credential_name(&self, name: &str) -> Result<String> {
        let name = name.trim();
        if name.is_empty() || name.chars().count() > LONGEST_NAME || name.chars().any(char::is_control) {
            return Err(Error::bad_input(format!(
                "A credential's name is 1 to {LONGEST_NAME} characters on one line."
            )));
        }
        if self.store().credentials()?.iter().any(|credential| credential.name == name) {
            let cause = format!("There is already a credential named `{name}`.");
            return Err(Error::new(ErrorCode::Conflict, cause).remedy("Choose another name."));
        }
        Ok(name.into())
    }
}
