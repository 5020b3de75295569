//! Access entries. Only those with the cluster's mark are changed: the creator's and the nodes' are EKS's own.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde::Deserialize;
use serde_json::json;
use slipway_backends::graph::Graph;
use slipway_clouds::{MARK, aws::api::Partition, http::gone_is_none};
use slipway_engine::StepContext;
use slipway_model::{
    profile::{AccessEntry, AccessPolicy},
    *,
};

use super::Situation;
use crate::{
    api::{new_token, parse, path, take},
    survey::Job,
};

const ENTRIES: &str = "access-entries";
const POLICIES: &str = "access-policies";
const NOT_OURS: &str = "It has an access entry that Slipway did not make, which is left as it is.";

#[derive(Clone, Default, PartialEq)]
struct Rights {
    groups: BTreeSet<String>,
    /// Each policy's ARN, with the namespaces in which it holds. With none, it holds in the whole cluster.
    policies: BTreeMap<String, BTreeSet<String>>,
}

/// By principal. An entry without the mark has `None`.
type Entries = BTreeMap<String, Option<Rights>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Described {
    kubernetes_groups: BTreeSet<String>,
    tags: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Associated {
    policy_arn: String,
    access_scope: Scope,
}

#[derive(Deserialize)]
struct Scope {
    #[serde(default)]
    namespaces: BTreeSet<String>,
}

fn listed(job: &Job) -> Vec<AccessEntry> {
    job.record.profile.eks.as_ref().and_then(|eks| eks.access.clone()).unwrap_or_default()
}

fn policy_name(policy: AccessPolicy) -> &'static str {
    match policy {
        AccessPolicy::ClusterAdmin => "AmazonEKSClusterAdminPolicy",
        AccessPolicy::Admin => "AmazonEKSAdminPolicy",
        AccessPolicy::Edit => "AmazonEKSEditPolicy",
        AccessPolicy::View => "AmazonEKSViewPolicy",
    }
}

fn rights(job: &Job, entry: &AccessEntry) -> Result<Rights> {
    let partition = Partition::of(&job.client.region)?.id;
    let namespaces: BTreeSet<String> = entry.namespaces.iter().flatten().cloned().collect();
    let arn = entry.policy.map(|each| format!("arn:{partition}:eks::aws:cluster-access-policy/{}", policy_name(each)));
    Ok(Rights {
        groups: entry.groups.iter().flatten().cloned().collect(),
        policies: arn.map(|arn| (arn, namespaces)).into_iter().collect(),
    })
}

fn in_words(entry: &AccessEntry) -> String {
    let place = entry.namespaces.as_ref().map_or("the whole cluster".into(), |names| names.join(", "));
    let policy = entry.policy.map(|policy| format!("{} in {place}", policy_name(policy)));
    let groups = entry.groups.iter().flatten().map(|group| format!("the group {group}"));
    policy.into_iter().chain(groups).collect::<Vec<_>>().join(" and ")
}

async fn read(job: &Job) -> Result<Entries> {
    let (client, doing, mut entries) = (&job.client, "read the access entries", Entries::new());
    for principal in client.list::<String>(doing, &path(job.name(), &[ENTRIES]), &[], "accessEntries").await? {
        let address = path(job.name(), &[ENTRIES, principal.as_str()]);
        let Some(answer) = gone_is_none(client.get(doing, &address, &[]).await)? else { continue };
        let Described { kubernetes_groups: groups, tags } = parse::<Described>(take(answer, "accessEntry"))?;
        if tags.get(MARK) != Some(&job.record.id) {
            entries.insert(principal, None);
            continue;
        }
        let address = format!("{address}/{POLICIES}");
        let associated = client.list::<Associated>(doing, &address, &[], "associatedAccessPolicies").await?;
        let policies = associated.into_iter().map(|each| (each.policy_arn, each.access_scope.namespaces)).collect();
        entries.insert(principal, Some(Rights { groups, policies }));
    }
    Ok(entries)
}

