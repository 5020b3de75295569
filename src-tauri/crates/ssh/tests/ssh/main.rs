//! The SSH layer against OpenSSH's own tools and, in the lab, its server.
//!
//! Run the ignored tests as root with `tests/lab/lab exec TEST_BINARY --include-ignored`.
#![cfg(unix)]

mod config;
mod connections;
mod host_keys;
mod jumps;
mod keys;
mod lab;
mod logins;
mod scripts;
mod sudo;
mod user;
