//! One node in full. Its pods and events are watched only while it is open.

use std::{cmp::Reverse, collections::BTreeMap};

use futures::{
    FutureExt, StreamExt,
    stream::{self, BoxStream},
};
use k8s_openapi::api::core::v1 as core;
use kube::ResourceExt;
use slipway_model::*;
use tokio::{sync::watch::Sender, time::sleep};

use super::{
    MOST_OFTEN, Monitor, Picture,
    follow::{Object, Observer, Source},
    views,
};
use crate::{Api, nodes::no_such_node};

const MOST_EVENTS: usize = 200;

/// Objects by uid, as they are shown.
struct Shown<V> {
    items: Option<BTreeMap<String, V>>,
    limit: Option<Error>,
}

trait View: Clone + Send + Sync {
    type Object: Object + kube::Resource;
    fn of(object: Self::Object) -> Self;
}

impl View for PodSummary {
    type Object = core::Pod;
    fn of(pod: core::Pod) -> Self {
        views::pod(pod)
    }
}

impl View for NodeEvent {
    type Object = core::Event;
    fn of(event: core::Event) -> Self {
        views::event(event)
    }
}

impl<V: View> Observer for Sender<Shown<V>> {
    type Object = V::Object;
    type List = BTreeMap<String, V>;

    fn gather(list: &mut Self::List, object: V::Object) {
        list.insert(object.uid().unwrap_or_default(), V::of(object));
    }

    fn listed(&self, list: Self::List) {
        self.send_modify(|shown| shown.items = Some(list));
    }

    fn changed(&self, object: V::Object) {
        self.send_modify(|shown| Self::gather(shown.items.get_or_insert_default(), object));
    }

    fn deleted(&self, object: V::Object) {
        self.send_modify(|shown| drop(shown.items.get_or_insert_default().remove(&object.uid().unwrap_or_default())));
    }

    fn hindered(&self, why: Option<Error>) {
        self.send_modify(|shown| shown.limit = why);
    }
}

#[derive(Clone)]
struct Opened {
    node: String,
    pods: Sender<Shown<PodSummary>>,
    events: Sender<Shown<NodeEvent>>,
}

impl Opened {
    fn new(node: &str) -> Self {
        let (pods, events) = (Shown { items: None, limit: None }, Shown { items: None, limit: None });
        Self { node: node.into(), pods: Sender::new(pods), events: Sender::new(events) }
    }

    fn sources(&self) -> (Source, Source) {
        let node = field_value(&self.node);
        (
            Source::with_fields("pods", format!("spec.nodeName={node}")),
            Source::with_fields("events", format!("involvedObject.kind=Node,involvedObject.name={node}")),
        )
    }

    fn details(&self, picture: &Picture) -> NodeDetails {
        let (pods, events) = (self.pods.borrow(), self.events.borrow());
        let entry = picture.nodes.get(&*self.node);
        let Load { requested, used, .. } = picture.load(&self.node);
        let conditions = entry.into_iter().flat_map(|entry| &entry.node.conditions).chain(picture.past_of(&self.node));
        let mut details = NodeDetails {
            node: entry.map(|entry| entry.node.clone()),
            requested,
            used,
            history: conditions.cloned().collect(),
            samples: entry.map(|entry| entry.series.samples()).unwrap_or_default(),
            pods: pods.items.as_ref().map(|pods| pods.values().cloned().collect()),
            events: events.items.as_ref().map(|events| events.values().cloned().collect()),
            limits: pods.limit.iter().chain(&events.limit).chain(picture.limits.get("usage")).cloned().collect(),
        };
        details.history.sort_by_key(|condition| Reverse(condition.since));
        if let Some(pods) = &mut details.pods {
            pods.sort_by(|a, b| (a.healthy, &a.namespace, &a.name).cmp(&(b.healthy, &b.namespace, &b.name)));
            // The node's own pods are read long before a large cluster's.
            let mut sum = Resources::default();
            pods.iter().for_each(|pod| sum += pod.requested);
            details.requested = Some(sum);
        }
        if let Some(events) = &mut details.events {
            events.sort_by_key(|event| Reverse(event.at));
            events.truncate(MOST_EVENTS);
        }
        details
    }
}

/// A value in a field selector, which must not be able to add a term.
fn field_value(text: &str) -> String {
    text.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=")
}

impl Monitor {
    /// The node as it stands once the cluster's nodes are listed, and then after each change.
    pub fn details(&self, node: &str) -> BoxStream<'static, NodeDetails> {
        let opened = Opened::new(node);
        let looking = self.look_at(Some(node));
        let changes = (self.picture.subscribe(), opened.pods.subscribe(), opened.events.subscribe());
        let reports = stream::unfold((opened.clone(), changes, None), async |(opened, mut changes, last)| {
            loop {
                let details = Some(changes.0.borrow_and_update())
                    .filter(|picture| picture.is_listed())
                    .map(|picture| opened.details(&picture));
                if let Some(details) = details.filter(|details| last.as_ref() != Some(details)) {
                    return Some((details.clone(), (opened, changes, Some(details))));
                }
                sleep(MOST_OFTEN).await;
                tokio::select! {
                    changed = changes.0.changed() => changed.ok()?,
                    _ = changes.1.changed() => {}
                    _ = changes.2.changed() => {}
                }
            }
        });
        let mut connection = self.api.subscribe();
        let follow = async move {
            let (_looking, (pods, events)) = (looking, opened.sources());
            loop {
                let api = connection.borrow_and_update().clone();
                let follow = async {
                    let Some(api) = api else { return std::future::pending().await };
                    tokio::join!(api.keep_following(&pods, &opened.pods), api.keep_following(&events, &opened.events))
                };
                tokio::select! {
                    _ = follow => {}
                    changed = connection.changed() => if changed.is_err() { break },
                }
            }
        };
        stream::select(reports, follow.into_stream().filter_map(async |()| None)).boxed()
    }
}

impl Api {
    /// The node as it is now, with no history.
    pub async fn node_details(&self, name: &str) -> Result<NodeDetails> {
        let (monitor, opened) = (Monitor::default(), Opened::new(name));
        let named = Source::with_fields("nodes", format!("metadata.name={}", field_value(name)));
        self.list_into(&named, &super::observers::Nodes(&monitor.picture)).await?;
        if monitor.picture.borrow().nodes.is_empty() {
            return Err(no_such_node(name));
        }
        let (pods, events) = opened.sources();
        tokio::join!(
            self.list_or_tell(&pods, &opened.pods),
            self.list_or_tell(&events, &opened.events),
            monitor.measure_once(self, 1)
        );
        Ok(opened.details(&monitor.picture.borrow()))
    }
}
