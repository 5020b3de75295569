//! Ansible's INI, which general parsers cannot read: a host's line is shell words. No error quotes a variable's line.

use std::{net::IpAddr, sync::LazyLock};

use regex::Regex;

use super::{
    ansible::{ALL, Inventory, note_variable, pattern},
    entry::Settings,
};
use crate::{Error, Result};

static TITLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\[\s*([-.\w]+)(?::((?i:vars|children|hosts)))?\s*\]\s*(?:[#;].*)?$"));
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\s(?i:ansible_)\w+\s*="));

#[derive(Clone, Copy)]
enum Section {
    Hosts(usize),
    Children(usize),
    Variables(usize),
}

pub fn is_inventory(text: &str) -> bool {
    lines(text).any(|(_, line)| title(line).is_some() || VARIABLE.is_match(line))
}

pub fn read(text: &str) -> Result<Inventory> {
    let (mut inventory, mut section) = (Inventory::default(), Section::Hosts(ALL));
    for (number, line) in lines(text) {
        match title(line) {
            Some((name, kind)) => {
                let group = inventory.group(name, ALL);
                section = match kind.to_lowercase().as_str() {
                    "vars" => Section::Variables(group),
                    "children" => Section::Children(group),
                    _ => Section::Hosts(group),
                };
            }
            None => take(&mut inventory, section, line).map_err(|error| error.about(format!("line {number}")))?,
        }
    }
    Ok(inventory)
}

fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', ';']))
}

/// The group's name, and what follows its colon.
fn title(line: &str) -> Option<(&str, &str)> {
    let found = TITLE.captures(line)?;
    let name = found.get(1).map(|name| name.as_str()).filter(|name| name.parse::<IpAddr>().is_err())?;
    Some((name, found.get(2).map_or("", |kind| kind.as_str())))
}

fn take(inventory: &mut Inventory, section: Section, line: &str) -> Result<()> {
    match section {
        Section::Variables(group) => {
            let (name, value) = line.split_once('=').ok_or_else(no_assignment)?;
            note_variable(inventory.settings_of(group), name.trim(), unquoted(value))
        }
        Section::Children(group) => {
            inventory.group(line.split_whitespace().next().unwrap_or(line), group);
            Ok(())
        }
        Section::Hosts(group) => {
            let words = shlex::split(line)
                .ok_or_else(|| Error::bad_input("A quote is not closed.").remedy("Close it on the same line."))?;
            let Some((hosts, variables)) = words.split_first() else { return Ok(()) };
            if hosts.contains('=') {
                let error = Error::bad_input("A variable stands where a host should.");
                return Err(error.remedy("Put it after its host, or below `[GROUP:vars]`."));
            }
            let mut settings = Settings::new();
            for variable in variables.iter().take_while(|word| !word.starts_with(';')) {
                let (name, value) = variable.split_once('=').ok_or_else(no_assignment)?;
                note_variable(&mut settings, name, value)?;
            }
            inventory.add(group, hosts, &settings)
        }
    }
}

fn no_assignment() -> Error {
    Error::bad_input("A variable should be here, as `name=value`.")
        .remedy("Put quotes round a value with blanks, no blanks round a host's `=`, and `#` before a remark.")
}

/// Without a comment after it.
fn unquoted(value: &str) -> &str {
    let value = value.trim();
    let quoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.rsplit_once(quote));
    match quoted {
        Some((inner, _)) => inner,
        None => [" #", " ;"].into_iter().fold(value, |text, mark| text.split(mark).next().unwrap_or(text)),
    }
}
