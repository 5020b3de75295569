//! The saved passwords that a profile names.

use slipway_model::{CredentialKind, Error, ErrorCode, Result, Secret};

use crate::{Context, credential_secret};

impl Context {
    /// The keyring's entry for the one that `key` names. The cause quotes no name, which may be the secret itself.
    pub(crate) fn password_entry(&self, key: &str, name: &str) -> Result<String> {
        let credentials = self.store.credentials()?;
        let found = credentials.iter().find(|each| each.name == name && each.kind == CredentialKind::Password);
        found.map(credential_secret).ok_or_else(|| {
            Error::bad_input("This is not the name of a saved password, and a profile holds no secrets.")
                .about(key)
                .remedy("Save it with `slipway credential add NAME --password`, and give that name.")
        })
    }

    pub(crate) async fn password(&self, name: &str, entry: String) -> Result<Secret> {
        self.with_secrets(move |secrets| secrets.get(&entry)).await?.ok_or_else(|| {
            Error::new(ErrorCode::SecretsUnavailable, format!("The secret of the credential `{name}` is gone."))
                .remedy("Add it again under another name, and use that.")
        })
    }
}
