//! Accounts from `clouds.yaml` and from openrc files, which are read and never run.

use std::{collections::BTreeMap, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};
use slipway_model::{Error, Result};

use super::settings;
use crate::{Entry, Fields, Source, assignments::assignments};

/// Other names for fields. They count only where the field's own name is absent.
const OLDER_NAMES: [(&str, &str); 13] = [
    ("tenant_id", "project_id"),
    ("tenant_name", "project_name"),
    ("user_name", "username"),
    ("endpoint_type", "interface"),
    ("ca_cert", "cacert"),
    ("cloud", "profile"),
    ("auth_plugin", "auth_type"),
    ("domain_id", "user_domain_id"),
    ("domain_name", "user_domain_name"),
    ("domain_id", "project_domain_id"),
    ("domain_name", "project_domain_name"),
    ("default_domain", "user_domain_id"),
    ("default_domain", "project_domain_id"),
];
const ALSO_READ: [&str; 4] = ["auth_type", "profile", "cert", "floating_ip_source"];
const SIGN_INS: [&str; 4] = ["password", "v3password", "v3applicationcredential", "applicationcredential"];

pub fn import(source: &Source) -> Result<Vec<Entry>> {
    let variables = assignments(source.text()).into_iter();
    let openrc: BTreeMap<_, _> =
        variables.filter_map(|(name, value)| Some((name.strip_prefix("OS_")?.to_lowercase(), value))).collect();
    if !openrc.is_empty() {
        let values = Values(openrc);
        let name = values.get("project_name").or(values.get("tenant_name")).unwrap_or("openrc").to_owned();
        return Ok(vec![Entry::new(name, values.into_fields(source))]);
    }

    let clouds = File::parse(source)?.clouds.unwrap_or_default();
    if clouds.is_empty() {
        return Err(Error::bad_input("It has neither a `clouds` key with a cloud below it, nor OS_ variables.")
            .remedy("Download clouds.yaml or an openrc file from Horizon, under API Access."));
    }
    let mut secure = File::beside(source, "secure")?.clouds.unwrap_or_default();
    let entry = |(name, own): (String, Option<Values>)| {
        let values = own.unwrap_or_default().overlaid(secure.remove(&name).flatten().unwrap_or_default());
        Entry::new(name, values.with_profile(source).and_then(|values| values.into_fields(source)))
    };
    Ok(clouds.into_iter().map(entry).collect())
}

#[derive(Default, Deserialize)]
struct File {
    clouds: Option<BTreeMap<String, Option<Values>>>,
    #[serde(rename = "public-clouds")]
    profiles: Option<BTreeMap<String, Values>>,
}

impl File {
    fn parse(source: &Source) -> Result<Self> {
        let parsed = crate::accounts::parse_yaml::<Option<Self>>(source.text(), |place| {
            Error::bad_input(format!("It is no openrc file, and is not as clouds.yaml should be{place}."))
                .remedy("Check the indentation, and put quotes round a value that begins with a sign.")
        });
        parsed
            .map(Option::unwrap_or_default)
            .map_err(|error| source.path.iter().fold(error, |error, path| error.about(path.display())))
    }

    fn beside(source: &Source, stem: &str) -> Result<Self> {
        let names = ["yaml", "yml", "json"].map(|ending| format!("{stem}.{ending}"));
        let is_there = |name: &&String| source.path.as_ref().is_some_and(|path| path.with_file_name(name).exists());
        names.iter().find(is_there).map_or(Ok(Self::default()), |name| Self::parse(&source.beside(name)?))
    }
}

/// One cloud's settings, with those below `auth` among them.
#[derive(Default)]
struct Values(BTreeMap<String, String>);

