//! A container image's name, in the full form under which a node looks for it.

use std::{fmt, str::FromStr};

use crate::Error;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImageName {
    pub registry: String,
    pub repository: String,
    /// A tag, or a digest with its `sha256:`. A digest outranks a tag.
    pub version: String,
}

pub fn is_sha256(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}

fn is_word(text: &str, marks: &str) -> bool {
    text.starts_with(|letter: char| letter.is_ascii_alphanumeric())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || marks.contains(letter))
}

impl ImageName {
    /// Without its `sha256:`.
    pub fn digest(&self) -> Option<&str> {
        self.version.strip_prefix("sha256:")
    }
}

impl FromStr for ImageName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (named, digest) = text.split_once('@').map_or((text, None), |(named, digest)| (named, Some(digest)));
        let (path, tag) = named.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((named, "latest"));
        let is_registry = |first: &str| first.contains(['.', ':']) || first == "localhost";
        let (registry, repository) =
            path.split_once('/').filter(|(first, _)| is_registry(first)).unwrap_or(("docker.io", path));
        let is_valid = text.len() <= 400
            && is_word(registry, "-.:")
            && is_word(tag, "-._")
            && repository.split('/').all(|part| is_word(part, "-._") && part == part.to_lowercase())
            && digest.is_none_or(|digest| digest.strip_prefix("sha256:").is_some_and(is_sha256));
        if !is_valid {
            return Err(Error::bad_input(format!(
                "`{:.100}` is not an image's name.",
                text.escape_debug().to_string()
            ))
            .remedy("Write one such as docker.io/library/nginx:1.29."));
        }
        let registry = if registry == "index.docker.io" { "docker.io" } else { registry };
        let library = if registry == "docker.io" && !repository.contains('/') { "library/" } else { "" };
        Ok(Self {
            registry: registry.into(),
            repository: format!("{library}{repository}"),
            version: digest.unwrap_or(tag).into(),
        })
    }
}

impl fmt::Display for ImageName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joint = if self.digest().is_some() { '@' } else { ':' };
        write!(out, "{}/{}{joint}{}", self.registry, self.repository, self.version)
    }
}
