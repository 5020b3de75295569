//! Turns an address, a profile's settings and `~/.ssh/config` into the chain of logins that reaches a machine.

use std::path::PathBuf;

use slipway_model::{Error, ErrorCode, Result, SshSettings};

use crate::Environment;
use crate::config::{self, HostConfig};

const MOST_JUMPS: usize = 8;

/// One login. Equal hops can share a connection.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hop {
    /// The name as the user gave it.
    pub label: String,
    pub host_name: String,
    pub port: u16,
    pub user: String,
    /// As `known_hosts` names it.
    pub key_name: String,
    pub known_hosts_files: Vec<PathBuf>,
    /// The profile's choice. It is all that a machine is offered, and a jump host is offered it among others.
    pub named: Option<Named>,
    pub identity_files: Vec<PathBuf>,
    pub identities_only: bool,
    pub may_ask_password: bool,
    /// A saved password belongs to the machine's user, and goes to no other account.
    pub is_machines_user: bool,
    pub is_jump: bool,
    pub via: Option<Box<Hop>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Named {
    KeyFile(PathBuf),
    Credential(String),
}

impl Hop {
    pub fn noun(&self) -> &'static str {
        if self.is_jump { "jump host" } else { "machine" }
    }

    pub fn error(&self, code: ErrorCode, cause: impl Into<String>) -> Error {
        Error::new(code, cause).about(&self.label)
    }

    pub fn unreachable(&self, cause: impl Into<String>) -> Error {
        self.error(ErrorCode::Unreachable, cause).transient()
    }

    pub fn lost(&self) -> Error {
        self.unreachable(format!("The SSH connection to the {} was lost.", self.noun()))
            .remedy("Check that it is running and on the network, then try again.")
    }
}

pub fn resolve(address: &str, settings: &SshSettings, environment: &Environment) -> Result<Hop> {
    let mut config = config::for_host(address, environment)?;
    if let Some(dial) = &settings.dial {
        (config.host_name, config.host_key_alias) = (Some(dial.clone()), Some(address.to_owned()));
    }
    let user = settings.user.as_ref().or(config.user.as_ref()).or(environment.user.as_ref()).ok_or_else(|| {
        Error::bad_input("Nothing says which user to log in as.")
            .about(address)
            .remedy("Give a user, which is `ssh.user` in a profile.")
    })?;
    let key_file = settings.key.as_ref().map(|path| Named::KeyFile(environment.expand(path)));
    let named = settings.credential.clone().map(Named::Credential).or(key_file);
    let mut target = configured(address, user, settings.port, &config, environment);
    (target.may_ask_password, target.named) = (named.is_none(), named);
    let jumps = match &settings.jump {
        Some(jumps) => jumps,
        None => configured_jumps(address, &config)?,
    };
    target.via = chain(jumps, &target, environment, &mut Vec::new())?;
    Ok(target)
}

/// The last jump host of a list, with those before it. `path` holds the ones met so far, nearest the target first.
fn chain(jumps: &str, target: &Hop, environment: &Environment, path: &mut Vec<String>) -> Result<Option<Box<Hop>>> {
    if jumps.trim().is_empty() || jumps.trim().eq_ignore_ascii_case("none") {
        return Ok(None);
    }
    let (earlier, last) = jumps.rsplit_once(',').map_or((None, jumps), |(earlier, last)| (Some(earlier), last));
    let (user, host, port) = parse_jump(last.trim()).ok_or_else(|| {
        let error = target.error(ErrorCode::BadInput, format!("`{last}` is not a jump host."));
        error.remedy("Write it as `[user@]host[:port]`, with commas between several.")
    })?;
    if path.iter().any(|met| met == last) {
        let error = target.error(ErrorCode::BadInput, format!("The jump host {host} is reached through itself."));
        return Err(error.remedy(format!("Put `ProxyJump none` under `Host {host}` at the top of ~/.ssh/config.")));
    }
    if path.len() == MOST_JUMPS {
        let error = target.error(ErrorCode::BadInput, format!("The route has more than {MOST_JUMPS} jump hosts."));
        return Err(error.remedy("Shorten it."));
    }
    path.push(last.to_owned());

    let config = config::for_host(host, environment)?;
    let user = user.or(config.user.as_deref()).unwrap_or(&target.user);
    let mut hop = configured(host, user, port, &config, environment);
    hop.is_jump = true;
    hop.is_machines_user = hop.user == target.user;
    hop.may_ask_password = target.may_ask_password || !hop.is_machines_user;
    // Its own IdentityFile may be only a `Host *` default, so the profile's key stays on offer.
    hop.named = target.named.clone().filter(|_| hop.identity_files.is_empty() || !hop.identities_only);
    if hop.identity_files.is_empty() {
        hop.identity_files.clone_from(&target.identity_files);
    }
    // As in OpenSSH, only the first of a list follows its own ProxyJump.
    let earlier = earlier.map_or_else(|| configured_jumps(host, &config), Ok)?;
    hop.via = chain(earlier, target, environment, path)?;
    Ok(Some(Box::new(hop)))
}

