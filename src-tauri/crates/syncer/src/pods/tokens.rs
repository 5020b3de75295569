//! Service-account tokens come from the tenant's API, and reach the pod through a Secret of its own in the host.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    Syncer,
    copies::{marks, name_is_taken},
    json::{annotation, carry, each_at, items, name, seconds_until, set, take, text, uid},
    kinds::{Key, Kind},
    names::{UID, tokens_on_host},
    side::{Fault, Outcome},
};

/// An annotation of the Secret, in Unix seconds.
const RENEW_AT: &str = "tenant.slipway.dev/renew-at";
const RENEW_AT_PERCENT: i64 = 80;
/// Timers stand still while a computer sleeps, and tokens go on ageing.
const LONGEST_WAIT_SECONDS: i64 = 60;

pub fn account(pod: &Value) -> &str {
    pod["spec"]["serviceAccountName"].as_str().unwrap_or("default")
}

fn secret_key(syncer: &Syncer, pod: &Key) -> Key {
    Key::new(&syncer.settings.namespace, &tokens_on_host(&pod.namespace, &pod.name))
}

fn entry(index: usize) -> String {
    format!("token-{index}")
}

/// Replaces each projected token with its entry in the Secret.
pub fn mount(pod: &Key, spec: &mut Value) {
    let mut index = 0;
    for source in each_at(spec, "volumes/*/projected/sources/*") {
        let token = take(source, "serviceAccountToken");
        if !token.is_null() {
            let item = json!({"key": entry(index), "path": token["path"]});
            source["secret"] = json!({"name": tokens_on_host(&pod.namespace, &pod.name), "items": [item]});
            index += 1;
        }
    }
}

/// In the order in which [`mount`] numbers them.
fn projections(pod: &Value) -> Vec<&Value> {
    let sources = items(&pod["spec"]["volumes"]).iter().flat_map(|volume| items(&volume["projected"]["sources"]));
    sources.filter_map(|source| source.get("serviceAccountToken")).collect()
}

/// Makes or renews the Secret, and says when to look again.
pub async fn keep(syncer: &Syncer, key: &Key, pod: &Value) -> Outcome<Option<Duration>> {
    if projections(pod).is_empty() {
        return remove(syncer, key).await.and(Ok(None));
    }
    let secret_key = secret_key(syncer, key);
    if let Some(left) = time_left(syncer.host.cached(Kind::Secret, &secret_key).as_ref(), pod) {
        return Ok(Some(left));
    }
    let known = syncer.host.read(Kind::Secret, &secret_key).await?;
    if let Some(left) = time_left(known.as_ref(), pod) {
        return Ok(Some(left));
    }
    let mut wanted = issue(syncer, key, pod).await?;
    wanted["metadata"]["name"] = secret_key.name.into();
    let written = match known {
        None => syncer.host.create(Kind::Secret, &wanted).await?,
        Some(stranger) if !syncer.is_ours(&stranger) => return Err(name_is_taken()),
        Some(known) => {
            let mut next = known.clone();
            carry(&wanted, &mut next, &["data"]);
            carry(&wanted["metadata"]["annotations"], &mut next["metadata"]["annotations"], &[UID, RENEW_AT]);
            syncer.host.update(Kind::Secret, "", &known, next).await?
        }
    };
    Ok(time_left(Some(&written), pod))
}

/// `None` if there is no Secret for this very pod, or it is due.
fn time_left(secret: Option<&Value>, pod: &Value) -> Option<Duration> {
    let secret = secret.filter(|secret| annotation(secret, UID) == uid(pod))?;
    let left = annotation(secret, RENEW_AT).parse::<i64>().ok()?.saturating_sub(Timestamp::now().as_second());
    (left > 0).then(|| Duration::from_secs(left.min(LONGEST_WAIT_SECONDS).unsigned_abs()))
}

async fn issue(syncer: &Syncer, key: &Key, pod: &Value) -> Outcome<Value> {
    let account = Key::new(&key.namespace, account(pod));
    let (mut data, mut shortest) = (json!({}), i64::MAX);
    for (index, projection) in projections(pod).into_iter().enumerate() {
        // Bound, so that the token ends with the pod.
        let bound = json!({"apiVersion": "v1", "kind": "Pod", "name": name(pod), "uid": uid(pod)});
        let mut spec = json!({"boundObjectRef": bound, "expirationSeconds": projection["expirationSeconds"]});
        set(&mut spec, "audiences", projection.get("audience").into_iter().cloned().collect());
        let request = json!({"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "spec": spec});
        let answer = match syncer.tenant.post(Kind::Account, &account, "/token", &request).await {
            Err(Fault::Missing(why)) => return Err(Fault::Refused(format!("It cannot have a token: {why}."))),
            answer => answer?,
        };
        data[entry(index)] = BASE64_STANDARD.encode(text(&answer["status"]["token"])).into();
        shortest = shortest.min(seconds_until(text(&answer["status"]["expirationTimestamp"])).unwrap_or(0));
    }
    // At least a minute, should this computer's clock be far ahead.
    let life = (shortest.saturating_mul(RENEW_AT_PERCENT) / 100).max(LONGEST_WAIT_SECONDS);
    let mut metadata = marks(&syncer.settings, pod);
    metadata["annotations"][RENEW_AT] = (Timestamp::now().as_second() + life).to_string().into();
    Ok(json!({"metadata": metadata, "data": data}))
}

/// One that the cache lacks as yet brings another look when it arrives.
pub async fn remove(syncer: &Syncer, key: &Key) -> Outcome {
    let Some(secret) = syncer.host.cached(Kind::Secret, &secret_key(syncer, key)) else { return Ok(()) };
    let pod = syncer.tenant.read(Kind::Pod, key).await?;
    if pod.is_some_and(|pod| uid(&pod) == annotation(&secret, UID) && !super::status::is_finished(&pod)) {
        return Ok(());
    }
    syncer.host.delete(Kind::Secret, &secret, None).await
}
