//! How each question is put at a terminal, and what a script is told instead.

use slipway_model::Question;

use crate::text;

pub fn prompt(question: &Question) -> Option<String> {
    Some(text::plain(&match question {
        Question::HostKey(_) => return None,
        Question::Passphrase { path } => format!("Passphrase of {path}"),
        Question::Password { user } => format!("Password of {user}"),
        Question::SudoPassword { user } => format!("Password of {user} for sudo"),
        Question::BackupPassphrase { of, create: false } => format!("Passphrase of {of}"),
        Question::BackupPassphrase { create: true, .. } => {
            "Choose a passphrase for the backup; it cannot be recovered".to_owned()
        }
        Question::PluginPath { command, .. } => format!("Full path of {command}"),
        Question::Vault { create: false } => "Passphrase of the vault".to_owned(),
        Question::Vault { create: true } => {
            "To keep secrets in an encrypted vault instead, choose its passphrase".to_owned()
        }
    }))
}

pub fn without_terminal(question: &Question) -> String {
    match question {
        Question::HostKey(key) => format!("If {} is this machine's key, pass --accept-new-host-keys.", key.fingerprint),
        Question::Passphrase { .. } => "Pass --key-passphrase-file FILE, or add the key to your SSH agent.".into(),
        Question::Password { .. } => "Pass --password-file FILE.".into(),
        Question::SudoPassword { .. } => "Pass --sudo-password-file FILE.".into(),
        Question::BackupPassphrase { .. } => {
            "Pass --backup-passphrase-file FILE, with the backup's passphrase in it.".into()
        }
        Question::PluginPath { .. } => "Install it, or import the kubeconfig again with --plugin FILE.".into(),
        Question::Vault { create: false } => "Set SLIPWAY_PASSPHRASE to the vault's passphrase.".into(),
        Question::Vault { create: true } => {
            "Set SLIPWAY_PASSPHRASE to keep secrets in an encrypted vault, or unlock or install a keyring.".into()
        }
    }
}
