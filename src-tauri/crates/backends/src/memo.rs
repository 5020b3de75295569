//! Answers that are slow to get, kept for a while.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use futures::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use slipway_model::{Error, Millis, Result};
use slipway_store::now;

const MOST_KEPT: usize = 64;

pub struct Memo<K, V> {
    lasts: Duration,
    /// The one that was last asked for comes last.
    kept: Mutex<Vec<Kept<K, V>>>,
}

struct Kept<K, V> {
    key: K,
    /// By the wall clock, which goes on while the computer sleeps.
    asked_at: Millis,
    answer: Shared<BoxFuture<'static, Result<V>>>,
}

impl<K: PartialEq, V: Clone + Send + Sync + 'static> Memo<K, V> {
    pub fn lasting(lasts: Duration) -> Self {
        Self { lasts, kept: Mutex::default() }
    }

    /// Callers that come while `fetch` runs share its outcome. A failure is not kept for later ones.
    pub fn get<F>(&self, key: K, fetch: F) -> Shared<BoxFuture<'static, Result<V>>>
    where
        F: Future<Output = Result<V>> + Send + 'static,
    {
        let mut kept = self.kept();
        kept.retain(|each| {
            let has_failed = matches!(each.answer.clone().now_or_never(), Some(Err(_)));
            !has_failed && Duration::from_millis(now().abs_diff(each.asked_at)) < self.lasts
        });
        let wanted = match kept.iter().position(|each| each.key == key) {
            Some(position) => kept.remove(position),
            // A task of its own, or a caller that gives up would leave it half run, holding the provider's locks.
            None => {
                let answer = tokio::spawn(fetch).map(|ended| ended.map_err(Error::internal)?).boxed().shared();
                Kept { key, asked_at: now(), answer }
            }
        };
        if kept.len() >= MOST_KEPT {
            kept.remove(0);
        }
        let answer = wanted.answer.clone();
        kept.push(wanted);
        answer
    }

    pub fn forget(&self, is_meant: impl Fn(&K) -> bool) {
        self.kept().retain(|each| !is_meant(&each.key));
    }

    fn kept(&self) -> MutexGuard<'_, Vec<Kept<K, V>>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot;

    use super::*;

    const LONG: Duration = Duration::from_secs(3600);

    #[tokio::test]
    async fn callers_share_a_failure_that_later_ones_do_not_get() {
        let memo = Memo::lasting(LONG);
        let (release, released) = oneshot::channel();
        let first = memo.get("key", async { released.await.map_err(Error::internal)? });
        let second = memo.get("key", async { Ok(2) });
        release.send(Err(Error::internal("down"))).unwrap();
        assert!(first.await.is_err() && second.await.is_err());
        assert_eq!(memo.get("key", async { Ok(3) }).await, Ok(3));
        assert_eq!(memo.get("key", async { Ok(4) }).await, Ok(3));
    }

    #[tokio::test]
    async fn a_fetch_that_its_caller_gave_up_ends_and_its_failure_is_not_kept() {
        let memo = Memo::lasting(LONG);
        let (end, ended) = oneshot::channel();
        drop(memo.get("key", async { Err(Error::internal(end.send(()).is_ok())) }));
        ended.await.unwrap();
        assert_eq!(memo.get("key", async { Ok(2) }).await, Ok(2));
    }

    #[tokio::test]
    async fn the_old_and_the_least_used_are_dropped() {
        let brief = Memo::lasting(Duration::from_millis(5));
        brief.get("key", async { Ok(1) }).await.unwrap();
        tokio::time::sleep(Duration::from_millis(20)).await;
        assert_eq!(brief.get("key", async { Ok(2) }).await, Ok(2));

        let memo = Memo::lasting(LONG);
        for key in 0..=MOST_KEPT {
            memo.get(key, async { Ok("first") }).await.unwrap();
            memo.get(0, async { Ok("again") }).await.unwrap();
        }
        assert_eq!(memo.get(0, async { Ok("again") }).await, Ok("first"));
        assert_eq!(memo.get(1, async { Ok("again") }).await, Ok("again"));
    }
}
