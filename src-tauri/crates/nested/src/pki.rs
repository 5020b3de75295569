//! A tenant's three authorities and its service-account key, and what they sign.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose, PKCS_RSA_SHA256,
};
use serde::Serialize;
use serde_json::json;
use slipway_model::{Error, ErrorCode, Result, Secret};
use time::{Duration, OffsetDateTime};

/// By name, as in a Secret.
pub type Files = BTreeMap<String, Secret>;

const AUTHORITY_DAYS: u16 = 3650;
/// For clocks that are behind this computer's.
const BACKDATED: Duration = Duration::minutes(5);

#[derive(Clone, Copy, Debug, Serialize)]
pub enum Signer {
    Cluster,
    Etcd,
    FrontProxy,
}

impl Signer {
    pub const ALL: [Self; 3] = [Self::Cluster, Self::Etcd, Self::FrontProxy];

    /// Its files are this with `.crt` and `.key`.
    pub fn stem(self) -> &'static str {
        match self {
            Self::Cluster => "ca",
            Self::Etcd => "etcd-ca",
            Self::FrontProxy => "front-proxy-ca",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Leaf {
    signer: Signer,
    name: String,
    group: Option<&'static str>,
    /// Empty for a client.
    hosts: Vec<String>,
}

impl Leaf {
    pub fn client(signer: Signer, name: &str, group: Option<&'static str>) -> Self {
        Self { signer, name: name.into(), group, hosts: Vec::new() }
    }

    pub fn server(signer: Signer, name: &str, hosts: Vec<String>) -> Self {
        Self { signer, name: name.into(), group: None, hosts }
    }
}

pub struct Authorities(pub Files);

impl Authorities {
    /// It blocks.
    pub fn generate() -> Result<Self> {
        let mut files = Files::new();
        for signer in Signer::ALL {
            let mut request = request(&format!("slipway-{}", signer.stem()), None, Vec::new(), AUTHORITY_DAYS)?;
            request.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
            request.key_usages.push(KeyUsagePurpose::KeyCertSign);
            let key = KeyPair::generate().map_err(Error::internal)?;
            let certificate = request.self_signed(&key).map_err(Error::internal)?;
            files.insert(format!("{}.crt", signer.stem()), Secret::new(certificate.pem()));
            files.insert(format!("{}.key", signer.stem()), Secret::new(key.serialize_pem()));
        }
        // RSA, which everything that verifies a token takes.
        let key = KeyPair::generate_for(&PKCS_RSA_SHA256).map_err(Error::internal)?;
        files.insert("sa.key".into(), Secret::new(key.serialize_pem()));
        files.insert("sa.pub".into(), Secret::new(key.public_key_pem()));
        Ok(Self(files))
    }

    pub fn file(&self, name: &str) -> Result<&Secret> {
        self.0.get(name).ok_or_else(|| damaged(&format!("{name} is missing")))
    }

    /// The certificate and its new key, as PEM.
    pub fn sign(&self, leaf: &Leaf, days: u16) -> Result<(Secret, Secret)> {
        let stem = leaf.signer.stem();
        let (certificate, key) = (self.file(&format!("{stem}.crt"))?, self.file(&format!("{stem}.key"))?);
        let issuer =
            KeyPair::from_pem(key.expose()).and_then(|key| Issuer::from_ca_cert_pem(certificate.expose(), key));
        let issuer = issuer.map_err(|error| damaged(&format!("{stem}: {error}")))?;
        let mut request = request(&leaf.name, leaf.group, leaf.hosts.clone(), days)?;
        if !leaf.hosts.is_empty() {
            request.extended_key_usages.push(ExtendedKeyUsagePurpose::ServerAuth);
        }
        // etcd's gateway calls its own server, with the server's certificate.
        if leaf.hosts.is_empty() || matches!(leaf.signer, Signer::Etcd) {
            request.extended_key_usages.push(ExtendedKeyUsagePurpose::ClientAuth);
        }
        request.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate().map_err(Error::internal)?;
        let certificate = request.signed_by(&key, &issuer).map_err(Error::internal)?;
        Ok((Secret::new(certificate.pem()), Secret::new(key.serialize_pem())))
    }

    /// With a new certificate embedded.
    pub fn kubeconfig(&self, leaf: &Leaf, days: u16, server: &str) -> Result<Secret> {
        let (certificate, key) = self.sign(leaf, days)?;
        let cluster = json!({"server": server, "certificate-authority-data": encoded(self.file("ca.crt")?)});
        let user = json!({"client-certificate-data": encoded(&certificate), "client-key-data": encoded(&key)});
        let document = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "tenant", "cluster": cluster}],
            "users": [{"name": "tenant", "user": user}],
            "contexts": [{"name": "tenant", "context": {"cluster": "tenant", "user": "tenant"}}],
            "current-context": "tenant",
        });
        Ok(Secret::new(document.to_string()))
    }
}

pub fn encoded(file: &Secret) -> String {
    BASE64_STANDARD.encode(file.expose())
}

fn request(name: &str, group: Option<&str>, hosts: Vec<String>, days: u16) -> Result<CertificateParams> {
    let mut request = CertificateParams::new(hosts).map_err(|error| {
        Error::bad_input(format!("A certificate cannot hold one of the API's names: {error}.")).about("api.names")
    })?;
    request.distinguished_name = DistinguishedName::new();
    if let Some(group) = group {
        request.distinguished_name.push(DnType::OrganizationName, group);
    }
    request.distinguished_name.push(DnType::CommonName, name);
    let now = OffsetDateTime::from_unix_timestamp(slipway_store::now() / 1000).map_err(Error::internal)?;
    (request.not_before, request.not_after) = (now - BACKDATED, now + Duration::days(days.into()));
    request.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    Ok(request)
}

fn damaged(why: &str) -> Error {
    Error::new(ErrorCode::Conflict, format!("The cluster's certificate authorities cannot be read: {why}."))
        .remedy("Restore the Secret `authorities` in its namespace of the host.")
}

#[cfg(test)]
mod tests {
    use slipway_cluster::Identity;
    use slipway_model::DAY;

    use super::*;

    #[test]
    fn a_kubeconfig_lasts_as_long_as_was_asked_and_trusts_only_the_clusters_authority() {
        let authorities = Authorities::generate().unwrap();
        let text = authorities.kubeconfig(&Leaf::client(Signer::Cluster, "ada", None), 7, "https://api").unwrap();
        let identity = Identity::from_kubeconfig(&text).unwrap();
        let left = identity.expires_at().unwrap() - slipway_store::now();
        assert!((6 * DAY..=7 * DAY).contains(&left), "{left}");
        let is_trusted = |signer: Signer| {
            encoded(authorities.file(&format!("{}.crt", signer.stem())).unwrap()) == identity.authority()
        };
        assert_eq!(Signer::ALL.map(is_trusted), [true, false, false]);
    }
}
