//! The stage that gives a machine its proxy, its registry mirrors and its CAs, and takes them away again.

use std::{collections::BTreeSet, net::IpAddr};

use ipnet::{IpNet, Ipv4Net};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Url;
use slipway_model::{Action, Secret};

use super::{Needs, Supply};
use crate::{
    graph::when,
    kubeadm::{
        facts::Family,
        layout::{Layout, Machine},
        script::Script,
        stages::Stage,
    },
};

pub const KIND: &str = "sources";

/// What must never go to the proxy. Whole subnets, so that a node that joins one restarts no other's containerd.
fn exempt(layout: &Layout) -> String {
    let subnets: Vec<_> = layout.machines.iter().map(|machine| machine.member.internal.trunc()).collect();
    let ranges = [layout.ranges.pods, layout.ranges.services].into_iter().chain(Ipv4Net::aggregate(&subnets));
    let mut all = BTreeSet::from(["localhost", "127.0.0.1", "::1", ".svc"].map(String::from));
    all.extend(ranges.map(|range| range.to_string()));
    all.insert(format!(".{}", layout.ranges.domain));
    all.extend(layout.api.host_and_port().map(|(host, _)| host));
    let own = layout.supply.proxy.iter().flat_map(|proxy| proxy.except.iter().flatten());
    all.extend(own.map(|entry| entry.trim_start_matches('*').to_owned()));
    // curl before 7.86 knows no ranges, and would try such a mirror through the proxy.
    let direct: Vec<IpNet> = all.iter().filter_map(|entry| entry.parse().ok()).collect();
    let mirrors = layout.supply.mirrors.values().map(String::as_str).filter_map(address_in);
    let within = mirrors.filter(|address| direct.iter().any(|range| range.contains(address)));
    all.extend(within.map(|address| address.to_string()));
    Vec::from_iter(all).join(",")
}

/// `None` if its host is a name.
fn address_in(url: &str) -> Option<IpAddr> {
    Url::parse(url).ok()?.host_str()?.trim_matches(['[', ']']).parse().ok()
}

pub fn in_url(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

/// Lines that bash and systemd both read. Empty without a proxy.
fn settings_with(layout: &Layout, password: &str) -> String {
    let Some(proxy) = &layout.supply.proxy else { return String::new() };
    let login = proxy.user.as_ref().map(|user| format!("{}:{}@", in_url(user), in_url(password)));
    let url = proxy.url.trim_end_matches('/').replacen("://", &format!("://{}", login.unwrap_or_default()), 1);
    let exempt = exempt(layout);
    let lines = [("http_proxy", &url), ("https_proxy", &url), ("no_proxy", &exempt)];
    lines.map(|(name, value)| format!("{name}='{value}'\n{}='{value}'\n", name.to_uppercase())).concat()
}

pub fn proxy_settings(layout: &Layout) -> Secret {
    Secret::new(settings_with(layout, layout.supply.proxy_password.as_ref().map_or("", Secret::expose)))
}

/// The mirror's address up to the images' names. A path that starts with `/v2` is that already.
pub fn mirror_root(url: &str) -> String {
    let url = url.trim_end_matches('/');
    if url.split('/').nth(3) == Some("v2") { url.into() } else { format!("{url}/v2") }
}

/// It has no effects on a machine that neither needs any of these nor ever had them.
pub fn stage(layout: &Layout, Machine { member, facts, .. }: &Machine) -> Stage {
    let Supply { proxy, proxy_entry, mirrors, authorities, .. } = &layout.supply;
    let mirrors: Vec<_> = mirrors.iter().filter(|_| member.is_node()).collect();
    let lines: Vec<_> = mirrors.iter().map(|(registry, url)| format!("{registry} {}", mirror_root(url))).collect();
    // A saved password never changes, so its entry stands for it, and the mark gives nothing away.
    let entry = proxy_entry.as_deref().unwrap_or_default();
    let script = Script::new(include_str!("../scripts/sources.sh"))
        .set("FAMILY", if facts.family() == Some(Family::Rhel) { "rhel" } else { "debian" })
        .set("AUTHORITIES", authorities)
        .set("MIRRORS", lines.join("\n"))
        .set("PROXY_SETTINGS", settings_with(layout, entry))
        .needing(Needs::ProxySettings);

    let mut summaries = Vec::from_iter(
        proxy.as_ref().map(|proxy| format!("Fetch programs, packages and images through the proxy {}", proxy.url)),
    );
    summaries.extend(mirrors.iter().map(|(registry, url)| format!("Pull the images of {registry} from {url}")));
    summaries.extend(match authorities.matches("BEGIN").count() {
        0 => None,
        1 => Some("Trust the profile's CA certificate".to_owned()),
        count => Some(format!("Trust the profile's {count} CA certificates")),
    });
    let (is_wanted, had_some) = (!summaries.is_empty(), facts.mark(KIND).is_some());
    let effects = [
        summaries.into_iter().map(|summary| (Action::Change, summary)).collect(),
        when(had_some, Action::Change, "Withdraw any proxy, mirror or CA that the profile no longer has"),
        when(
            (is_wanted || had_some) && facts.is_member(),
            Action::Change,
            "Restart containerd if its proxy or CAs change; pods run on",
        ),
    ];
    Stage::new(KIND, "Set up the sources", 2, script, effects.concat())
}
