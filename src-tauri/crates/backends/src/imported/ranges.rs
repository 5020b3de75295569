//! Ranges that would be refused in a new cluster. One that runs with them is only warned.

use ipnet::IpNet;
use slipway_cluster::Api;
use slipway_model::{Error, ErrorCode, profile::overlap};

/// None where kubeadm's record of the ranges is absent, or closed to this user.
pub async fn warnings(api: &Api) -> Vec<Error> {
    let [pods, services] = api.kubeadm_ranges().await.unwrap_or_default().map(|text| listed(&text));
    let pairs = pods.iter().flat_map(|pods| services.iter().map(move |services| (*pods, *services)));
    pairs.filter(|(pods, services)| overlap(*pods, *services)).map(|(pods, services)| warning(pods, services)).collect()
}

fn listed(text: &str) -> Vec<IpNet> {
    text.split(',').filter_map(|range| range.trim().parse().ok()).collect()
}

fn warning(pods: IpNet, services: IpNet) -> Error {
    let cause = format!("The pod range {pods} overlaps the service range {services}.");
    Error::new(ErrorCode::Conflict, cause)
        .about("network")
        .remedy("See that the pod network hands out no address in the service range, or move to a new cluster.")
}
