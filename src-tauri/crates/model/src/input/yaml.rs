//! The limits within which a user's YAML is parsed.

use serde_saphyr::{Error as YamlError, Options};

use crate::Error;

pub const MAX_DEPTH: usize = 64;

/// Whatever aliases expand to counts towards the parser's 250,000 keys and values, which is what stops a bomb.
pub fn options(max_depth: usize) -> Options {
    serde_saphyr::options! {
        with_snippet: false,
        // Else a list may have only 32 lines commented out in a row.
        emit_comments: false,
        // The ratio would refuse a hundred machines that share one anchor.
        budget: serde_saphyr::budget! { max_depth: max_depth, enforce_alias_anchor_ratio: false },
    }
}

/// Says so if the parser stopped at a limit.
pub fn excess(error: &YamlError, max_depth: usize) -> Option<Error> {
    let is_excess = match error.original_error() {
        YamlError::Budget { .. }
        | YamlError::AliasReplayLimitExceeded { .. }
        | YamlError::AliasReplayStackDepthExceeded { .. } => true,
        // The scanner looks ahead through brackets, and meets its own limit first.
        YamlError::ExternalMessage { msg, .. } => msg.contains("recursion limit"),
        _ => false,
    };
    let line = error.location().map_or(1, |place| place.line());
    let cause = format!("It is nested more than {max_depth} deep, or has too many parts, at line {line}.");
    is_excess.then(|| Error::bad_input(cause).remedy("Check that this is the right file."))
}