fn unwanted(entries: &Entries, wanted: &[AccessEntry]) -> Vec<String> {
    let marked = entries.iter().filter(|(_, rights)| rights.is_some()).map(|(principal, _)| principal.clone());
    marked.filter(|principal| wanted.iter().all(|entry| entry.principal != *principal)).collect()
}

/// Returns warnings.
pub(super) async fn add_step(graph: &mut Graph, now: &Situation, after: Vec<String>) -> Result<Vec<Error>> {
    let (job, wanted) = (&now.job, listed(&now.job));
    let entries = if job.had_cluster() { read(job).await? } else { Entries::new() };
    let (mut effects, mut warnings) = (Vec::new(), Vec::new());
    for entry in &wanted {
        let summary = format!("Give {} {}", entry.principal, in_words(entry));
        match entries.get(&entry.principal) {
            None => effects.push((Action::Add, summary)),
            Some(Some(has)) if *has == rights(job, entry)? => {}
            Some(Some(_)) => effects.push((Action::Change, format!("{summary}, and nothing else"))),
            Some(None) => warnings.push(
                Error::new(ErrorCode::Conflict, NOT_OURS)
                    .about(&entry.principal)
                    .remedy("Take it out of `eks.access`. Unless it is the account's own, you can delete it in EKS."),
            ),
        }
    }
    for principal in unwanted(&entries, &wanted) {
        effects.push((Action::Remove, format!("Remove the access entry of {principal}")));
    }
    graph.add(job.lane(), job.step(job.lane(), "eks-entries", "Set the access entries", converge), after, effects);
    Ok(warnings)
}

async fn converge(job: Arc<Job>, step: StepContext) -> Result<()> {
    let (entries, wanted) = (read(&job).await?, listed(&job));
    for entry in &wanted {
        let (principal, rights) = (entry.principal.as_str(), rights(&job, entry)?);
        let has = match entries.get(principal) {
            Some(Some(has)) => has.clone(),
            Some(None) => {
                step.log(&format!("{principal}: {NOT_OURS}"));
                continue;
            }
            None => create(&job, principal, &rights.groups).await.map_err(|error| error.about(principal))?,
        };
        grant(&job, principal, &has, &rights).await.map_err(|error| error.about(principal))?;
    }
    for principal in unwanted(&entries, &wanted) {
        job.client.delete("remove an access entry", &path(job.name(), &[ENTRIES, principal.as_str()]), &[]).await?;
    }
    Ok(())
}

async fn create(job: &Job, principal: &str, groups: &BTreeSet<String>) -> Result<Rights> {
    let body = json!({
        "principalArn": principal,
        "kubernetesGroups": groups,
        "tags": {MARK: job.record.id},
        "clientRequestToken": new_token(),
    });
    job.client.post("make an access entry", &path(job.name(), &[ENTRIES]), &body).await?;
    Ok(Rights { groups: groups.clone(), ..Rights::default() })
}

/// What is new comes before the old goes, so that nobody is shut out between the two.
async fn grant(job: &Job, principal: &str, has: &Rights, wanted: &Rights) -> Result<()> {
    let (client, doing) = (&job.client, "change an access entry");
    for (arn, namespaces) in &wanted.policies {
        if has.policies.get(arn) != Some(namespaces) {
            let scope = match namespaces.is_empty() {
                true => json!({"type": "cluster"}),
                false => json!({"type": "namespace", "namespaces": namespaces}),
            };
            let body = json!({"policyArn": arn, "accessScope": scope});
            client.post(doing, &path(job.name(), &[ENTRIES, principal, POLICIES]), &body).await?;
        }
    }
    if has.groups != wanted.groups {
        let body = json!({"kubernetesGroups": wanted.groups, "clientRequestToken": new_token()});
        client.post(doing, &path(job.name(), &[ENTRIES, principal]), &body).await?;
    }
    for arn in has.policies.keys() {
        if !wanted.policies.contains_key(arn) {
            client.delete(doing, &path(job.name(), &[ENTRIES, principal, POLICIES, arn.as_str()]), &[]).await?;
        }
    }
    Ok(())
}
