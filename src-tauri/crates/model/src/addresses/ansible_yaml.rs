//! Ansible's YAML or JSON, and what `ansible-inventory --list` prints. No error quotes a value.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};

use super::{
    ansible::{ALL, Inventory, note_variable},
    entry::Settings,
};
use crate::{Error, Result, input::yaml};

pub fn is_inventory(text: &str) -> bool {
    let is_content = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#') && *line != "---";
    let is_groups_key = |line: &str| {
        let key = line.split_once(':').map_or("", |(key, _)| key.trim().trim_matches(['"', '\'']));
        line.starts_with(char::is_whitespace) && matches!(key.to_lowercase().as_str(), "hosts" | "children")
    };
    let mut lines = text.lines().filter(is_content);
    lines.next().is_some_and(|first| first.trim_start().starts_with('{')) || lines.any(is_groups_key)
}

pub fn read(text: &str) -> Result<Inventory> {
    let mut options = yaml::options(yaml::MAX_DEPTH);
    options.strict_booleans = true;
    options.leading_zero_numbers_as_strings = true;
    let root: Node = serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        yaml::excess(&error, yaml::MAX_DEPTH).unwrap_or_else(|| {
            let line = error.location().map_or(1, |place| place.line());
            Error::bad_input(format!("This inventory is not valid YAML, at line {line}."))
                .remedy("Check the indentation (spaces, not tabs) and the quotes, and that no key is there twice.")
        })
    })?;
    let mut inventory = Inventory::default();
    for (name, body) in root.entries() {
        add_group(&mut inventory, name, body, ALL)?;
    }
    Ok(inventory)
}

fn add_group(inventory: &mut Inventory, name: &str, body: &Node, parent: usize) -> Result<()> {
    let stranger = |what: String| {
        Error::bad_input(format!("This is not an Ansible inventory: {what}."))
            .remedy("A group has only `hosts`, `children` and `vars`.")
    };
    if matches!(body, Node::Text(_)) {
        return Err(stranger(format!("`{name:.60}` is no group")));
    }
    let group = inventory.group(name, parent);
    for (key, value) in body.entries() {
        match key.to_lowercase().as_str() {
            "hosts" | "hostvars" => {
                for (hosts, variables) in value.entries() {
                    inventory.add(group, hosts, &settings_in(variables)?)?;
                }
            }
            "children" => {
                for (child, body) in value.entries() {
                    add_group(inventory, child, body, group)?;
                }
            }
            "vars" => inventory.settings_of(group).extend(settings_in(value)?),
            _ if name == "_meta" => {}
            _ => return Err(stranger(format!("`{name:.60}` has the key `{key:.60}`"))),
        }
    }
    Ok(())
}

fn settings_in(variables: &Node) -> Result<Settings> {
    // Not quoted, as it may hold a password.
    if matches!(variables, Node::Text(text) if !text.trim().is_empty()) {
        return Err(Error::bad_input("A host's or a group's variables are one piece of text.")
            .remedy("Write `name: value` pairs, with an ordinary space after each colon."));
    }
    let mut settings = Settings::new();
    for (name, value) in variables.entries() {
        if let Node::Text(value) = value {
            note_variable(&mut settings, name, value)?;
        }
    }
    Ok(settings)
}

/// Unlike a JSON value it keeps the order of keys, by which the first host may become the control plane.
enum Node {
    Nothing,
    Text(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    /// A word, or each word of a list, counts as a key with no value.
    fn entries(&self) -> Vec<(&str, &Node)> {
        static NOTHING: Node = Node::Nothing;
        match self {
            Self::Nothing => Vec::new(),
            Self::Text(word) => vec![(word.as_str(), &NOTHING)],
            Self::List(items) => items.iter().flat_map(Self::entries).collect(),
            Self::Map(entries) => entries.iter().map(|(key, value)| (key.as_str(), value)).collect(),
        }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

macro_rules! as_text {
    ($($visit:ident($type:ty)),*) => {
        $(fn $visit<E>(self, value: $type) -> Result<Node, E> { Ok(Node::Text(value.to_string())) })*
    };
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any value")
    }

    as_text!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Nothing)
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Nothing)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| items.next_element::<Node>().transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| map.next_entry::<String, Node>().transpose()).collect::<Result<_, _>>().map(Node::Map)
    }
}
