//! Adds a cluster to the user's own kubeconfig without disturbing what is there.

use std::{fs, io, io::Write, path::Path};

use serde_json::{Value, json};
use slipway_model::{Access, Error, ErrorCode, MergedKubeconfig, Result};

use crate::{Identity, identity::to_yaml};

const LISTS: [&str; 3] = ["clusters", "users", "contexts"];

/// Merging again updates the same entries. A name that another cluster has gets a number.
pub fn merge_kubeconfig(path: &Path, identity: &Identity, mut access: Access) -> Result<MergedKubeconfig> {
    let before = match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        other => Some(other.map_err(|error| file_error(path, &error))?),
    };
    let mut document = parse(before.as_deref().unwrap_or_default()).map_err(|error| error.about(path.display()))?;
    access.context = free_name(&document, &access.context, identity.authority());
    let ours = identity.document(&access.context, &access.server);
    for list in LISTS {
        let mut entries = document[list].as_array().cloned().unwrap_or_default();
        match entries.iter_mut().find(|entry| entry["name"] == *access.context) {
            // The user may have given the context a namespace.
            Some(_) if list == "contexts" => {}
            Some(entry) => *entry = ours[list][0].clone(),
            None => entries.push(ours[list][0].clone()),
        }
        document[list] = entries.into();
    }
    if document["current-context"].as_str().is_none_or(str::is_empty) {
        document["current-context"] = json!(access.context);
    }
    let backup = before.map(|text| back_up(path, &text)).transpose()?;
    write_private(path, &to_yaml(&document)?)?;
    Ok(MergedKubeconfig { access, path: path.display().to_string(), backup })
}

fn parse(text: &str) -> Result<Value> {
    let refuse = |cause: String| Error::bad_input(cause).remedy("Mend or move the file; it was left as it is.");
    let options = serde_saphyr::options! { strict_booleans: true, leading_zero_numbers_as_strings: true };
    // The parser's own message would quote the file, which holds secrets.
    let document: Value = serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        refuse(format!("This is not valid YAML, at line {}.", error.location().map_or(1, |place| place.line())))
    })?;
    match document {
        Value::Null => Ok(json!({"apiVersion": "v1", "kind": "Config"})),
        Value::Object(_)
            if LISTS.iter().all(|list| document[list].is_array() || document[list].is_null())
                && document["kind"].as_str().is_none_or(|kind| kind == "Config") =>
        {
            Ok(document)
        }
        _ => Err(refuse("This is not a kubeconfig.".into())),
    }
}

fn free_name(document: &Value, wanted: &str, authority: &str) -> String {
    let entry = |list: &str, name: &str| document[list].as_array()?.iter().find(|entry| entry["name"] == name);
    let usable = |name: &str| match entry("clusters", name) {
        Some(cluster) => cluster["cluster"]["certificate-authority-data"] == authority,
        None => LISTS.iter().all(|list| entry(list, name).is_none()),
    };
    let numbered = (2u32..).map(|number| format!("{wanted}-{number}"));
    std::iter::once(wanted.to_owned()).chain(numbered).find(|name| usable(name)).unwrap_or_default()
}

fn back_up(path: &Path, text: &str) -> Result<String> {
    let backup = format!("{}.{}.bak", path.display(), jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f"));
    write_private(Path::new(&backup), text).map(|()| backup)
}

/// Replaces a file in one step, readable by its owner alone. A symbolic link stays one.
pub fn write_private(path: &Path, text: &str) -> Result<()> {
    let write = || -> io::Result<()> {
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        if target.exists() && !target.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&target)?;
        Ok(())
    };
    write().map_err(|error| file_error(path, &error))
}

fn file_error(path: &Path, error: &io::Error) -> Error {
    Error::new(ErrorCode::Storage, format!("The file cannot be used: {error}."))
        .about(path.display())
        .remedy("Check its path and permissions.")
}
