//! Which of kubeadm's failures get a join another attempt. The script runs in real bash, with a function for kubeadm.

use std::process::Command;

const PRELUDE: &str = include_str!("../../src/kubeadm/scripts/prelude.sh");
const JOIN: &str = include_str!("../../src/kubeadm/scripts/join.sh");
const SCENE: &str = r#"
STATE=$FOLDER RUN=$FOLDER PKI= CONFIG= DISCOVERY=
clear_unfinished() { :; }
put_authorities() { :; }
kubeadm() { echo "error: $SAID" >&2; return 1; }
"#;

fn status_after(said: &str) -> Option<i32> {
    let folder = tempfile::tempdir().unwrap();
    let mut bash = Command::new("bash");
    bash.args(["-c", &[PRELUDE, SCENE, JOIN].concat()]).env("FOLDER", folder.path()).env("SAID", said);
    bash.output().unwrap().status.code()
}

#[test]
fn a_busy_control_plane_is_asked_again() {
    for said in [
        "net/http: request canceled (Client.Timeout or context cancellation while reading body)",
        "context deadline exceeded",
        "net/http: TLS handshake timeout",
        "read tcp 127.0.0.1:7445: read: connection reset by peer",
        "the server has received too many requests and has asked us to try again later",
        "the server was unable to return a response in the time allotted",
    ] {
        assert_eq!(status_after(said), Some(75), "{said}");
    }
}

#[test]
fn a_lasting_fault_is_not() {
    for said in ["[ERROR Port-10250]: Port 10250 is in use", "x509: certificate signed by unknown authority"] {
        assert_eq!(status_after(said), Some(1), "{said}");
        let warned = format!("{said}\n\t[WARNING Hostname]: lookup beta on 10.0.0.53:53: i/o timeout");
        assert_eq!(status_after(&warned), Some(1), "{warned}");
    }
}
