//! Lab machines that live as long as a test. Each test has its own addresses, at 10.77.1.x.

use std::process::Command;

use slipway_model::SshSettings;

const LAB: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/lab/lab");
/// Awkward for every shell.
pub const PASSWORD: &str = r#" it's "$HOME" `id` \n é! "#;

pub struct Machine {
    pub address: String,
}

impl Machine {
    pub fn boot(number: u8) -> Self {
        let machine = Self { address: format!("10.77.1.{number}") };
        machine.lab("rm");
        machine.lab("up");
        machine
    }

    pub fn lab(&self, verb: &str) {
        output(Command::new(LAB).args([verb, &self.address]));
    }

    /// The cable is out meanwhile, so that, as in a real power cut, nobody is told that their connection has gone.
    pub fn power_cycle(&self) {
        for verb in ["cut", "stop", "up"] {
            self.lab(verb);
        }
    }

    /// Runs as root without going through sshd, which tests reconfigure.
    pub fn shell(&self, script: &str) -> String {
        output(Command::new(LAB).args(["console", &self.address, "bash", "-ec", script]))
    }

    /// Replaces the settings of an earlier call. Connections that are open stay open.
    pub fn configure_sshd(&self, settings: &str) {
        let settings = shlex::try_quote(settings).unwrap();
        self.shell(&format!(
            "echo {settings} >/etc/ssh/sshd_config.d/00-test.conf; systemctl reset-failed ssh; systemctl restart ssh"
        ));
    }

    pub fn set_password(&self, user: &str, password: &str) {
        self.shell(&format!("echo {} | chpasswd", shlex::try_quote(&format!("{user}:{password}")).unwrap()));
    }

    pub fn authorise(&self, public_key: &str) {
        self.shell(&format!("echo '{public_key}' >>/home/ops/.ssh/authorized_keys"));
    }

    /// The algorithm and base64 of one of its host keys.
    pub fn host_key(&self, kind: &str) -> String {
        self.shell(&format!("cut -d' ' -f1,2 /etc/ssh/ssh_host_{kind}_key.pub"))
    }

    pub fn logins(&self) -> usize {
        self.count_in_journal("Accepted ")
    }

    pub fn count_in_journal(&self, words: &str) -> usize {
        self.shell("journalctl --sync; journalctl -o cat").matches(words).count()
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        let _ = Command::new(LAB).args(["rm", &self.address]).status();
    }
}

pub fn key() -> String {
    std::env::var("LAB_KEY").expect("this test runs under `lab exec`")
}

pub fn ops() -> SshSettings {
    ops_with(&key())
}

pub fn ops_with(key: &str) -> SshSettings {
    SshSettings { key: Some(key.to_owned()), ..only_user("ops") }
}

pub fn root() -> SshSettings {
    only_user("root").over(&ops())
}

pub fn only_user(user: &str) -> SshSettings {
    SshSettings { user: Some(user.to_owned()), ..Default::default() }
}

pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}
