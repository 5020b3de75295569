//! One kubeconfig's text, however it was saved. No error here quotes it, because it holds secrets.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use serde_saphyr::Error as YamlError;
use slipway_model::{
    Error, ErrorCode, MAX_KUBECONFIG_BYTES, Result, Secret,
    input::{Tolerate, open_regular, read_text, yaml},
};

const MAX_DEPTH: usize = 32;
const MAX_CONTEXTS: usize = 1000;
const LISTS: [&str; 3] = ["clusters", "users", "contexts"];

pub struct Document {
    /// Where it came from, for people.
    pub source: String,
    /// `None` for pasted text.
    pub path: Option<PathBuf>,
    content: Value,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        let unreadable = |error: io::Error| {
            let code = if error.kind() == io::ErrorKind::NotFound { ErrorCode::NotFound } else { ErrorCode::BadInput };
            Error::new(code, format!("The file cannot be read: {error}."))
                .about(path.display())
                .remedy("Check its path and permissions.")
        };
        let full = std::path::absolute(path).map_err(unreadable)?;
        let text = decode(open_regular(path).map_err(unreadable)?).map_err(|error| error.about(path.display()))?;
        Self::new(&text, full.display().to_string(), Some(full))
    }

    pub fn pasted(text: &Secret) -> Result<Self> {
        Self::new(text, "pasted text".into(), None)
    }

    fn new(text: &Secret, source: String, path: Option<PathBuf>) -> Result<Self> {
        let document = Self { content: parse(text.expose()).map_err(|error| error.about(&source))?, source, path };
        if document.entries("contexts").count() > MAX_CONTEXTS {
            let cause = format!("It has more than {MAX_CONTEXTS} contexts.");
            return Err(Error::bad_input(cause).about(document.source).remedy("Split it into smaller files."));
        }
        Ok(document)
    }

    /// The names and bodies in one of the three lists.
    pub(super) fn entries(&self, list: &'static str) -> impl Iterator<Item = (String, &Value)> {
        let entries = self.content[list].as_array().into_iter().flatten();
        entries.map(move |entry| (name_in(&entry["name"]), &entry[list.trim_end_matches('s')]))
    }

    pub(super) fn entry(&self, list: &'static str, name: &str) -> Option<&Value> {
        self.entries(list).find(|(known, _)| known == name).map(|(_, body)| body)
    }
}

/// YAML makes a number of a name such as 2024.
pub(super) fn name_in(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => String::new(),
    }
}

pub fn decode(input: impl Read) -> Result<Secret> {
    read_text(input, MAX_KUBECONFIG_BYTES, Tolerate::Windows1252)
        .map_err(|error| Error::bad_input(format!("It cannot be read: {error}.")).remedy("Give a kubeconfig file."))
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_KUBECONFIG_BYTES {
        let cause = format!("A kubeconfig is at most {} MiB.", MAX_KUBECONFIG_BYTES >> 20);
        return Err(Error::bad_input(cause).remedy("Check that this is the right file."));
    }
    Ok(())
}

/// YAML or JSON. An empty text is a kubeconfig with nothing in it.
pub(crate) fn parse(text: &str) -> Result<Value> {
    check_size(text.len())?;
    let mut options = yaml::options(MAX_DEPTH);
    options.strict_booleans = true;
    options.leading_zero_numbers_as_strings = true;
    let text = text.trim_start_matches('\u{feff}');
    if text.trim_start().starts_with("```") {
        return Err(Error::bad_input("It begins with a Markdown fence.").remedy("Remove the lines of backticks."));
    }
    let document: Value = serde_saphyr::from_str_with_options(text, options).map_err(|error| explain(&error))?;
    let is_list = |list: &Value| list.is_null() || list.as_array().is_some_and(|all| all.iter().all(Value::is_object));
    match document {
        Value::Null => Ok(json!({"apiVersion": "v1", "kind": "Config"})),
        Value::Object(_)
            if LISTS.iter().all(|list| is_list(&document[list]))
                && document["kind"].as_str().is_none_or(|kind| matches!(kind, "Config" | "")) =>
        {
            Ok(document)
        }
        _ => Err(Error::bad_input("This is not a kubeconfig.")
            .remedy("A kubeconfig has `kind: Config`, and lists of `clusters`, `users` and `contexts`.")),
    }
}

fn explain(error: &YamlError) -> Error {
    if let Some(excess) = yaml::excess(error, MAX_DEPTH) {
        return excess;
    }
    let line = error.location().map_or(1, |place| place.line());
    let apart = "Keep each kubeconfig in a file of its own.";
    let (cause, remedy) = match error.original_error() {
        YamlError::MultipleDocuments { .. } => ("There is more than one YAML document.".into(), apart),
        YamlError::DuplicateMappingKey { .. } => (format!("A key appears a second time, at line {line}."), apart),
        _ => (
            format!("This is not valid YAML, at line {line}."),
            "Check the indentation (spaces, not tabs), the brackets and the quotes.",
        ),
    };
    Error::bad_input(cause).remedy(remedy)
}
