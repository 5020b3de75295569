//! The GPUs of a flavour, for an autoscaler that has no node of the pool to look at.

use std::collections::BTreeMap;

use slipway_model::{Error, Pool, Result};

/// The domain of each maker's resource, and the beginnings of the words by which operators name its devices.
const MAKERS: [(&str, &str); 2] = [
    ("nvidia.com", "nvidia tesla geforce quadro rtx a10 a16 a30 a40 b200 gh200 h100 h200 l4 p100 t4 v100"),
    ("amd.com", "radeon instinct amdgpu mi100 mi210 mi250 mi300 mi325 mi355"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Gpus {
    /// Such as `nvidia.com/gpu`.
    pub resource: String,
    pub count: u32,
}

fn maker_in(text: &str) -> Option<&'static str> {
    let text = text.to_lowercase();
    let words: Vec<_> = text.split(|letter: char| !letter.is_ascii_alphanumeric()).collect();
    let is_named = |names: &str| names.split(' ').any(|name| words.iter().any(|word| word.starts_with(name)));
    MAKERS.iter().find(|(_, names)| is_named(names)).map(|(domain, _)| *domain)
}

/// A label or a taint in a maker's domain, such as `nvidia.com/gpu:NoSchedule`.
fn maker_of(pool: &Pool) -> Option<&'static str> {
    let labels = pool.labels.iter().flat_map(|labels| labels.keys());
    let domains: Vec<_> = labels.chain(pool.taints.iter().flatten()).filter_map(|key| key.split('/').next()).collect();
    MAKERS.iter().map(|(domain, _)| *domain).find(|domain| domains.contains(domain))
}

/// `specs` are the extra specs of the pool's flavour. Devices that are passed through may be network cards too.
pub fn of(pool: &Pool, specs: &BTreeMap<String, String>) -> Result<Option<Gpus>> {
    let (mut count, mut maker) = (0u32, maker_of(pool));
    let passed = specs.get("pci_passthrough:alias").into_iter().flat_map(|aliases| aliases.split(','));
    let passed = passed.map(|each| each.split_once(':').unwrap_or((each, "1")));
    let placed = specs.iter().filter_map(|(key, amount)| {
        let (group, class) = key.split_once(':')?;
        group.starts_with("resources").then_some((class, amount.as_str()))
    });
    for (device, amount) in passed.chain(placed) {
        if maker_in(device).is_some() || device.to_lowercase().contains("gpu") {
            count = count.saturating_add(amount.trim().parse().unwrap_or(0));
            maker = maker.or(maker_in(device));
        }
    }
    if count == 0 {
        return Ok(None);
    }
    let size = pool.size.as_deref().unwrap_or_default();
    let mut traits = specs.keys().filter(|key| key.starts_with("trait"));
    match maker.or_else(|| traits.find_map(|key| maker_in(key))).or_else(|| maker_in(size)) {
        Some(domain) => Ok(Some(Gpus { resource: format!("{domain}/gpu"), count })),
        None => Err(Error::bad_input(format!("The autoscaler must know who made the GPUs of {size}."))
            .remedy("Give the pool a label or a taint in the maker's domain: `nvidia.com/gpu` or `amd.com/gpu`.")),
    }
}
