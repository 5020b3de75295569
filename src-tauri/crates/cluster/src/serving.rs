//! Approves kubelets' serving certificates. Kubernetes leaves that to whoever knows which names a node really has.

use std::{
    net::Ipv4Addr,
    time::{Duration, Instant},
};

use k8s_openapi::api::certificates::v1::{CertificateSigningRequest, CertificateSigningRequestCondition};
use kube::{
    ResourceExt,
    api::{ListParams, Patch, PatchParams},
};
use slipway_model::Result;
use x509_parser::prelude::{FromDer, GeneralName, ParsedExtension, X509CertificationRequest, parse_x509_pem};

use crate::Api;

const SIGNER: &str = "kubernetes.io/kubelet-serving";
const LISTING_FRESH_FOR: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(crate) struct Pending {
    requests: Vec<CertificateSigningRequest>,
    listed: Option<Instant>,
}

/// The only names that one kubelet's certificate may carry.
#[derive(Clone, Debug)]
pub struct KubeletNames {
    pub node: String,
    pub address: Ipv4Addr,
    /// With it come the names that clouds make of the node's name and addresses.
    pub public: Option<Ipv4Addr>,
}

impl KubeletNames {
    /// Whether this node sent the request, about itself and nothing else.
    pub fn vouch_for(&self, request: &CertificateSigningRequest) -> bool {
        let user = format!("system:node:{}", self.node);
        let spec = &request.spec;
        if spec.signer_name != SIGNER || spec.username.as_ref() != Some(&user) {
            return false;
        }
        let Ok((_, pem)) = parse_x509_pem(&spec.request.0) else { return false };
        let Ok((_, parsed)) = X509CertificationRequest::from_der(&pem.contents) else { return false };
        let subject = parsed.certification_request_info.subject.iter_common_name().map(|name| name.as_str().ok());
        let mut names = parsed.requested_extensions().into_iter().flatten().flat_map(|extension| match extension {
            ParsedExtension::SubjectAlternativeName(names) => &names.general_names[..],
            _ => &[],
        });
        subject.eq([Some(&*user)])
            && names.all(|name| match name {
                GeneralName::DNSName(name) => *name == self.node || self.is_derived(name),
                GeneralName::IPAddress(address) => self.addresses().any(|own| *address == own.octets()),
                _ => false,
            })
    }

    fn addresses(&self) -> impl Iterator<Item = Ipv4Addr> {
        self.public.into_iter().chain([self.address])
    }

    /// Such as `ip-10-0-0-1.ec2.internal`, or `NODE.c.project.internal`.
    fn is_derived(&self, name: &str) -> bool {
        let first = name.split('.').next().unwrap_or_default();
        let spells =
            |own: Ipv4Addr| first.split_once('-').is_some_and(|(_, rest)| rest == own.to_string().replace('.', "-"));
        self.public.is_some() && (first == self.node || self.addresses().any(spells))
    }
}

impl Api {
    /// The requests that nobody has approved or denied.
    pub async fn pending_serving_requests(&self) -> Result<Vec<CertificateSigningRequest>> {
        let serving = ListParams::default().fields(&format!("spec.signerName={SIGNER}"));
        let all = self.request(self.all::<CertificateSigningRequest>().list(&serving)).await?;
        let undecided = |request: &CertificateSigningRequest| {
            request.status.as_ref().and_then(|status| status.conditions.as_ref()).is_none_or(Vec::is_empty)
        };
        Ok(all.items.into_iter().filter(undecided).collect())
    }

    /// Many nodes wait at once, so they share one listing.
    async fn take_pending(&self, names: &KubeletNames) -> Result<Vec<CertificateSigningRequest>> {
        let mut pending = self.pending.lock().await;
        if pending.listed.is_none_or(|listed| listed.elapsed() > LISTING_FRESH_FOR) {
            *pending = Pending { requests: self.pending_serving_requests().await?, listed: Some(Instant::now()) };
        }
        Ok(pending.requests.extract_if(.., |request| names.vouch_for(request)).collect())
    }

    /// Approves the pending requests that `names` vouches for, and returns their names.
    pub async fn approve_serving_requests(&self, names: &KubeletNames) -> Result<Vec<String>> {
        let approval = CertificateSigningRequestCondition {
            type_: "Approved".into(),
            status: "True".into(),
            reason: Some("SlipwayVerified".into()),
            message: Some("The names are those of the machine that Slipway joined.".into()),
            ..Default::default()
        };
        let mut approved = Vec::new();
        for request in self.take_pending(names).await? {
            // The uid keeps the approval from landing on another request made under the same name meanwhile.
            let patch = serde_json::json!({"metadata": {"uid": request.uid()}, "status": {"conditions": [approval]}});
            let (requests, name) = (self.all::<CertificateSigningRequest>(), request.name_any());
            self.request(requests.patch_approval(&name, &PatchParams::default(), &Patch::Merge(patch))).await?;
            approved.push(name);
        }
        Ok(approved)
    }
}
