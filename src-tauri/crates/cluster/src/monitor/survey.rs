//! Reads a cluster once, for a command that ends.

use futures::FutureExt;
use slipway_model::*;

use super::{
    Monitor, Picture,
    follow::{Observer, Source},
    lean_node::LeanNode,
    observers::{self, Nodes, Pods, Services},
    requests::unfinished_pods,
};
use crate::Api;

/// Without a metrics API, no more kubelets than this are asked.
const MOST_KUBELETS: usize = 100;
/// Listing a larger cluster's pods takes many times as long as all the rest.
const MOST_NODES_WITH_REQUESTS: usize = 100;

impl Api {
    /// Nodes, capacity and endpoints. What a large cluster's pods request is read only `with_requests`.
    pub async fn survey(&self, with_requests: bool) -> Result<Picture> {
        let monitor = Monitor::default();
        let picture = &monitor.picture;
        let (services, into_services) = (Source::all("services"), Services(picture));
        let (pods, into_pods) = (unfinished_pods(), Pods(picture));
        let nodes_and_pods = async {
            let list_nodes = async { self.list_into(&Source::all("nodes"), &Nodes(picture)).await };
            let list_pods = self.list_or_tell(&pods, &into_pods).map(Ok);
            if with_requests {
                return tokio::try_join!(list_nodes, list_pods).map(drop);
            }
            list_nodes.await?;
            if picture.borrow().nodes.len() <= MOST_NODES_WITH_REQUESTS {
                return list_pods.await;
            }
            let cause = format!("What they request is not read above {MOST_NODES_WITH_REQUESTS} nodes, as it is slow.");
            let unread = Error::new(ErrorCode::Unsupported, cause).about("pods");
            into_pods.hindered(Some(unread.remedy("`slipway status` and `slipway fleet` read it with --requests.")));
            Ok(())
        };
        let rest = async { Ok(tokio::join!(self.list_or_tell(&services, &into_services), monitor.read_version(self))) };
        tokio::try_join!(nodes_and_pods, rest)?;
        Ok(picture.send_replace(Picture::default()))
    }

    /// The nodes that a label selector picks, with what they use and what is requested of them.
    pub async fn survey_loads(&self, selector: Option<String>) -> Result<Picture> {
        let monitor = Monitor::default();
        let picture = &monitor.picture;
        self.list_into(&Source { labels: selector, ..Source::all("nodes") }, &Nodes(picture)).await?;
        let (pods, into_pods) = (unfinished_pods(), Pods(picture));
        tokio::join!(self.list_or_tell(&pods, &into_pods), monitor.measure_once(self, MOST_KUBELETS));
        Ok(picture.send_replace(Picture::default()))
    }

    pub async fn selected_nodes(&self, selector: Option<String>) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        let source = Source { labels: selector, ..Source::all("nodes") };
        self.list_each(&source, |node: LeanNode| nodes.push(node.into())).await.map(|_| nodes)
    }

    /// By namespace and name.
    pub async fn endpoints(&self) -> Result<Vec<Endpoint>> {
        let mut endpoints = Vec::new();
        let take = |service| endpoints.extend(observers::endpoint(&service));
        self.list_each(&Source::all("services"), take).await.map(|_| endpoints)
    }

    pub(super) async fn list_or_tell(&self, source: &Source, observer: &impl Observer) {
        observer.hindered(self.list_into(source, observer).await.err().map(|error| error.about(source.kind)));
    }
}
