//! An account's requests keep to its provider's rate.

use std::time::Duration;

use async_trait::async_trait;
use reqwest::{Method, Request};
use slipway_clouds::http::{Api, Dialect, Rate, Refusal, Repeat, Reply};
use slipway_model::{Error, Result};

const TURN: &str = "Its turn came.";

/// Ends each request as it is about to leave, so that none is sent.
struct Turnstile;

#[async_trait]
impl Dialect for Turnstile {
    fn name(&self) -> &'static str {
        "Test"
    }

    async fn authorise(&self, _: &mut Request) -> Result<()> {
        Err(Error::bad_input(TURN))
    }

    fn refusal(&self, reply: &Reply) -> Refusal {
        Refusal::of_status(reply.status)
    }
}

async fn turn(api: &Api<Turnstile>) -> Option<String> {
    let request = api.request(Method::GET, "http://cloud.invalid/".parse().unwrap());
    api.send("ask", request, Repeat::Never).await.err().map(|error| error.cause)
}

#[tokio::test]
async fn after_its_burst_an_account_waits_and_another_does_not() {
    let account = || Api::new(Turnstile, Rate { every: Duration::from_secs(3600), burst: 3 }).unwrap();
    let busy = account();
    for _ in 0..3 {
        assert_eq!(turn(&busy).await.as_deref(), Some(TURN));
    }
    assert!(tokio::time::timeout(Duration::from_millis(200), turn(&busy)).await.is_err());
    assert_eq!(turn(&account()).await.as_deref(), Some(TURN));
}
