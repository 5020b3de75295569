//! The key with which a new machine is first entered. The server takes neither first-boot data nor a public key.

use serde::Deserialize;
use slipway_model::{Error, ErrorCode, Result, Secret};

use super::{
    api::Server,
    parts::{self, KEY},
};
use crate::{FirstLogin, Found, Part, SSH_PORT, Site};

pub const PART: &str = "key";
/// CB-Spider makes this user on every Linux machine.
const USUAL_USER: &str = "cb-user";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct KeyPair {
    private_key: Option<Secret>,
}

pub fn part(site: &Site) -> Part {
    Part::new(KEY, PART, parts::name(site, PART), "an SSH key for the first login, which CB-Tumblebug keeps")
}

impl Server {
    pub async fn login(&self, key: &Found, machine: &Found) -> Result<FirstLogin> {
        let url = self.own(&["resources", KEY.id, &key.id], &[]);
        let KeyPair { private_key } = self.get(&format!("read the SSH key {}", key.name), url).await?;
        let private_key = private_key.filter(|key| !key.expose().trim().is_empty()).ok_or_else(|| {
            let error = Error::new(ErrorCode::Cloud, "CB-Tumblebug holds no private half of this key.");
            error.about(&key.name).remedy("Delete the cluster and create it again.")
        })?;
        Ok(FirstLogin {
            user: machine.more.get("user").map_or(USUAL_USER, String::as_str).into(),
            port: machine.more.get("port").and_then(|port| port.parse().ok()).unwrap_or(SSH_PORT),
            private_key,
            host_key: machine.more.get("host-key").cloned(),
        })
    }
}
