//! What takes several requests: pages, asynchronous work, and tokens that expire.

use std::time::{Duration, SystemTime};

use slipway_model::{Error, ErrorCode, Result};
use tokio::{
    sync::Mutex,
    time::{Instant, sleep},
};

use crate::Progress;

const MOST_PAGES: usize = 2000;
const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const POLL_DEADLINE: Duration = Duration::from_secs(15 * 60);
const RENEW_EARLY: Duration = Duration::from_secs(120);

/// `page` is given the cursor that the page before it returned.
pub async fn pages<T, Cursor, Fut>(page: impl Fn(Option<Cursor>) -> Fut) -> Result<Vec<T>>
where
    Fut: Future<Output = Result<(Vec<T>, Option<Cursor>)>>,
{
    let (mut all, mut cursor) = (Vec::new(), None);
    for _ in 0..MOST_PAGES {
        let (items, next) = page(cursor).await?;
        all.extend(items);
        if next.is_none() {
            return Ok(all);
        }
        cursor = next;
    }
    Err(Error::new(ErrorCode::Cloud, format!("The provider's list has not ended after {MOST_PAGES} pages.")))
}

/// Looks, with growing pauses, until `look` has something. `what` completes "Waiting for …".
pub async fn poll<T, Fut>(what: &str, progress: Progress<'_>, look: impl Fn() -> Fut) -> Result<T>
where
    Fut: Future<Output = Result<Option<T>>>,
{
    let (deadline, mut pause) = (Instant::now() + POLL_DEADLINE, FIRST_PAUSE);
    while Instant::now() < deadline {
        if let Some(done) = look().await? {
            return Ok(done);
        }
        progress(what);
        sleep(pause).await;
        pause = pause.mul_f32(1.5).min(LONGEST_PAUSE);
    }
    Err(Error::new(ErrorCode::Timeout, format!("Slipway waited 15 minutes for {what}."))
        .remedy("Look at it in the provider's console, and then resume."))
}

pub fn gone_is_none<T>(result: Result<T>) -> Result<Option<T>> {
    result.map(Some).or_else(|error| if error.code == ErrorCode::NotFound { Ok(None) } else { Err(error) })
}

/// For a kind that an account may rightly have no access to.
pub fn forbidden_is_empty<T>(listed: Result<Vec<T>>) -> Result<Vec<T>> {
    listed.or_else(|error| if error.code == ErrorCode::Forbidden { Ok(Vec::new()) } else { Err(error) })
}

/// Callers share one fetch. It goes by the wall clock, which does not stop while the computer sleeps.
pub struct Token<T>(Mutex<Option<(T, SystemTime)>>);

impl<T> Default for Token<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T: Clone> Token<T> {
    /// `fetch` returns a token and how long it lasts. It is awaited only if there is no fresh one.
    pub async fn get(&self, fetch: impl Future<Output = Result<(T, Duration)>>) -> Result<T> {
        let mut held = self.0.lock().await;
        if let Some((token, _)) = held.as_ref().filter(|(_, due)| SystemTime::now() < *due) {
            return Ok(token.clone());
        }
        let (token, life) = fetch.await?;
        let fresh_for = life.saturating_sub(RENEW_EARLY.min(life / 2)).min(Duration::from_secs(24 * 3600));
        *held = Some((token.clone(), SystemTime::now() + fresh_for));
        Ok(token)
    }

    pub async fn forget(&self) {
        *self.0.lock().await = None;
    }
}
