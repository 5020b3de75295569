//! Signing in, and the catalogue of services that comes with each token.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use async_trait::async_trait;
use jiff::Timestamp;
use reqwest::{Certificate, Method, Request};
use serde::Deserialize;
use serde_json::{Value, json};
use slipway_model::{Result, Secret};
use url::Url;

use super::{
    NAME, refusals,
    settings::{Domain, Login, Named, Settings, at_version},
};
use crate::http::{Api, Dialect, Rate, Refusal, Repeat, Reply, Token, below};

const RATE: Rate = Rate { every: Duration::from_millis(200), burst: 10 };

#[derive(Clone, Copy, PartialEq)]
pub enum Service {
    Nova,
    Neutron,
    Glance,
    Octavia,
    Cinder,
}

impl Service {
    /// Its types in a catalogue, best first, and the version that Slipway speaks.
    pub fn listed_as(self) -> (&'static [&'static str], &'static str) {
        match self {
            Self::Nova => (&["compute"], "v2.1"),
            Self::Neutron => (&["network"], "v2.0"),
            Self::Glance => (&["image"], "v2"),
            Self::Octavia => (&["load-balancer"], "v2"),
            Self::Cinder => (&["block-storage", "volumev3", "block-store", "volume"], "v3"),
        }
    }
}

pub struct Session {
    pub token: Secret,
    pub grant: Grant,
}

#[derive(Deserialize)]
pub struct Grant {
    pub user: Party,
    pub project: Party,
    #[serde(default)]
    pub roles: Vec<Party>,
    #[serde(default)]
    catalog: Vec<Listed>,
    issued_at: String,
    expires_at: String,
}

#[derive(Deserialize)]
pub struct Party {
    pub id: String,
    pub name: String,
}

#[derive(Deserialize)]
struct Listed {
    r#type: String,
    #[serde(default)]
    endpoints: Vec<Endpoint>,
}

#[derive(Deserialize)]
struct Endpoint {
    interface: String,
    region_id: Option<String>,
    region: Option<String>,
    url: String,
}

impl Endpoint {
    fn region(&self) -> Option<&str> {
        self.region_id.as_deref().or(self.region.as_deref())
    }
}

pub struct Keystone {
    pub settings: Settings,
    api: Api<SigningIn>,
    session: Token<Arc<Session>>,
}

impl Keystone {
    pub fn new(settings: Settings, roots: Vec<Certificate>) -> Result<Self> {
        Ok(Self { settings, api: Api::trusting(SigningIn, RATE, roots)?, session: Token::default() })
    }

    pub async fn session(&self) -> Result<Arc<Session>> {
        self.session.get(Box::pin(self.sign_in())).await
    }

    pub async fn forget(&self) {
        self.session.forget().await;
    }

    /// Those with Nova, the account's own first.
    pub async fn regions(&self) -> Result<Vec<String>> {
        let (session, own) = (self.session().await?, self.settings.region.as_deref());
        let all =
            self.endpoints(&session, Service::Nova).map(|endpoint| endpoint.region().or(own).unwrap_or("default"));
        let mut regions: Vec<_> = all.collect::<BTreeSet<_>>().into_iter().map(String::from).collect();
        regions.sort_by_key(|region| Some(&**region) != own);
        Ok(regions)
    }

    /// With its version. `None` if the region has no such service.
    pub async fn address(&self, service: Service, region: &str) -> Result<Option<Url>> {
        let session = self.session().await?;
        let listed_in = |region| self.endpoints(&session, service).find(|endpoint| endpoint.region() == region);
        let listed = listed_in(Some(region)).or_else(|| listed_in(None));
        Ok(listed.and_then(|endpoint| Url::parse(&endpoint.url).ok()).map(|listed| {
            let mut url = self.settings.endpoint.as_ref().unwrap_or(&listed).clone();
            url.set_path(listed.path());
            at_version(&url, service.listed_as().1)
        }))
    }

    fn endpoints<'a>(&'a self, session: &'a Session, service: Service) -> impl Iterator<Item = &'a Endpoint> {
        let of_type =
            |kind: &'static &'static str| session.grant.catalog.iter().filter(move |each| each.r#type == *kind);
        let all = service.listed_as().0.iter().flat_map(of_type).flat_map(|listed| &listed.endpoints);
        all.filter(|endpoint| endpoint.interface == self.settings.interface)
    }

    async fn sign_in(&self) -> Result<(Arc<Session>, Duration)> {
        #[derive(Deserialize)]
        struct Answer {
            token: Grant,
        }
        let request = self.api.request(Method::POST, below(&self.settings.auth_url, ["auth", "tokens"]));
        let reply = self.api.send("sign in", request.json(&auth(&self.settings.login)), Repeat::Safe).await?;
        let token = Secret::new(reply.header("x-subject-token").ok_or_else(|| reply.unexpected("it has no token"))?);
        let grant = reply.json::<Answer>()?.token;
        // Both times are Keystone's, so this computer's clock may be wrong.
        let times = grant.expires_at.parse::<Timestamp>().ok().zip(grant.issued_at.parse().ok());
        let life = times.and_then(|(end, start)| end.duration_since(start).try_into().ok());
        let life = life.ok_or_else(|| reply.unexpected("its token has no lifetime"))?;
        Ok((Arc::new(Session { token, grant }), life))
    }
}

/// An application credential has its project in it, and Keystone refuses a scope beside one.
fn auth(login: &Login) -> Value {
    let application = |credential: Value| {
        let identity = json!({"methods": ["application_credential"], "application_credential": credential});
        json!({"auth": {"identity": identity}})
    };
    match login {
        Login::Password { user, password, project } => {
            let mut user = reference(user);
            user["password"] = password.expose().into();
            let identity = json!({"methods": ["password"], "password": {"user": user}});
            json!({"auth": {"identity": identity, "scope": {"project": reference(project)}}})
        }
        Login::Application { id, secret } => application(json!({"id": id, "secret": secret.expose()})),
        Login::ApplicationByName { user, name, secret } => {
            application(json!({"name": name, "user": reference(user), "secret": secret.expose()}))
        }
    }
}

fn reference(named: &Named) -> Value {
    match named {
        Named::Id(id) => json!({"id": id}),
        Named::Name(name, Domain::Id(domain)) => json!({"name": name, "domain": {"id": domain}}),
        Named::Name(name, Domain::Name(domain)) => json!({"name": name, "domain": {"name": domain}}),
    }
}

struct SigningIn;

#[async_trait]
impl Dialect for SigningIn {
    fn name(&self) -> &'static str {
        NAME
    }

    async fn authorise(&self, _: &mut Request) -> Result<()> {
        Ok(())
    }

    fn refusal(&self, reply: &Reply) -> Refusal {
        refusals::of_keystone(reply)
    }
}
