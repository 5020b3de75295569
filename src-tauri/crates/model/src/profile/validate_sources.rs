//! What can be wrong with a profile's `sources`. What passes is safe in a quoted line of TOML, bash or systemd.

use std::net::{IpAddr, Ipv6Addr};

use ipnet::IpNet;

use super::{Proxy, Sources, is_address, validate::Problems};
use crate::ImageName;

/// `host` or `host:port`.
fn is_server(text: &str) -> bool {
    let (host, port) = text.rsplit_once(':').filter(|_| !text.ends_with(']')).unwrap_or((text, "1"));
    let is_host = match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(inner) => inner.parse::<Ipv6Addr>().is_ok(),
        None => !host.contains(':') && is_address(host),
    };
    is_host && !port.starts_with('+') && port.parse::<u16>().is_ok_and(|port| port > 0)
}

/// The path of an HTTP or HTTPS address, without its first slash. `None` if it is no such address.
fn path_of(url: &str) -> Option<&str> {
    let rest = url.strip_prefix("http://").or(url.strip_prefix("https://"))?;
    let (server, path) = rest.split_once('/').unwrap_or((rest, ""));
    let is_plain = path.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._/".contains(letter));
    (is_server(server) && is_plain).then_some(path)
}

impl Problems {
    /// No cause quotes an address, since a password may be in it.
    pub(super) fn sources(&mut self, sources: Option<&Sources>) {
        let Some(sources) = sources else { return };
        if sources.bundle.as_ref().is_some_and(|path| path.trim().is_empty()) {
            self.add("sources.bundle", "`bundle` is empty.", "Give a file's path, or leave the key out.");
        }
        for (index, image) in sources.images.iter().flatten().enumerate() {
            if let Err(error) = image.parse::<ImageName>() {
                self.add(&format!("sources.images[{index}]"), error.cause, error.remedy.unwrap_or_default());
            }
        }
        if let Some(proxy) = &sources.proxy {
            self.proxy(proxy);
        }
        for (registry, url) in sources.mirrors.iter().flatten() {
            if !is_server(registry) {
                let remedy = "Write it as images do, such as docker.io or registry.example:5000.";
                self.add("sources.mirrors", "A key here is not a registry's name.", remedy);
            } else if path_of(url).is_none() {
                let remedy = "Write one such as https://mirror.example:5000, without a user or a password.";
                self.add("sources.mirrors", format!("The mirror of {registry} has no valid address."), remedy);
            }
        }
        for (index, path) in sources.authorities.iter().flatten().enumerate() {
            if path.trim().is_empty() || path.contains("-----BEGIN") {
                let remedy = "Save the certificate as a file, and give that.";
                self.add(&format!("sources.authorities[{index}]"), "This is not a file's path.", remedy);
            }
        }
    }

    fn proxy(&mut self, Proxy { url, user, credential, except }: &Proxy) {
        if url.contains('@') {
            let remedy = "Give `user`, save the password in Slipway, and name it with `credential`.";
            self.add("sources.proxy.url", "This address has a login, and a profile holds no secrets.", remedy);
        } else if path_of(url) != Some("") {
            let remedy = "Write one such as http://proxy.example:3128.";
            self.add("sources.proxy.url", "This is not an HTTP proxy's address.", remedy);
        }
        let is_given = |word: &Option<String>| word.as_ref().is_some_and(|word| !word.trim().is_empty());
        if (user.is_some() || credential.is_some()) && !(is_given(user) && is_given(credential)) {
            let key = if is_given(user) { "sources.proxy.credential" } else { "sources.proxy.user" };
            self.add(key, "A proxy's login needs both `user` and `credential`.", "Give both, or neither.");
        }
        for (index, entry) in except.iter().flatten().enumerate() {
            let name = entry.strip_prefix("*.").or(entry.strip_prefix('.')).unwrap_or(entry);
            if entry.parse::<IpNet>().is_err() && entry.parse::<IpAddr>().is_err() && !is_server(name) {
                let remedy = "Write one each, such as registry.example, .corp.example or 10.0.0.0/8.";
                self.add(&format!("sources.proxy.except[{index}]"), "This is no name, domain or range.", remedy);
            }
        }
    }
}
