//! Reads what the person at the terminal types.

use std::io;

use slipway_model::{Error, ErrorCode, HostKey, Result, Secret};

use crate::{
    output::{note, print_to_stderr},
    text,
};

pub fn confirm_host_keys(keys: &[&HostKey]) -> Result<()> {
    if keys.is_empty() {
        return Ok(());
    }
    note(&format!(
        "Slipway has not seen {} before:\n",
        if keys.len() == 1 { "this machine" } else { "these machines" }
    ));
    note(&text::indent(&text::host_keys(keys.iter().copied()), 2));
    confirm(if keys.len() == 1 { "\nTrust this key" } else { "\nTrust these keys" })
}

pub fn confirm(what: &str) -> Result<()> {
    let answer = read_line(&format!("{}? [y/N] ", console::style(text::plain(what)).bold()))?;
    note("\n");
    if matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") { Ok(()) } else { Err(declined()) }
}

pub fn read_line(prompt: &str) -> Result<String> {
    print_to_stderr(prompt);
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).map_err(|_| declined())?;
    Ok(answer)
}

/// `is_new` has it typed twice.
pub fn read_hidden(prompt: &str, is_new: bool) -> Result<Secret> {
    let mut dialogue = dialoguer::Password::new().with_prompt(prompt).allow_empty_password(true).report(false);
    if is_new {
        dialogue = dialogue.with_confirmation("Type it again", "The two differ.");
    }
    dialogue.interact().map(Secret::new).map_err(|_| declined())
}

fn declined() -> Error {
    Error::new(ErrorCode::Cancelled, "Not approved, so nothing was changed.")
}
