//! From a service account's key or a user's refresh token to a bearer token on each request.

use std::time::Duration;

use async_trait::async_trait;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use reqwest::{Method, Request};
use serde::Deserialize;
use serde_json::json;
use slipway_model::{Error, Result, Secret};
use url::Url;

use super::{faults, marks::is_name};
use crate::{
    Fields,
    http::{Api, Dialect, Rate, Refusal, Repeat, Reply, Token, service, set_secret_header},
};

pub const GOOGLE: &str = "Google Cloud";
pub const SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";
/// It is the assertion's audience too, whatever endpoint stands in for it.
const TOKEN_SERVICE: &str = "https://oauth2.googleapis.com/token";
const TOKEN_RATE: Rate = Rate { every: Duration::from_millis(100), burst: 10 };
const ASSERTION_SECONDS: i64 = 3600;

pub fn project_id(fields: &Fields) -> Result<String> {
    let id = fields.require("project_id")?.to_lowercase();
    // Old projects of a domain are called `example.com:shop`.
    if id.split([':', '.']).all(|label| is_name(&format!("a{label}")) && !label.is_empty())
        && id.rsplit(':').next().is_some_and(is_name)
    {
        return Ok(id);
    }
    Err(Error::bad_input("It is not a project's id.")
        .about("project_id")
        .remedy("Give the id, such as shop-481516, and not the project's name or number."))
}

pub enum Login {
    ServiceAccount { email: String, key: EncodingKey, key_id: Option<String> },
    User { client_id: String, client_secret: Secret, refresh_token: Secret },
}

impl Login {
    pub fn of(fields: &Fields) -> Result<Self> {
        let has = |key| fields.get(key).is_some();
        match (has("private_key"), has("refresh_token")) {
            (true, false) => Ok(Self::ServiceAccount {
                email: fields.require("client_email")?.into(),
                key: signing_key(fields.require("private_key")?)?,
                key_id: fields.get("private_key_id").map(Into::into),
            }),
            (false, true) => Ok(Self::User {
                client_id: fields.require("client_id")?.into(),
                client_secret: Secret::new(fields.require("client_secret")?),
                refresh_token: Secret::new(fields.require("refresh_token")?),
            }),
            (true, true) => Err(Error::bad_input("There is both a private key and a refresh token.")
                .remedy("Give a service account's key or a user's login, and leave the other empty.")),
            (false, false) => Err(Error::bad_input("There is neither a private key nor a refresh token.")
                .remedy("Import a service account's key file, or give `client_email` and `private_key`.")),
        }
    }

    fn grant(&self) -> Result<Vec<(&'static str, String)>> {
        Ok(match self {
            Self::ServiceAccount { email, key, key_id } => {
                let now = jiff::Timestamp::now().as_second();
                let expiry = now + ASSERTION_SECONDS;
                let claims = json!({"iss": email, "scope": SCOPE, "aud": TOKEN_SERVICE, "iat": now, "exp": expiry});
                let mut header = Header::new(Algorithm::RS256);
                header.kid = key_id.clone();
                let assertion = jsonwebtoken::encode(&header, &claims, key).map_err(|_| unusable_key())?;
                vec![("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer".into()), ("assertion", assertion)]
            }
            Self::User { client_id, client_secret, refresh_token } => vec![
                ("grant_type", "refresh_token".into()),
                ("client_id", client_id.clone()),
                ("client_secret", client_secret.expose().into()),
                ("refresh_token", refresh_token.expose().into()),
            ],
        })
    }
}

fn signing_key(text: &str) -> Result<EncodingKey> {
    // A key that was copied out of its JSON file still has that file's escapes.
    let pem = Secret::new(text.replace("\\r", "").replace("\\n", "\n"));
    let key = EncodingKey::from_rsa_pem(pem.expose().as_bytes()).map_err(|_| unusable_key())?;
    // A public key parses too, so only signing proves it.
    jsonwebtoken::encode(&Header::new(Algorithm::RS256), &json!({}), &key).map_err(|_| unusable_key())?;
    Ok(key)
}

fn unusable_key() -> Error {
    Error::bad_input("It is not a whole RSA private key in PEM.")
        .about("private_key")
        .remedy("Import the key file as Google gave it, or make a new key.")
}

struct TokenService;

#[async_trait]
impl Dialect for TokenService {
    fn name(&self) -> &'static str {
        GOOGLE
    }

    async fn authorise(&self, _: &mut Request) -> Result<()> {
        Ok(())
    }

    fn refusal(&self, reply: &Reply) -> Refusal {
        faults::of_token_reply(reply)
    }
}

pub struct Bearer {
    pub login: Login,
    project: String,
    tokens: Api<TokenService>,
    token_url: Url,
    token: Token<Secret>,
}

impl Bearer {
    pub fn new(login: Login, project: String, endpoint: Option<&Url>) -> Result<Self> {
        let (tokens, token_url) = (Api::new(TokenService, TOKEN_RATE)?, service(TOKEN_SERVICE, endpoint)?);
        Ok(Self { login, project, tokens, token_url, token: Token::default() })
    }

    async fn sign_in(&self) -> Result<(Secret, Duration)> {
        #[derive(Deserialize)]
        struct Granted {
            access_token: Secret,
            expires_in: u64,
        }
        let request = self.tokens.request(Method::POST, self.token_url.clone()).form(&self.login.grant()?);
        let granted: Granted = self.tokens.send("sign in", request, Repeat::Safe).await?.json()?;
        Ok((granted.access_token, Duration::from_secs(granted.expires_in)))
    }
}

#[async_trait]
impl Dialect for Bearer {
    fn name(&self) -> &'static str {
        GOOGLE
    }

    async fn authorise(&self, request: &mut Request) -> Result<()> {
        let token = self.token.get(self.sign_in()).await?;
        if matches!(self.login, Login::User { .. }) {
            // Otherwise a user's calls count against gcloud's own project, in which some APIs are off.
            request.headers_mut().insert("x-goog-user-project", self.project.parse().map_err(Error::internal)?);
        }
        set_secret_header(request, "authorization", &format!("Bearer {}", token.expose()))
    }

    fn refusal(&self, reply: &Reply) -> Refusal {
        faults::of_reply(reply)
    }

    async fn forget_token(&self) {
        self.token.forget().await;
    }
}
