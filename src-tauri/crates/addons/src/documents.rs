//! Reads the files that add-ons are made of.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_saphyr::Options;
use slipway_cluster::ObjectName;
use slipway_model::{
    Error, Result,
    input::{self, Tolerate, yaml},
};

pub const MAX_FILE_BYTES: usize = 128 << 20;
const MAX_VALUES_BYTES: usize = 8 << 20;
const MAX_FILES: usize = 10_000;
const MAX_DEPTH: usize = 100;

/// Manifests are written for kubectl, whose YAML is 1.1.
fn as_kubectl_reads() -> Options {
    serde_saphyr::options! {
        legacy_octal_numbers: true,
        with_snippet: false,
        emit_comments: false,
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            enforce_alias_anchor_ratio: false,
            max_documents: MAX_FILES,
            max_events: 40_000_000,
            max_nodes: 20_000_000,
            max_total_scalar_bytes: MAX_FILE_BYTES,
        },
    }
}

fn malformed(source: &str, error: &serde_saphyr::Error) -> Error {
    if let Some(excess) = yaml::excess(error, MAX_DEPTH) {
        return excess.about(source);
    }
    let message = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
    Error::bad_input(format!("It cannot be read: {message}.")).about(source).remedy("Check its YAML there.")
}

pub fn read_document<T: DeserializeOwned>(bytes: &[u8], source: &str) -> Result<T> {
    let text = input::decode(bytes, Tolerate::InComments).map_err(|error| unreadable(Path::new(source), &error))?;
    serde_saphyr::from_str_with_options(&text, as_kubectl_reads()).map_err(|error| malformed(source, &error))
}

/// A file of Helm values.
pub fn read_values(path: &Path) -> Result<BTreeMap<String, Value>> {
    let bytes = File::open(path).and_then(|file| input::read_bytes(file, MAX_VALUES_BYTES));
    let bytes = bytes.map_err(|error| unreadable(path, &error))?;
    Ok(read_document::<Option<_>>(&bytes, &path.display().to_string())?.unwrap_or_default())
}

/// Lists are opened, and empty documents are passed over.
pub fn read_objects(bytes: &[u8], source: &str) -> Result<Vec<Value>> {
    let text = input::decode(bytes, Tolerate::InComments).map_err(|error| unreadable(Path::new(source), &error))?;
    let documents: Vec<Value> = serde_saphyr::from_multiple_with_options(&text, as_kubectl_reads())
        .map_err(|error| malformed(source, &error))?;
    let mut objects = Vec::new();
    for mut document in documents.into_iter().filter(|document| !document.is_null()) {
        let is_list = document["kind"].as_str().is_some_and(|kind| kind.ends_with("List"));
        match document.get_mut("items").and_then(Value::as_array_mut).filter(|_| is_list) {
            Some(items) => objects.append(items),
            None => objects.push(document),
        }
    }
    check_objects(&objects, source).map(|()| objects)
}

pub fn check_objects(objects: &[Value], source: &str) -> Result<()> {
    let is_nameless = |object: &Value| {
        let name = ObjectName::of(object, "");
        [name.api_version, name.kind, name.name].iter().any(String::is_empty)
    };
    match objects.iter().position(is_nameless) {
        Some(index) if objects[index]["kind"] == "Kustomization" => Err(Error::bad_input("It is a kustomization.")
            .about(source)
            .remedy("Give a file with what `kubectl kustomize` prints.")),
        Some(index) => Err(Error::bad_input(format!("Its document {} is not a Kubernetes object.", index + 1))
            .about(source)
            .remedy("Each needs `apiVersion`, `kind` and `metadata.name`.")),
        None => Ok(()),
    }
}

pub fn expand(path: &str) -> PathBuf {
    match (Path::new(path).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

pub fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::bad_input(format!("It cannot be read: {error}.")).about(path.display()).remedy("Check the file.")
}

pub fn too_large(source: impl std::fmt::Display) -> Error {
    let cause = format!("It is over {} MiB, or has over {MAX_FILES} files.", MAX_FILE_BYTES >> 20);
    Error::bad_input(cause).about(source).remedy("Check that it is what you meant.")
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let bytes = input::open_regular(path).and_then(|file| input::read_bytes(file, MAX_FILE_BYTES));
    bytes.map_err(|error| unreadable(path, &error))
}

/// The file, or all in and below the folder but hidden folders, in the order of their names.
pub fn read_tree(top: &Path, is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let (mut files, mut left, mut seen, mut bytes) = (Vec::new(), vec![top.to_owned()], 0, 0);
    while let Some(path) = left.pop() {
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if path.is_dir() && (path == top || !is_hidden) {
            let inside = fs::read_dir(&path).map_err(|error| unreadable(&path, &error))?;
            left.extend(inside.flatten().map(|entry| entry.path()));
        } else if path == top || (path.is_file() && is_wanted(&path)) {
            let content = read_file(&path)?;
            bytes += content.len();
            files.push((path, content));
        }
        seen += 1;
        if seen > MAX_FILES || bytes > MAX_FILE_BYTES {
            return Err(too_large(top.display()));
        }
    }
    files.sort();
    Ok(files)
}
