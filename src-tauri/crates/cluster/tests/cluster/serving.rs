use k8s_openapi::{ByteString, api::certificates::v1::*};
use rcgen::{CertificateParams, DnType, KeyPair};
use slipway_cluster::KubeletNames;

fn request(sender: &str, subject: &str, names: &[&str]) -> CertificateSigningRequest {
    let mut parameters = CertificateParams::new(names.iter().map(|name| name.to_string()).collect::<Vec<_>>()).unwrap();
    parameters.distinguished_name.push(DnType::CommonName, format!("system:node:{subject}"));
    let pem = parameters.serialize_request(&KeyPair::generate().unwrap()).unwrap().pem().unwrap();
    let spec = CertificateSigningRequestSpec {
        request: ByteString(pem.into()),
        signer_name: "kubernetes.io/kubelet-serving".into(),
        username: Some(format!("system:node:{sender}")),
        ..Default::default()
    };
    CertificateSigningRequest { spec, ..Default::default() }
}

#[test]
fn a_kubelet_gets_a_certificate_for_its_own_names_only() {
    let names = KubeletNames { node: "a".into(), address: "10.0.0.1".parse().unwrap(), public: None };
    assert!(names.vouch_for(&request("a", "a", &["a", "10.0.0.1"])));
    assert!(!names.vouch_for(&request("b", "a", &["a", "10.0.0.1"])));
    assert!(!names.vouch_for(&request("a", "b", &["a", "10.0.0.1"])));
    assert!(!names.vouch_for(&request("a", "a", &["a", "10.0.0.1", "10.96.0.1"])));
    assert!(!names.vouch_for(&request("a", "a", &["a", "kubernetes.default"])));
    let mut other_signer = request("a", "a", &["a"]);
    other_signer.spec.signer_name = "kubernetes.io/kube-apiserver-client".into();
    assert!(!names.vouch_for(&other_signer));
}
