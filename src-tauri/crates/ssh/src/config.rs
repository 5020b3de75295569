//! What `~/.ssh/config` says about one host.
//!
//! `ssh2-config` reads the values, but is shown only the lines that apply and that Slipway honours. Given whole files,
//! it fails on valid settings such as `AddKeysToAgent confirm`, and adds a `Match` block to the `Host` before it.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use slipway_model::{Error, Result};
use ssh2_config::{HostParams, ParseRule, SshConfig};

use crate::Environment;
use crate::environment::read_text;

const HONOURED: [&str; 9] = [
    "hostname",
    "user",
    "port",
    "identityfile",
    "identitiesonly",
    "proxyjump",
    "proxycommand",
    "userknownhostsfile",
    "hostkeyalias",
];
/// OpenSSH's own limit.
const INCLUDE_DEPTH: usize = 16;
const MOST_INCLUDED: usize = 10_000;
const FILE_LIMIT: usize = 8 << 20;

#[derive(Default)]
pub struct HostConfig {
    pub host_name: Option<String>,
    pub user: Option<String>,
    pub port: Option<u16>,
    pub identity_files: Vec<PathBuf>,
    pub identities_only: bool,
    pub proxy_jump: Option<String>,
    /// The file and line of a `ProxyCommand` that applies.
    pub proxy_command: Option<String>,
    pub known_hosts_files: Option<Vec<PathBuf>>,
    pub host_key_alias: Option<String>,
}

pub fn for_host(host: &str, environment: &Environment) -> Result<HostConfig> {
    let Some(home) = &environment.home else { return Ok(HostConfig::default()) };
    let mut reader =
        Reader { host, home, environment, seen: HashSet::new(), included: 0, config: HostConfig::default() };
    reader.read(&home.join(".ssh").join("config"), 0)?;
    Ok(reader.config)
}

struct Reader<'a> {
    host: &'a str,
    home: &'a Path,
    environment: &'a Environment,
    seen: HashSet<String>,
    included: usize,
    config: HostConfig,
}

impl Reader<'_> {
    fn read(&mut self, file: &Path, depth: usize) -> Result<()> {
        let text = match read_text(file, FILE_LIMIT) {
            Ok(text) => text,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            Err(error) => {
                let error = Error::bad_input(format!("The SSH configuration cannot be read: {error}."));
                return Err(error.about(file.display()).remedy("Mend the file, or move it away."));
            }
        };
        let mut applies = true;
        for (index, line) in text.expose().lines().map(str::trim).enumerate() {
            let is_separator = |c: char| c == '=' || c.is_whitespace();
            let Some((keyword, value)) = line.split_once(is_separator) else { continue };
            let (keyword, value) = (keyword.to_ascii_lowercase(), value.trim_start_matches(is_separator));
            let place = format!("{} line {}", file.display(), index + 1);
            match keyword.as_str() {
                "host" => applies = self.parse(line, &place)?.intersecting_hosts(self.host).count() > 1,
                "match" => applies = value.eq_ignore_ascii_case("all"),
                _ if !applies => {}
                "include" if depth == INCLUDE_DEPTH || self.included >= MOST_INCLUDED => {
                    let error = Error::bad_input("The SSH configuration files include each other without end.");
                    return Err(error.about(place).remedy("Remove this Include."));
                }
                "include" => {
                    for included in self.included_files(value, &place)? {
                        self.included += 1;
                        self.read(&included, depth + 1)?;
                    }
                }
                _ if HONOURED.contains(&keyword.as_str()) => self.take(&keyword, value, place)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// The first value wins, as in OpenSSH, where ProxyJump and ProxyCommand are one setting.
    fn take(&mut self, keyword: &str, value: &str, place: String) -> Result<()> {
        let setting = if keyword.starts_with("proxy") { "proxy" } else { keyword };
        if !self.seen.insert(setting.to_owned()) && keyword != "identityfile" {
            return Ok(());
        }
        let word = || Ok::<_, Error>(self.values(&format!("User {value}"), &place)?.user);
        match keyword {
            "hostname" => self.config.host_name = word()?,
            "user" => self.config.user = word()?,
            "hostkeyalias" => self.config.host_key_alias = word()?,
            "proxyjump" => self.config.proxy_jump = word()?,
            "identitiesonly" => {
                self.config.identities_only = word()?.is_some_and(|word| word.eq_ignore_ascii_case("yes"))
            }
            "port" => self.config.port = self.values(&format!("Port {value}"), &place)?.port,
            "identityfile" => self.config.identity_files.extend(self.paths(value, &place)?),
            "userknownhostsfile" => self.config.known_hosts_files = Some(self.paths(value, &place)?),
            _ => self.config.proxy_command = (!value.eq_ignore_ascii_case("none")).then_some(place),
        }
        Ok(())
    }

    fn included_files(&self, value: &str, place: &str) -> Result<Vec<PathBuf>> {
        let folder = PathBuf::from(glob::Pattern::escape(&self.home.join(".ssh").to_string_lossy()));
        let patterns = self.paths(value, place)?.into_iter().map(|path| folder.join(path));
        let matches = patterns.filter_map(|pattern| glob::glob(&pattern.to_string_lossy()).ok());
        Ok(matches.flatten().flatten().filter(|path| path.is_file()).collect())
    }

    /// IdentityFile is the one list of paths that the library parses. It leaves the quotes on when there are several.
    fn paths(&self, value: &str, place: &str) -> Result<Vec<PathBuf>> {
        let paths = self.values(&format!("IdentityFile {value}"), place)?.identity_file.unwrap_or_default();
        Ok(paths.iter().map(|path| self.environment.expand(path.to_string_lossy().trim_matches('"'))).collect())
    }

    fn values(&self, line: &str, place: &str) -> Result<HostParams> {
        Ok(self.parse(line, place)?.query(self.host))
    }

    /// The result always starts with a `Host *` of the library's own.
    fn parse(&self, line: &str, place: &str) -> Result<SshConfig> {
        SshConfig::default().home_dir(self.home).parse(&mut line.as_bytes(), ParseRule::STRICT).map_err(|error| {
            Error::bad_input(format!("This SSH setting cannot be read: {error}."))
                .about(place)
                .remedy("Correct the line.")
        })
    }
}
