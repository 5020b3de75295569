//! What every form of list says about a machine: its address, its settings and its role.

use std::{collections::BTreeMap, net::Ipv4Addr, ops::RangeInclusive, rc::Rc};

use crate::{
    Error, Host, Result, Role, SshSettings,
    profile::{MAX_MACHINES, is_address, is_node_name},
};

/// A range or a group copies a value to each of its machines.
pub const LONGEST_VALUE: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    Address,
    Name,
    Internal,
    User,
    Port,
    Key,
    Jump,
    /// Ansible's way to the machine.
    Connection,
}

pub type Settings = BTreeMap<Setting, Rc<str>>;

/// `[user@]address[:port]`, where the address may be a range such as `10.0.0.11-13`.
pub fn hosts_of(entry: &str) -> Result<Vec<Host>> {
    let unreadable = || {
        Error::bad_input(format!("`{entry:.60}` is not an address."))
            .remedy("Write an IP address or a name, such as 10.0.0.11, ops@node-a:2222 or 10.0.0.11-13.")
    };
    if entry.len() > LONGEST_VALUE {
        return Err(unreadable());
    }
    let (user, rest) = entry.rsplit_once('@').map_or((None, entry), |(user, rest)| (Some(user.to_owned()), rest));
    let (address, port) = match split_port(rest) {
        (address, Some(port)) => (address, Some(port.parse().map_err(|_| unreadable())?)),
        (address, None) => (address, None),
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

pub fn split_port(text: &str) -> (&str, Option<&str>) {
    match text.rsplit_once(':') {
        Some((address, port)) if !address.contains(':') || address.ends_with(']') => (address, Some(port)),
        _ => (text, None),
    }
}

fn range(text: &str) -> Option<RangeInclusive<Ipv4Addr>> {
    let (first, last) = text.split_once('-')?;
    let network = first.rsplit_once('.')?.0;
    let last = last.parse().or_else(|_| format!("{network}.{last}").parse()).ok()?;
    Some(first.parse().ok()?..=last).filter(|range| !range.is_empty())
}

pub fn hosts_with(settings: &Settings) -> Result<Vec<Host>> {
    let refuse = |cause: String, remedy: &str| Error::bad_input(cause).remedy(remedy);
    if let Some(long) = settings.values().find(|value| value.len() > LONGEST_VALUE) {
        return Err(refuse(format!("`{long:.20}…` is longer than {LONGEST_VALUE} bytes."), "Check its quotes."));
    }
    if let Some(template) = settings.values().find(|value| value.contains("{{")) {
        return Err(refuse(format!("Only Ansible could work out `{template:.60}`."), "Write the value itself."));
    }
    let get = |setting: Setting| settings.get(&setting).map(|value| value.to_string());
    let address = get(Setting::Address).ok_or_else(|| refuse("It has no address.".into(), "Give it one."))?;
    let name = get(Setting::Name).map(|name| name.to_lowercase());
    if let Some(name) = name.as_ref().filter(|name| !is_node_name(name)) {
        let remedy = "Use up to 63 letters, digits and inner hyphens or dots, or leave it empty.";
        return Err(refuse(format!("`{name:.70}` is not a valid node name."), remedy));
    }
    let internal = get(Setting::Internal).filter(|internal| *internal != address);
    if let Some(internal) = internal.as_ref().filter(|internal| internal.parse::<Ipv4Addr>().is_err()) {
        let remedy = "For cluster traffic, write one of the machine's own IPv4 addresses.";
        return Err(refuse(format!("`{internal:.60}` is not an IPv4 address."), remedy));
    }
    let port = get(Setting::Port).map(|text| {
        let port = text.parse::<u16>().ok().filter(|port| *port > 0);
        port.ok_or_else(|| refuse(format!("`{text:.20}` is not a port."), "Use a whole number from 1 to 65535."))
    });
    let (user, key, jump) = (get(Setting::User), get(Setting::Key), get(Setting::Jump));
    let common = SshSettings { user, key, jump, port: port.transpose()?, ..SshSettings::default() };
    let complete = |host: Host| {
        let ssh = Some(host.ssh.clone().unwrap_or_default().over(&common)).filter(|ssh| *ssh != SshSettings::default());
        Host { name: name.clone().filter(|name| *name != host.address), internal: internal.clone(), ssh, ..host }
    };
    Ok(hosts_of(&address)?.into_iter().map(complete).collect())
}

/// The role that a cell or a group's name stands for, such as `Master`, `kube_node` or `etcd`.
pub fn role_named(word: &str) -> Option<Role> {
    let word = word.replace(|letter: char| !letter.is_alphanumeric(), "").to_lowercase();
    let word = ["kubernetes", "kube", "k8s"].iter().find_map(|prefix| word.strip_prefix(prefix)).unwrap_or(&word);
    match word.trim_end_matches('s') {
        "controlplane" | "control" | "controller" | "master" | "cp" => Some(Role::ControlPlane),
        "worker" | "node" | "agent" => Some(Role::Worker),
        "etcd" => Some(Role::Etcd),
        _ => None,
    }
}

/// A machine has one role here. A control plane runs etcd anyway, and a machine of an etcd pool is no node.
pub fn foremost(roles: &[Role]) -> Option<Role> {
    [Role::ControlPlane, Role::Worker, Role::Etcd].into_iter().find(|role| roles.contains(role))
}
