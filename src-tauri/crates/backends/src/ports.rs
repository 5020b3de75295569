//! The stable local port of a cluster's tunnel.

use std::collections::HashSet;

use slipway_model::Result;

use crate::Context;

/// Below the range that systems hand out for outgoing connections, and no other cluster's.
pub fn tunnel_port(context: &Context, cluster_id: &str) -> Result<u16> {
    let others = context.store.clusters()?;
    // Every backend that has a tunnel records its port under this key.
    let taken: HashSet<u64> = others.iter().filter_map(|other| other.resolved["tunnel_port"].as_u64()).collect();
    let first =
        16_443 + cluster_id.bytes().fold(0u16, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into())) % 10_000;
    Ok((first..).find(|port| !taken.contains(&u64::from(*port))).unwrap_or(first))
}
