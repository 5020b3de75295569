//! The storage classes that a claim may have. Without a provisioner, it could only take a volume of the host's.

use std::cmp::Reverse;

use serde_json::Value;
use slipway_model::profile::Allowance;

use crate::{
    Syncer,
    json::{annotation, items, name, text},
    kinds::Kind,
    nodes::DEFAULT_CLASS,
    side::{Fault, Outcome},
};

const NO_PROVISIONER: &str = "kubernetes.io/no-provisioner";
const OLD_DEFAULT_CLASS: &str = "storageclass.beta.kubernetes.io/is-default-class";
/// It goes over `storageClassName`, and `nested.annotations` may let it through.
const OLD_CLASS: &str = "volume.beta.kubernetes.io/storage-class";

/// Checks the class of a claim's copy, and names the default in it, so that the host uses the one that was checked.
/// A refusal is tried again, and so ends once the class appears.
pub async fn settle(syncer: &Syncer, copy: &mut Value) -> Outcome {
    // Such a tenant may mount any folder of a node anyway.
    if syncer.settings.allows(Allowance::Privileged) {
        return Ok(());
    }
    let classes = syncer.host.list(Kind::Class).await?;
    let asked = copy["metadata"]["annotations"][OLD_CLASS].as_str().or(copy["spec"]["storageClassName"].as_str());
    let class = choose(items(&classes), asked).map_err(|why| {
        Fault::Refused(format!("{why}. Name a storage class of the host's that makes volumes, or have one added."))
    })?;
    copy["spec"]["storageClassName"] = name(class).into();
    Ok(())
}

fn choose<'a>(classes: &'a [Value], asked: Option<&str>) -> Result<&'a Value, String> {
    let class = match asked {
        Some("") => return Err("An empty class asks for one of the host's own volumes".into()),
        Some(asked) => {
            let found = classes.iter().find(|class| name(class) == asked);
            found.ok_or_else(|| format!("The host has no storage class `{asked}`"))?
        }
        None => default_of(classes).ok_or_else(|| "It names no class, and the host has no default".to_owned())?,
    };
    if class["provisioner"] == NO_PROVISIONER {
        return Err(format!("The class `{}` has no provisioner", name(class)));
    }
    Ok(class)
}

/// Of several, Kubernetes takes the newest, and then the first by name.
fn default_of(classes: &[Value]) -> Option<&Value> {
    let is_default =
        |class: &&Value| [DEFAULT_CLASS, OLD_DEFAULT_CLASS].iter().any(|key| annotation(class, key) == "true");
    classes
        .iter()
        .filter(is_default)
        .max_by_key(|&class| (text(&class["metadata"]["creationTimestamp"]), Reverse(name(class))))
}
