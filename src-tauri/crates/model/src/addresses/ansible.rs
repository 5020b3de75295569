//! An Ansible inventory, whichever way it was written: hosts, groups within groups, and whose variables win.

use std::{
    collections::{BTreeSet, HashMap},
    net::IpAddr,
    rc::Rc,
    sync::LazyLock,
};

use regex::Regex;

use super::{
    Listed, MAX_MENTIONS,
    entry::{LONGEST_VALUE, Setting, Settings, foremost, hosts_with, role_named, split_port},
    too_long,
};
use crate::{
    Error, Result, Role,
    profile::{MAX_MACHINES, is_node_name},
};

/// The group that holds every other.
pub const ALL: usize = 0;
const MAX_GROUP_DEPTH: usize = 20;
const MAX_GROUPS_OF_A_HOST: usize = 100;

static RANGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([0-9]+|[A-Za-z]):([0-9]+|[A-Za-z])(?::([0-9]+))?\]"));
static JUMP: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:(?i:ProxyJump)[= ]+|(?:^|\s)-J\s*)["']?([^\s"']+)"#));

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns of inventories are valid")
}

/// Keeps a variable that says how to reach a machine. All others are dropped, and so is every password.
pub fn note_variable(settings: &mut Settings, name: &str, value: &str) -> Result<()> {
    let (setting, value) = match name.to_lowercase().as_str() {
        "ansible_host" | "ansible_ssh_host" => (Setting::Address, value),
        "ansible_user" | "ansible_ssh_user" => (Setting::User, value),
        "ansible_port" | "ansible_ssh_port" => (Setting::Port, value),
        "ansible_private_key_file" | "ansible_ssh_private_key_file" => (Setting::Key, value),
        "ansible_connection" => (Setting::Connection, value),
        // Kubespray's name for it.
        "ip" => (Setting::Internal, value),
        "ansible_ssh_common_args" | "ansible_ssh_extra_args" => {
            if value.to_lowercase().contains("proxycommand") {
                return Err(Error::bad_input(format!("`{name}` has a ProxyCommand, and Slipway runs none."))
                    .remedy("Write `-o ProxyJump=USER@HOST` in its place."));
            }
            (Setting::Jump, JUMP.captures(value).and_then(|found| found.get(1)).map_or("", |jump| jump.as_str()))
        }
        _ => return Ok(()),
    };
    if !value.trim().is_empty() {
        settings.insert(setting, value.trim().into());
    }
    Ok(())
}

/// A host or a group.
struct Member {
    name: String,
    settings: Settings,
    /// The groups that list it.
    parents: BTreeSet<usize>,
}

/// In the order of first mention.
#[derive(Default)]
struct Members {
    listed: Vec<Member>,
    places: HashMap<String, usize>,
}

impl Members {
    fn place_of(&mut self, name: &str) -> usize {
        *self.places.entry(name.into()).or_insert_with(|| {
            self.listed.push(Member { name: name.into(), settings: Settings::new(), parents: BTreeSet::new() });
            self.listed.len() - 1
        })
    }
}

pub struct Inventory {
    hosts: Members,
    groups: Members,
    mentions: usize,
}

impl Default for Inventory {
    fn default() -> Self {
        let mut groups = Members::default();
        groups.place_of("all");
        Self { hosts: Members::default(), groups, mentions: 0 }
    }
}

impl Inventory {
    /// Finds or makes the group, and puts it within `parent`.
    pub fn group(&mut self, name: &str, parent: usize) -> usize {
        let group = self.groups.place_of(name);
        if group != ALL {
            self.groups.listed[group].parents.insert(parent);
        }
        group
    }

    pub fn settings_of(&mut self, group: usize) -> &mut Settings {
        &mut self.groups.listed[group].settings
    }

    /// `hosts` is a name, which may have ranges such as `[01:20]`, and a port.
    pub fn add(&mut self, group: usize, hosts: &str, settings: &Settings) -> Result<()> {
        for written in expand(hosts)? {
            let (name, port) = split_port(&written);
            let place = self.hosts.place_of(name);
            let host = &mut self.hosts.listed[place];
            host.parents.insert(group);
            host.settings.extend(port.map(|port| (Setting::Port, Rc::<str>::from(port))));
            host.settings.extend(settings.clone());
            self.mentions += 1;
            if place >= MAX_MACHINES || self.mentions > MAX_MENTIONS {
                return Err(too_long());
            }
        }
        Ok(())
    }

