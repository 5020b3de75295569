//! A tenant's service range is a slice of its host's, so that a Service has the same address in both.

use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use serde_json::{Value, json};
use slipway_cluster::{Api, ObjectName};
use slipway_model::{ClusterRecord, Error, ErrorCode, Result, profile::overlap};

use crate::{
    design::seed,
    host::{Host, items},
};

/// An annotation of a root namespace, with its tenant's range.
pub const CLAIMED: &str = "slipway.dev/services";
const KEY: &str = "network.services";

pub async fn choose(host: &Host, record: &ClusterRecord, given: Option<Ipv4Net>) -> Result<Ipv4Net> {
    let api = host.api().await?;
    let (whole, services, namespaces) = tokio::try_join!(
        of_host(&api, &host.record),
        api.objects("v1", "Service", "", ""),
        api.objects("v1", "Namespace", "", slipway_cluster::labels::CLUSTER_ID),
    )?;
    let mut taken = Vec::new();
    for service in &services {
        let addresses = items(&service["spec"]["clusterIPs"]).filter_map(|each| each.as_str()?.parse().ok());
        taken.extend(addresses.map(<Ipv4Net as From<Ipv4Addr>>::from));
    }
    let others = namespaces.iter().filter(|namespace| !host.is_marked(namespace));
    taken.extend(others.filter_map(|namespace| range_in(&namespace["metadata"]["annotations"][CLAIMED])));
    match (given, whole) {
        (Some(given), _) => check(given, whole, &taken).map(|()| given),
        (None, Some(whole)) => free_slice(whole, &taken, seed(&record.profile.name)),
        (None, None) => {
            let cause = format!("{} does not tell an IPv4 range for its Services.", host.name());
            Err(Error::bad_input(cause).about(KEY).remedy("Give an unused part of that range, such as a /24."))
        }
    }
}

fn range_in(text: &Value) -> Option<Ipv4Net> {
    text.as_str()?.parse().ok()
}

async fn of_host(api: &Api, host: &ClusterRecord) -> Result<Option<Ipv4Net>> {
    let listed = api.object(&ObjectName::new("networking.k8s.io/v1", "ServiceCIDR", "", "kubernetes")).await?;
    let listed = listed.and_then(|object| items(&object["spec"]["cidrs"]).find_map(range_in));
    let in_profile = host.profile.network.as_ref().and_then(|network| network.services.as_ref()?.parse().ok());
    if let Some(range) = listed.or(in_profile) {
        return Ok(Some(range));
    }
    // Before 1.33, only the refusal of an address outside it names the range. This one is set aside for examples.
    let outside = json!({
        "apiVersion": "v1", "kind": "Service", "metadata": {"name": "slipway-range"},
        "spec": {"clusterIP": "192.0.2.1", "ports": [{"port": 443}]},
    });
    match api.try_object(&outside, "default").await {
        Err(error) if error.code != ErrorCode::Api || error.transient => Err(error),
        tried => Ok(tried.err().and_then(|refusal| named_in(&refusal.cause))),
    }
}

fn named_in(refusal: &str) -> Option<Ipv4Net> {
    let (_, rest) = refusal.split_once("The range of valid IPs is ")?;
    rest.split_whitespace().next()?.trim_end_matches('.').parse().ok()
}

fn check(given: Ipv4Net, whole: Option<Ipv4Net>, taken: &[Ipv4Net]) -> Result<()> {
    let cause = match (whole.filter(|whole| !whole.contains(&given)), taken.iter().find(|each| overlap(given, **each)))
    {
        (Some(whole), _) => format!("{given} is not inside the host's service range, {whole}."),
        (None, Some(used)) => format!("A Service or another tenant of the host has {used}, which is in {given}."),
        (None, None) => return Ok(()),
    };
    Err(Error::bad_input(cause).about(KEY).remedy("Give an unused part of the host's range, or leave the key out."))
}

/// Never the first, where the host keeps the addresses that it sets by hand.
fn free_slice(whole: Ipv4Net, taken: &[Ipv4Net], seed: usize) -> Result<Ipv4Net> {
    let length = if whole.prefix_len() <= 14 { 22 } else { 24 };
    let mut slices: Vec<Ipv4Net> = whole.subnets(length).into_iter().flatten().skip(1).collect();
    // Tenants that are planned at the same time do not see each other, so each starts somewhere else.
    let start = seed % slices.len().max(1);
    slices.rotate_left(start);
    slices.into_iter().find(|slice| taken.iter().all(|used| !overlap(*slice, *used))).ok_or_else(|| {
        Error::new(ErrorCode::Capacity, format!("The host's service range, {whole}, has no unused /{length}."))
            .about(KEY)
            .remedy("Give a narrower part of it that no Service uses, such as a /26.")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn range(text: &str) -> Ipv4Net {
        text.parse().unwrap()
    }

    #[test]
    fn a_slice_is_unused_and_never_the_first() {
        assert_eq!(free_slice(range("10.96.0.0/12"), &[], 0), Ok(range("10.96.4.0/22")));
        let taken = [range("10.0.1.7/32"), range("10.0.3.0/26")];
        for seed in 0..8 {
            assert_eq!(free_slice(range("10.0.0.0/22"), &taken, seed), Ok(range("10.0.2.0/24")));
        }
        for narrow in ["10.0.0.0/23", "10.0.0.0/24", "10.0.0.0/26"] {
            assert_eq!(free_slice(range(narrow), &taken, 5).unwrap_err().code, ErrorCode::Capacity);
        }
    }

    #[test]
    fn a_given_range_must_be_an_unused_part_of_the_hosts() {
        let (whole, taken) = (Some(range("10.96.0.0/12")), [range("10.96.0.1/32")]);
        assert_eq!(check(range("10.97.0.0/24"), whole, &taken), Ok(()));
        assert!(check(range("10.96.0.0/24"), whole, &taken).unwrap_err().cause.contains("10.96.0.1"));
        assert!(check(range("10.43.0.0/24"), whole, &taken).unwrap_err().cause.contains("not inside"));
    }

    #[test]
    fn an_old_host_names_its_range_in_a_refusal() {
        let refusal = "the provided IP (192.0.2.1) is not in the valid range. The range of valid IPs is 10.43.0.0/16.";
        assert_eq!(named_in(refusal), Some(range("10.43.0.0/16")));
        assert_eq!(named_in("the provided network does not match the current range."), None);
    }
}
