use serde_json::{Value, json};
use slipway_addons::{Catalogue, CloudFacts, Facts, Selection};
use slipway_model::{Addon, AddonCategory, AddonOffer, AddonOption, OptionKind, Profile};

use crate::{facts, recipe};

fn offers() -> Vec<AddonOffer> {
    Catalogue::with(&[]).unwrap().offers().unwrap()
}

#[test]
fn every_name_that_an_entry_uses_can_be_installed() {
    let catalogue = Catalogue::with(&[]).unwrap();
    for offer in offers() {
        let mut names: Vec<_> = offer.retired.iter().map(|retired| retired.successor.clone()).collect();
        names.extend(offer.needs.into_iter().chain(offer.conflicts));
        names.extend(catalogue.get(&offer.name).iter().flat_map(|definition| definition.after.clone()));
        for name in names {
            assert!(catalogue.get(&name).is_ok(), "{} names {name}", offer.name);
        }
    }
}

fn example(option: &AddonOption) -> Value {
    match (option.kind, &option.example) {
        (OptionKind::Secret, _) => json!("saved"),
        (OptionKind::Choice, _) => json!(option.choices[0]),
        (kind, Some(example)) => slipway_addons::option_from_text(kind, example),
        _ => panic!("the required option {} has no example", option.key),
    }
}

/// An entry's own checks may ask for more options; any other refusal is a fault in the entry.
#[test]
fn every_entry_fills_in_with_its_required_options() {
    let mut filled = 0;
    for offer in offers().into_iter().filter(|offer| offer.retired.is_none()) {
        let required = offer.options.iter().filter(|option| option.required && option.default.is_none());
        let options = required.map(|option| (option.key.clone(), example(option))).collect();
        let addon = Addon { options: Some(options), ..Addon::named(&offer.name) };
        let profile = Profile { addons: Some(vec![addon.into()]), ..Profile::default() };
        let provider = offer.providers.first().cloned();
        let region = provider.as_ref().map(|_| "north-1".into());
        let controller = offer.category == AddonCategory::Storage && provider.is_some();
        let cloud = CloudFacts { providers: provider.iter().cloned().collect(), provider, region, controller };
        let mut facts = Facts { cloud, ..facts() };
        facts.cluster.network = serde_json::from_value(json!(offer.name)).ok();
        match Selection::of(&profile, facts) {
            Ok(selection) => {
                for wanted in &selection.wanted {
                    assert_eq!(recipe(&selection, wanted.name()).err(), None);
                }
                filled += 1;
            }
            Err(error) => {
                let is_check = |part: &slipway_model::Error| part.cause.starts_with(&format!("{}: ", offer.name));
                assert!(offer.category != AddonCategory::Preset && error.parts().iter().all(is_check), "{error}");
            }
        }
    }
    assert!(filled >= 30, "only {filled} were filled in");
}

#[test]
fn a_mattermost_host_has_the_operator_and_what_its_objectives_need() {
    let profile = Profile { addons: Some(vec![Addon::named("mattermost-host").into()]), ..Profile::default() };
    let selection = Selection::of(&profile, facts()).unwrap();
    for name in ["mattermost-operator", "traefik", "cert-manager", "prometheus", "sloth", "local-path"] {
        assert!(selection.get(name).is_some(), "{name} is missing");
    }
}
