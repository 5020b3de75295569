//! Follows a cluster's nodes through a watch.

use std::{collections::BTreeMap, pin::pin, time::Duration};

use futures::StreamExt;
use k8s_openapi::api::core::v1 as core;
use kube::{
    ResourceExt,
    runtime::watcher::{self, Event},
};
use slipway_model::{Error, Node, Result};

use crate::{Api, LiveNode};

/// A watch on a machine that lost power stays silent, so the API is also asked whether it is there.
const HEARTBEAT: Duration = Duration::from_secs(5);
const MOST_OFTEN: Duration = Duration::from_millis(100);

impl Api {
    /// Reports all nodes once they are listed and after each change, until the API is lost. Returns why.
    pub async fn watch_nodes(&self, report: impl FnMut(Vec<Node>)) -> Error {
        let heartbeat = async {
            loop {
                tokio::time::sleep(HEARTBEAT).await;
                self.ping().await?;
            }
        };
        let ended: Result<()> = tokio::select! { ended = self.follow(report) => ended, ended = heartbeat => ended };
        ended.err().unwrap_or_else(|| self.unreachable("the watch ended"))
    }

    async fn follow(&self, mut report: impl FnMut(Vec<Node>)) -> Result<()> {
        let mut batches =
            pin!(watcher::watcher(self.all::<core::Node>(), watcher::Config::default()).ready_chunks(10_000));
        let mut nodes = BTreeMap::new();
        let mut listed = false;
        while let Some(batch) = batches.next().await {
            for event in batch {
                match event {
                    Ok(Event::Init) => (nodes, listed) = (BTreeMap::new(), false),
                    Ok(Event::InitDone) => listed = true,
                    Ok(Event::InitApply(node) | Event::Apply(node)) => {
                        nodes.insert(node.name_any(), LiveNode::from(node).node);
                    }
                    Ok(Event::Delete(node)) => drop(nodes.remove(&node.name_any())),
                    // The watcher lists again by itself when its place in the history is gone.
                    Err(watcher::Error::WatchError(status)) if status.code == 410 => {}
                    Err(
                        watcher::Error::InitialListFailed(error)
                        | watcher::Error::WatchStartFailed(error)
                        | watcher::Error::WatchFailed(error),
                    ) => return Err(self.explain(&error)),
                    Err(error) => return Err(self.unreachable(&error.to_string())),
                }
            }
            if listed {
                report(nodes.values().cloned().collect());
                tokio::time::sleep(MOST_OFTEN).await;
            }
        }
        Ok(())
    }
}
