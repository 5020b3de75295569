//! What a script can count on, whatever the machine's shells and mounts.

use std::io::{self, Read};
use std::sync::Mutex;

use slipway_model::{ErrorCode, Question};
use slipway_ssh::{Output, STDERR_LIMIT, STDOUT_LIMIT, Session};

use crate::lab::{Machine, PASSWORD, ops, root};
use crate::user::{User, answer, fails, stdout};

async fn run(session: &Session, script: &str) -> (Output, Vec<String>) {
    let lines = Mutex::new(Vec::new());
    let output = session.run(script, &|line| lines.lock().unwrap().push(line.to_owned())).await.unwrap();
    (output, lines.into_inner().unwrap())
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn gives_the_same_result_under_any_noisy_login_shell() {
    let (user, machine) = (User::new(), Machine::boot(50));
    machine.set_password("ops", PASSWORD);
    machine.shell(
        r#"apt-get update -qq; apt-get install -qqy --no-install-recommends zsh fish tcsh
           echo 'echo Welcome; printf half; printf warning >&2; trap "echo Bye" EXIT; umask 077; set -x
                 export LC_ALL=xx_XX.UTF-8 PATH=/usr/bin' | tee {/root,/home/ops}/{.bashrc,.zshenv}
           echo 'echo Welcome; printf half; umask 077' | tee {/root,/home/ops}/.tcshrc /etc/fish/config.fish
           for folder in /tmp /var/tmp; do mount -t tmpfs -o ro,noexec none $folder; done
           sed -i /^AcceptEnv/d /etc/ssh/sshd_config"#,
    );
    machine.configure_sshd("Banner /etc/issue");
    assert_eq!(machine.shell("basename $(realpath /bin/sh)"), "dash");
    let script = r#"set -euo pipefail; [[ $# = 0 ]]; echo "$(id -u) $PWD $HOME $LC_ALL $(umask) $(type -p sysctl)"
                    echo 'é \ ! "' >&2; printf end; exit 3"#;
    let (data, message) = ("0 / /root C 0022 /usr/sbin/sysctl\nend", r#"é \ ! ""#);
    for shell in ["bash", "dash", "zsh", "fish", "tcsh"] {
        for (settings, rule) in [(root(), "ALL"), (ops(), "NOPASSWD: ALL"), (ops(), "ALL")] {
            let name = settings.user.as_deref().unwrap();
            machine.shell(&format!("usermod -s /bin/{shell} {name}; echo 'ops ALL={rule}' >/etc/sudoers.d/ops"));
            let connector = user.connector();
            answer(&connector, &Question::SudoPassword { user: "ops".to_owned() }, PASSWORD).await;
            let (output, lines) = run(&connector.session(&machine.address, &settings).await.unwrap(), script).await;
            let expected = Output { status: 3, stdout: data.to_owned(), stderr: format!("{message}\n") };
            assert_eq!((output, lines), (expected, vec![message.to_owned()]), "{shell} {name} {rule}");
        }
    }
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn runs_scripts_as_bash_would_within_limits() {
    let (user, machine) = (User::new(), Machine::boot(51));
    for settings in [root(), ops()] {
        let session = user.session(&machine.address, &settings).await.unwrap();
        let script = "exec 2> >(sleep 0.1; sed s/^/late:/ >&2); trap 'echo trap >&2' EXIT; echo one >&2; exit 7";
        let (output, lines) = run(&session, script).await;
        assert_eq!((output.status, lines.join(" ")), (7, "late:one late:trap".to_owned()));
        assert_eq!(run(&session, "trap 'echo once' ERR; false").await.0.stdout, "once\n");
        assert_eq!(run(&session, "true\nabsent").await.1, ["slipway: line 2: absent: command not found"]);
        assert_eq!(run(&session, "kill -9 $$").await.0.status, 137);
        assert_eq!(stdout(&session, "cat; read line || echo 'no input' # no line break").await, "no input\n");
    }

    let session = user.session(&machine.address, &ops()).await.unwrap();
    let large = "0123456789é\n".repeat(250_000);
    assert!(stdout(&session, &format!("cat <<'END'\n{large}END")).await == large);
    let (output, lines) = run(&session, "seq 50000 >&2; printf '%100000s\\n\\nlast' x >&2").await;
    assert_eq!((lines.len(), lines[50_000].len(), output.stderr.len()), (50_003, STDERR_LIMIT, STDERR_LIMIT));
    assert!(output.stderr.ends_with("x\n\nlast"));
    let flood = session.run(&format!("head -c {} /dev/zero", STDOUT_LIMIT + 1), &|_| {}).await;
    fails(flood, ErrorCode::Command, &["16 MiB"]);
    fails(session.run("echo a\0b", &|_| {}).await, ErrorCode::BadInput, &["NUL"]);
    assert_eq!(stdout(&session, "echo still").await, "still\n");
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_script_that_is_cut_short_does_not_run() {
    let (user, machine) = (User::new(), Machine::boot(52));
    machine.configure_sshd(r#"ForceCommand head -c 2000 | sh -c "$SSH_ORIGINAL_COMMAND""#);
    let session = user.session(&machine.address, &ops()).await.unwrap();
    assert_eq!(stdout(&session, "echo ran").await, "ran\n");
    let (output, _) = run(&session, &format!("echo ran\n{}", "true\n".repeat(1000))).await;
    assert_eq!((output.status, output.stdout.as_str()), (125, ""));
}

struct Unreadable;

impl Read for Unreadable {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("the disk is gone"))
    }
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn input_arrives_byte_for_byte_and_without_the_password() {
    let (user, machine) = (User::new(), Machine::boot(53));
    machine.set_password("ops", PASSWORD);
    // Every value of a byte, and more than SSH's window.
    let bytes: Vec<u8> = (0..=255).cycle().take(5_000_001).collect();
    let sum = hex::encode(aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, &bytes));
    let allow = |rule: &str| machine.shell(&format!("echo 'ops ALL={rule}' >/etc/sudoers.d/ops"));
    // In the last case sudo leaves the password unread.
    for (settings, at_login, later) in [
        (root(), "ALL", "ALL"),
        (ops(), "NOPASSWD: ALL", "NOPASSWD: ALL"),
        (ops(), "ALL", "ALL"),
        (ops(), "ALL", "NOPASSWD: ALL"),
    ] {
        allow(at_login);
        let connector = user.connector();
        answer(&connector, &Question::SudoPassword { user: "ops".to_owned() }, PASSWORD).await;
        let session = connector.session(&machine.address, &settings).await.unwrap();
        allow(later);
        let output = session.run_with_input("sha256sum", &mut bytes.as_slice(), &|_| {}).await.unwrap();
        assert_eq!(output.stdout, format!("{sum}  -\n"), "{at_login}, then {later}");

        // What a script leaves unread is never run.
        let mut commands = "echo ran\n".as_bytes().chain(io::repeat(b'\n'));
        let output = session.run_with_input("exit 3", &mut commands, &|_| {}).await.unwrap();
        assert_eq!((output.status, output.stdout.as_str()), (3, ""));

        let broken = session.run_with_input("wc -c", &mut bytes.as_slice().chain(Unreadable), &|_| {}).await;
        fails(broken, ErrorCode::Storage, &["the disk is gone"]);
    }
}
