//! Machines in the rows of a spreadsheet, saved as CSV or pasted. Columns of other titles are passed over.

use super::{
    Listed,
    entry::{Setting, Settings, foremost, hosts_with, role_named},
};
use crate::{
    Error, Result, Role,
    input::{Row, Table},
};

const ADDRESS: &[&str] =
    &["address", "ip", "ipaddress", "ipv4", "ipv4address", "publicip", "externalip", "managementip", "ansiblehost"];
const INTERNAL: &[&str] = &["internal", "internalip", "internaladdress", "privateip", "privateipaddress"];
const HOST: &[&str] = &["hostname", "host", "fqdn", "server", "machine"];
const NAME: &[&str] = &["name", "nodename", "node"];
const ROLE: &[&str] = &["role", "roles"];
const LOGIN: [(Setting, &[&str]); 4] = [
    (Setting::User, &["user", "username", "sshuser", "login"]),
    (Setting::Port, &["port", "sshport"]),
    (Setting::Key, &["key", "sshkey", "keyfile"]),
    (Setting::Jump, &["jump", "jumphost", "bastion"]),
];

/// `None` unless a row is a header of several columns.
pub fn machines(text: &str) -> Option<impl Iterator<Item = (String, Listed)>> {
    // A title above the header may have one such word too, so a row with two comes first.
    let table = [2, 1].into_iter().find_map(|least| Table::find(text, |titles| is_header(titles, least)))?;
    let first = |titles: &[&str]| titles.iter().find_map(|title| table.column(title));
    let address = [ADDRESS, INTERNAL, HOST, NAME].into_iter().find_map(first);
    let other = |titles: &[&str]| first(titles).filter(|column| Some(*column) != address);
    let mut columns = vec![(Setting::Address, address), (Setting::Internal, other(INTERNAL))];
    columns.push((Setting::Name, other(NAME).or(other(HOST))));
    columns.extend(LOGIN.map(|(setting, titles)| (setting, first(titles))));
    let role = first(ROLE);
    let rows = table.filter(|row| !row.cell(Some(0)).is_some_and(|cell| cell.starts_with('#')));
    Some(rows.map(move |row| (format!("line {}", row.line), machine(&row, &columns, role))))
}

fn is_header(titles: &[String], least: usize) -> bool {
    let count = |known: &[&str]| titles.iter().filter(|title| known.contains(&title.as_str())).count();
    let places = count(ADDRESS) + count(INTERNAL) + count(HOST);
    let others = count(ROLE) + LOGIN.iter().map(|(_, known)| count(known)).sum::<usize>();
    let has_address = places > 0 || (count(NAME) > 0 && others > 0);
    // `node,10.0.0.1` is a machine with its name. A year may be a title.
    let has_number = titles.iter().any(|title| title.len() > 4 && title.parse::<u64>().is_ok());
    let is_wide = titles.iter().filter(|title| !title.is_empty()).count() > 1;
    has_address && is_wide && !has_number && places + count(NAME) + others >= least
}

fn machine(row: &Row, columns: &[(Setting, Option<usize>)], role: Option<usize>) -> Listed {
    let cell = |column: Option<usize>| row.cell(column).filter(|cell| *cell != "-");
    let settings: Settings =
        columns.iter().filter_map(|&(setting, column)| Some((setting, cell(column)?.into()))).collect();
    let roles = cell(role).into_iter().flat_map(|cell| cell.split([',', ';', '/', '+'])).map(role_in);
    Ok((hosts_with(&settings)?, foremost(&roles.collect::<Result<Vec<_>>>()?)))
}

fn role_in(word: &str) -> Result<Role> {
    role_named(word).ok_or_else(|| {
        Error::bad_input(format!("`{:.60}` is not a role.", word.trim()))
            .remedy("Write control-plane, worker or etcd, or leave it empty.")
    })
}
