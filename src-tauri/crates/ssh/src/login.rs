//! Logs in on a new connection: keys first, then a password. A secret is asked for only when it could help.

use std::path::Path;

use russh::client::{AuthResult, KeyboardInteractiveAuthResponse as Interactive};
use russh::keys::agent::AgentIdentity;
use russh::keys::{HashAlg, PrivateKeyWithHashAlg, PublicKey};
use russh::{AgentAuthError, MethodKind, MethodSet, Signer};
use slipway_model::{Error, ErrorCode, Question, Result, Secret};

use crate::agent::Agent;
use crate::answers::Answers;
use crate::dial::Handle;
use crate::identities::{Identities, Source};
use crate::route::Hop;

/// Returns the password, if one was used.
pub async fn log_in(
    handle: &mut Handle,
    hop: &Hop,
    identities: Identities,
    answers: &Answers,
) -> Result<Option<Secret>> {
    let Identities { keys, password, mut agent, unusable } = identities;
    let mut login = Attempt { handle, hop, methods: None, key_accepted: false, refused: Vec::new(), unusable };
    let mut locked = None;
    for identity in &keys {
        if login.key_accepted || !login.offers(MethodKind::PublicKey) {
            break;
        }
        match (login.offer(&identity.key, agent.as_mut()).await?, &identity.key) {
            (Some(AuthResult::Success), _) => return Ok(None),
            (Some(AuthResult::Failure { remaining_methods, partial_success }), _) => {
                (login.methods, login.key_accepted) = (Some(remaining_methods), partial_success);
                login.refused.extend((!partial_success).then(|| identity.description.clone()));
            }
            (None, Source::Locked(path, _)) => locked = locked.or(Some(path)),
            (None, _) => {
                login.unusable.push(Error::bad_input(format!("The agent did not sign with {}.", identity.description)))
            }
        }
    }
    // A saved password is the machine's, so a jump host may well not take it.
    if let Some(path) = locked.filter(|_| !login.key_accepted && (password.is_none() || hop.is_jump)) {
        return Err(needs_passphrase(hop, path));
    }
    if login.methods.is_none() {
        match login.handle.authenticate_none(&hop.user).await.map_err(|_| hop.lost())? {
            AuthResult::Success => return Ok(None),
            AuthResult::Failure { remaining_methods, .. } => login.methods = Some(remaining_methods),
        }
    }
    login.with_password(password, answers).await.map(Some)
}

struct Attempt<'a> {
    handle: &'a mut Handle,
    hop: &'a Hop,
    /// What the server last said it takes. Empty once it has hung up.
    methods: Option<MethodSet>,
    /// A key was right, and the server wants more.
    key_accepted: bool,
    refused: Vec<String>,
    unusable: Vec<Error>,
}

