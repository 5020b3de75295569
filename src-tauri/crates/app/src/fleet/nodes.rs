//! What is read of a cluster once, and what is done to its nodes at once.

use std::time::Duration;

use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use slipway_cluster::{Api, monitor::Picture};
use slipway_model::*;

use crate::App;

const PATCHES_AT_ONCE: usize = 16;
/// Between the chunks of a log that is followed, so that a chatty one cannot flood the reader.
const LOG_PAUSE: Duration = Duration::from_millis(50);

pub struct NodeLoads {
    pub nodes: Vec<(Node, Load)>,
    pub limits: Vec<Error>,
}

impl App {
    /// An API that cannot be read is part of the status, and no error.
    pub async fn status(&self, name: String) -> Result<ClusterStatus> {
        self.status_with(name, false).await
    }

    /// With `requests`, it reads the pods of a cluster of any size.
    pub async fn status_with(&self, name: String, requests: bool) -> Result<ClusterStatus> {
        let cluster = self.describe(&self.record(&name)?.0)?;
        let picture = async { self.connect(&name).await?.survey(requests).await }.await.unwrap_or_else(|problem| {
            let mut picture = Picture::default();
            picture.lose_while(problem, cluster.state == ClusterState::Paused);
            picture
        });
        Ok(ClusterStatus { cluster, live: picture.node_map(), overview: picture.overview() })
    }

    pub async fn node_loads(&self, name: &str, selector: Option<String>) -> Result<NodeLoads> {
        let picture = self.connect(name).await?.survey_loads(selector).await?;
        let nodes = picture.node_map().nodes.into_iter().map(|node| (picture.load(&node.name), node));
        Ok(NodeLoads { nodes: nodes.map(|(load, node)| (node, load)).collect(), limits: picture.overview().limits })
    }

    pub async fn node_details(&self, name: &str, node: &str) -> Result<NodeDetails> {
        self.connect(name).await?.node_details(node).await
    }

    /// The names of the nodes that a label selector picks.
    pub async fn select_nodes(&self, name: &str, selector: String) -> Result<Vec<String>> {
        let nodes = self.connect(name).await?.selected_nodes(Some(selector)).await?;
        Ok(nodes.into_iter().map(|node| node.name).collect())
    }

    /// The first balancer with an address among the namespace's Services that are not internal.
    pub async fn public_endpoint(&self, name: &str, namespace: &str) -> Result<Endpoint> {
        let is_public = |each: &Endpoint| each.namespace == namespace && !each.internal && each.address.is_some();
        self.connect(name).await?.endpoints().await?.into_iter().find(is_public).ok_or_else(|| {
            Error::new(ErrorCode::Api, "No Service there has a public load balancer with an address.")
                .about(namespace)
                .remedy(format!("`slipway status {}` lists the cluster's endpoints.", shell_word(name)))
        })
    }

    pub async fn set_cordon(&self, name: String, nodes: Vec<String>, cordoned: bool) -> Result<()> {
        let backend = self.record(&name)?.0.profile.backend().info();
        if !backend.can(Ability::Drain) {
            return Err(backend.refusal(Ability::Drain, &name));
        }
        let api = self.connect(&name).await?;
        let patches = api.named_nodes(&nodes).await?.into_iter().map(|Node { name, .. }| {
            let api = api.clone();
            async move { api.set_cordon(&name, cordoned).await.err().map(|error| error.about(name)) }
        });
        let failures: Vec<_> = stream::iter(patches.collect::<Vec<_>>()).buffered(PATCHES_AT_ONCE).collect().await;
        Error::all(failures.into_iter().flatten())
    }

    pub fn pod_log(&self, name: String, request: PodLogRequest) -> BoxStream<'static, PodLogChunk> {
        let (app, follow) = (self.clone(), request.follow);
        let open = async move {
            let api = app.connect(&name).await?;
            // The client holds the tunnel, if there is one.
            Ok(api.pod_log(&request).await?.inspect(move |_| _ = &api))
        };
        let arrivals = stream::once(open).flat_map(|opened: Result<_>| match opened {
            Ok(arrivals) => arrivals.boxed(),
            Err(problem) => stream::iter([vec![Err(problem)]]).boxed(),
        });
        let chunks = stream::unfold(Some(arrivals.boxed()), move |arrivals| async move {
            let mut arrivals = arrivals?;
            if follow {
                tokio::time::sleep(LOG_PAUSE).await;
            }
            let arrived = arrivals.next().await;
            let mut chunk = PodLogChunk { ended: arrived.is_none(), ..PodLogChunk::default() };
            for line in arrived.into_iter().flatten() {
                match line {
                    Ok(line) => chunk.lines.push(line),
                    Err(problem) => (chunk.ended, chunk.problem) = (true, Some(problem)),
                }
            }
            let rest = (!chunk.ended).then_some(arrivals);
            Some((chunk, rest))
        });
        chunks.boxed()
    }

    pub(crate) async fn connect(&self, name: &str) -> Result<Api> {
        let (record, backend) = self.record(name)?;
        backend.connect(&self.context, &record).await
    }
}
