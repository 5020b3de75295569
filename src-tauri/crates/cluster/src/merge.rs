//! Adds a cluster to the user's own kubeconfig without disturbing what is there.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use serde_json::{Value, json};
use slipway_model::{
    Access, Error, ErrorCode, MAX_KUBECONFIG_BYTES, MergedKubeconfig, Result, Secret,
    input::{open_regular, read_bytes},
};

use crate::{
    identity::to_yaml,
    kubeconfig::{decode, parse},
};

const LISTS: [&str; 3] = ["clusters", "users", "contexts"];
const LOCK_TRIES: u32 = 100;
const LOCK_PAUSE: Duration = Duration::from_millis(50);

/// A way in to a cluster that can be written as a kubeconfig.
pub trait Exportable: Send + Sync {
    /// Its one cluster, user and context all have this name.
    fn document(&self, name: &str, server: &str) -> Value;

    /// Whether a kubeconfig's `cluster` and `user` are this one's, so that replacing them loses nothing.
    fn may_replace(&self, cluster: &Value, user: &Value) -> bool;

    fn kubeconfig(&self, access: &Access) -> Result<Secret> {
        let mut text = to_yaml(&self.document(&access.context, &access.server))?;
        if access.through_tunnel {
            text.insert_str(0, &format!("# This works only while `slipway tunnel {}` runs.\n", access.context));
        }
        Ok(Secret::new(text))
    }
}

/// Merging again updates the same entries. A name that another cluster has gets a number. It may block.
///
/// `others` are the files that kubectl reads after `path`: their names and their current context are not hidden.
pub fn merge_kubeconfig(
    path: &Path,
    others: &[PathBuf],
    identity: &dyn Exportable,
    mut access: Access,
) -> Result<MergedKubeconfig> {
    let _lock = Lock::take(path)?;
    let before = match open_regular(path).and_then(|file| read_bytes(file, MAX_KUBECONFIG_BYTES)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        other => Some(other.map_err(|error| file_error(path, &error))?),
    };
    let document = decode(before.as_deref().unwrap_or_default()).and_then(|text| parse(text.expose()));
    let mut document =
        document.map_err(|error| error.about(path.display()).remedy("Mend or move the file; it was left as it is."))?;
    let read = |other: &PathBuf| parse(decode(open_regular(other).ok()?).ok()?.expose()).ok();
    let others: Vec<Value> = others.iter().filter_map(read).collect();
    access.context = free_name(&document, &others, &access.context, identity);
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
    if others.iter().chain([&document]).all(|each| each["current-context"].as_str().is_none_or(str::is_empty)) {
        document["current-context"] = json!(access.context);
    }
    let backup = before.map(|bytes| back_up(path, &bytes)).transpose()?;
    write_private(path, &to_yaml(&document)?)?;
    Ok(MergedKubeconfig { access, path: path.display().to_string(), backup })
}

/// The file that kubectl creates beside a kubeconfig while it changes it.
struct Lock(PathBuf);

impl Lock {
    fn take(kubeconfig: &Path) -> Result<Self> {
        let path = kubeconfig.with_added_extension("lock");
        for _ in 0..LOCK_TRIES {
            match fs::create_dir_all(path.with_file_name("")).and_then(|()| File::create_new(&path)) {
                Ok(_) => return Ok(Self(path)),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => thread::sleep(LOCK_PAUSE),
                Err(error) => return Err(file_error(kubeconfig, &error)),
            }
        }
        Err(Error::new(ErrorCode::Busy, "Another program is changing the kubeconfig.")
            .about(kubeconfig.display())
            .remedy(format!("Try again. If none is, remove {}.", path.display())))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

fn free_name(document: &Value, others: &[Value], wanted: &str, ours: &dyn Exportable) -> String {
    let entries = |list: &str| document[list].as_array().into_iter().flatten();
    let entry = |list: &str, name: &str| entries(list).find(|entry| entry["name"] == name);
    // The user of that name is overwritten, and the context of that name is kept.
    let is_entangled = |name: &str| {
        entries("contexts").any(|each| {
            let (has_cluster, has_user) = (each["context"]["cluster"] == name, each["context"]["user"] == name);
            if each["name"] == name { !(has_cluster && has_user) } else { has_user && !has_cluster }
        })
    };
    let would_hide = |name: &str| {
        let has = |other: &Value, list: &str| other[list].as_array().into_iter().flatten().any(|it| it["name"] == name);
        LISTS.iter().any(|list| entry(list, name).is_none() && others.iter().any(|other| has(other, list)))
    };
    let usable = |name: &str| match entry("clusters", name) {
        Some(cluster) => {
            let user = entry("users", name).map_or(&Value::Null, |user| &user["user"]);
            ours.may_replace(&cluster["cluster"], user) && !is_entangled(name)
        }
        None => LISTS.iter().all(|list| entry(list, name).is_none()),
    };
    let numbered = (2u32..).map(|number| format!("{wanted}-{number}"));
    std::iter::once(wanted.to_owned())
        .chain(numbered)
        .find(|name| usable(name) && !would_hide(name))
        .unwrap_or_default()
}

fn back_up(path: &Path, bytes: &[u8]) -> Result<String> {
    let backup = format!("{}.{}.bak", path.display(), jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f"));
    write_bytes(Path::new(&backup), bytes).map(|()| backup)
}

/// Replaces a file in one step, readable by its owner alone. A symbolic link stays one.
pub fn write_private(path: &Path, text: &str) -> Result<()> {
    write_bytes(path, text.as_bytes())
}

fn write_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        if target.exists() && !target.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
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
