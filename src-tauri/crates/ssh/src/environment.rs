//! All that SSH takes from this computer's user. The default has no home folder and no agent.

use std::path::{Path, PathBuf};
use std::{env, io};

use slipway_model::Secret;
use slipway_model::input::{self, Tolerate};

#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub home: Option<PathBuf>,
    /// The agent's socket, or its pipe on Windows.
    pub agent: Option<PathBuf>,
    /// The user to log in as when nothing names one.
    pub user: Option<String>,
}

impl Environment {
    pub fn of_process() -> Self {
        let variable = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
        let standard_agent = cfg!(windows).then(|| r"\\.\pipe\openssh-ssh-agent".to_owned());
        Self {
            home: env::home_dir(),
            agent: variable("SSH_AUTH_SOCK").or(standard_agent).map(PathBuf::from),
            user: ["USER", "LOGNAME", "USERNAME"].into_iter().find_map(variable),
        }
    }

    /// Replaces a leading `~` with the home folder.
    pub fn expand(&self, path: impl AsRef<Path>) -> PathBuf {
        match (path.as_ref().strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => path.as_ref().to_owned(),
        }
    }

    pub(crate) fn ssh_folder(&self) -> Option<PathBuf> {
        self.home.as_ref().map(|home| home.join(".ssh"))
    }
}

/// OpenSSH takes its files as bytes, so their comments may be in any encoding.
pub(crate) fn read_text(path: &Path, limit: usize) -> io::Result<Secret> {
    let text = input::read_text(input::open_regular(path)?, limit, Tolerate::Anywhere)?;
    // A file whose lines end in CR alone would be one line, whose first word hides the rest.
    Ok(if text.expose().contains('\n') { text } else { Secret::new(text.expose().replace('\r', "\n")) })
}
