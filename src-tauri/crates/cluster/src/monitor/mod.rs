//! Watches a cluster, and keeps a [`Picture`] of it that outlives any one connection.

mod details;
mod follow;
mod lean_node;
mod logs;
mod map;
mod observers;
mod picture;
mod requests;
mod series;
mod summary;
mod survey;
mod usage;
mod views;

use std::{collections::VecDeque, time::Duration};

use follow::{Observer, Source};
use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
pub use map::MapCursor;
use observers::{Nodes, Pods, Services};
pub use picture::Picture;
use serde::Deserialize;
pub use series::Series;
use slipway_model::*;
use tokio::{
    sync::watch::{Receiver, Sender},
    time::sleep,
};
use usage::Attention;

use crate::Api;

/// A watch on a machine that lost power stays silent, so the API is also asked whether it is there.
const HEARTBEAT: Duration = Duration::from_secs(5);
const HEARTBEAT_DEADLINE: Duration = Duration::from_secs(4);
/// A busy server is given this many chances, since connecting again means listing everything again.
const MOST_MISSED: u32 = 3;
/// Between heartbeats. More means that this computer slept, and its connections are probably dead.
const LONGEST_PAUSE: Millis = 45_000;
const MOST_OFTEN: Duration = Duration::from_millis(200);

#[derive(Clone, Default)]
pub struct Monitor {
    picture: Sender<Picture>,
    attention: Sender<Attention>,
    api: Sender<Option<Api>>,
}

/// The user's attention, for as long as this lives.
struct Looking {
    attention: Sender<Attention>,
    node: Option<String>,
}

impl Drop for Looking {
    fn drop(&mut self) {
        self.attention.send_modify(|attention| match &self.node {
            Some(node) => drop(attention.opened.extract_if(.., |opened| opened == node).next()),
            None => attention.maps -= 1,
        });
    }
}

impl Monitor {
    pub fn pictures(&self) -> Receiver<Picture> {
        self.picture.subscribe()
    }

    /// Keeps the picture current until the API is lost. Returns why.
    pub async fn follow(&self, api: &Api) -> Error {
        let (nodes, into_nodes) = (Source::all("nodes"), Nodes(&self.picture));
        let lists_before = self.picture.borrow().lists;
        self.api.send_replace(Some(api.clone()));
        let the_rest = async {
            self.read_version(api).await;
            // The map comes first: a large cluster's pods take the server many times longer.
            let _ = self.pictures().wait_for(|picture| picture.lists > lists_before).await;
            let (pods, services) = (requests::unfinished_pods(), Source::all("services"));
            let (into_pods, into_services) = (Pods(&self.picture), Services(&self.picture));
            // The picture no longer looks stale, so it must not hold requests from before the connection was lost.
            into_pods.forget();
            tokio::select! {
                error = api.keep_following(&pods, &into_pods) => error,
                error = api.keep_following(&services, &into_services) => error,
                error = self.keep_measuring(api) => error,
                error = self.heartbeat(api) => error,
            }
        };
        tokio::select! { error = api.follow(&nodes, &into_nodes) => error, error = the_rest => error }
    }

    pub fn lose(&self, problem: Error) {
        self.lose_while(problem, false);
    }

    /// The same, from a caller that knows whether the cluster is `paused`.
    pub fn lose_while(&self, problem: Error, paused: bool) {
        self.api.send_if_modified(|api| api.take().is_some());
        self.picture.send_if_modified(|picture| picture.lose_while(problem, paused));
    }

    /// Every node, and then what changes.
    pub fn map_updates(&self) -> BoxStream<'static, MapUpdate> {
        let start = (self.pictures(), MapCursor::default(), VecDeque::new(), self.look_at(None));
        let updates =
            stream::unfold((start, false), async |((mut pictures, mut cursor, mut waiting, looking), began)| {
                let mut has_to_wait = began;
                while waiting.is_empty() {
                    if has_to_wait {
                        sleep(MOST_OFTEN).await;
                        pictures.changed().await.ok()?;
                    }
                    has_to_wait = true;
                    waiting = cursor.catch_up(&pictures.borrow_and_update()).into();
                }
                Some((waiting.pop_front()?, ((pictures, cursor, waiting, looking), true)))
            });
        updates.boxed()
    }

    /// The nodes on the screen.
    pub fn show(&self, nodes: Vec<String>) {
        self.attention.send_modify(|attention| attention.visible = nodes.into_iter().collect());
    }

    fn look_at(&self, node: Option<&str>) -> Looking {
        self.attention.send_modify(|attention| match node {
            Some(node) => attention.opened.push(node.into()),
            None => attention.maps += 1,
        });
        Looking { attention: self.attention.clone(), node: node.map(Into::into) }
    }

    async fn read_version(&self, api: &Api) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Build {
            git_version: String,
        }
        let build = api.get_json::<Build>("/version", "read the version", HEARTBEAT_DEADLINE).await;
        let version = build.ok().map(|build| build.git_version.trim_start_matches('v').to_owned());
        self.picture.send_modify(|picture| {
            picture.server = Some(api.server().into());
            picture.server_version = version.or(picture.server_version.take());
        });
    }

    async fn heartbeat(&self, api: &Api) -> Error {
        // A stored object, because an API server whose etcd is down still tells its version.
        let mut path = "/api/v1/namespaces/kube-system";
        let (mut missed, mut beats) = (0, 0u32);
        loop {
            let before = now();
            sleep(HEARTBEAT).await;
            if now() - before > LONGEST_PAUSE {
                return Error::new(ErrorCode::Unreachable, "This computer was asleep. Slipway is connecting again.")
                    .transient();
            }
            match api.get_json::<serde::de::IgnoredAny>(path, "", HEARTBEAT_DEADLINE).await {
                Err(error)
                    if error.code == ErrorCode::Forbidden
                        || (error.code, error.transient) == (ErrorCode::Api, false) =>
                {
                    path = "/version";
                }
                Err(error) if missed + 1 >= MOST_MISSED || !error.transient => return error,
                Err(error) => {
                    missed += 1;
                    self.picture.send_if_modified(|picture| picture.lose(error));
                    continue;
                }
                Ok(_) => {}
            }
            missed = 0;
            self.picture.send_if_modified(|picture| {
                picture.seen_at = Some(now());
                picture.problem.take().is_some()
            });
            // Behind a balancer, the API servers can be upgraded without this connection ever being lost.
            beats += 1;
            if beats.is_multiple_of(60) {
                self.read_version(api).await;
            }
        }
    }
}

fn now() -> Millis {
    jiff::Timestamp::now().as_millisecond()
}
