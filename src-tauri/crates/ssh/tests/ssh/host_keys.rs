//! Pins and `known_hosts`.

use slipway_model::{ErrorCode, Question, SshSettings};

use crate::lab::{Machine, ops};
use crate::user::{User, asks, fails};

#[tokio::test]
#[ignore = "needs the lab"]
async fn pins_a_new_key_on_approval_and_refuses_a_changed_one() {
    let (user, machine) = (User::new(), Machine::boot(20));
    let (address, connector) = (&machine.address, user.wary_connector());
    let fingerprint = || machine.shell("ssh-keygen -lf /etc/ssh/ssh_host_ed25519_key | cut -d' ' -f2");
    let question = asks(connector.session(address, &ops()).await);
    let Question::HostKey(first) = &question else { panic!("{question:?}") };
    assert_eq!((&first.host, &first.key, &first.fingerprint), (address, &machine.host_key("ed25519"), &fingerprint()));
    assert_eq!((machine.logins(), user.pinned_hosts().len()), (0, 0));
    connector.answer(&question, None).await.unwrap();
    assert_eq!(connector.session(address, &ops()).await.unwrap().host_key(), first);

    machine.shell("rm /etc/ssh/ssh_host_*; ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/ssh_host_ed25519_key");
    machine.configure_sshd("");
    let words = [&first.fingerprint, &fingerprint(), &format!("`slipway host-key forget {address}`")];
    fails(user.session(address, &ops()).await, ErrorCode::HostKeyChanged, &words.map(String::as_str));
    assert_eq!(machine.logins(), 1);

    user.keychain.pins.lock().unwrap().clear();
    user.session(address, &ops()).await.unwrap();
    fails(connector.answer(&question, None).await, ErrorCode::HostKeyChanged, &["which is pinned"]);
    assert_eq!(user.shell("ls .ssh"), "");
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn honours_known_hosts() {
    let (user, machine) = (User::new(), Machine::boot(21));
    let address = &machine.address;
    machine.shell(
        "cd /etc/ssh; for t in ecdsa 'rsa -b 2048'; do ssh-keygen -q -t $t -N '' -f ssh_host_${t%% *}_key; done",
    );
    machine.configure_sshd("Port 22\nPort 2222");
    let (key, other) = (machine.host_key("ed25519"), user.make_key("other", ""));
    let dial = async |known_hosts: &str, port| {
        user.keychain.pins.lock().unwrap().clear();
        user.write(".ssh/known_hosts", known_hosts);
        let dialled = user.wary_connector().session(address, &SshSettings { port: Some(port), ..ops() }).await;
        assert_eq!(std::fs::read_to_string(user.path(".ssh/known_hosts")).unwrap(), known_hosts);
        dialled
    };

    for kind in ["ed25519", "ecdsa", "rsa"] {
        let known = machine.host_key(kind);
        assert_eq!(dial(&format!("{address} {known}"), 22).await.unwrap().host_key().key, known);
    }
    user.write("hashed", &format!("{address} {key}\n[{address}]:2222 {key}\n"));
    let hashed = user.shell("ssh-keygen -Hf hashed >/dev/null; cat hashed");
    for known_hosts in [
        &hashed,
        &format!("\u{feff}name,10.77.1.*\t{key}  a comment # more\r\n"),
        &format!("# mine\r{address} {key}\r"),
        &format!("# {address} {other}\nnonsense\n{address} {other}\n  {address}   {key}\n"),
    ] {
        dial(known_hosts, 22).await.unwrap();
    }
    dial(&hashed, 2222).await.unwrap();
    let wide = format!("\u{feff}{address} {key}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    std::fs::write(user.path("wide"), wide).unwrap();
    user.write(".ssh/config", "UserKnownHostsFile /dev/null ~/wide");
    dial("", 22).await.unwrap();
    user.write(".ssh/config", "");
    dial(&format!("[{address}]:2222 {key}\n{address} {other}"), 2222).await.unwrap();
    asks(dial(&format!("*,!{address} {key}\n@cert-authority * {key}\n[{address}]:2222 {other}"), 22).await);

    fails(dial(&format!("\n{address} {other}"), 22).await, ErrorCode::HostKeyChanged, &["known_hosts line 2"]);
    let revoked = dial(&format!("{address} {key}\n@revoked * {key}"), 22).await;
    fails(revoked, ErrorCode::HostKeyChanged, &["is revoked", "known_hosts line 2"]);

    user.write("my hosts", &format!("alias {key}"));
    user.write(".ssh/config", "HostKeyAlias alias\nUserKnownHostsFile ~/absent \"~/my hosts\"");
    dial(&format!("alias {other}"), 22).await.unwrap();
    user.write(".ssh/config", "");

    machine.configure_sshd("HostKey /etc/ssh/ssh_host_ecdsa_key");
    fails(dial(&format!("{address} {key}"), 22).await, ErrorCode::HostKeyChanged, &["has changed"]);
    assert!(user.pinned_hosts().is_empty());
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn pins_a_key_from_known_hosts_and_then_judges_by_the_pin() {
    let (user, machine) = (User::new(), Machine::boot(22));
    let (address, first) = (&machine.address, machine.host_key("ed25519"));
    let dial = async |known_hosts: &str| {
        user.write(".ssh/known_hosts", known_hosts);
        user.wary_connector().session(address, &ops()).await
    };
    dial(&format!("{address} {first}")).await.unwrap();
    dial("").await.unwrap();
    assert_eq!(user.pinned_hosts(), [address.as_str()]);
    fails(dial(&format!("@revoked * {first}")).await, ErrorCode::HostKeyChanged, &["is revoked"]);

    machine.shell("rm /etc/ssh/ssh_host_*; ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/ssh_host_ed25519_key");
    machine.configure_sshd("");
    let (stale, fresh) = (format!("{address} {first}"), format!("{address} {}", machine.host_key("ed25519")));
    let forget = format!("If it was reinstalled, run `slipway host-key forget {address}`");
    let remove = format!(" and remove {} line 1", user.path(".ssh/known_hosts"));
    for (known_hosts, remedy) in [(&stale, format!("{forget}{remove}.")), (&fresh, format!("{forget}."))] {
        assert_eq!(fails(dial(known_hosts).await, ErrorCode::HostKeyChanged, &[]).remedy, Some(remedy));
    }
    user.keychain.pins.lock().unwrap().clear();
    dial(&fresh).await.unwrap();
}
