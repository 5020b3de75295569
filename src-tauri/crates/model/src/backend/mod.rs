//! What each backend takes and can do. Validation, refusals and both faces go by this, and not by its name.

mod descriptions;

use serde::Serialize;
use ts_rs::TS;

use crate::{BackendKind, Error, ErrorCode, NetworkPlugin, Role};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct BackendInfo {
    pub kind: BackendKind,
    pub title: &'static str,
    pub summary: &'static str,
    /// Why it is a preview: what it relies on that its tests do not run.
    pub preview: Option<&'static str>,
    /// A profile can make a cluster with it.
    pub creates: bool,
    /// It can list an account's clusters, to import them.
    pub lists: bool,
    /// The provider of the one account, and one region, that has all its pools. Null: any, and several.
    pub provider: Option<&'static str>,
    /// What it calls the cluster that the profile's `host` names. Null: it takes none.
    pub host: Option<&'static str>,
    /// Those that its pools may have. Empty: it has no pools.
    pub roles: Vec<Role>,
    /// The choices for `network.plugin`, the default first. Empty: it has a network of its own.
    pub plugins: Vec<NetworkPlugin>,
    /// The profile's keys that it takes, such as `drain`, `network.pods` and `pools.spot`.
    pub keys: Vec<&'static str>,
    /// It can do all that is not listed here.
    pub cannot: Vec<Inability>,
}

/// What not every backend can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Ability {
    /// Change pools and the release through the profile.
    Edit,
    /// Without it, deleting only forgets.
    Destroy,
    Rotate,
    /// Rotate a single node, and not only whole pools.
    ReplaceNode,
    /// List and renew them.
    Certificates,
    /// Take, schedule and restore them.
    Backups,
    /// Shells, services' logs, repairs and probes.
    Ssh,
    Tunnel,
    Refresh,
    Unlock,
    /// Cordon and drain nodes.
    Drain,
    /// Scale to zero, and wake.
    Pause,
    /// Issue a kubeconfig for someone else.
    Share,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Inability {
    pub ability: Ability,
    /// A sentence.
    pub why: &'static str,
    pub remedy: &'static str,
}

/// A cluster that a cloud's managed service has in an account.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ListedCluster {
    pub backend: BackendKind,
    /// The service's name for it.
    pub name: String,
    pub region: String,
    pub kubernetes: Option<String>,
    /// In the service's word.
    pub status: String,
    /// Null while it has no API.
    pub server: Option<String>,
    /// Base64 of PEM, as in a kubeconfig.
    #[serde(skip)]
    #[ts(skip)]
    pub authority: Option<String>,
    /// Its name in Slipway, if it was made or imported here.
    pub known_as: Option<String>,
    /// Why it cannot be imported.
    pub problem: Option<Error>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct AccountClusters {
    pub clusters: Vec<ListedCluster>,
    /// The regions that could not be asked.
    pub failed: Vec<Error>,
}

impl Ability {
    /// Completes "Slipway cannot …".
    fn act(self) -> &'static str {
        match self {
            Self::Edit => "change its machines or its release",
            Self::Destroy => "delete it",
            Self::Rotate => "rebuild its machines",
            Self::ReplaceNode => "replace a single node",
            Self::Certificates => "read or renew its certificates",
            Self::Backups => "back it up or restore it",
            Self::Ssh => "log in to its machines",
            Self::Tunnel => "open an SSH tunnel to it",
            Self::Refresh => "refresh its profile",
            Self::Unlock => "unlock its state",
            Self::Drain => "cordon or drain its nodes",
            Self::Pause => "pause or wake it",
            Self::Share => "issue a kubeconfig for someone else",
        }
    }
}

impl BackendInfo {
    pub fn takes(&self, key: &str) -> bool {
        self.keys.contains(&key)
    }

    pub fn can(&self, ability: Ability) -> bool {
        self.cannot.iter().all(|each| each.ability != ability)
    }

    pub fn refusal(&self, ability: Ability, cluster: &str) -> Error {
        let known = self.cannot.iter().find(|each| each.ability == ability);
        let why = known.map_or("Its backend does not offer that.", |known| known.why);
        let cause = format!("Slipway cannot {}. {why}", ability.act());
        Error { remedy: known.map(|known| known.remedy.into()), ..Error::new(ErrorCode::Unsupported, cause) }
            .about(cluster)
    }
}
