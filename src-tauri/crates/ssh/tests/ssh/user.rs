//! A user with a home folder, an agent and a keychain of their own, and what tests assert about errors.

use std::collections::HashMap;
use std::fmt::Debug;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use slipway_model::{Error, ErrorCode, HostKey, Question, Result, Secret, SshSettings};
use slipway_ssh::{Connector, Environment, Keychain, Login, Session};
use tempfile::TempDir;

use crate::lab::output;

#[derive(Default)]
pub struct MemoryKeychain {
    pub pins: Mutex<Vec<HostKey>>,
    credentials: Mutex<HashMap<String, Login>>,
}

#[async_trait]
impl Keychain for MemoryKeychain {
    fn pinned(&self, host: &str) -> Result<Vec<HostKey>> {
        Ok(self.pins.lock().unwrap().iter().filter(|pin| pin.host == host).cloned().collect())
    }

    fn pin(&self, key: &HostKey) -> Result<()> {
        self.pins.lock().unwrap().push(key.clone());
        Ok(())
    }

    async fn credential(&self, name: &str) -> Result<Login> {
        Ok(self.credentials.lock().unwrap()[name].clone())
    }
}

pub struct User {
    home: TempDir,
    pub keychain: Arc<MemoryKeychain>,
    agent: Option<Child>,
}

impl User {
    pub fn new() -> Self {
        let user = Self { home: TempDir::new().unwrap(), keychain: Arc::default(), agent: None };
        user.shell("mkdir .ssh");
        user
    }

    pub fn environment(&self) -> Environment {
        let (home, agent) = (self.home.path().to_owned(), self.path("agent").into());
        Environment { home: Some(home), agent: Some(agent), user: Some("local".to_owned()) }
    }

    /// Asks about new host keys.
    pub fn wary_connector(&self) -> Connector {
        Connector::new(self.keychain.clone(), self.environment())
    }

    pub fn connector(&self) -> Connector {
        let connector = self.wary_connector();
        connector.accept_new_host_keys();
        connector
    }

    /// As a newly started program would.
    pub async fn session(&self, address: &str, settings: &SshSettings) -> Result<Session> {
        self.connector().session(address, settings).await
    }

    pub fn path(&self, name: &str) -> String {
        self.home.path().join(name).display().to_string()
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn shell(&self, script: &str) -> String {
        let mut command = Command::new("bash");
        command.args(["-ec", script]).current_dir(&self.home).stdin(Stdio::null());
        output(command.env("HOME", self.home.path()).env("SSH_AUTH_SOCK", self.path("agent")))
    }

    /// Returns the public key.
    pub fn make_key(&self, name: &str, passphrase: &str) -> String {
        self.shell(&format!("ssh-keygen -q -t ed25519 -N '{passphrase}' -f {name}; cut -d' ' -f1,2 {name}.pub"))
    }

    pub fn start_agent(&mut self) {
        let mut command = Command::new("ssh-agent");
        let agent =
            self.agent.insert(command.args(["-D", "-a", &self.path("agent")]).stdout(Stdio::piped()).spawn().unwrap());
        // It prints its socket once it is listening.
        BufReader::new(agent.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    }

    pub fn save(&self, name: &str, login: Login) {
        self.keychain.credentials.lock().unwrap().insert(name.to_owned(), login);
    }

    pub fn pinned_hosts(&self) -> Vec<String> {
        let mut hosts: Vec<_> = self.keychain.pins.lock().unwrap().iter().map(|pin| pin.host.clone()).collect();
        hosts.sort();
        hosts
    }
}

impl Drop for User {
    fn drop(&mut self) {
        if let Some(agent) = &mut self.agent {
            let _ = agent.kill();
            let _ = agent.wait();
        }
    }
}

pub async fn stdout(session: &Session, script: &str) -> String {
    let output = session.run(script, &|_| {}).await.unwrap();
    assert_eq!((output.status, output.stderr.as_str()), (0, ""));
    output.stdout
}

pub async fn answer(connector: &Connector, question: &Question, secret: &str) {
    connector.answer(question, Some(Secret::new(secret))).await.unwrap();
}

#[track_caller]
pub fn fails<T: Debug>(result: Result<T>, code: ErrorCode, words: &[&str]) -> Error {
    let error = result.unwrap_err();
    assert_eq!(error.code, code, "{error}");
    assert_eq!(error.transient, code == ErrorCode::Unreachable, "{error}");
    assert!(error.remedy.is_some() || code == ErrorCode::NeedsAnswer, "no remedy: {error}");
    for word in words {
        assert!(error.to_string().contains(word), "{word:?} is not in: {error}");
    }
    error
}

#[track_caller]
pub fn asks<T: Debug>(result: Result<T>) -> Question {
    *fails(result, ErrorCode::NeedsAnswer, &[]).question.unwrap()
}
