//! Turns the model's types into text for people.

mod accounts;
mod addons;
mod backends;
mod fleet;
mod installations;
mod plans;
mod tables;
mod tenants;

pub use accounts::*;
pub use addons::*;
pub use backends::*;
use console::{Style, style};
pub use fleet::*;
pub use installations::*;
use jiff::{Timestamp, tz::TimeZone};
pub use plans::{gather, leftovers, plan, title, verbs};
use serde::Serialize;
use slipway_model::{Error, Millis};
pub use tables::*;
pub use tenants::tenancy;

/// Machines and files supply much of what is printed, and must not be able to drive the terminal.
pub fn plain(text: &str) -> String {
    console::strip_ansi_codes(text).chars().filter(|&each| !each.is_control() || matches!(each, '\n' | '\t')).collect()
}

pub fn indent(text: &str, columns: usize) -> String {
    text.lines().map(|line| format!("{:columns$}{line}\n", "")).collect()
}

/// Every problem, each with its subject, cause and remedy.
pub fn error(error: &Error) -> String {
    let mut text: String = error.parts().iter().map(|part| problem("error", Style::new().red(), part)).collect();
    if !error.problems.is_empty() {
        text += &problem("error", Style::new().red(), error);
    }
    text
}

pub fn warning(warning: &Error) -> String {
    warning.parts().iter().map(|part| problem("warning", Style::new().yellow(), part)).collect()
}

/// The subject and the cause.
pub fn headline(problem: &Error) -> String {
    match &problem.subject {
        Some(subject) => format!("{}: {}", style(plain(subject)).bold(), plain(&problem.cause)),
        None => plain(&problem.cause),
    }
}

fn problem(label: &str, colour: Style, problem: &Error) -> String {
    let remedy = problem.remedy.as_deref().map(|remedy| format!("\n{}", plain(remedy))).unwrap_or_default();
    let body = indent(&(headline(problem) + &remedy), label.len() + 2);
    format!("{} {}", colour.bold().apply_to(format!("{label}:")), body.trim_start_matches(' '))
}

/// An enum's variant, as `--json` spells it.
pub fn word(variant: &impl Serialize) -> String {
    serde_json::to_value(variant).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}

/// The colour of a state's word.
pub fn tone(word: &str) -> Style {
    match word {
        "valid" | "ready" | "succeeded" | "done" | "healthy" | "stable" => Style::new().green(),
        "expired" | "failed" | "not-ready" | "unreachable" | "unauthorised" | "unfit" => Style::new().red(),
        "creating" | "updating" | "deleting" | "running" => Style::new().cyan(),
        "pending" | "absent" => Style::new().dim(),
        _ => Style::new().yellow(),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn duration(span: Millis) -> String {
    match span.max(0) / 1000 {
        ..10 => format!("{:.1} s", span.max(0) as f64 / 1000.0),
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

pub fn now() -> Millis {
    Timestamp::now().as_millisecond()
}

/// In this computer's time zone; `format` is strftime's.
pub fn time(at: Millis, format: &str) -> String {
    let local = Timestamp::from_millisecond(at).map(|at| at.to_zoned_datetime(TimeZone::system()));
    local.map(|local| local.strftime(format).to_string()).unwrap_or_default()
}
