//! Keeps russh's types out of the compiler's sight in other crates.
//!
//! To prove a future `Send`, rustc walks every type that it holds, and works out the key types' sizes anew each time.
//! That is a third of a second for each future that holds a connection, and there are hundreds. A trait object ends
//! the walk. For the same reason, the futures that this crate hands out hold their work in a box.

use std::borrow::Borrow;
use std::ops::Deref;
use std::sync::Arc;

pub struct Opaque<T>(Arc<dyn Borrow<T> + Send + Sync>);

impl<T: Send + Sync + 'static> From<Arc<T>> for Opaque<T> {
    fn from(shared: Arc<T>) -> Self {
        Self(shared)
    }
}

impl<T: Send + Sync + 'static> Opaque<T> {
    pub fn new(value: T) -> Self {
        Arc::new(value).into()
    }
}

impl<T> Clone for Opaque<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for Opaque<T> {
    type Target = T;

    fn deref(&self) -> &T {
        (*self.0).borrow()
    }
}
