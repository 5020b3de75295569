//! A service principal: its fields, and the files that hold one.

use std::collections::BTreeMap;

use serde_json::Value;
use slipway_model::{Error, Field, Result, Secret};
use uuid::Uuid;

use super::environment::{Environment, PUBLIC};
use crate::{Entry, Fields, assignments::assignments};

const TENANT: &str = "tenant_id";
const CLIENT: &str = "client_id";
const SECRET: &str = "client_secret";
const SUBSCRIPTION: &str = "subscription_id";
const CLOUD: &str = "cloud";

/// What files call each field, as `plain` spells it.
const SPELLINGS: [(&str, &[&str]); 5] = [
    (TENANT, &["tenantid", "tenant"]),
    (CLIENT, &["clientid", "appid"]),
    (SECRET, &["clientsecret", "password", "secret"]),
    (SUBSCRIPTION, &["subscriptionid", "subscription"]),
    (CLOUD, &["resourcemanagerendpointurl", "activedirectoryendpointurl", "authorityhost", "cloud", "environment"]),
];
const INSTEAD_OF_A_SECRET: [&str; 5] =
    ["filewithcertandprivatekey", "clientcertificate", "clientcertificatepath", "certificate", "federatedtokenfile"];
const MAKE_ONE: &str = "Save what `az ad sp create-for-rbac` prints, and import that.";

type Settings = BTreeMap<String, String>;

pub fn fields() -> Vec<Field> {
    vec![
        Field::new(TENANT, "Tenant", "The directory's ID, or its domain name."),
        Field::new(CLIENT, "Client ID", "The application's ID, which the Azure CLI calls appId."),
        Field::new(SECRET, "Client secret", "The secret's value, not its ID. The Azure CLI calls it password.")
            .secret(),
        Field::new(SUBSCRIPTION, "Subscription ID", "Needed if the service principal can see several.").optional(),
        Field::new(CLOUD, "Cloud", "AzureUSGovernment or AzureChinaCloud. Empty: the public cloud.").optional(),
    ]
}

pub struct Principal {
    pub tenant: String,
    pub client: String,
    pub secret: Secret,
    pub subscription: Option<String>,
    pub environment: &'static Environment,
}

impl Principal {
    /// Errors quote no value, since a secret may have been pasted into the wrong field.
    pub fn new(fields: &Fields) -> Result<Self> {
        Error::all([TENANT, CLIENT, SECRET].into_iter().filter_map(|key| fields.require(key).err()))?;
        let guid = |key: &str, text: &str| {
            Uuid::try_parse(text).map(|id| id.to_string()).map_err(|_| {
                Error::bad_input("It is not an ID.").about(key).remedy("Give the ID of 36 characters, not a name.")
            })
        };
        let tenant = fields.require(TENANT)?;
        let is_label = |label: &str| !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let is_domain = tenant.contains('.') && tenant.split('.').all(is_label);
        let subscription = fields.get(SUBSCRIPTION).map(|id| id.trim_start_matches("/subscriptions/"));
        Ok(Self {
            tenant: if is_domain { tenant.into() } else { guid(TENANT, tenant)? },
            client: guid(CLIENT, fields.require(CLIENT)?)?,
            secret: Secret::new(fields.require(SECRET)?),
            subscription: subscription.map(|id| guid(SUBSCRIPTION, id)).transpose()?,
            environment: fields.get(CLOUD).map_or(Ok(&PUBLIC), Environment::named)?,
        })
    }
}

pub fn import(text: &str) -> Result<Vec<Entry>> {
    let mut accounts = match json_in(text) {
        Some(json) => from_json(json)?,
        None => from_variables(text),
    };
    accounts.retain(|settings| value(settings, CLIENT).or(value(settings, SECRET)).is_some());
    if accounts.is_empty() {
        return Err(Error::bad_input("It holds no service principal.").remedy(MAKE_ONE));
    }
    let name = |settings: &Settings| {
        let client = value(settings, CLIENT).filter(|id| Uuid::try_parse(id).is_ok());
        settings.get("displayname").map(String::as_str).or(client).unwrap_or("default").to_owned()
    };
    let mut entries: Vec<_> = accounts.iter().map(|settings| Entry::new(name(settings), to_fields(settings))).collect();
    entries.dedup_by(|one, other| one.fields == other.fields);
    Ok(entries)
}

/// The CLI's warnings may stand above it.
fn json_in(text: &str) -> Option<&str> {
    let mut rest = text.trim_start();
    while !rest.strip_prefix('[').unwrap_or(rest).trim_start().starts_with('{') {
        rest = rest.split_once(['\n', '\r'])?.1.trim_start();
    }
    Some(rest)
}

fn from_json(text: &str) -> Result<Vec<Settings>> {
    let parsed = serde_json::Deserializer::from_str(text).into_iter::<Value>().next().transpose().map_err(|error| {
        Error::bad_input(format!("Its JSON is broken or cut short at line {} of it.", error.line())).remedy(MAKE_ONE)
    })?;
    let accounts = match parsed {
        Some(Value::Array(accounts)) => accounts,
        one => one.into_iter().collect(),
    };
    let settings = |account: &Value| {
        let members = account.as_object().into_iter().flatten();
        members.filter_map(|(key, value)| Some((plain(key), value.as_str()?.to_owned()))).collect()
    };
    Ok(accounts.iter().map(settings).collect())
}

/// The SDKs read AZURE_… and Terraform reads ARM_…, which may be two accounts.
fn from_variables(text: &str) -> Vec<Settings> {
    let variables = assignments(text);
    let [mut sdk, terraform] = ["AZURE_", "ARM_"].map(|prefix| -> Settings {
        let own = variables.iter().filter(|(name, value)| name.starts_with(prefix) && !value.trim().is_empty());
        own.map(|(name, value)| (plain(name), value.clone())).collect()
    });
    let differ = |field| value(&sdk, field).zip(value(&terraform, field)).is_some_and(|(one, other)| one != other);
    if differ(CLIENT) || differ(SUBSCRIPTION) {
        let named = |mut settings: Settings, name: &str| {
            settings.insert("displayname".into(), name.into());
            settings
        };
        return vec![named(sdk, "AZURE"), named(terraform, "ARM")];
    }
    sdk.extend(terraform);
    vec![sdk]
}

fn plain(key: &str) -> String {
    key.to_lowercase().trim_start_matches("azure_").trim_start_matches("arm_").replace('_', "")
}

fn value<'a>(settings: &'a Settings, field: &str) -> Option<&'a str> {
    let spellings = SPELLINGS.iter().filter(|(key, _)| *key == field).flat_map(|(_, spellings)| *spellings);
    spellings.filter_map(|key| settings.get(*key)).map(|value| value.trim()).find(|value| !value.is_empty())
}

/// What the file leaves out can still be typed.
fn to_fields(settings: &Settings) -> Result<Fields> {
    if value(settings, SECRET).is_none() && INSTEAD_OF_A_SECRET.iter().any(|key| settings.contains_key(*key)) {
        return Err(Error::bad_input(
            "It signs in with a certificate or a federated token, and Slipway needs a secret.",
        )
        .remedy("Add one with `az ad sp credential reset --append --id APP_ID`, and import what that prints."));
    }
    let mut fields = Fields::default();
    for (key, _) in SPELLINGS {
        match value(settings, key) {
            Some(cloud) if key == CLOUD => fields = fields.with(key, Environment::named(cloud)?.name),
            Some(value) => fields = fields.with(key, value),
            None => {}
        }
    }
    Ok(fields)
}
