//! The files in which people have AWS credentials, told apart by what they hold.

mod ini;
mod profiles;
mod table;

use serde_json::Value;
use slipway_model::{Error, Result};

use super::credentials::Login;
use crate::{Entry, Fields, Source, assignments::assignments};

/// Each field, and the variables that may hold it. The root user's `rootkey.csv` has lines of this form too.
const VARIABLES: [(&str, &[&str]); 4] = [
    ("access_key_id", &["AWS_ACCESS_KEY_ID", "AWSACCESSKEYID"]),
    ("secret_access_key", &["AWS_SECRET_ACCESS_KEY", "AWSSECRETKEY"]),
    ("session_token", &["AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN"]),
    ("region", &["AWS_REGION", "AWS_DEFAULT_REGION"]),
];

pub fn entries(source: &Source) -> Result<Vec<Entry>> {
    let lone = |fields: Option<Fields>| Vec::from_iter(fields.map(|fields| Entry::new("default", Ok(fields))));
    let mut entries = match serde_json::from_str(source.text()) {
        Ok(json) => lone(of_json(&json)),
        Err(_) => profiles::entries(source)?,
    };
    if entries.is_empty() {
        entries = lone(of_variables(source.text()));
    }
    if entries.is_empty() {
        entries = table::entries(source.text())?;
    }
    if entries.is_empty() {
        return Err(Error::bad_input("It holds no AWS access key and no profile.").remedy(
            "Use an access key's CSV, ~/.aws/credentials, ~/.aws/config, or lines that set AWS_ACCESS_KEY_ID and \
             AWS_SECRET_ACCESS_KEY.",
        ));
    }
    let checked = |fields: Fields| Login::of(&fields).map(|_| fields);
    Ok(entries.into_iter().map(|entry| Entry { fields: entry.fields.and_then(checked), ..entry }).collect())
}

fn of_variables(text: &str) -> Option<Fields> {
    let set = assignments(text);
    let value = |names: &[&str]| names.iter().find_map(|name| set.get(*name).filter(|value| !value.is_empty()));
    let fields = fields_of(VARIABLES.map(|(key, names)| (key, value(names).map(String::as_str))));
    fields.get("access_key_id").or(fields.get("secret_access_key")).is_some().then_some(fields)
}

/// What `aws iam create-access-key`, `aws sts` and `aws configure export-credentials` print.
fn of_json(root: &Value) -> Option<Fields> {
    let key =
        [&root["AccessKey"], &root["Credentials"], root].into_iter().find(|key| key["AccessKeyId"].is_string())?;
    let names =
        [("access_key_id", "AccessKeyId"), ("secret_access_key", "SecretAccessKey"), ("session_token", "SessionToken")];
    Some(fields_of(names.map(|(field, name)| (field, key[name].as_str()))))
}

fn fields_of<'a>(values: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) -> Fields {
    let present = values.into_iter().filter_map(|(key, value)| Some((key, value?)));
    present.fold(Fields::default(), |fields, (key, value)| fields.with(key, value))
}
