//! Kubeconfigs as kubectl reads them, and connections as it makes them.
//!
//! `document` parses a file, `contexts` finds what each context refers to, and `complete` turns that into a
//! [`Connection`] that needs the file no more. `transport` sends requests over one, with what `sign_in` supplies.

mod complete;
mod connection;
mod contexts;
mod document;
mod failures;
mod plugin;
mod programs;
mod proxy;
mod sign_in;
mod tls;
mod transport;

pub use connection::Connection;
pub use contexts::{Found, contexts};
pub(crate) use document::parse;
pub use document::{Document, decode};
pub(crate) use failures::explain;
pub use programs::{Program, find_program};
pub use sign_in::{Mint, SignIn, Token};
pub(crate) use transport::Transport;
