//! The keys that requests are signed with. They come from the account's fields alone, never from the environment or
//! from a metadata service.

mod login;
mod process;
mod sign_on;

use std::time::Duration;

use aws_credential_types::Credentials as Keys;
use jiff::Timestamp;
pub use login::{Login, Role};
pub use sign_on::cache_file;
use slipway_model::{Error, ErrorCode, Result};

use self::{process::Process, sign_on::Portal};
use super::api::{Client, Query, STS};
use crate::http::Token;

/// What a role's keys last when no other time is asked for, and the most that a chain of roles allows.
const ROLE_LIFE: Duration = Duration::from_secs(3600);

/// Temporary keys are fetched when first needed, and again before they expire.
pub struct Credentials {
    origin: Origin,
    held: Token<Keys>,
}

enum Origin {
    Fixed(Keys),
    Process(Process),
    SignOn(Box<Portal>),
    Role { role: Role, assumed_by: Box<Client>, region: String },
}

impl Credentials {
    fn from(origin: Origin) -> Self {
        Self { origin, held: Token::default() }
    }

    pub async fn keys(&self) -> Result<Keys> {
        self.held.get(self.fetch()).await.map_err(|error| match error.code {
            // Callers would take these for the answer to their own request.
            ErrorCode::Forbidden | ErrorCode::NotFound => Error { code: ErrorCode::Unauthorised, ..error },
            _ => error,
        })
    }

    pub async fn forget(&self) {
        self.held.forget().await;
    }

    async fn fetch(&self) -> Result<(Keys, Duration)> {
        match &self.origin {
            Origin::Fixed(keys) => Ok((keys.clone(), Duration::MAX)),
            Origin::Process(process) => process.run().await,
            Origin::SignOn(portal) => portal.keys().await,
            Origin::Role { role, assumed_by, region } => assume(role, assumed_by, region).await,
        }
    }
}

async fn assume(role: &Role, client: &Client, region: &str) -> Result<(Keys, Duration)> {
    let query = Query::new(STS, "AssumeRole")
        .set("RoleArn", &role.arn)
        .set("RoleSessionName", role.session_name.as_deref().unwrap_or("slipway"))
        .maybe("ExternalId", role.external_id.as_ref());
    let answer = client.call(region, &format!("assume {}", role.arn), &query).await.map_err(|error| {
        let remedy = "Check the role's trust policy and external ID, and that the key may call sts:AssumeRole.";
        if error.code == ErrorCode::Forbidden { error.remedy(remedy) } else { error }
    })?;
    let part = |name| answer.need(&format!("Credentials/{name}"));
    Ok((keys(part("AccessKeyId")?, part("SecretAccessKey")?, Some(part("SessionToken")?)), ROLE_LIFE))
}

fn keys(id: &str, secret: &str, session_token: Option<&str>) -> Keys {
    Keys::new(id, secret, session_token.map(Into::into), None, "slipway")
}

fn time_until(expiry: Timestamp) -> Duration {
    expiry.duration_since(Timestamp::now()).try_into().unwrap_or_default()
}
