//! Reads a list of machines as people have it: pasted lines, a spreadsheet, or an Ansible inventory.

mod ansible;
mod ansible_ini;
mod ansible_yaml;
mod entry;
mod lines;
mod sheet;

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use ts_rs::TS;

use crate::{Error, Host, Pool, Result, Role, profile::MAX_MACHINES};

pub const MAX_HOST_LIST_BYTES: usize = 2 << 20;
/// A machine may be named again, in each of its groups. Ranges make that cheap to write and dear to read.
const MAX_MENTIONS: usize = 20 * MAX_MACHINES;

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
pub struct PastedAddresses {
    /// Each once, in the order given.
    pub hosts: Vec<Host>,
    /// By address, where a column or a group gives one.
    pub roles: BTreeMap<String, Role>,
    /// Each line means the same alone, without a header or a group above it.
    pub plain: bool,
    /// What could not be read.
    pub problems: Vec<Error>,
}

impl PastedAddresses {
    /// Unless the list names a control plane, the first machine without a role becomes one. The others are workers.
    pub fn pools(&self) -> Vec<Pool> {
        let is_led = self.roles.values().any(|role| *role == Role::ControlPlane);
        let leader = self.hosts.iter().find(|host| !is_led && !self.roles.contains_key(&host.address));
        let role_of = |host: &Host| match self.roles.get(&host.address) {
            Some(role) => *role,
            None if leader == Some(host) => Role::ControlPlane,
            None => Role::Worker,
        };
        let pool = |(name, role): (&str, Role)| {
            let hosts = self.hosts.iter().filter(|host| role_of(host) == role).cloned().collect();
            Pool { name: name.into(), role, hosts, ..Pool::default() }
        };
        let pools = [("control", Role::ControlPlane), ("etcd", Role::Etcd), ("workers", Role::Worker)].map(pool);
        pools.into_iter().filter(|pool| !pool.hosts.is_empty()).collect()
    }
}

/// What one line, row or inventory host comes to.
type Listed = Result<(Vec<Host>, Option<Role>)>;

/// The form is told by the content. `docs/host-lists.md` describes each.
pub fn parse_addresses(text: &str) -> PastedAddresses {
    read(text).unwrap_or_else(|problem| PastedAddresses { problems: vec![problem], ..PastedAddresses::default() })
}

fn read(text: &str) -> Result<PastedAddresses> {
    if text.len() > MAX_HOST_LIST_BYTES {
        return Err(too_long());
    }
    if text.contains('\0') {
        return Err(Error::bad_input("This is not text in UTF-8.").remedy("In a spreadsheet, save it as CSV UTF-8."));
    }
    // Its lines would be quoted, one by one, as addresses that cannot be read.
    if text.contains("PRIVATE KEY-----") || text.contains("PuTTY-User-Key-File") {
        return Err(Error::bad_input("This is a private key.").remedy("Give a list of machines."));
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    if ansible_yaml::is_inventory(&text) {
        return gather(ansible_yaml::read(&text)?.machines()?);
    }
    if ansible_ini::is_inventory(&text) {
        return gather(ansible_ini::read(&text)?.machines()?);
    }
    if let Some(rows) = sheet::machines(&text) {
        return gather(rows);
    }
    Ok(PastedAddresses { plain: true, ..gather(lines::machines(&text))? })
}

/// Takes each entry with the place that an error about it names.
fn gather(entries: impl Iterator<Item = (String, Listed)>) -> Result<PastedAddresses> {
    let (mut pasted, mut firsts, mut mentions) = (PastedAddresses::default(), HashMap::new(), 0);
    for (place, listed) in entries {
        let (hosts, role) = listed.unwrap_or_else(|problem| {
            pasted.problems.push(problem.about(&place));
            (Vec::new(), None)
        });
        mentions += hosts.len();
        for host in hosts {
            let port = host.ssh.as_ref().and_then(|ssh| ssh.port).unwrap_or(22);
            let (address, first_port) = firsts.entry(host.address.to_lowercase()).or_insert_with(|| {
                pasted.hosts.push(host.clone());
                (host.address.clone(), port)
            });
            if *first_port == port {
                let roles: Vec<_> = pasted.roles.get(address.as_str()).copied().into_iter().chain(role).collect();
                pasted.roles.extend(entry::foremost(&roles).map(|role| (address.clone(), role)));
            } else {
                pasted.problems.push(
                    Error::bad_input(format!("{} is listed already, with another port.", host.address))
                        .about(&place)
                        .remedy("For several machines behind one address, give each a Host in ~/.ssh/config."),
                );
            }
        }
        if pasted.hosts.len() + pasted.problems.len() > MAX_MACHINES || mentions > MAX_MENTIONS {
            return Err(too_long());
        }
    }
    Ok(pasted)
}

fn too_long() -> Error {
    Error::bad_input(format!("The list is too long: a cluster has at most {MAX_MACHINES} machines."))
        .remedy("Keep only this cluster's machines in it.")
}
