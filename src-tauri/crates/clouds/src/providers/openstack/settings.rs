//! An account's fields, whose keys are those of `clouds.yaml`, and what they must add up to.

use std::net::Ipv4Addr;

use reqwest::Certificate;
use slipway_model::{Error, Field, Result, Secret};
use url::Url;

use crate::Fields;

pub fn fields() -> Vec<Field> {
    let optional = |key, label, help| Field::new(key, label, help).optional();
    vec![
        Field::new("auth_url", "Identity address", "Keystone's address, such as https://cloud.example.com:5000/v3."),
        optional(
            "application_credential_id",
            "Application credential id",
            "With its secret, no other login is needed.",
        ),
        optional("application_credential_secret", "Application credential secret", "Shown once, at creation.").secret(),
        optional("application_credential_name", "Application credential name", "Instead of its id. It needs the user."),
        optional("username", "User name", "For a password, or an application credential given by name."),
        optional("password", "Password", "An application credential is safer.").secret(),
        optional("project_name", "Project name", "With a password: the project that holds the clusters."),
        optional("project_id", "Project id", "Instead of its name."),
        optional("user_id", "User id", "Instead of the user's name."),
        optional("user_domain_name", "User's domain", "If empty, the default domain."),
        optional("user_domain_id", "User's domain id", "Instead of its name."),
        optional("project_domain_name", "Project's domain", "If empty, the user's domain."),
        optional("project_domain_id", "Project's domain id", "Instead of its name."),
        optional("region_name", "Region", "The one that is checked, and offered first."),
        optional("interface", "Interface", "Which of the catalogue's addresses to use: public, internal or admin."),
        optional("cacert", "CA certificate", "In PEM. It is trusted for this account only.").long(),
        optional("floating_network", "Floating network", "Its name or id; `none` if fixed addresses can be reached."),
        optional("dns_servers", "DNS servers", "For new networks, with commas between. If empty, the cloud's own."),
    ]
}

pub struct Settings {
    /// Keystone's, with its version.
    pub auth_url: Url,
    pub endpoint: Option<Url>,
    pub login: Login,
    pub region: Option<String>,
    pub interface: String,
    pub ca: Option<String>,
    pub floating: Floating,
    pub dns_servers: Vec<Ipv4Addr>,
}

pub enum Login {
    Password { user: Named, password: Secret, project: Named },
    Application { id: String, secret: Secret },
    ApplicationByName { user: Named, name: String, secret: Secret },
}

/// A user or a project.
pub enum Named {
    Id(String),
    Name(String, Domain),
}

#[derive(Clone)]
pub enum Domain {
    Id(String),
    Name(String),
}

/// The network that floating addresses come from.
#[derive(PartialEq)]
pub enum Floating {
    Discovered,
    Named(String),
    /// Machines are reached at their fixed addresses.
    None,
}

impl Settings {
    pub fn read(fields: &Fields, endpoint: Option<&Url>) -> Result<Self> {
        let floating = match fields.get("floating_network") {
            None => Floating::Discovered,
            Some(name) if name.eq_ignore_ascii_case("none") => Floating::None,
            Some(name) => Floating::Named(name.into()),
        };
        Ok(Self {
            auth_url: auth_url(fields.require("auth_url")?, endpoint)?,
            endpoint: endpoint.cloned(),
            login: login(fields)?,
            region: fields.get("region_name").map(Into::into),
            interface: interface(fields.get("interface").unwrap_or("public"))?,
            ca: fields.get("cacert").map(Into::into),
            floating,
            dns_servers: dns_servers(fields.get("dns_servers").unwrap_or_default())?,
        })
    }
}

pub fn certificates(pem: &str) -> Result<Vec<Certificate>> {
    Certificate::from_pem_bundle(pem.as_bytes()).ok().filter(|all| !all.is_empty()).ok_or_else(|| {
        Error::bad_input("It holds no certificate.")
            .about("cacert")
            .remedy("Give the CA in PEM, which begins with -----BEGIN CERTIFICATE-----.")
    })
}

/// Catalogues and files give a service's address with its version, with an older one, or with none.
pub fn at_version(url: &Url, version: &str) -> Url {
    let is_version = |segment: &&str| segment.strip_prefix('v').is_some_and(|number| number.parse::<f32>().is_ok());
    let mut segments: Vec<_> = url.path().split('/').filter(|segment| !segment.is_empty()).collect();
    match segments.iter().rposition(is_version) {
        Some(place) => segments[place] = version,
        None => segments.push(version),
    }
    let mut versioned = url.clone();
    versioned.set_path(&segments.join("/"));
    versioned
}

fn auth_url(text: &str, endpoint: Option<&Url>) -> Result<Url> {
    let own = crate::endpoint(text).map_err(|_| {
        Error::bad_input("It is not a plain web address.")
            .about("auth_url")
            .remedy("Write one such as https://cloud.example.com:5000/v3.")
    })?;
    let mut url = endpoint.unwrap_or(&own).clone();
    if url.path() == "/" {
        url.set_path(own.path());
    }
    Ok(at_version(&url, "v3"))
}

fn login(fields: &Fields) -> Result<Login> {
    let text = |key: &str| fields.get(key).map(String::from);
    let domain = |of: &str| {
        let by_id = text(&format!("{of}_domain_id")).map(Domain::Id);
        by_id.or_else(|| text(&format!("{of}_domain_name")).map(Domain::Name))
    };
    let named = |id: &str, name: &str, domain: &Domain| match text(id) {
        Some(id) => Ok(Named::Id(id)),
        None => fields.require(name).map(|name| Named::Name(name.into(), domain.clone())),
    };
    let secret = |key: &str| fields.require(key).map(|trimmed| Secret::new(fields.verbatim(key).unwrap_or(trimmed)));
    let user_domain = domain("user").unwrap_or(Domain::Id("default".into()));
    let user = named("user_id", "username", &user_domain);

    if fields.keys().any(|key| key.starts_with("application_credential_") && fields.get(key).is_some()) {
        let secret = Secret::new(fields.require("application_credential_secret")?);
        return match text("application_credential_name").filter(|_| text("application_credential_id").is_none()) {
            Some(name) => Ok(Login::ApplicationByName { user: user?, name, secret }),
            None => Ok(Login::Application { id: fields.require("application_credential_id")?.into(), secret }),
        };
    }
    let user = user.map_err(|error| error.remedy("Give a user and a password, or an application credential."))?;
    let project = named("project_id", "project_name", &domain("project").unwrap_or(user_domain))?;
    let password = secret("password").map_err(|error| {
        error
            .remedy("Give it a value: the files that Horizon hands out leave it out. Or use an application credential.")
    })?;
    Ok(Login::Password { user, password, project })
}

fn interface(text: &str) -> Result<String> {
    match text.to_lowercase().trim_end_matches("url") {
        known @ ("public" | "internal" | "admin") => Ok(known.into()),
        _ => {
            Err(Error::bad_input("There is no such interface.").about("interface").remedy("Write public or internal."))
        }
    }
}

fn dns_servers(text: &str) -> Result<Vec<Ipv4Addr>> {
    let words = text.split([',', ';', ' ']).filter(|word| !word.is_empty());
    words.map(str::parse).collect::<Result<_, _>>().map_err(|_| {
        Error::bad_input("It is not a list of IPv4 addresses.")
            .about("dns_servers")
            .remedy("Write one such as 192.0.2.53, 192.0.2.54.")
    })
}
