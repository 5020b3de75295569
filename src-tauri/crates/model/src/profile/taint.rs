//! A taint, written as kubectl writes it.

use std::{fmt, str::FromStr};

use super::syntax::{is_label_key, is_label_value};
use crate::Error;

/// Serialises as Kubernetes writes it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Taint {
    pub key: String,
    pub value: String,
    pub effect: String,
}

impl FromStr for Taint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (pair, effect) = text.trim().rsplit_once(':').unwrap_or_default();
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        let effect = ["NoSchedule", "PreferNoSchedule", "NoExecute"]
            .into_iter()
            .find(|known| known.eq_ignore_ascii_case(effect));
        match effect.filter(|_| is_label_key(key) && is_label_value(value)) {
            Some(effect) => Ok(Self { key: key.into(), value: value.into(), effect: effect.into() }),
            None => Err(Error::bad_input(format!("`{text}` is not a taint."))
                .remedy("Write key=value:Effect or key:Effect, with NoSchedule, PreferNoSchedule or NoExecute.")),
        }
    }
}

impl fmt::Display for Taint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { key, value, effect } = self;
        write!(out, "{key}{}{value}:{effect}", if value.is_empty() { "" } else { "=" })
    }
}
