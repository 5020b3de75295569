//! Reads a list of machines as people paste it: from a terminal, a spreadsheet, `/etc/hosts` or a mail.

use std::{collections::HashSet, net::Ipv4Addr, ops::RangeInclusive};

use serde::Serialize;
use ts_rs::TS;

use crate::{
    Error, Host, SshSettings,
    profile::{MAX_MACHINES, MAX_PROFILE_BYTES, is_address},
};

const HEADINGS: [&str; 9] = ["address", "addresses", "host", "hosts", "hostname", "ip", "machines", "name", "servers"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct PastedAddresses {
    /// Each once, in the order given.
    pub hosts: Vec<Host>,
    /// What could not be read.
    pub problems: Vec<Error>,
}

/// Entries are `[user@]address[:port]` or a range such as `10.0.0.11-13`, apart by spaces, commas, semicolons or lines.
/// A line of one IPv4 address and one plain word gives that machine's node name.
pub fn parse_addresses(text: &str) -> PastedAddresses {
    let too_long = || PastedAddresses {
        hosts: Vec::new(),
        problems: vec![Error::bad_input(format!(
            "The list is too long: a cluster has at most {MAX_MACHINES} machines."
        ))],
    };
    if text.len() > MAX_PROFILE_BYTES {
        return too_long();
    }
    let mut pasted = PastedAddresses::default();
    let mut seen = HashSet::new();
    for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
        let hosts = hosts_of_line(line).unwrap_or_else(|problem| {
            pasted.problems.push(problem.about(format!("line {}", index + 1)));
            Vec::new()
        });
        pasted.hosts.extend(hosts.into_iter().filter(|host| seen.insert(host.address.to_lowercase())));
        if pasted.hosts.len() + pasted.problems.len() > MAX_MACHINES {
            return too_long();
        }
    }
    pasted
}

fn hosts_of_line(line: &str) -> Result<Vec<Host>, Error> {
    let content = line.split('#').next().unwrap_or_default().trim().trim_start_matches(['-', '*', '•']);
    let words: Vec<&str> = content
        .split(|letter: char| letter.is_whitespace() || ",;|".contains(letter))
        .map(|word| word.trim_matches(['"', '\'']))
        .filter(|word| !word.is_empty())
        .collect();
    let is_ip = |word: &str| word.parse::<Ipv4Addr>().is_ok();
    let is_plain = |word: &str| word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-');
    match words[..] {
        _ if content.ends_with(':') || words.iter().all(|word| HEADINGS.contains(&&*word.to_lowercase())) => Ok(vec![]),
        [address, name] | [name, address] if is_ip(address) && is_plain(name) => {
            Ok(vec![Host { name: Some(name.to_lowercase()), ..Host::at(address) }])
        }
        _ => {
            let mut hosts = Vec::new();
            for word in words {
                hosts.extend(hosts_of_entry(word)?);
                if hosts.len() > MAX_MACHINES {
                    break;
                }
            }
            Ok(hosts)
        }
    }
}

fn hosts_of_entry(entry: &str) -> Result<Vec<Host>, Error> {
    let unreadable = || {
        Error::bad_input(format!("`{entry}` is not an address."))
            .remedy("Write an IP address or a name, such as 10.0.0.11, ops@node-a:2222 or 10.0.0.11-13.")
    };
    let (user, rest) = entry.rsplit_once('@').map_or((None, entry), |(user, rest)| (Some(user.to_owned()), rest));
    let (address, port) = match rest.rsplit_once(':') {
        Some((address, port)) if !address.contains(':') || address.ends_with(']') => {
            (address, Some(port.parse().map_err(|_| unreadable())?))
        }
        _ => (rest, None),
    };
    let address = address.trim_matches(['[', ']']);
    let addresses = match range(address) {
        Some(range) => range.take(MAX_MACHINES + 1).map(|address| address.to_string()).collect(),
        None if is_address(address) => vec![address.to_owned()],
        None => return Err(unreadable()),
    };
    let ssh = (user.is_some() || port.is_some()).then(|| SshSettings { user, port, ..SshSettings::default() });
    Ok(addresses.into_iter().map(|address| Host { ssh: ssh.clone(), ..Host::at(address) }).collect())
}

fn range(text: &str) -> Option<RangeInclusive<Ipv4Addr>> {
    let (first, last) = text.split_once('-')?;
    let network = first.rsplit_once('.')?.0;
    let last = last.parse().or_else(|_| format!("{network}.{last}").parse()).ok()?;
    Some(first.parse().ok()?..=last).filter(|range| !range.is_empty())
}
