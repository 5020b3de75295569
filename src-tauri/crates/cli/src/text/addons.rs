//! The catalogue, and a cluster's add-ons.

use console::style;
use slipway_model::{AddonOffer, AddonOption, AddonStatus};

use super::{indent, plain, table, word};

pub fn addon_offers(offers: &[AddonOffer]) -> String {
    let row = |offer: &AddonOffer| {
        let about = match &offer.retired {
            Some(retired) => format!("Retired: use {}", retired.successor),
            None => offer.title.clone(),
        };
        vec![offer.name.clone(), word(&offer.category), offer.version.clone().unwrap_or_default(), about]
    };
    table(&["NAME", "CATEGORY", "VERSION", "WHAT"], offers.iter().map(row))
        + "\n`slipway addon catalogue NAME` shows what one is for, and its options.\n"
}

pub fn addon_offer(offer: &AddonOffer) -> String {
    let retired = offer.retired.as_ref().map(|retired| format!("{} Use {}.", retired.why, retired.successor));
    let from = offer.kubernetes.from.iter().map(|from| format!("from {from}"));
    let kubernetes: Vec<_> = from.chain(offer.kubernetes.to.iter().map(|to| format!("up to {to}"))).collect();
    let facts = [
        ("Retired", retired.unwrap_or_default()),
        ("Version", offer.version.clone().unwrap_or_default()),
        ("Kubernetes", kubernetes.join(" ")),
        ("Clouds", offer.providers.join(", ")),
        ("Needs", offer.needs.join(", ")),
        ("May need", offer.may_need.join(", ")),
        ("Conflicts", offer.conflicts.join(", ")),
        ("Home", offer.home.clone().unwrap_or_default()),
    ];
    let facts =
        facts.into_iter().filter(|(_, value)| !value.is_empty()).map(|(topic, value)| vec![topic.into(), value]);
    let mut text = format!(
        "{}\n{}\n\n{}",
        style(plain(&offer.title)).bold(),
        plain(&offer.purpose),
        indent(&table(&[], facts), 2)
    );
    if !offer.options.is_empty() {
        text += &format!("\n{}", table(&["OPTION", "TYPE", "DEFAULT", "MEANING"], offer.options.iter().map(option)));
    }
    text
}

fn option(option: &AddonOption) -> Vec<String> {
    let kind = if option.choices.is_empty() { word(&option.kind) } else { option.choices.join("|") };
    let default = match &option.default {
        Some(value) => value.as_str().map_or(value.to_string(), str::to_owned),
        None if option.generate => "(made up)".into(),
        None if option.required => "(required)".into(),
        None => String::new(),
    };
    vec![option.key.clone(), kind, default, format!("{}. {}", option.label, option.help).trim().into()]
}

pub fn addon_statuses(statuses: &[AddonStatus]) -> String {
    let row = |each: &AddonStatus| {
        let [desired, actual] =
            [&each.desired_version, &each.actual_version].map(|version| version.clone().unwrap_or_default());
        vec![each.name.clone(), word(&each.state), desired, actual, each.namespace.clone(), each.needed_by.join(", ")]
    };
    let details = statuses.iter().filter_map(|each| Some(format!("\n{}: {}", each.name, plain(each.detail.as_ref()?))));
    table(&["NAME", "STATE", "DESIRED", "ACTUAL", "NAMESPACE", "NEEDED BY"], statuses.iter().map(row))
        + &details.collect::<String>()
}
