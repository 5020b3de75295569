//! The user's SSH agent. One that is absent or silent counts as holding no keys, as it does for `ssh`.

use std::path::Path;
use std::time::Duration;

use russh::keys::PublicKey;
use russh::keys::agent::AgentIdentity;
use russh::keys::agent::client::{AgentClient, AgentStream};

use crate::Environment;

const PATIENCE: Duration = Duration::from_secs(2);

type Client = AgentClient<Box<dyn AgentStream + Send + Unpin>>;

pub struct Agent {
    pub client: Client,
    pub keys: Vec<PublicKey>,
}

impl Agent {
    pub async fn open(environment: &Environment) -> Option<Self> {
        let path = environment.agent.as_deref()?;
        let opening = async {
            let mut client = connect(path).await.ok()?;
            let identities = client.request_identities().await.ok()?;
            let keys = identities.into_iter().filter_map(|identity| match identity {
                AgentIdentity::PublicKey { key, .. } => Some(key),
                AgentIdentity::Certificate { .. } => None,
            });
            Some(Self { client, keys: keys.collect() })
        };
        tokio::time::timeout(PATIENCE, opening).await.ok()?
    }

    pub fn holds(&self, key: &PublicKey) -> bool {
        self.keys.iter().any(|held| held.key_data() == key.key_data())
    }
}

#[cfg(unix)]
async fn connect(path: &Path) -> Result<Client, russh::keys::Error> {
    Ok(AgentClient::connect_uds(path).await?.dynamic())
}

#[cfg(windows)]
async fn connect(path: &Path) -> Result<Client, russh::keys::Error> {
    match AgentClient::connect_named_pipe(path).await {
        Ok(client) => Ok(client.dynamic()),
        Err(_) => Ok(AgentClient::connect_pageant().await?.dynamic()),
    }
}
