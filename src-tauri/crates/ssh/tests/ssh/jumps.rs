//! Machines behind jump hosts.

use futures::future::try_join_all;
use slipway_model::{ErrorCode, Question, Secret, SshSettings};
use slipway_ssh::Login;

use crate::lab::{self, Machine, PASSWORD, only_user, ops};
use crate::user::{User, answer, asks, fails, stdout};

#[tokio::test]
#[ignore = "needs the lab"]
async fn follows_the_configuration_of_every_hop() {
    let (user, outer, inner, node) = (User::new(), Machine::boot(30), Machine::boot(31), Machine::boot(32));
    outer.authorise(&user.make_key(".ssh/gate-ops", ""));
    outer.shell("rm /root/.ssh/authorized_keys; sed -i 1d /home/ops/.ssh/authorized_keys");
    node.configure_sshd("Port 2222");
    let config = format!(
        "Host node-a\n HostName {}\n Port 2222\n User root\n IdentityFile {}\n ProxyJump {inner}\n\
         Host {inner}\n ProxyJump gate\n\
         Host gate\n HostName {}\n User ops\n IdentityFile ~/.ssh/%n-%r\n",
        node.address,
        lab::key(),
        outer.address,
        inner = inner.address,
    );
    user.write(".ssh/config", &config);

    let session = user.session("node-a", &SshSettings::default()).await.unwrap();
    assert_eq!(stdout(&session, "hostname").await, "m1-32\n");
    assert_eq!((session.is_jumped(), session.host_name()), (true, "10.77.1.32"));
    let ends = session.endpoints().unwrap();
    assert_eq!(format!("{} {} {}", ends.client, ends.server, ends.server_port), "10.77.1.31 10.77.1.32 2222");
    assert_eq!(user.pinned_hosts(), ["10.77.1.30", "10.77.1.31", "[10.77.1.32]:2222"]);
    assert_eq!(inner.count_in_journal("Accepted publickey for root"), 1);

    let listed = SshSettings { jump: Some(format!("gate,ops@{}:22", inner.address)), ..ops() };
    assert_eq!(stdout(&user.session("node-a", &listed).await.unwrap(), "echo $SUDO_USER").await, "ops\n");
    assert_eq!(inner.count_in_journal("Accepted publickey for ops"), 1);
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn many_machines_share_one_jump_connection_that_survives_a_reboot() {
    let (user, gate, node) = (User::new(), Machine::boot(33), Machine::boot(34));
    let (connector, settings) = (user.connector(), SshSettings { jump: Some(gate.address.clone()), ..ops() });
    user.write(".ssh/config", &format!("Host node-*\nHostName {}", node.address));
    node.configure_sshd("MaxStartups 10");
    let names: Vec<_> = (0..24).map(|number| format!("node-{number}")).collect();
    let sessions = try_join_all(names.iter().map(|name| connector.session(name, &settings))).await.unwrap();
    assert_eq!((gate.logins(), node.logins()), (1, 24));

    let closed = SshSettings { port: Some(2222), ..settings.clone() };
    fails(connector.session("node-0", &closed).await, ErrorCode::Unreachable, &["node-0: ", "10.77.1.33 cannot reach"]);

    gate.power_cycle();
    assert_eq!(stdout(&connector.session("node-new", &settings).await.unwrap(), "echo new").await, "new\n");
    assert_eq!(stdout(&sessions[0], "echo old").await, "old\n");

    gate.configure_sshd("AllowTcpForwarding no");
    fails(user.session("node-0", &settings).await, ErrorCode::Preflight, &["10.77.1.33: ", "AllowTcpForwarding"]);
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_machines_saved_password_goes_only_to_the_same_user_and_after_keys() {
    let (user, gate, node) = (User::new(), Machine::boot(35), Machine::boot(36));
    gate.shell("useradd -m guest");
    gate.set_password("guest", "barley");
    gate.set_password("ops", PASSWORD);
    node.set_password("ops", PASSWORD);
    user.save("mine", Login::Password(Secret::new(PASSWORD)));
    let connector = user.connector();
    let dial = async |jump_user: &str| {
        let jump = Some(format!("{jump_user}@{}", gate.address));
        let settings = SshSettings { credential: Some("mine".to_owned()), jump, ..only_user("ops") };
        connector.test(&node.address, &settings).await
    };

    let question = asks(dial("guest").await);
    assert_eq!(question, Question::Password { user: "guest".to_owned() });
    answer(&connector, &question, "barley").await;
    dial("guest").await.unwrap();
    dial("ops").await.unwrap();

    gate.set_password("ops", "another");
    gate.authorise(&user.make_key(".ssh/id_ed25519", "sesame"));
    let question = asks(dial("ops").await);
    assert_eq!(question, Question::Passphrase { path: user.path(".ssh/id_ed25519") });
    answer(&connector, &question, "sesame").await;
    dial("ops").await.unwrap();
    assert_eq!(gate.count_in_journal("Failed password"), 0);
}
