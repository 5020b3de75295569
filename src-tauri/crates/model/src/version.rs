//! Kubernetes releases, and how long each is supported.

use std::{fmt, str::FromStr};

use jiff::civil::{Date, date};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Error, ErrorCode};

pub const OLDEST_MINOR: u32 = 33;
/// The newest that this release knows of. Newer ones can be installed.
pub const NEWEST_MINOR: u32 = END_OF_LIFE[END_OF_LIFE.len() - 1].0;

/// From <https://kubernetes.io/releases/>.
const END_OF_LIFE: [(u32, Date); 6] = [
    (33, date(2026, 6, 28)),
    (34, date(2026, 10, 27)),
    (35, date(2027, 2, 28)),
    (36, date(2027, 6, 28)),
    (37, date(2027, 10, 28)),
    (38, date(2028, 2, 28)),
];

/// Kubernetes 1.`minor`.`patch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Version {
    pub minor: u32,
    pub patch: u32,
}

impl Version {
    /// `None` for a release that is newer than this table.
    pub fn end_of_life(self) -> Option<Date> {
        END_OF_LIFE.iter().find(|(minor, _)| *minor == self.minor).map(|(_, day)| *day)
    }

    pub fn release(self, today: Date) -> Release {
        Release {
            version: self.to_string(),
            end_of_life: self.end_of_life().map(|day| day.to_string()),
            ended: self.end_of_life().is_some_and(|day| day < today),
        }
    }

    pub fn end_of_life_warning(self, today: Date) -> Option<Error> {
        let day = self.end_of_life().filter(|day| *day < today)?;
        let cause = format!("1.{} reached its end of life on {day}, and gets no more security fixes.", self.minor);
        Some(
            Error::new(ErrorCode::Preflight, cause)
                .about(format!("Kubernetes {self}"))
                .remedy("Choose a newer release unless something needs this one."),
        )
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "1.{}.{}", self.minor, self.patch)
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}

impl TryFrom<String> for Version {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        let exact = text.parse::<VersionRequest>()?.exact();
        exact.ok_or_else(|| Error::bad_input(format!("`{text}` names no patch release.")))
    }
}

/// What a profile asks for: `1.34.3`, or `1.34` for its newest patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VersionRequest {
    pub minor: u32,
    pub patch: Option<u32>,
}

impl VersionRequest {
    pub fn exact(self) -> Option<Version> {
        self.patch.map(|patch| Version { minor: self.minor, patch })
    }

    pub fn allows(self, version: Version) -> bool {
        self.minor == version.minor && self.patch.is_none_or(|patch| patch == version.patch)
    }
}

impl FromStr for VersionRequest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers: Option<Vec<u32>> =
            text.trim().trim_start_matches(['v', 'V']).split('.').map(|part| part.parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[1, minor]) => Ok(Self { minor, patch: None }),
            Some(&[1, minor, patch]) => Ok(Self { minor, patch: Some(patch) }),
            _ => Err(Error::bad_input(format!("`{}` is not a Kubernetes release.", text.trim()))
                .remedy("Write one such as 1.34 or 1.34.3, or leave the key out for the stable release.")),
        }
    }
}

/// The newest patch of one minor release.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Release {
    pub version: String,
    pub end_of_life: Option<String>,
    pub ended: bool,
}