impl Attempt<'_> {
    fn offers(&self, method: MethodKind) -> bool {
        self.methods.as_ref().is_none_or(|methods| methods.contains(&method))
    }

    /// `None`: the server may well take this key, but nothing would sign with it.
    async fn offer(&mut self, source: &Source, agent: Option<&mut Agent>) -> Result<Option<AuthResult>> {
        let Some(public) = source.public().cloned() else { return Ok(None) };
        let (hash, user) = (self.hash_for(&public).await?, &self.hop.user);
        let signed = match (source, agent) {
            (Source::Held(key), _) => {
                let key = PrivateKeyWithHashAlg::new(key.clone(), hash);
                let result = self.handle.authenticate_publickey_direct(user, key).await;
                return result.map(Some).map_err(|_| self.hop.lost());
            }
            (Source::Agent(_), Some(agent)) => {
                self.handle.authenticate_publickey_with(user, public, hash, &mut agent.client).await
            }
            _ => self.handle.authenticate_publickey_with(user, public, hash, &mut NoSigner).await,
        };
        match signed {
            Ok(result) => Ok(Some(result)),
            Err(AgentAuthError::Key(_)) => Ok(None),
            Err(AgentAuthError::Send(_)) => Err(self.hop.lost()),
        }
    }

    async fn hash_for(&mut self, key: &PublicKey) -> Result<Option<HashAlg>> {
        if !key.algorithm().is_rsa() {
            return Ok(None);
        }
        let announced = self.handle.best_supported_rsa_hash().await.map_err(|_| self.hop.lost())?;
        Ok(announced.flatten().or(Some(HashAlg::Sha256)))
    }

    async fn with_password(&mut self, saved: Option<(String, Secret)>, answers: &Answers) -> Result<Secret> {
        let (hop, user, noun) = (self.hop, &self.hop.user, self.hop.noun());
        if !self.offers(MethodKind::Password) && !self.offers(MethodKind::KeyboardInteractive) {
            return Err(self.refusal(saved.is_some()));
        }
        if let Some((name, password)) = saved {
            if self.send_password(&password).await? {
                return Ok(password);
            }
            let cause = format!("The {noun} refused the saved password `{name}` for the user {user}.");
            let remedy = "Check the user, or save the right password. sshd usually refuses root's password.";
            return Err(hop.error(ErrorCode::Unauthorised, cause).remedy(remedy));
        }
        if !hop.may_ask_password && !self.key_accepted {
            return Err(self.refusal(false));
        }
        let question = Question::Password { user: user.clone() };
        let Some(password) = answers.password(&question, hop) else {
            let refused = if self.refused.is_empty() { String::new() } else { format!(" It refused {}.", self.list()) };
            let cause = format!("The {noun} asks for the password of the user {user}.{refused}{}", self.notes());
            return Err(hop.error(ErrorCode::NeedsAnswer, cause).asking(question));
        };
        if self.send_password(&password).await? {
            answers.accept(&question, hop, &password);
            return Ok(password);
        }
        answers.refuse(&question, hop, &password);
        let remedy = match user.as_str() {
            "root" => "Enter it again, or use a key: sshd usually refuses root's password even when it is right.",
            _ => "Check the user, and enter it again.",
        };
        let cause = format!("The password for the user {user} is wrong.");
        Err(hop.error(ErrorCode::Unauthorised, cause).remedy(remedy).asking(question))
    }

    /// Uses one method only, so that a wrong password counts as one failure.
    async fn send_password(&mut self, password: &Secret) -> Result<bool> {
        let hop = self.hop;
        if self.offers(MethodKind::Password) {
            return match self
                .handle
                .authenticate_password(&hop.user, password.expose())
                .await
                .map_err(|_| hop.lost())?
            {
                AuthResult::Failure { partial_success: true, .. } => Err(wants_more(hop, "a second factor")),
                result => Ok(result.success()),
            };
        }
        let mut reply = self.handle.authenticate_keyboard_interactive_start(&hop.user, None).await;
        let mut sent = false;
        loop {
            let responses = match reply.map_err(|_| hop.lost())? {
                Interactive::Success => return Ok(true),
                Interactive::Failure { partial_success: true, .. } => return Err(wants_more(hop, "a second factor")),
                Interactive::Failure { .. } => return Ok(false),
                Interactive::InfoRequest { prompts, .. } => match prompts.as_slice() {
                    [] => Vec::new(),
                    [prompt] if !prompt.echo && !sent => vec![password.expose().to_owned()],
                    [.., prompt] => return Err(wants_more(hop, &format!("{:?}", prompt.prompt.trim()))),
                },
            };
            sent |= !responses.is_empty();
            reply = self.handle.authenticate_keyboard_interactive_respond(responses).await;
        }
    }

    fn refusal(&self, has_password: bool) -> Error {
        let (hop, user, noun) = (self.hop, &self.hop.user, self.hop.noun());
        let hung_up = self.methods.as_ref().is_some_and(|methods| methods.is_empty());
        let (cause, remedy) = if hung_up && self.refused.len() < 2 {
            return hop.lost();
        } else if hung_up {
            let cause = format!("The {noun} hung up after refusing {} keys for the user {user}.", self.refused.len());
            (cause, "Name the right key, so that it is tried first.".to_owned())
        } else if self.key_accepted {
            return wants_more(hop, "a second factor");
        } else if has_password {
            (format!("The {noun} does not take a password from the user {user}."), "Log in with a key.".to_owned())
        } else if self.refused.is_empty() {
            let cause = format!("The {noun} wants a key for the user {user}, and there is none to offer.");
            (cause, "Choose a key (`ssh.key` in a profile), or add one to the agent.".to_owned())
        } else {
            let remedy =
                format!("Check the user and the key, or add its public key to ~{user}/.ssh/authorized_keys there.");
            (format!("The {noun} refused {} for the user {user}.", self.list()), remedy)
        };
        hop.error(ErrorCode::Unauthorised, cause + &self.notes()).remedy(remedy)
    }

    fn list(&self) -> String {
        self.refused.join(" and ")
    }

    fn notes(&self) -> String {
        self.unusable.iter().map(|error| format!(" {error}")).collect()
    }
}

fn needs_passphrase(hop: &Hop, path: &Path) -> Error {
    let path = path.display().to_string();
    hop.error(ErrorCode::NeedsAnswer, format!("The key {path} is protected by a passphrase."))
        .asking(Question::Passphrase { path })
}

fn wants_more(hop: &Hop, what: &str) -> Error {
    let cause = format!("The {} also asks the user {} for {what}, which Slipway cannot give.", hop.noun(), hop.user);
    hop.error(ErrorCode::Unsupported, cause).remedy("Use an account that a key or a current password alone opens.")
}

/// The server asks for a signature only if it would take the key, so its passphrase is worth asking for.
struct NoSigner;

impl Signer for NoSigner {
    type Error = AgentAuthError;

    async fn auth_sign(&mut self, _: &AgentIdentity, _: Option<HashAlg>, _: Vec<u8>) -> Result<Vec<u8>, Self::Error> {
        Err(russh::keys::Error::KeyIsEncrypted.into())
    }
}
