//! EKS's own add-ons. They belong to the cluster and go with it, so the ledger has no lines for them.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use slipway_backends::graph::{Effects, Graph, when};
use slipway_clouds::{MARK, State, http::gone_is_none};
use slipway_engine::StepContext;
use slipway_model::*;

use super::Situation;
use crate::{
    api::{Client, Pause, Target, live, new_token, path},
    choose::Resolved,
    group::without_empty,
    parts::roles,
    survey::{Job, has_storage},
};

pub const LANE: &str = "EKS add-ons";
pub const EBS: &str = "aws-ebs-csi-driver";
const EBS_ACCOUNT: &str = "ebs-csi-controller-sa";
const NETWORK: &str = "vpc-cni";
/// These run on every node, so they can be installed before there is one.
const DAEMONS: [&str; 3] = [NETWORK, "kube-proxy", "eks-pod-identity-agent"];
/// Without it, a node has too few addresses for many more pods than EKS's own limit.
const PREFIXES: &str = "ENABLE_PREFIX_DELEGATION";

#[derive(Clone)]
pub(super) struct Wanted {
    name: &'static str,
    version: String,
    needs_prefixes: bool,
    /// As it was at planning.
    live: Option<live::Addon>,
}

fn names(profile: &Profile) -> Vec<&'static str> {
    DAEMONS.into_iter().chain(["coredns"]).chain(has_storage(profile).then_some(EBS)).collect()
}

/// EKS's defaults for a release move on, so they are asked for once.
pub(super) async fn choose_versions(
    client: &Client,
    profile: &Profile,
    minor: u32,
    chosen: &mut Resolved,
) -> Result<()> {
    if chosen.minor != minor {
        chosen.minor = minor;
        chosen.addons.clear();
    }
    let release = format!("1.{minor}");
    for name in names(profile) {
        if chosen.addons.contains_key(name) {
            continue;
        }
        let query = [("addonName", name), ("kubernetesVersion", release.as_str())];
        let offered = client
            .list::<Value>("list an EKS add-on's versions", "/addons/supported-versions", &query, "addons")
            .await?;
        let version = default_version(&offered, &release).ok_or_else(|| {
            Error::new(ErrorCode::Unsupported, format!("EKS offers no {name} for {release} in {}.", client.region))
                .remedy("Choose another release or region.")
        })?;
        chosen.addons.insert(name.into(), version);
    }
    Ok(())
}

fn default_version(offered: &[Value], release: &str) -> Option<String> {
    let is_default = |version: &Value| {
        let mut fits = version["compatibilities"].as_array().into_iter().flatten();
        fits.any(|fit| fit["clusterVersion"] == release && fit["defaultVersion"] == true)
    };
    let versions: Vec<&Value> =
        offered.iter().filter_map(|addon| addon["addonVersions"].as_array()).flatten().collect();
    let chosen = versions.iter().find(|version| is_default(version)).or(versions.first())?;
    chosen["addonVersion"].as_str().map(String::from)
}

