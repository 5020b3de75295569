//! Becoming root.

use slipway_model::{ErrorCode, Question, Secret, SshSettings};
use slipway_ssh::Login;

use crate::lab::{Machine, PASSWORD, only_user, ops, root};
use crate::user::{User, answer, asks, fails, stdout};

fn boot_with_sudo_password(number: u8) -> Machine {
    let machine = Machine::boot(number);
    machine.set_password("ops", PASSWORD);
    machine.shell(
        "echo 'ops ALL=(ALL) ALL' >/etc/sudoers.d/ops; sed -i 's/pam_unix.so/& nodelay/' /etc/pam.d/common-auth",
    );
    machine
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn asks_for_the_password_once_and_keeps_it_to_sudo() {
    let (user, machine) = (User::new(), boot_with_sudo_password(40));
    let (address, connector) = (&machine.address, user.connector());
    machine.shell(
        "echo 'Defaults passprompt=\"密码：\", badpass_message=\"对不起\", lecture=always' >/etc/sudoers.d/words
         printf 'LANG=zh_CN.UTF-8\\nLANGUAGE=zh_CN\\n' >/etc/default/locale",
    );
    let question = asks(connector.session(address, &ops()).await);
    assert_eq!(question, Question::SudoPassword { user: "ops".to_owned() });
    assert_eq!(asks(connector.test(address, &ops()).await), question);
    answer(&connector, &question, "barley").await;
    let wrong =
        fails(connector.session(address, &ops()).await, ErrorCode::Unauthorised, &["sudo password", "is wrong"]);
    assert_eq!(wrong.question.as_deref(), Some(&question));
    assert_eq!(asks(connector.session(address, &ops()).await), question);
    assert_eq!(machine.count_in_journal("authentication failure"), 1);

    answer(&connector, &question, PASSWORD).await;
    connector.test(address, &ops()).await.unwrap();
    let session = connector.session(address, &ops()).await.unwrap();
    let seen = stdout(&session, "# needle\nid -un; cat; ps -eww -o args; env; journalctl -o cat").await;
    assert!(seen.starts_with("root\n") && !seen.contains("needle") && !seen.contains("`id`"), "{seen}");

    // sudo no longer reads the password, which must not reach the script.
    machine.shell("echo 'ops ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/ops");
    assert_eq!(stdout(&session, "cat; echo only").await, "only\n");

    machine.shell("echo 'ops ALL=(ALL) ALL' >/etc/sudoers.d/ops");
    machine.set_password("ops", "changed");
    fails(session.run("true", &|_| {}).await, ErrorCode::Unauthorised, &["has changed"]);
    fails(connector.session(address, &ops()).await, ErrorCode::Unauthorised, &["is wrong"]);
    answer(&connector, &question, "changed").await;
    assert_eq!(stdout(&session, "id -u").await, "0\n");
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn takes_a_saved_password_or_one_that_is_not_the_logins() {
    let (user, machine) = (User::new(), boot_with_sudo_password(41));
    let (address, connector) = (&machine.address, user.connector());
    machine.shell("echo 'Defaults rootpw, passwd_tries=1' >/etc/sudoers.d/strict");
    machine.set_password("root", "other");
    answer(&connector, &asks(connector.session(address, &only_user("ops")).await), PASSWORD).await;
    let question = asks(connector.session(address, &only_user("ops")).await);
    assert_eq!(question, Question::SudoPassword { user: "ops".to_owned() });
    answer(&connector, &question, "other").await;
    connector.session(address, &only_user("ops")).await.unwrap();
    assert_eq!(machine.count_in_journal("authentication failure"), 1);

    let saved = SshSettings { sudo_credential: Some("admin".to_owned()), ..ops() };
    user.save("admin", Login::Password(Secret::new("barley")));
    fails(connector.test(address, &saved).await, ErrorCode::Unauthorised, &["saved password `admin`"]);
    user.save("admin", Login::Password(Secret::new("other")));
    assert_eq!(stdout(&user.session(address, &saved).await.unwrap(), "id -u").await, "0\n");
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn names_what_stands_in_the_way() {
    let (user, machine) = (User::new(), boot_with_sudo_password(42));
    let (address, connector) = (&machine.address, user.connector());
    answer(&connector, &Question::SudoPassword { user: "ops".to_owned() }, PASSWORD).await;
    for (change, code, words) in [
        ("echo 'ops ALL=(ALL) /bin/ls' >/etc/sudoers.d/ops", ErrorCode::Unauthorised, "not allowed to execute"),
        ("rm /etc/sudoers.d/ops", ErrorCode::Unauthorised, "not in the sudoers file"),
        (
            "printf 'Defaults requiretty\\nops ALL=NOPASSWD: ALL\\n' >/etc/sudoers.d/ops",
            ErrorCode::Preflight,
            "!requiretty",
        ),
        ("rm /usr/bin/sudo", ErrorCode::Preflight, "has no sudo"),
        ("chage -d 0 ops", ErrorCode::Unauthorised, "password has expired"),
        ("chage -d 2020-01-01 ops; chsh -s /usr/sbin/nologin ops", ErrorCode::Unauthorised, "not available"),
    ] {
        machine.shell(change);
        fails(connector.session(address, &ops()).await, code, &[address, words]);
        fails(connector.test(address, &ops()).await, code, &[address, words]);
    }
    assert_eq!(stdout(&connector.session(address, &root()).await.unwrap(), "id -u").await, "0\n");
    machine.shell("chsh -s /bin/sh root; rm /usr/bin/bash");
    fails(user.session(address, &root()).await, ErrorCode::Preflight, &["has no bash"]);
}
