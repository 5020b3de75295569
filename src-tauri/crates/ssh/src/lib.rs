//! SSH connections to machines: keys, host keys, jump hosts, scripts run as root, terminals and tunnels.
//!
//! Nothing here prompts. A call that needs the user fails with a question, [`Connector::answer`] takes the answer,
//! and the call is made again.

mod agent;
mod answers;
mod config;
mod connection;
mod connector;
mod dial;
mod environment;
mod exec;
mod identities;
mod keychain;
pub mod keys;
mod known_hosts;
mod login;
mod opaque;
mod pool;
mod root;
mod route;
mod session;
mod terminal;
mod tunnel;

pub use connector::Connector;
pub use dial::is_refusal;
pub use environment::Environment;
pub use exec::{Output, STDERR_LIMIT, STDOUT_LIMIT};
pub use keychain::{Keychain, Login};
pub use root::Endpoints;
pub use session::Session;
pub use terminal::{Keyboard, Printed, Terminal, TerminalRequest};
pub use tunnel::{Reroute, Tunnel};

/// Every lock in this crate guards plain inserts and removals, which a panic cannot leave half done.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
