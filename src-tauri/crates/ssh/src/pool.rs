//! Keeps one connection for each key. Callers that arrive during a dial share it, and share its failure.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use slipway_model::{Error, Result};

use crate::lock;

pub trait Pooled: Send + Sync + 'static {
    fn is_usable(&self) -> bool;
}

type Dial<T> = Shared<BoxFuture<'static, Result<Arc<T>>>>;

pub struct Pool<K, T>(Mutex<HashMap<K, Dial<T>>>);

impl<K, T> Default for Pool<K, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, T: Pooled> Pool<K, T> {
    pub fn get(&self, key: K, dial: impl Future<Output = Result<T>> + Send + 'static) -> Dial<T> {
        let mut dials = lock(&self.0);
        dials.retain(|_, dial| dial.clone().now_or_never().is_none_or(|made| made.is_ok_and(|made| made.is_usable())));
        // A task, so that the dial ends in its own time even if every caller gives up.
        let start = || tokio::spawn(dial).map(|made| made.map_err(Error::internal)?.map(Arc::new)).boxed().shared();
        dials.entry(key).or_insert_with(start).clone()
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}
