//! Addresses as they come from a terminal, `/etc/hosts` or a mail: apart by spaces, commas, semicolons or lines.

use std::net::Ipv4Addr;

use super::{
    Listed,
    entry::{hosts_of, role_named},
};
use crate::{Error, Host, Result, profile::MAX_MACHINES};

const HEADINGS: [&str; 9] = ["address", "addresses", "host", "hosts", "hostname", "ip", "machines", "name", "servers"];

pub fn machines(text: &str) -> impl Iterator<Item = (String, Listed)> {
    // The words of a title above a heading would pass for host names.
    let mut opening = text.lines().map(words_of).take_while(|words| !words.iter().any(|word| has_ip(word)));
    let titles = opening.position(|words| !words.is_empty() && is_heading(&words)).unwrap_or(0);
    let listed = |line: &str| -> Listed { Ok((hosts_of_line(line)?, None)) };
    let lines = text.lines().enumerate().filter(move |(index, line)| *index >= titles || !is_title(line));
    lines.map(move |(index, line)| (format!("line {}", index + 1), listed(line)))
}

fn content_of(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim().trim_start_matches(['-', '*', '•'])
}

fn words_of(line: &str) -> Vec<&str> {
    let words = content_of(line).split(|letter: char| letter.is_whitespace() || ",;|".contains(letter));
    words.map(|word| word.trim_matches(['"', '\''])).filter(|word| !word.is_empty()).collect()
}

/// Of a line above a heading. `cp-1` is a machine there too.
fn is_title(line: &str) -> bool {
    let is_like_a_host = |word: &str| word.contains(|letter: char| letter.is_ascii_digit() || ".-@".contains(letter));
    !words_of(line).into_iter().all(is_like_a_host)
}

fn is_heading(words: &[&str]) -> bool {
    words.iter().all(|word| HEADINGS.iter().any(|heading| word.eq_ignore_ascii_case(heading)))
}

fn is_ip(word: &str) -> bool {
    word.parse::<Ipv4Addr>().is_ok()
}

fn has_ip(entry: &str) -> bool {
    entry.split(['@', ':', '-']).any(is_ip)
}

fn hosts_of_line(line: &str) -> Result<Vec<Host>> {
    let words = words_of(line);
    let is_plain = |word: &str| word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-');
    let named = |address: &str, name: &str| vec![Host { name: Some(name.to_lowercase()), ..Host::at(address) }];
    match words[..] {
        _ if content_of(line).ends_with(':') || is_heading(&words) || words == ["sep="] => Ok(vec![]),
        [address, name] | [name, address] if is_ip(address) && is_plain(name) => Ok(named(address, name)),
        [address, full, name] | [address, name, full]
            if is_ip(address) && full.split_once('.').is_some_and(|(first, _)| first == name) =>
        {
            Ok(named(address, name))
        }
        _ if words.iter().any(|word| is_ip(word)) && words.iter().any(|word| role_named(word).is_some()) => {
            Err(Error::bad_input("This looks like a row of a table, and no header names its columns.")
                .remedy("Put one above it, such as `address,name,role`, or give each machine a line of its own."))
        }
        _ => {
            let mut hosts = Vec::new();
            for word in &words {
                hosts.extend(hosts_of(word)?);
                if hosts.len() > MAX_MACHINES {
                    break;
                }
            }
            Ok(hosts)
        }
    }
}