impl Values {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !value.trim().is_empty())
    }

    fn overlaid(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    fn with_profile(self, source: &Source) -> Result<Self> {
        let Some(profile) = self.get("profile").or(self.get("cloud")) else { return Ok(self) };
        let mut profiles = File::beside(source, "clouds-public")?.profiles.unwrap_or_default();
        match profiles.remove(profile) {
            Some(common) => Ok(common.overlaid(self)),
            None if self.get("auth_url").is_some() => Ok(self),
            None => Err(Error::bad_input("It leaves Keystone's address to a vendor's profile that is not beside it.")
                .remedy("Add `auth_url` below `auth`.")),
        }
    }

    fn into_fields(mut self, source: &Source) -> Result<Fields> {
        let stated = Self(self.0.clone());
        for (older, key) in OLDER_NAMES {
            let other_form = key.strip_suffix("_domain_id").map(|of| format!("{of}_domain_name"));
            let is_settled = self.get(key).is_some() || other_form.is_some_and(|key| self.get(&key).is_some());
            if let Some(value) = stated.get(older).filter(|_| !is_settled) {
                self.0.insert(key.into(), value.into());
            }
        }
        let sign_in = self.get("auth_type").map(|kind| kind.trim().to_lowercase());
        if sign_in.as_ref().is_some_and(|kind| !SIGN_INS.contains(&&**kind)) {
            return Err(Error::bad_input("Slipway signs in only with a password or an application credential.")
                .about("auth_type")
                .remedy("Make an application credential in Horizon, under Identity, and use its file."));
        }
        if self.get("cert").is_some() {
            return Err(Error::bad_input("Slipway cannot show OpenStack a client certificate.").about("cert"));
        }
        if sign_in.is_some_and(|kind| kind.ends_with("password")) {
            self.0.retain(|key, _| !key.starts_with("application_credential_"));
        }
        if self.get("floating_ip_source").is_some_and(|source| source.eq_ignore_ascii_case("none")) {
            self.0.insert("floating_network".into(), "none".into());
        }
        if let Some(path) = self.get("cacert") {
            let pem = only_certificates(source.beside(path.trim())?.text());
            settings::certificates(&pem)?;
            self.0.insert("cacert".into(), pem);
        }
        let present = settings::fields().into_iter().filter_map(|field| Some((field.key, self.get(field.key)?)));
        let fields = present.fold(Fields::default(), |fields, (key, value)| fields.with(key, value));
        fields.require("auth_url")?;
        Ok(fields)
    }
}

/// A bundle may hold a private key too, which must not travel to the controller.
fn only_certificates(pem: &str) -> String {
    let (begin, end) = ("-----BEGIN CERTIFICATE-----", "-----END CERTIFICATE-----");
    let bodies = pem.split(begin).skip(1).filter_map(|rest| rest.split_once(end));
    bodies
        .map(|(body, _)| format!("{begin}\n{}\n{end}\n", body.split_whitespace().collect::<Vec<_>>().join("\n")))
        .collect()
}

#[derive(Deserialize)]
struct Network {
    name: String,
    #[serde(default)]
    nat_source: bool,
}

/// By hand, so that each value is asked for as text: a password or an id such as `007` or `12e4` is no number.
impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Values {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a cloud's settings")
    }

    fn visit_map<Map: MapAccess<'de>>(mut self, mut map: Map) -> Result<Self, Map::Error> {
        let own = settings::fields().into_iter().map(|field| field.key);
        let known: Vec<_> = own.chain(OLDER_NAMES.map(|(older, _)| older)).chain(ALSO_READ).collect();
        let mut auth = Self::default();
        while let Some(key) = map.next_key::<String>()? {
            match key.to_lowercase().replace('-', "_") {
                key if key == "auth" => auth = map.next_value::<Option<Self>>()?.unwrap_or_default(),
                key if key == "networks" => {
                    let networks = map.next_value::<Option<Vec<Network>>>()?.into_iter().flatten();
                    let sources = networks.filter(|network| network.nat_source);
                    self.0.extend(sources.map(|network| ("floating_network".into(), network.name)));
                }
                key if key == "floating_ip_source" => {
                    self.0.insert(key, map.next_value::<Option<String>>()?.unwrap_or("none".into()));
                }
                key if known.contains(&&*key) => self.0.extend(map.next_value::<Option<_>>()?.map(|text| (key, text))),
                _ => map.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        Ok(self.overlaid(auth))
    }
}
