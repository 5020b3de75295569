//! Logging in with key files, saved credentials, the agent and passwords.

use slipway_model::{ErrorCode, Question, Secret, SshSettings};
use slipway_ssh::{Login, keys};

use crate::lab::{self, Machine, PASSWORD, only_user, ops, ops_with};
use crate::user::{User, answer, asks, fails, stdout};

fn credential(name: &str) -> SshSettings {
    SshSettings { credential: Some(name.to_owned()), ..only_user("ops") }
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn logs_in_with_each_kind_of_key_and_names_a_wrong_one() {
    let (user, machine) = (User::new(), Machine::boot(10));
    let address = &machine.address;
    machine.authorise(&user.shell(
        "ssh-keygen -q -t rsa -b 2048 -m PKCS8 -N '' -f rsa; ssh-keygen -q -t ecdsa -m PEM -N '' -f ecdsa
         ssh-keygen -q -t ed25519 -N '' -f ed; puttygen ed -o ed.ppk; cat *.pub",
    ));
    for key in ["~/rsa", "~/ecdsa", "~/ed.ppk"] {
        assert_eq!(stdout(&user.session(address, &ops_with(key)).await.unwrap(), "id -un").await, "root\n");
    }
    machine.configure_sshd("PubkeyAcceptedAlgorithms rsa-sha2-512,ssh-ed25519");
    user.session(address, &ops_with("~/rsa")).await.unwrap();

    user.shell("cp rsa locked; ssh-keygen -p -m PKCS8 -N sesame -f locked; grep -q 'BEGIN ENCRYPTED PRIVATE' locked");
    let (connector, locked) = (user.connector(), ops_with("~/locked"));
    answer(&connector, &asks(connector.session(address, &locked).await), "sesame").await;
    connector.session(address, &locked).await.unwrap();

    // A default key that would work must not hide that the named one is wrong.
    user.shell("cp ed .ssh/id_ed25519");
    user.session(address, &only_user("ops")).await.unwrap();
    user.make_key("wrong", "");
    let words = [address, "user ops", &user.path("wrong"), "authorized_keys"];
    assert!(
        fails(user.session(address, &ops_with("~/wrong")).await, ErrorCode::Unauthorised, &words).question.is_none()
    );

    let saved = keys::generate("saved").unwrap();
    user.save("mine", Login::Key(saved.private));
    fails(user.connector().test(address, &credential("mine")).await, ErrorCode::Unauthorised, &["saved key `mine`"]);
    machine.authorise(&saved.public);
    user.connector().test(address, &credential("mine")).await.unwrap();
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn asks_for_a_passphrase_once_and_only_when_it_helps() {
    let (mut user, machine) = (User::new(), Machine::boot(11));
    let (address, connector) = (&machine.address, user.connector());
    user.make_key(".ssh/id_ed25519", "another");
    machine.authorise(&user.make_key(".ssh/id_rsa", "sesame"));

    let question = asks(connector.session(address, &only_user("ops")).await);
    assert_eq!(question, Question::Passphrase { path: user.path(".ssh/id_rsa") });
    let wrong = connector.answer(&question, Some(Secret::new("barley"))).await;
    assert_eq!(fails(wrong, ErrorCode::Unauthorised, &["passphrase is wrong"]).question.as_deref(), Some(&question));
    answer(&connector, &question, "sesame").await;
    connector.session(address, &only_user("ops")).await.unwrap();
    connector.session(address, &ops_with("~/.ssh/id_rsa")).await.unwrap();

    // The server would take the locked key, but a later one needs no question.
    user.write(".ssh/config", &format!("IdentityFile ~/.ssh/id_rsa\nIdentityFile {}", lab::key()));
    user.session(address, &only_user("ops")).await.unwrap();

    user.start_agent();
    user.shell("cp .ssh/id_rsa open; ssh-keygen -p -P sesame -N '' -f open; ssh-add open; rm .ssh/*.pub");
    user.session(address, &ops_with("~/.ssh/id_rsa")).await.unwrap();
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn uses_the_agent() {
    let (mut user, machine) = (User::new(), Machine::boot(12));
    let address = &machine.address;
    machine.configure_sshd("PasswordAuthentication no");
    fails(user.session(address, &only_user("ops")).await, ErrorCode::Unauthorised, &["none to offer"]);

    user.start_agent();
    user.make_key("first", "");
    machine.authorise(&user.shell("ssh-keygen -q -t rsa -b 2048 -N '' -f rsa; ssh-add first rsa; cat rsa.pub"));
    user.session(address, &only_user("ops")).await.unwrap();
    user.write(".ssh/config", "IdentitiesOnly yes\nIdentityFile ~/first");
    fails(user.session(address, &only_user("ops")).await, ErrorCode::Unauthorised, &[&user.path("first")]);

    user.shell(
        "rm .ssh/config; ssh-add -D; for n in {1..7}; do ssh-keygen -q -t ed25519 -N '' -f k$n; done; ssh-add k? rsa",
    );
    fails(user.session(address, &only_user("ops")).await, ErrorCode::Unauthorised, &["hung up", "Name the right key"]);
    // Password managers have a public key in the configuration pick one of the agent's.
    user.write(".ssh/config", "IdentityFile %d/rsa.pub");
    user.session(address, &only_user("ops")).await.unwrap();
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn logs_in_with_a_password_and_tries_a_wrong_one_once() {
    let (user, machine) = (User::new(), Machine::boot(13));
    let address = &machine.address;
    machine.set_password("ops", PASSWORD);
    machine.shell(
        "echo 'ops ALL=(ALL) ALL' >/etc/sudoers.d/ops; sed -i 's/pam_unix.so/& nodelay/' /etc/pam.d/common-auth",
    );
    user.save("right", Login::Password(Secret::new(PASSWORD)));
    for (round, methods) in ["", "PasswordAuthentication no\nKbdInteractiveAuthentication yes"].iter().enumerate() {
        machine.configure_sshd(methods);
        let connector = user.connector();
        let question = asks(connector.session(address, &only_user("ops")).await);
        assert_eq!(question, Question::Password { user: "ops".to_owned() });
        answer(&connector, &question, "barley").await;
        let wrong = fails(connector.session(address, &only_user("ops")).await, ErrorCode::Unauthorised, &["is wrong"]);
        assert_eq!(wrong.question.as_deref(), Some(&question));
        assert_eq!(asks(connector.session(address, &only_user("ops")).await), question);
        assert_eq!(machine.count_in_journal("authentication failure"), round + 1);

        // sudo takes the same password, unasked.
        answer(&connector, &question, PASSWORD).await;
        assert_eq!(stdout(&connector.session(address, &only_user("ops")).await.unwrap(), "id -u").await, "0\n");
        user.session(address, &credential("right")).await.unwrap();
    }
    user.save("stale", Login::Password(Secret::new("barley")));
    fails(user.session(address, &credential("stale")).await, ErrorCode::Unauthorised, &["saved password `stale`"]);

    machine.configure_sshd("AuthenticationMethods publickey,password");
    let connector = user.connector();
    answer(&connector, &asks(connector.session(address, &ops()).await), PASSWORD).await;
    connector.session(address, &ops()).await.unwrap();

    machine.configure_sshd("PasswordAuthentication no");
    fails(user.session(address, &credential("right")).await, ErrorCode::Unauthorised, &["does not take a password"]);
}