fn configured_jumps<'a>(host: &str, config: &'a HostConfig) -> Result<&'a str> {
    if let Some(place) = &config.proxy_command {
        let cause = format!("{place} reaches this host by a ProxyCommand, which Slipway does not run.");
        let remedy = "Use ProxyJump there, or set `ssh.jump` to a jump host or to `none`.";
        return Err(Error::new(ErrorCode::Unsupported, cause).about(host).remedy(remedy));
    }
    Ok(config.proxy_jump.as_deref().unwrap_or("none"))
}

fn parse_jump(text: &str) -> Option<(Option<&str>, &str, Option<u16>)> {
    let text = text.strip_prefix("ssh://").unwrap_or(text);
    let (user, rest) = text.rsplit_once('@').map_or((None, text), |(user, rest)| (Some(user), rest));
    let (host, port) = match rest.rsplit_once(':') {
        Some((host, port)) if host.ends_with(']') || !host.contains(':') => (host, Some(port.parse().ok()?)),
        _ => (rest, None),
    };
    let host = host.trim_matches(['[', ']']);
    (!host.is_empty() && user != Some("") && !text.contains(char::is_whitespace)).then_some((user, host, port))
}

fn configured(label: &str, user: &str, port: Option<u16>, config: &HostConfig, environment: &Environment) -> Hop {
    let host_name = config.host_name.as_ref().map_or(label.to_owned(), |name| expand_tokens(name, &[('h', label)]));
    let port = port.or(config.port).unwrap_or(22);
    let key_name = match (&config.host_key_alias, port) {
        (Some(alias), _) => alias.clone(),
        (None, 22) => host_name.clone(),
        (None, _) => format!("[{host_name}]:{port}"),
    };
    let (home, port_text) = (environment.home.clone().unwrap_or_default(), port.to_string());
    let (home, local_user) = (home.to_string_lossy(), environment.user.as_deref().unwrap_or_default());
    let tokens = [('d', &*home), ('h', &host_name), ('n', label), ('p', &port_text), ('r', user), ('u', local_user)];
    let expand = |paths: &Vec<PathBuf>| {
        let paths = paths.iter().map(|path| path.to_string_lossy()).filter(|path| path != "none");
        paths.map(|path| PathBuf::from(expand_tokens(&path, &tokens))).collect()
    };
    let standard_files = || environment.ssh_folder().map(|folder| folder.join("known_hosts")).into_iter().collect();
    Hop {
        known_hosts_files: config.known_hosts_files.as_ref().map_or_else(standard_files, expand),
        identity_files: expand(&config.identity_files),
        identities_only: config.identities_only,
        label: label.to_owned(),
        user: user.to_owned(),
        key_name: key_name.to_lowercase(),
        host_name,
        port,
        named: None,
        may_ask_password: true,
        is_machines_user: true,
        is_jump: false,
        via: None,
    }
}

fn expand_tokens(text: &str, tokens: &[(char, &str)]) -> String {
    let expand = |part: &str| {
        tokens.iter().fold(part.to_owned(), |part, (token, value)| part.replace(&format!("%{token}"), value))
    };
    text.split("%%").map(expand).collect::<Vec<_>>().join("%")
}
