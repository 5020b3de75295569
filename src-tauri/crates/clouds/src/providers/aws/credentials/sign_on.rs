//! Single sign-on, with the login that `aws sso login` leaves in its cache.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use async_trait::async_trait;
use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use jiff::Timestamp;
use reqwest::{Method, Request, header::HeaderValue};
use serde::Deserialize;
use serde_json::{Value, json};
use slipway_model::{Error, ErrorCode, Result, Secret};
use url::Url;

use super::{
    super::api::{NAME, Partition, RATE, refusal},
    Keys, keys, time_until,
};
use crate::{
    Fields, Source,
    http::{Api, Dialect, Refusal, Repeat, Reply, service},
};

const RENEW_EARLY: Duration = Duration::from_secs(60);

/// `key` is the session's name, or in the older form the start URL.
pub fn cache_file(home: &Path, key: &str) -> PathBuf {
    let name = hex::encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, key.as_bytes()));
    home.join(".aws").join("sso").join("cache").join(format!("{name}.json"))
}

pub struct SignOn {
    cache: PathBuf,
    region: String,
    account: String,
    role: String,
    profile: String,
}

impl SignOn {
    pub fn of(fields: &Fields) -> Result<Self> {
        let field = |key| fields.require(key).map(String::from);
        let region = field("sso_region")?;
        Partition::of(&region).map_err(|error| error.about("sso_region"))?;
        let (account, role, profile) = (field("sso_account_id")?, field("sso_role_name")?, field("sso_profile")?);
        Ok(Self { cache: field("sso_cache")?.into(), region, account, role, profile })
    }

    fn sign_in(&self, error: Error) -> Error {
        let profile = shlex::try_quote(&self.profile).unwrap_or_default();
        error.remedy(format!("Run `aws sso login --profile {profile}`, and try again."))
    }
}

pub struct Portal {
    sign_on: SignOn,
    api: Api<Unsigned>,
    keys_at: Url,
    tokens_at: Url,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Granted {
    role_credentials: RoleCredentials,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RoleCredentials {
    access_key_id: String,
    secret_access_key: Secret,
    session_token: Secret,
    expiration: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Renewed {
    access_token: Secret,
    expires_in: u32,
    refresh_token: Option<Secret>,
}

impl Portal {
    pub fn new(sign_on: SignOn, endpoint: Option<&Url>) -> Result<Self> {
        let domain = format!("{}.{}", sign_on.region, Partition::of(&sign_on.region)?.domain);
        Ok(Self {
            keys_at: service(&format!("https://portal.sso.{domain}/federation/credentials"), endpoint)?,
            tokens_at: service(&format!("https://oidc.{domain}/token"), endpoint)?,
            api: Api::new(Unsigned, RATE)?,
            sign_on,
        })
    }

    pub async fn keys(&self) -> Result<(Keys, Duration)> {
        self.exchange().await.map_err(|error| match error.code {
            ErrorCode::Unauthorised => self.sign_on.sign_in(error),
            ErrorCode::Forbidden => error.remedy("Check `sso_account_id` and `sso_role_name`, and import it again."),
            _ => error,
        })
    }

    async fn exchange(&self) -> Result<(Keys, Duration)> {
        let SignOn { account, role, .. } = &self.sign_on;
        let mut token = HeaderValue::from_str(self.access_token().await?.expose()).map_err(|_| no_login())?;
        token.set_sensitive(true);
        let request = self.api.request(Method::GET, self.keys_at.clone()).header("x-amz-sso_bearer_token", token);
        let request = request.query(&[("account_id", account), ("role_name", role)]);
        let reply = self.api.send(&format!("sign in as {role} of {account}"), request, Repeat::Safe).await?;
        let granted = reply.json::<Granted>()?.role_credentials;
        let life = Timestamp::from_millisecond(granted.expiration).map(time_until).unwrap_or_default();
        let token = Some(granted.session_token.expose());
        Ok((keys(&granted.access_key_id, granted.secret_access_key.expose(), token), life))
    }

    /// The cache is read each time, since the user may have signed in again.
    async fn access_token(&self) -> Result<Secret> {
        let file = Source::read(&self.sign_on.cache, None).map_err(|_| no_login())?;
        let login: Value = serde_json::from_str(file.text()).map_err(|_| no_login())?;
        let token = Secret::new(login["accessToken"].as_str().ok_or_else(no_login)?);
        // Older releases of the CLI wrote "UTC" for "Z".
        let time_left = |key: &str| Some(time_until(login[key].as_str()?.replace("UTC", "Z").parse().ok()?));
        let left = time_left("expiresAt").ok_or_else(no_login)?;
        let is_registered = time_left("registrationExpiresAt").is_some_and(|left| !left.is_zero());
        if left < RENEW_EARLY && is_registered && login["refreshToken"].is_string() {
            self.renew(login).await
        } else if left.is_zero() {
            Err(Error::new(ErrorCode::Unauthorised, "The single sign-on login has expired."))
        } else {
            Ok(token)
        }
    }

    async fn renew(&self, mut login: Value) -> Result<Secret> {
        let body = json!({
            "grantType": "refresh_token",
            "clientId": login["clientId"],
            "clientSecret": login["clientSecret"],
            "refreshToken": login["refreshToken"],
        });
        let request = self.api.request(Method::POST, self.tokens_at.clone()).json(&body);
        let reply = self.api.send("renew the single sign-on login", request, Repeat::Safe).await;
        let refused = |error: Error| Error { code: ErrorCode::Unauthorised, ..error };
        let is_refusal = |error: &Error| !error.transient && error.code != ErrorCode::Unreachable;
        let renewed: Renewed =
            reply.map_err(|error| if is_refusal(&error) { refused(error) } else { error })?.json()?;

        let expiry = Timestamp::now() + Duration::from_secs(renewed.expires_in.into());
        login["expiresAt"] = format!("{expiry:.0}").into();
        login["accessToken"] = renewed.access_token.expose().into();
        if let Some(token) = &renewed.refresh_token {
            login["refreshToken"] = token.expose().into();
        }
        // The old refresh token may be spent, and the user's other tools would be signed out without the new one.
        if let Err(error) = replace(&self.sign_on.cache, &login.to_string()) {
            tracing::warn!(%error, "the renewed AWS login was not saved");
        }
        Ok(renewed.access_token)
    }
}

fn no_login() -> Error {
    Error::new(ErrorCode::Unauthorised, "This computer holds no single sign-on login for the profile.")
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let new = path.with_extension(uuid::Uuid::new_v4().to_string());
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let written = options.write(true).create_new(true).open(&new)?.write_all(text.as_bytes());
    written.and_then(|()| fs::rename(&new, path)).inspect_err(|_| drop(fs::remove_file(&new)))
}

struct Unsigned;

#[async_trait]
impl Dialect for Unsigned {
    fn name(&self) -> &'static str {
        NAME
    }

    async fn authorise(&self, _: &mut Request) -> Result<()> {
        Ok(())
    }

    fn refusal(&self, reply: &Reply) -> Refusal {
        refusal(reply)
    }
}
