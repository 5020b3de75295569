//! Checks a profile's options against their types.

use regex::Regex;
use serde_json::{Map, Value, json};
use slipway_model::{Addon, AddonEntry, AddonOption, Error, OptionKind, Profile, Result, suggest};

use crate::{Catalogue, Definition};

/// Every option's value, null if it has none. A secret's is the name of a saved password, or `true` if it is made up.
pub fn settle(definition: &Definition, addon: &Addon, path: &str) -> Result<Map<String, Value>> {
    let (given, mut problems) = (addon.options.clone().unwrap_or_default(), Vec::new());
    let keys: Vec<_> = definition.options.iter().map(|option| &*option.key).collect();
    for key in given.keys().filter(|key| !keys.contains(&key.as_str())) {
        let remedy = if keys.is_empty() { "It has none: remove `options`.".into() } else { suggest(key, &keys) };
        let cause = format!("`{key}` is not an option of {}.", definition.name);
        problems.push(Error::bad_input(cause).about(format!("{path}.options.{key}")).remedy(remedy));
    }
    let mut settled = Map::new();
    for option in &definition.options {
        let value = given.get(&option.key).filter(|value| !value.is_null()).or(option.default.as_ref());
        let value = match value.map(|value| typed(option, value)) {
            Some(value) if !option.required || (value != Ok(json!("")) && value != Ok(json!([]))) => value,
            None if option.generate => Ok(true.into()),
            None if !option.required => Ok(Value::Null),
            _ => Err(format!("{} needs the option `{}`.", definition.name, option.key)),
        };
        let subject = format!("{path}.options.{}", option.key);
        match value {
            Ok(value) => drop(settled.insert(option.key.clone(), value)),
            Err(cause) => problems.push(Error::bad_input(cause).about(subject).remedy(advice(option))),
        }
    }
    Error::all(problems).map(|()| settled)
}

/// What a word of a command line means for this option. What does not fit is left for [`settle`] to refuse.
pub fn option_from_text(kind: OptionKind, text: &str) -> Value {
    match kind {
        OptionKind::List => text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect(),
        OptionKind::Integer | OptionKind::Number | OptionKind::Boolean => {
            serde_saphyr::from_str(text).unwrap_or_else(|_| text.into())
        }
        _ => text.into(),
    }
}

/// Changes each use of the saved password `from` by the profile's add-ons, and counts them.
pub fn rename_password(profile: &mut Profile, from: &str, to: &str) -> usize {
    let (catalogue, mut count) = (Catalogue::of(profile).or_else(|_| Catalogue::with(&[])), 0);
    for entry in profile.addons.iter_mut().flatten() {
        let AddonEntry::Details(addon) = entry else { continue };
        let known = catalogue.as_ref().ok().and_then(|catalogue| catalogue.get(&addon.name).ok());
        let is_secret = |key: &String| {
            known.is_some_and(|known| {
                known.options.iter().any(|each| each.key == *key && each.kind == OptionKind::Secret)
            })
        };
        let options = addon.options.iter_mut().flatten().filter(|(key, name)| is_secret(key) && *name == from);
        count += options.map(|(_, name)| *name = to.into()).count();
        let values = addon.secrets.iter_mut().flatten().filter(|(_, name)| *name == from);
        count += values.map(|(_, name)| *name = to.into()).count();
    }
    count
}

/// What is wrong with the option itself.
pub fn fault(option: &AddonOption) -> Option<String> {
    let cause = match &option.default {
        _ if option.pattern.as_deref().is_some_and(|pattern| whole(pattern).is_none()) => "is no regular expression",
        _ if option.generate && option.kind != OptionKind::Secret => "is generated, but is no secret",
        _ if option.choices.is_empty() == (option.kind == OptionKind::Choice) => {
            "needs both `type: choice` and `choices`"
        }
        Some(default) if typed(option, default).is_err() => "has a default that it would refuse",
        _ => return None,
    };
    Some(format!("The option `{}` {cause}.", option.key))
}

fn whole(pattern: &str) -> Option<Regex> {
    Regex::new(&format!("^(?:{pattern})$")).ok()
}

/// The cause quotes no value: a secret may have been typed where its name belongs.
fn typed(option: &AddonOption, value: &Value) -> Result<Value, String> {
    let wrong = |wanted: &str| format!("`{}` should be {wanted}.", option.key);
    let text = |value: &Value| {
        let text = match value {
            Value::String(text) => text.clone(),
            // YAML has lost the spelling of any other number: 1.10 has become 1.1.
            Value::Number(number) if !number.is_f64() => number.to_string(),
            _ => return Err(wrong("a text; put it in quotes")),
        };
        match option.pattern.as_deref().and_then(whole).is_none_or(|pattern| pattern.is_match(&text)) {
            true => Ok(text),
            false => Err(format!("`{}` is not in the form that it takes.", option.key)),
        }
    };
    match option.kind {
        OptionKind::Text | OptionKind::Secret => text(value).map(Value::from),
        OptionKind::List => {
            value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(text).collect()
        }
        OptionKind::Boolean => value.as_bool().map(Value::from).ok_or_else(|| wrong("true or false")),
        OptionKind::Choice => {
            let given = text(value).unwrap_or_default();
            let choice = option.choices.iter().find(|choice| choice.eq_ignore_ascii_case(&given));
            choice.map(|choice| json!(choice)).ok_or_else(|| wrong(&format!("one of {}", option.choices.join(", "))))
        }
        OptionKind::Integer | OptionKind::Number => {
            let is_whole = option.kind == OptionKind::Integer;
            let fits =
                |number: f64| option.min.is_none_or(|min| number >= min) && option.max.is_none_or(|max| number <= max);
            if value.as_f64().is_some_and(fits) && !(is_whole && value.is_f64()) {
                return Ok(value.clone());
            }
            let range = match (option.min, option.max) {
                (Some(min), Some(max)) => format!(" from {min} to {max}"),
                (Some(min), None) => format!(" of {min} or more"),
                (None, Some(max)) => format!(" of {max} or less"),
                (None, None) => String::new(),
            };
            Err(wrong(&format!("a {}number{range}", if is_whole { "whole " } else { "" })))
        }
    }
}

fn advice(option: &AddonOption) -> String {
    let hint = match (&option.example, &option.pattern) {
        _ if option.kind == OptionKind::Secret => {
            "Save it with `slipway credential add NAME --password`, and give that name.".into()
        }
        (Some(example), _) => format!("For example: {example}"),
        (None, Some(pattern)) => format!("It must match {pattern}"),
        (None, None) => String::new(),
    };
    let about = if option.help.is_empty() { format!("It is: {}.", option.label) } else { option.help.clone() };
    format!("{about} {hint}").trim().into()
}