/// Those of "v1.19.2-eksbuild.5", in an order that can be compared.
fn numbers(version: &str) -> Vec<u64> {
    version.split(|character: char| !character.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

impl Wanted {
    fn is_daemon(&self) -> bool {
        DAEMONS.contains(&self.name)
    }

    fn is_behind(&self, live: &live::Addon) -> bool {
        numbers(&live.addon_version) < numbers(&self.version)
    }

    fn lacks_prefixes(&self, live: &live::Addon) -> bool {
        self.needs_prefixes && !live.configuration_values.contains(PREFIXES)
    }

    /// A daemon is degraded by any one sick node, which the pools' steps tell of.
    fn is_unwell(&self, standing: &live::Standing) -> bool {
        standing.status == "DEGRADED" && !self.is_daemon()
    }

    /// An upgrade comes before the nodes' own, but what needs a node to run on comes after them.
    fn precedes_nodes(&self) -> bool {
        self.is_daemon() || self.live.as_ref().is_some_and(|live| live.standing.lasts() && self.is_behind(live))
    }

    /// `values` are those that it has, which stay.
    fn configured(&self, values: &str) -> Result<Option<String>> {
        if !self.needs_prefixes || values.contains(PREFIXES) {
            return Ok(Some(values.to_owned()).filter(|values| !values.is_empty()));
        }
        let parsed =
            if values.trim().is_empty() { Some(json!({})) } else { serde_json::from_str::<Value>(values).ok() };
        let is_usable = |all: &Value| all.is_object() && (all["env"].is_object() || all["env"].is_null());
        let mut all = parsed.filter(is_usable).ok_or_else(|| {
            Error::new(ErrorCode::Conflict, "`maxPods` needs prefix delegation, and its settings are not JSON.")
                .about(self.name)
                .remedy(format!("Set env.{PREFIXES} in the add-on's configuration values, and then resume."))
        })?;
        all["env"][PREFIXES] = "true".into();
        Ok(Some(all.to_string()))
    }

    fn update_of(&self, live: &live::Addon) -> Result<Option<Value>> {
        if !self.is_behind(live) && !self.lacks_prefixes(live) {
            return Ok(None);
        }
        let version = if self.is_behind(live) { &self.version } else { &live.addon_version };
        let values = self.configured(&live.configuration_values)?;
        let body = json!({"addonVersion": version, "configurationValues": values, "resolveConflicts": "PRESERVE"});
        Ok(Some(without_empty(body)))
    }

    fn effects(&self) -> Effects {
        let Self { name, version, .. } = self;
        let Some(live) = self.live.as_ref().filter(|live| live.standing.lasts()) else {
            return when(true, Action::Add, format!("Install {name} {version}"));
        };
        let upgrade = format!("Upgrade {name} from {} to {version}", live.addon_version);
        let mut effects = when(self.is_behind(live), Action::Change, upgrade);
        effects.extend(when(self.lacks_prefixes(live), Action::Change, "Turn on prefix delegation, for `maxPods`"));
        let is_awaited = effects.is_empty() && (live.standing.is_busy() || self.is_unwell(&live.standing));
        effects.extend(when(is_awaited, Action::Wait, format!("{name} becomes active")));
        effects
    }
}

pub(super) async fn described(now: &Situation, name: &str) -> Result<Option<live::Addon>> {
    match now.job.had_cluster() {
        true => now.job.client.describe(Target::Addon(now.job.name(), name)).await,
        false => Ok(None),
    }
}

pub(super) async fn observe(now: &Situation) -> Result<Vec<Wanted>> {
    let (profile, mut all) = (&now.job.record.profile, Vec::new());
    for name in names(profile) {
        let version = now.resolved.addons.get(name).cloned().unwrap_or_default();
        let needs_prefixes = name == NETWORK && profile.pools.iter().any(|pool| pool.max_pods.is_some());
        let live = described(now, name).await?;
        all.push(Wanted { name, version, needs_prefixes, live });
    }
    Ok(all)
}

/// Adds those that come before the nodes, or the others. Returns what follows them waits for.
pub(super) fn add_steps(
    graph: &mut Graph,
    now: &Situation,
    all: &[Wanted],
    before_nodes: bool,
    after: Vec<String>,
) -> Vec<String> {
    let mut keys = after.clone();
    for wanted in all.iter().filter(|wanted| wanted.precedes_nodes() == before_nodes) {
        let (own, title) = (wanted.clone(), format!("Install {}", wanted.name));
        let step = now.job.step(LANE, wanted.name, title, move |job, step| converge(job, own.clone(), step));
        keys.push(step.key().to_owned());
        let step = step.expect(Duration::from_secs(60)).deadline(Duration::from_secs(30 * 60));
        graph.add(LANE, step, after.clone(), wanted.effects());
    }
    keys
}

async fn converge(job: Arc<Job>, wanted: Wanted, step: StepContext) -> Result<()> {
    let (client, target) = (&job.client, Target::Addon(job.name(), wanted.name));
    let progress = |what: &str| step.waiting_for(what);
    let standing = client.describe::<live::Standing>(target).await?;
    if !standing.as_ref().is_some_and(live::Standing::lasts) {
        // What made it fail may be someone else's objects, which must stay.
        client.remove(target, &[("preserve", "true")], &progress).await?;
        create(&job, &wanted).await?;
    }
    client.change(target, "update", &progress, |addon: live::Addon| wanted.update_of(&addon)).await?;
    let mut pause = Pause::default();
    loop {
        let standing = client.settled::<live::Standing>(target, &progress).await?;
        if standing.state() != State::Ready {
            return Err(standing.failure(&target.to_string()));
        }
        // Before the nodes, only its version matters: they may be what it lacks.
        if !wanted.is_unwell(&standing) || wanted.precedes_nodes() {
            return Ok(());
        }
        step.waiting_for(&format!("{target}. {}", standing.issues()));
        pause.wait().await;
    }
}

async fn create(job: &Job, wanted: &Wanted) -> Result<()> {
    let values = wanted.configured("")?;
    let mut body = without_empty(json!({
        "addonName": wanted.name,
        "addonVersion": wanted.version,
        "configurationValues": values,
        "tags": {MARK: job.record.id},
        "clientRequestToken": new_token(),
    }));
    if wanted.name == EBS {
        let role = job.yard.ledger.made("").remove(roles::STORAGE);
        let role = role.ok_or_else(|| Error::internal("The driver's role has not been made."))?;
        dissociate(job, &role.id).await?;
        body["podIdentityAssociations"] = json!([{"serviceAccount": EBS_ACCOUNT, "roleArn": role.id}]);
    }
    job.client.post(&format!("install {}", wanted.name), &path(job.name(), &["addons"]), &body).await.map(drop)
}

/// A failed driver that was deleted with `preserve` leaves its association, which a new one cannot take over.
async fn dissociate(job: &Job, role: &str) -> Result<()> {
    let (client, doing) = (&job.client, "remove the EBS driver's old Pod Identity association");
    let all = path(job.name(), &["pod-identity-associations"]);
    let query = [("namespace", "kube-system"), ("serviceAccount", EBS_ACCOUNT)];
    for listed in client.list::<Value>(doing, &all, &query, "associations").await? {
        let Some(id) = listed["associationId"].as_str() else { continue };
        let address = format!("{all}/{id}");
        let described = gone_is_none(client.get(doing, &address, &[]).await)?;
        if described.is_some_and(|answer| answer["association"]["roleArn"] == role) {
            client.delete(doing, &address, &[]).await?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn update(needs_prefixes: bool, version: &str, values: &str) -> Result<Option<Value>> {
        let wanted = Wanted { name: NETWORK, version: "v1.20.10-eksbuild.1".into(), needs_prefixes, live: None };
        let (addon_version, configuration_values) = (version.into(), values.into());
        wanted.update_of(&live::Addon { addon_version, configuration_values, ..Default::default() })
    }

    #[test]
    fn an_add_on_only_goes_forward_and_keeps_its_values() {
        let body = update(false, "v1.20.9-eksbuild.3", "a: 1").unwrap().unwrap();
        assert_eq!(body["addonVersion"], "v1.20.10-eksbuild.1");
        assert_eq!(body["configurationValues"], "a: 1");
        assert_eq!(update(false, "v1.20.10-eksbuild.2", "").unwrap(), None);
    }

    #[test]
    fn prefix_delegation_joins_the_users_values() {
        let body = update(true, "v1.21.0-eksbuild.1", r#"{"env": {"A": "1"}}"#).unwrap().unwrap();
        let values: Value = serde_json::from_str(body["configurationValues"].as_str().unwrap()).unwrap();
        assert_eq!(values, json!({"env": {"A": "1", PREFIXES: "true"}}));
        assert_eq!(body["addonVersion"], "v1.21.0-eksbuild.1");
        assert!(update(true, "v1.21.0-eksbuild.1", "env: {A: '1'}").is_err());
    }
}
