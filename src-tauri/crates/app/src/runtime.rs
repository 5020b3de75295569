//! The threads on which both faces run [`App`](crate::App).

use std::io;

use tokio::runtime::{Builder, Runtime};

/// Planning a cloud cluster nests futures so deeply that a debug build overflows the usual 2 MiB. Only what is used
/// takes memory.
const STACK_BYTES: usize = 16 << 20;

pub fn runtime() -> io::Result<Runtime> {
    Builder::new_multi_thread().enable_all().thread_stack_size(STACK_BYTES).build()
}
