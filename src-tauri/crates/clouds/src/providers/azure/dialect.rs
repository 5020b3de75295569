//! Tokens from Microsoft Entra, by the client-credentials flow.

use std::time::Duration;

use async_trait::async_trait;
use reqwest::{Method, Request};
use serde::Deserialize;
use slipway_model::{Result, Secret};
use url::Url;

use super::{NAME, credentials::Principal, refusal};
use crate::http::{Api, Dialect, Rate, Refusal, Repeat, Reply, Token, below, service, set_secret_header};

/// Resource Manager refills its buckets with 25 reads and 10 writes a second, and they hold 250 and 200.
pub const RATE: Rate = Rate { every: Duration::from_millis(50), burst: 200 };

/// For the services that get no token: Entra itself, and the price list.
pub struct Anonymous;

#[async_trait]
impl Dialect for Anonymous {
    fn name(&self) -> &'static str {
        NAME
    }

    async fn authorise(&self, _: &mut Request) -> Result<()> {
        Ok(())
    }

    fn refusal(&self, reply: &Reply) -> Refusal {
        refusal::of_reply(reply)
    }
}

pub struct SignedIn {
    pub principal: Principal,
    entra: Api<Anonymous>,
    token_url: Url,
    token: Token<Secret>,
}

impl SignedIn {
    pub fn new(principal: Principal, endpoint: Option<&Url>) -> Result<Self> {
        let login = service(&format!("https://{}", principal.environment.login_host), endpoint)?;
        let token_url = below(&login, [&*principal.tenant, "oauth2", "v2.0", "token"]);
        Ok(Self { principal, entra: Api::new(Anonymous, RATE)?, token_url, token: Token::default() })
    }

    async fn sign_in(&self) -> Result<(Secret, Duration)> {
        #[derive(Deserialize)]
        struct Grant {
            access_token: Secret,
            expires_in: u64,
        }
        let request = self.entra.request(Method::POST, self.token_url.clone()).form(&[
            ("grant_type", "client_credentials"),
            ("client_id", &self.principal.client),
            ("client_secret", self.principal.secret.expose()),
            ("scope", self.principal.environment.scope),
        ]);
        let grant: Grant = self.entra.send("sign in", request, Repeat::Safe).await?.json()?;
        Ok((grant.access_token, Duration::from_secs(grant.expires_in)))
    }
}

#[async_trait]
impl Dialect for SignedIn {
    fn name(&self) -> &'static str {
        NAME
    }

    async fn authorise(&self, request: &mut Request) -> Result<()> {
        let token = self.token.get(self.sign_in()).await?;
        set_secret_header(request, "authorization", &format!("Bearer {}", token.expose()))
    }

    fn refusal(&self, reply: &Reply) -> Refusal {
        refusal::of_reply(reply)
    }

    async fn forget_token(&self) {
        self.token.forget().await;
    }
}
