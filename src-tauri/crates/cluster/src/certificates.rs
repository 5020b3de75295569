//! Reads certificates' dates, and signs kubelets' certificates for when the API that would do so is down.

use base64::{Engine, prelude::BASE64_STANDARD};
use rcgen::{CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, Issuer, KeyPair, KeyUsagePurpose};
use slipway_model::{Error, ErrorCode, Millis, Result, Secret};
use time::{Duration, OffsetDateTime};
use x509_parser::prelude::{parse_x509_certificate, parse_x509_pem};

use crate::KubeletNames;

/// From base64 of either DER, as between a PEM file's lines, or of PEM, as in a kubeconfig.
pub fn der_of(base64: &str) -> Option<Vec<u8>> {
    let bytes = BASE64_STANDARD.decode(base64).ok()?;
    Some(parse_x509_pem(&bytes).map(|(_, pem)| pem.contents).ok().unwrap_or(bytes))
}

pub fn expiry_of(base64: &str) -> Option<Millis> {
    Some(parse_x509_certificate(&der_of(base64)?).ok()?.1.validity().not_after.timestamp() * 1000)
}

/// The cluster's CA, with its key.
pub struct Authority(Issuer<'static, KeyPair>);

impl Authority {
    pub fn from_pem(certificate: &str, key: &Secret) -> Result<Self> {
        let issuer = KeyPair::from_pem(key.expose()).and_then(|key| Issuer::from_ca_cert_pem(certificate, key));
        issuer
            .map(Self)
            .map_err(|error| Error::new(ErrorCode::Preflight, format!("The cluster's CA cannot be read: {error}.")))
    }

    /// A certificate and its new key in one PEM text, as a kubelet keeps them.
    pub fn kubelet_client(&self, names: &KubeletNames, now: Millis) -> Result<Secret> {
        self.sign(names, Vec::new(), ExtendedKeyUsagePurpose::ClientAuth, now)
    }

    pub fn kubelet_server(&self, names: &KubeletNames, now: Millis) -> Result<Secret> {
        self.sign(names, vec![names.node.clone(), names.address.to_string()], ExtendedKeyUsagePurpose::ServerAuth, now)
    }

    fn sign(
        &self,
        names: &KubeletNames,
        hosts: Vec<String>,
        purpose: ExtendedKeyUsagePurpose,
        now: Millis,
    ) -> Result<Secret> {
        let now = OffsetDateTime::from_unix_timestamp(now / 1000).map_err(Error::internal)?;
        let mut request = CertificateParams::new(hosts).map_err(Error::internal)?;
        request.distinguished_name = DistinguishedName::new();
        request.distinguished_name.push(DnType::OrganizationName, "system:nodes");
        request.distinguished_name.push(DnType::CommonName, format!("system:node:{}", names.node));
        // The same span as the controller manager would give.
        (request.not_before, request.not_after) = (now - Duration::minutes(5), now + Duration::days(365));
        request.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        request.extended_key_usages = vec![purpose];
        request.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate().map_err(Error::internal)?;
        let certificate = request.signed_by(&key, &self.0).map_err(Error::internal)?;
        Ok(Secret::new(certificate.pem() + &key.serialize_pem()))
    }
}
