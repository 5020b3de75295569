//! The files in which people have an AccessKey, told apart by what they hold.

use serde_json::Value;
use slipway_model::{
    Error, Result,
    input::{Row, Table},
};

use super::{
    client::{given, list},
    signing::AccessKey,
};
use crate::{Entry, Fields, assignments::assignments};

const KEYS: [&str; 3] = ["access_key_id", "access_key_secret", "security_token"];
/// For each of [`KEYS`]: the SDKs' variable, Terraform's, and the key in `~/.alibabacloud/credentials`.
const VARIABLES: [[&str; 3]; 3] = [
    ["ALIBABA_CLOUD_ACCESS_KEY_ID", "ALICLOUD_ACCESS_KEY", "ACCESS_KEY_ID"],
    ["ALIBABA_CLOUD_ACCESS_KEY_SECRET", "ALICLOUD_SECRET_KEY", "ACCESS_KEY_SECRET"],
    ["ALIBABA_CLOUD_SECURITY_TOKEN", "ALICLOUD_SECURITY_TOKEN", "SECURITY_TOKEN"],
];
const OWN_KEY: &str = "Use a RAM user's AccessKey, or a temporary key with its token.";

pub fn entries(text: &str) -> Result<Vec<Entry>> {
    let mut entries = match serde_json::from_str::<Value>(text) {
        Ok(json) => of_json(&json),
        Err(_) => of_sections(text),
    };
    if entries.is_empty() {
        entries = of_table(text);
    }
    if entries.is_empty() {
        return Err(Error::bad_input("It holds no AccessKey of Alibaba Cloud.").remedy(
            "Use an AccessKey's CSV, ~/.aliyun/config.json, or lines that set ALIBABA_CLOUD_ACCESS_KEY_ID and \
             ALIBABA_CLOUD_ACCESS_KEY_SECRET.",
        ));
    }
    Ok(entries)
}

/// In the order of [`KEYS`].
fn fields(values: [Option<String>; 3]) -> Result<Fields> {
    let present = KEYS.into_iter().zip(values).filter_map(|(key, value)| Some((key, value?)));
    let fields = present.fold(Fields::default(), |fields, (key, value)| fields.with(key, value));
    AccessKey::of(&fields).map(|_| fields)
}

/// The key that such an entry holds is not the identity that its owner means.
fn signs_in_by(way: &str) -> Error {
    Error::bad_input(format!("It signs in by {way}, which Slipway does not do.")).remedy(OWN_KEY)
}

/// The command line's config.json, with its current profile first; or what `CreateAccessKey` and `AssumeRole` answer.
fn of_json(root: &Value) -> Vec<Entry> {
    if let Some(key) =
        [&root["AccessKey"], &root["Credentials"], root].into_iter().find(|key| key["AccessKeyId"].is_string())
    {
        let values = ["AccessKeyId", "AccessKeySecret", "SecurityToken"].map(|name| given(&key[name]));
        return vec![Entry::new("default", fields(values))];
    }
    let entry = |profile: &Value| {
        let (id, secret) = (given(&profile["access_key_id"]), given(&profile["access_key_secret"]));
        let fields = match given(&profile["mode"]).as_deref() {
            None | Some("AK") => fields([id, secret, None]),
            Some("StsToken") => fields([id, secret, given(&profile["sts_token"])]),
            Some(mode) => Err(signs_in_by(mode)),
        };
        Entry::new(given(&profile["name"]).unwrap_or_else(|| "default".into()), fields)
    };
    let mut entries: Vec<_> = list(&root["profiles"]).iter().map(entry).collect();
    entries.sort_by_key(|entry| root["current"] != entry.name.as_str());
    entries
}

/// A file of variables is one section without a title.
fn of_sections(text: &str) -> Vec<Entry> {
    let lines: Vec<_> = text.split(['\n', '\r']).map(str::trim).collect();
    let entry = |section: &[&str]| {
        let set = assignments(&section.join("\n"));
        let title = section[0].strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let name = title.map_or("default", |(name, _)| name.trim());
        let values = VARIABLES.map(|names| names.iter().find_map(|name| set.get(*name)).cloned());
        match set.get("TYPE").filter(|_| title.is_some()).map(String::as_str) {
            None | Some("access_key" | "sts") => {
                values.iter().any(Option::is_some).then(|| Entry::new(name, fields(values)))
            }
            Some(way) => Some(Entry::new(name, Err(signs_in_by(way)))),
        }
    };
    lines.chunk_by(|_, next| !next.starts_with('[')).filter_map(entry).collect()
}

/// The console's CSV files: a key alone, or new users with their keys. A password is never kept.
fn of_table(text: &str) -> Vec<Entry> {
    let Some(table) = Table::find(text, |titles| titles.iter().any(|title| title == "accesskeysecret")) else {
        return Vec::new();
    };
    let [id, secret, user] = ["accesskeyid", "accesskeysecret", "userprincipalname"].map(|title| table.column(title));
    let rows: Vec<_> = table.filter(|row| row.cell(id).or(row.cell(secret)).or(row.cell(user)).is_some()).collect();
    let entry = |(row, number): (&Row, usize)| {
        let cell = |column: Option<usize>| row.cell(column).map(String::from);
        let unnamed = if rows.len() == 1 { "default".into() } else { format!("key-{number}") };
        Entry::new(cell(user).unwrap_or(unnamed), fields([cell(id), cell(secret), None]).and_then(Fields::ungarbled))
    };
    rows.iter().zip(1..).map(entry).collect()
}
