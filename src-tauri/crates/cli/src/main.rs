//! `slipway`: the command line. Commands read their arguments, call the app, and print.

mod arguments;
mod commands;
mod output;
mod progress;
mod questions;
mod text;

use std::{env, process::ExitCode};

use arguments::Arguments;
use clap::Parser;
use output::Output;
use slipway_model::Error;

fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(usage) if usage.use_stderr() && is_json_wanted() => {
            let message = usage.render().to_string();
            return Output::new(true).failure(&Error::bad_input(message.trim_start_matches("error: ").trim()));
        }
        Err(usage) => usage.exit(),
    };
    let output = Output::new(arguments.options.json);
    let outcome = slipway_app::runtime().map_err(Error::internal).and_then(|runtime| {
        let outcome = runtime.block_on(commands::run(arguments, output));
        // A name lookup or a keyring prompt that nobody waits for any more must not hold up the exit.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|error| output.failure(&error))
}

/// For arguments that could not be parsed.
fn is_json_wanted() -> bool {
    env::args_os().take_while(|argument| argument != "--").any(|argument| argument == "--json")
}
