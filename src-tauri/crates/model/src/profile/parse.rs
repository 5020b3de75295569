//! Turns a profile's text into a valid [`Profile`], or into errors that name the line.

use serde_saphyr::Error as YamlError;

use super::{Profile, outline::Outline};
use crate::{Error, Result, input::yaml, suggest};

pub const MAX_PROFILE_BYTES: usize = 2 << 20;

impl Profile {
    /// Reads YAML or JSON.
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MAX_PROFILE_BYTES {
            return Err(Error::bad_input(format!("A profile is at most {} MiB.", MAX_PROFILE_BYTES >> 20)));
        }
        let profile: Profile = serde_saphyr::from_str_with_options(text, yaml::options(yaml::MAX_DEPTH))
            .map_err(|error| yaml::excess(&error, yaml::MAX_DEPTH).unwrap_or_else(|| explain(&error)))?;
        let mut problems = profile.problems();
        if !problems.is_empty()
            && let Ok(outline) = Outline::of(text)
        {
            for path in problems.iter_mut().filter_map(|problem| problem.subject.as_mut()) {
                *path = format!("line {} ({path})", outline.line_of(path));
            }
        }
        Error::all(problems).map(|()| profile)
    }

    pub fn to_yaml(&self) -> Result<String> {
        serde_saphyr::to_string(self).map_err(Error::internal)
    }
}

/// Quotes keys and never values: a file picked by mistake may hold a secret.
fn explain(error: &YamlError) -> Error {
    let problem = match error.original_error() {
        YamlError::SerdeUnknownField { field, expected, .. } => {
            let unknown = Error::bad_input(format!("`{field}` is not a key here."));
            if expected.contains(&"credential") && field.to_lowercase().contains("pass") {
                unknown.remedy("A profile holds no secrets. Save it in Slipway, and name it with `credential` or `sudoCredential`.")
            } else {
                unknown.remedy(suggest(field, expected))
            }
        }
        YamlError::SerdeUnknownVariant { variant, expected, .. } => {
            Error::bad_input("This value is not one of the choices.").remedy(suggest(variant, expected))
        }
        YamlError::SerdeMissingField { field, .. } => {
            Error::bad_input(format!("The key `{field}` is missing.")).remedy("Add it.")
        }
        YamlError::SerdeInvalidType { expected, .. } | YamlError::SerdeInvalidValue { expected, .. } => {
            Error::bad_input(format!("This should be {expected}.")).remedy(SEE_SCHEMA)
        }
        YamlError::InvalidScalar { .. } => {
            Error::bad_input("This should be a whole number in range.").remedy(SEE_SCHEMA)
        }
        YamlError::Unexpected { expected, .. } if expected.contains("sequence") => {
            Error::bad_input("This should be a list.").remedy("Write [a, b], or one `- item` on each line.")
        }
        YamlError::Unexpected { expected, .. } if expected.contains("mapping") => {
            Error::bad_input("This should be a mapping.")
                .remedy("Write `key: value` pairs, with a space after each colon.")
        }
        YamlError::NullIntoString { .. } => Error::bad_input("This key has no value.").remedy("Give it one."),
        YamlError::MultipleDocuments { .. } => {
            Error::bad_input("There is more than one YAML document.").remedy("Keep one profile in each file.")
        }
        YamlError::Eof { .. } => Error::bad_input("The profile is empty.").remedy("It needs `name` and `pools`."),
        other => {
            let message = other.render_with_formatter(&serde_saphyr::UserMessageFormatter);
            let message = message.split(" at line ").next().unwrap_or_default();
            Error::bad_input(format!("This is not a valid profile: {message}."))
                .remedy("Check the indentation (spaces, not tabs), the brackets and the quotes.")
        }
    };
    match error.location() {
        Some(location) => problem.about(format!("line {}", location.line())),
        None => problem,
    }
}

const SEE_SCHEMA: &str = "`slipway schema` lists every key with its type.";