    pub fn machines(self) -> Result<impl Iterator<Item = (String, Listed)>> {
        let (hosts, groups) = (self.hosts.listed, self.groups.listed);
        let depths = depths(&groups)?;
        let roles: Vec<_> = groups.iter().map(|group| role_named(&group.name)).collect();
        Ok(hosts.into_iter().map(move |host| (format!("{:.60}", host.name), machine(&host, &groups, &depths, &roles))))
    }
}

/// How far each group is below `all`, by the longest way.
fn depths(groups: &[Member]) -> Result<Vec<usize>> {
    let mut depths = vec![0_usize; groups.len()];
    for _ in 0..=MAX_GROUP_DEPTH {
        let depth_of = |group: &Member| group.parents.iter().map(|&parent| depths[parent] + 1).max().unwrap_or(0);
        let deeper: Vec<_> = groups.iter().map(depth_of).collect();
        if deeper == depths {
            return Ok(depths);
        }
        depths = deeper;
    }
    Err(Error::bad_input(format!("Its groups hold each other, or are nested more than {MAX_GROUP_DEPTH} deep."))
        .remedy("Check their `children`."))
}

fn machine(host: &Member, groups: &[Member], depths: &[usize], roles: &[Option<Role>]) -> Listed {
    let (mut within, mut left) = (Vec::new(), Vec::from_iter(host.parents.iter().copied()));
    while let Some(group) = left.pop() {
        if !within.contains(&group) {
            within.push(group);
            left.extend(groups[group].parents.iter().take(MAX_GROUPS_OF_A_HOST + 1));
        }
        if within.len() > MAX_GROUPS_OF_A_HOST {
            let cause = format!("It is in more than {MAX_GROUPS_OF_A_HOST} groups.");
            return Err(Error::bad_input(cause).remedy("Keep only this cluster's groups in the file."));
        }
    }
    // As in Ansible: a child wins over its parent, a later name over an earlier one, and the host over all.
    within.sort_by_key(|&group| (depths[group], &groups[group].name));
    let layers = within.iter().map(|&group| &groups[group]).chain([host]);
    let mut settings = Settings::new();
    layers.for_each(|layer| settings.extend(layer.settings.clone()));
    if settings.remove(&Setting::Connection).is_some_and(|way| &*way == "local") {
        return Ok((Vec::new(), None));
    }
    if !settings.contains_key(&Setting::Address) {
        settings.insert(Setting::Address, host.name.as_str().into());
    } else if is_node_name(&host.name.to_lowercase()) && host.name.parse::<IpAddr>().is_err() {
        settings.insert(Setting::Name, host.name.as_str().into());
    }
    let roles: Vec<_> = within.iter().filter_map(|&group| roles[group]).collect();
    Ok((hosts_with(&settings)?, foremost(&roles)))
}

fn expand(hosts: &str) -> Result<Vec<String>> {
    let unreadable = || {
        Error::bad_input(format!("`{hosts:.60}` is not a host, or a range of them."))
            .remedy("Write one such as node-a, node[01:20] or db-[a:c].")
    };
    if hosts.len() > LONGEST_VALUE {
        return Err(unreadable());
    }
    let (mut names, mut between) = (vec![String::new()], RANGE.split(hosts));
    for found in RANGE.captures_iter(hosts) {
        let (before, step) = (between.next().unwrap_or_default(), found.get(3).map_or("1", |step| step.as_str()));
        let parts = span(&found[1], &found[2], step).filter(|parts| !parts.is_empty()).ok_or_else(unreadable)?;
        if names.len() * parts.len() > MAX_MACHINES {
            return Err(too_long());
        }
        names = names.iter().flat_map(|name| parts.iter().map(move |part| format!("{name}{before}{part}"))).collect();
    }
    let after = between.next().unwrap_or_default();
    Ok(names.into_iter().map(|name| name + after).collect())
}

fn span(first: &str, last: &str, step: &str) -> Option<Vec<String>> {
    let step = step.parse::<usize>().ok().filter(|step| *step > 0)?;
    if let (Ok(from), Ok(to)) = (first.parse::<u32>(), last.parse::<u32>()) {
        let width = if first.starts_with('0') { first.len() } else { 0 };
        return Some((from..=to).step_by(step).take(MAX_MACHINES + 1).map(|each| format!("{each:0width$}")).collect());
    }
    let letter = |text: &str| text.parse::<char>().ok().filter(char::is_ascii_alphabetic);
    Some((letter(first)?..=letter(last)?).step_by(step).map(String::from).collect())
}
