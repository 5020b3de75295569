//! What counts as a name, a label or an address, and whether two ranges meet.

use std::{net::IpAddr, sync::LazyLock};

use ipnet::IpNet;
use regex::Regex;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns in this file are valid")
}

static NAME: LazyLock<Regex> = LazyLock::new(|| pattern("^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"));
static LABEL: LazyLock<Regex> = LazyLock::new(|| pattern("^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$"));
/// Not ending in a hyphen, which asks apt to remove the package.
static PACKAGE: LazyLock<Regex> = LazyLock::new(|| pattern("^[A-Za-z0-9][-+_.A-Za-z0-9]*[+A-Za-z0-9]$"));

pub fn is_name(text: &str) -> bool {
    text.len() <= 63 && NAME.is_match(text)
}

pub fn is_domain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_name)
}

/// A node's name is also the value of its `kubernetes.io/hostname` label, hence 63 characters.
pub fn is_node_name(text: &str) -> bool {
    text.len() <= 63 && is_domain(text)
}

pub(super) fn is_label_key(text: &str) -> bool {
    let (prefix, name) = text.split_once('/').unwrap_or(("none", text));
    is_domain(prefix) && !name.is_empty() && is_label_value(name)
}

pub fn is_label_value(text: &str) -> bool {
    text.is_empty() || (text.len() <= 63 && LABEL.is_match(text))
}

/// An IP address, or a name that is not just a mistyped one.
pub fn is_address(text: &str) -> bool {
    let numeric = text.chars().all(|letter| letter.is_ascii_digit() || ".-".contains(letter));
    text.parse::<IpAddr>().is_ok() || (!numeric && text.len() <= 253 && LABEL.is_match(text))
}

pub(super) fn is_package(text: &str) -> bool {
    PACKAGE.is_match(text)
}

pub fn overlap(a: impl Into<IpNet>, b: impl Into<IpNet>) -> bool {
    let (a, b) = (a.into(), b.into());
    a.contains(&b.network()) || b.contains(&a.network())
}
