//! Nodes, pods and Services on their way into the picture.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1 as core;
use kube::ResourceExt;
use slipway_model::*;
use tokio::sync::watch::Sender;

use super::{
    Picture,
    follow::Observer,
    lean_node::LeanNode,
    now,
    requests::{LeanPod, Requests},
};

pub(super) struct Nodes<'a>(pub &'a Sender<Picture>);

impl Observer for Nodes<'_> {
    type Object = LeanNode;
    type List = Vec<Node>;

    fn gather(list: &mut Self::List, object: LeanNode) {
        list.push(object.into());
    }

    fn listed(&self, list: Self::List) {
        self.0.send_modify(|picture| picture.replace_nodes(list, now()));
    }

    fn changed(&self, object: LeanNode) {
        self.0.send_if_modified(|picture| picture.set_node(object.into()));
    }

    fn deleted(&self, object: LeanNode) {
        self.0.send_if_modified(|picture| picture.remove_node(object.name()));
    }

    fn hindered(&self, why: Option<Error>) {
        self.0.send_if_modified(|picture| picture.limit("nodes", why));
    }
}

pub(super) struct Pods<'a>(pub &'a Sender<Picture>);

impl Pods<'_> {
    fn edit(&self, edit: impl FnOnce(&mut Requests) -> Option<std::sync::Arc<str>>) {
        self.0.send_if_modified(|picture| {
            picture.requests.as_mut().and_then(edit).is_some_and(|node| picture.note_load(&node))
        });
    }
}

impl Observer for Pods<'_> {
    type Object = LeanPod;
    type List = Requests;

    fn gather(list: &mut Requests, pod: LeanPod) {
        list.set(&pod);
    }

    fn listed(&self, list: Requests) {
        self.0.send_modify(|picture| picture.replace_requests(Some(list)));
    }

    fn changed(&self, pod: LeanPod) {
        self.edit(|requests| requests.set(&pod));
    }

    fn deleted(&self, pod: LeanPod) {
        self.edit(|requests| requests.remove(&pod));
    }

    fn hindered(&self, why: Option<Error>) {
        self.0.send_if_modified(|picture| picture.limit("pods", why));
    }

    fn forget(&self) {
        self.0.send_modify(|picture| picture.replace_requests(None));
    }
}

pub(super) struct Services<'a>(pub &'a Sender<Picture>);

impl Observer for Services<'_> {
    type Object = core::Service;
    type List = BTreeMap<(String, String), Endpoint>;

    fn gather(list: &mut Self::List, service: core::Service) {
        list.extend(endpoint(&service).map(|endpoint| (key(&service), endpoint)));
    }

    fn listed(&self, list: Self::List) {
        self.0.send_modify(|picture| picture.endpoints = Some(list));
    }

    fn changed(&self, service: core::Service) {
        let Some(endpoint) = endpoint(&service) else { return self.deleted(service) };
        self.0.send_modify(|picture| drop(picture.endpoints.get_or_insert_default().insert(key(&service), endpoint)));
    }

    fn deleted(&self, service: core::Service) {
        self.0.send_if_modified(|picture| {
            picture.endpoints.as_mut().and_then(|all| all.remove(&key(&service))).is_some()
        });
    }

    fn hindered(&self, why: Option<Error>) {
        self.0.send_if_modified(|picture| picture.limit("services", why));
    }

    fn forget(&self) {
        self.0.send_modify(|picture| picture.endpoints = None);
    }
}

fn key(service: &core::Service) -> (String, String) {
    (service.namespace().unwrap_or_default(), service.name_any())
}

pub(super) fn endpoint(service: &core::Service) -> Option<Endpoint> {
    let spec = service.spec.as_ref().filter(|spec| spec.type_.as_deref() == Some("LoadBalancer"))?;
    let balancer = service.status.as_ref().and_then(|status| status.load_balancer.as_ref()?.ingress.as_ref());
    let port = |port: &core::ServicePort| format!("{}/{}", port.port, port.protocol.as_deref().unwrap_or("TCP"));
    let (namespace, name) = key(service);
    Some(Endpoint {
        namespace,
        internal: name.ends_with("internal"),
        service: name,
        address: balancer.into_iter().flatten().find_map(|way| way.hostname.clone().or(way.ip.clone())),
        ports: spec.ports.iter().flatten().map(port).collect(),
    })
}
