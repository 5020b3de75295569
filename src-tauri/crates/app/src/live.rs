//! Streams that keep a face up to date: changes in the data folder, and a cluster's nodes.

use std::time::Duration;

use futures::{
    FutureExt, StreamExt,
    channel::mpsc,
    stream::{self, BoxStream},
};
use slipway_cluster::{node_map, stale_node_map};
use slipway_model::{Error, ErrorCode, NodeMap};
use slipway_store::now;
use tokio::time::sleep;

use crate::App;

const POLL: Duration = Duration::from_millis(200);
const RECONNECT: Duration = Duration::from_secs(3);
/// Logging in with what was refused, again and again, gets an address banned.
const RECONNECT_AFTER_REFUSAL: Duration = Duration::from_secs(300);

impl App {
    /// Ticks when anything in the data folder has changed since this call, whichever process changed it.
    pub fn changes(&self) -> BoxStream<'static, ()> {
        let store = self.store().clone();
        let seen = store.revision().ok();
        let ticks = stream::unfold((store, seen), |(store, seen)| async move {
            loop {
                sleep(POLL).await;
                let revision = store.revision().ok();
                if revision != seen {
                    return Some(((), (store, revision)));
                }
            }
        });
        ticks.boxed()
    }

    /// Never ends: a lost cluster is a [`NodeMap`] with a problem, and is tried again.
    pub fn watch_nodes(&self, name: String) -> BoxStream<'static, NodeMap> {
        let (sender, maps) = mpsc::unbounded();
        let app = self.clone();
        let watch = async move {
            let mut last = None;
            loop {
                let answered = app.shared.answered.notified();
                let problem = app
                    .follow(&name, |map| {
                        last = Some(map.clone());
                        let _ = sender.unbounded_send(map);
                    })
                    .await;
                let pause = match problem.code {
                    ErrorCode::NotFound => RECONNECT / 6,
                    _ if problem.transient => RECONNECT,
                    _ => RECONNECT_AFTER_REFUSAL,
                };
                let _ = sender.unbounded_send(stale_node_map(last.clone(), problem));
                tokio::select! { () = sleep(pause) => {}, () = answered => {} }
            }
        };
        stream::select(maps, watch.into_stream()).boxed()
    }

    async fn follow(&self, name: &str, mut report: impl FnMut(NodeMap)) -> Error {
        let connect = async {
            let (record, backend) = self.record(name)?;
            backend.connect(&self.context, &record).await
        };
        match connect.await {
            Ok(api) => api.watch_nodes(|nodes| report(node_map(nodes, now()))).await,
            Err(error) => error,
        }
    }
}
