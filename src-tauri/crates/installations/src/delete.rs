//! Deletes an installation. Its namespace goes too, unless somebody has put something of their own there.

use serde_json::Value;
use slipway_backends::graph::when;
use slipway_cluster::{ObjectName, rollout::condition};
use slipway_engine::StepContext;
use slipway_model::{Action, Error, ErrorCode, Leftover, Result};
use tokio::time::sleep;

use crate::{
    Draft, InstallationBackupState, InstallationDatabase, InstallationFileStore, InstallationSettings,
    converge::remove_all, render::CERTIFICATE, site::*,
};

const CLAIM: Kind = ("v1", "PersistentVolumeClaim");
/// With [`KINDS`], what is looked through for things that are not the installation's.
const OTHER_KINDS: [Kind; 7] =
    [JOB, SECRET, CLAIM, POD, ("apps/v1", "StatefulSet"), ("apps/v1", "DaemonSet"), ("batch/v1", "CronJob")];
/// Owners that are not looked for, as they come of what is: the stores' and cert-manager's.
const DERIVED_OWNERS: [&str; 5] = ["ReplicaSet", "MysqlCluster", "MinIOInstance", "Certificate", "Challenge"];

#[derive(Default)]
struct Inventory {
    own: Vec<Value>,
    strangers: Vec<Value>,
}

impl Site {
    /// What has a known owner is in neither list: it goes or stays with that. An owner of another kind, such as a
    /// database operator's, shows only through what it owns.
    async fn inventory(&self) -> Result<Inventory> {
        let (mut found, kinds) = (Inventory::default(), [&KINDS[..], &OTHER_KINDS].concat());
        let is_known = |owner: &str| DERIVED_OWNERS.contains(&owner) || kinds.iter().any(|(_, kind)| *kind == owner);
        for object in self.list(&kinds, "").await? {
            let (metadata, kind, name) = (&object["metadata"], text(&object["kind"]), name_of(&object));
            let has_owner = items(&metadata["ownerReferences"]).any(|owner| is_known(text(&owner["kind"])));
            let is_for_installation = match kind {
                // The stores' operators leave their claims without an owner.
                "PersistentVolumeClaim" => {
                    name == self.names.namespace
                        || name.contains(&format!("{}-minio", self.names.namespace))
                        || metadata["labels"]["app.kubernetes.io/managed-by"] == "mysql.presslabs.org"
                }
                "Secret" => name == CERTIFICATE && metadata["annotations"]["cert-manager.io/issuer-name"].is_string(),
                _ => false,
            };
            // Kubernetes and service meshes put their authority's certificate into every namespace.
            let is_everywhere = kind == "ConfigMap" && (name.ends_with("ca.crt") || name.ends_with("root-cert"));
            if is_for_installation || (metadata["labels"][MARK] == self.names.name && !has_owner) {
                found.own.push(object);
            } else if !has_owner && !is_everywhere && !is_going(&object) {
                found.strangers.push(object);
            }
        }
        Ok(found)
    }

    /// What is not there counts as deleted.
    pub(crate) async fn plan_delete(&self) -> Result<Draft> {
        let mut draft = self.draft();
        let Some(namespace) = self.namespace().await? else {
            draft.warnings.push(self.absent());
            return Ok(draft);
        };
        let Inventory { own, mut strangers } = self.inventory().await?;
        strangers.retain(|_| !is_going(&namespace));
        let mut losses = vec!["Remove the server with its settings, its secrets and its list of backups".to_owned()];
        let claims = own.iter().filter(|each| each["kind"] == CLAIM.1);
        losses.extend(claims.map(|claim| format!("Remove the volume claim {}, and the data on it", name_of(claim))));
        let settings = Record::of(&namespace).ok().map(|record| record.settings);
        let (lost, kept) = settings.as_ref().map(fate_of_data).unwrap_or_default();
        losses.extend(lost);
        let names: Vec<ObjectName> = own.iter().map(|each| ObjectName::of(each, "")).collect();
        let effects = losses.into_iter().map(|loss| (Action::Remove, loss)).collect();
        draft.then(self.step("remove", "Remove the installation", names, remove_all), effects);
        let (name, is_shared) = (&self.names.namespace, !strangers.is_empty());
        let step = self.step("namespace", "Remove the namespace", (), remove_namespace);
        draft.then(step, when(!is_shared, Action::Remove, format!("Remove the namespace {name}")));
        let step = self.step("release", "Give up the namespace", (), release);
        draft
            .then(step, when(is_shared, Action::Change, format!("Leave the namespace {name}, without Slipway's mark")));

        let backups = self.backups().await?.into_iter().filter(|each| each.state == InstallationBackupState::Succeeded);
        let dumps =
            backups.map(|each| (each.bucket.address_of(&each.key), "A backup. Another installation can restore it."));
        let others =
            strangers.iter().map(|each| (title_of(each), "Slipway did not make it, so it and the namespace stay."));
        let left = kept.into_iter().chain(dumps).chain(others);
        draft.left = left.map(|(subject, what)| Leftover { subject, what: what.into() }).collect();
        Ok(draft)
    }
}

/// What is lost, and what stays where.
fn fate_of_data(settings: &InstallationSettings) -> (Vec<String>, Vec<(String, &'static str)>) {
    let (mut lost, mut kept) = (Vec::new(), Vec::new());
    match settings.database {
        InstallationDatabase::Postgres => {
            kept.push(("The PostgreSQL database".to_owned(), "All accounts and messages."))
        }
        InstallationDatabase::MysqlOperator { .. } => lost.push("All accounts and messages are lost".to_owned()),
    }
    match &settings.file_store {
        InstallationFileStore::S3 { bucket } => kept.push((bucket.address_of(&bucket.prefix), "The uploaded files.")),
        _ => lost.push("All uploaded files are lost; no backup has them".to_owned()),
    }
    (lost, kept)
}

async fn remove_namespace(site: Site, (): (), step: StepContext) -> Result<()> {
    while let Some(namespace) = site.namespace().await? {
        if !is_going(&namespace) {
            if let Some(stranger) = site.inventory().await?.strangers.first() {
                let cause =
                    format!("The {} has been put into the namespace since the plan was made.", title_of(stranger));
                return Err(Error::new(ErrorCode::PlanChanged, cause).remedy("Delete the installation again."));
            }
            site.api.delete_object(&ObjectName::of(&namespace, "")).await?;
        }
        let remaining = condition(&namespace, "NamespaceContentRemaining").filter(|each| each["status"] == "True");
        step.waiting_for(
            &remaining
                .map_or("the namespace to go".into(), |why| format!("the namespace to go: {}", text(&why["message"]))),
        );
        sleep(LOOK_AGAIN).await;
    }
    Ok(())
}

async fn release(site: Site, (): (), _: StepContext) -> Result<()> {
    site.put(&site.names.namespace_with(None)).await.map(drop)
}
