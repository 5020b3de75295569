//! Creating, updating, hibernating, waking and refreshing secrets are one plan: make the cluster match a record.

use std::time::Duration;

use serde_json::Value;
use slipway_backends::graph::{Effects, when};
use slipway_cluster::ObjectName;
use slipway_engine::StepContext;
use slipway_model::*;
use tokio::time::sleep;

use crate::{
    Draft, InstallationDatabase, InstallationFileStore, InstallationSecrets,
    compare::{self, is_current, namesake, stamped},
    intent,
    site::*,
    sizes::Size,
    status::Progress,
    surroundings::{self, NOTICE},
    validate,
};

/// An update's migration of a large database is within it.
const SETTLE_DEADLINE: Duration = Duration::from_secs(30 * 60);
/// The operator's Job that starts a new version once, before the servers get it.
const MIGRATION: &str = "mattermost-update-check";
const HOPELESS_MIGRATIONS: u64 = 3;

impl Site {
    /// `before` is the record as the cluster has it, if it does.
    pub(crate) async fn converge(
        &self,
        before: Option<Record>,
        mut after: Record,
        given: &InstallationSecrets,
    ) -> Result<Draft> {
        let mut problems = validate::problems(&self.names.name, &after.settings);
        problems
            .extend(before.iter().flat_map(|before| validate::forbidden_changes(&before.settings, &after.settings)));
        let mut live = self.list(&KINDS, STANDING).await?;
        live.extend(self.list(&[SECRET], STANDING).await?);
        let secrets = intent::secrets(&self.names, &mut after, given, &live);
        Error::all(problems.into_iter().chain(secrets.as_ref().err().cloned()))?;
        let mut wanted = secrets?;
        if let Some(before) = before.as_ref().filter(|_| intent::outdates_pods(&wanted, &live)) {
            after.restarts = before.restarts + 1;
        }
        self.check_cluster(before.as_ref(), &after).await?;
        let objects = surroundings::objects(&self.names, &after, self.api.serves(MONITOR.0, MONITOR.1).await?)?;
        self.try_resource(&objects[0], before.is_some()).await?;
        let is_stable = namesake(&objects[0], &live).is_some_and(|resource| Progress::of(resource).stable);
        wanted.extend(objects);

        let outdated = wanted.iter().filter(|each| !namesake(each, &live).is_some_and(|old| is_current(each, old)));
        let outdated: Vec<&Value> = outdated.collect();
        let unwanted: Vec<&Value> = live.iter().filter(|each| namesake(each, &wanted).is_none()).collect();
        let is_edited = before.as_ref() != Some(&after);
        let changes_server = outdated.iter().any(|each| part_of(each) == "server");
        let is_notice_down = after.hibernating && self.api.hindrance(&self.notice(), None).await?.is_some();
        let old_pods = match changes_server {
            true => self.list(&[POD], "").await?.iter().map(|pod| name_of(pod).to_owned()).collect(),
            false => Vec::new(),
        };

        let put = |draft: &mut Draft, kind: &str, title: &str, parts: &[&str]| {
            let chosen: Vec<&Value> = outdated.iter().copied().filter(|each| parts.contains(&part_of(each))).collect();
            let effects = chosen.iter().flat_map(|each| putting(each, namesake(each, &live), is_edited)).collect();
            draft.then(self.step(kind, title, chosen.into_iter().map(stamped).collect::<Vec<_>>(), put_all), effects);
        };
        let remove = |draft: &mut Draft, kind: &str, title: &str, parts: &[&str]| {
            let chosen: Vec<&Value> = unwanted.iter().copied().filter(|each| parts.contains(&part_of(each))).collect();
            let effects = chosen.iter().map(|each| (Action::Remove, format!("Remove {}", described(each)))).collect();
            let names: Vec<_> = chosen.into_iter().map(|each| ObjectName::of(each, "")).collect();
            draft.then(self.step(kind, title, names, remove_all), effects);
        };
        let mut draft = self.draft();
        let records = (before.clone(), after.clone());
        draft.then(
            self.step("record", "Record the settings", records, write_record),
            self.recording(before.as_ref(), &after),
        );
        put(&mut draft, "secrets", "Store the secrets", &["secret"]);
        put(&mut draft, "policies", "Apply the policies", &["policy", "slo"]);
        // A controller may refuse a second Ingress for the domain, so the notice's and the operator's take turns.
        remove(&mut draft, "reopen", "Take down the notice", &["notice"]);
        remove(&mut draft, "loosen", "Remove unused policies", &["policy", "slo"]);
        put(&mut draft, "resource", "Apply the Mattermost resource", &["server"]);
        let (title, summary) = match after.hibernating {
            true => ("Wait for the pods to stop", "The operator has stopped the pods"),
            false => ("Wait until it is stable", "The operator reports it stable"),
        };
        let settling =
            self.step("settle", title, old_pods, settle).deadline(SETTLE_DEADLINE).expect(Duration::from_secs(60));
        draft.then(settling, when(changes_server || !is_stable, Action::Wait, summary));
        put(&mut draft, "notice", "Put up the notice", &["notice"]);
        let waiting = self.step("notice-up", "Wait for the notice", (), await_notice);
        draft.then(waiting, when(is_notice_down, Action::Wait, format!("{} answers 410", after.settings.domain)));
        // Last, because the old pods mount the old licence.
        remove(&mut draft, "tidy", "Remove unused secrets", &["secret"]);

        draft.choose("Mattermost", format!("{}, {}", after.settings.version, after.settings.size));
        draft.choose("Address", format!("https://{}", after.settings.domain));
        draft.warnings = self.warnings(before.as_ref(), &after).await?;
        Ok(draft)
    }

    fn notice(&self) -> ObjectName {
        self.names.name_in(DEPLOYMENT, NOTICE)
    }

    fn recording(&self, before: Option<&Record>, after: &Record) -> Effects {
        let Some(before) = before else {
            return vec![(
                Action::Add,
                format!("Create the namespace {}, which keeps the settings", self.names.namespace),
            )];
        };
        let mut edits = compare::edits(&before.settings, &after.settings);
        let others = [
            (after.hibernating && !before.hibernating, "Hibernate: its users lose access, and its data stays"),
            (before.hibernating && !after.hibernating, "Wake it"),
            (before.licence != after.licence && after.licence.is_some(), "Use the new licence"),
            (before.restarts != after.restarts, "Have the pods start again, to read their secrets"),
        ];
        edits.extend(others.into_iter().filter(|(holds, _)| *holds).map(|(_, summary)| summary.to_owned()));
        edits.into_iter().map(|summary| (Action::Change, summary)).collect()
    }

    async fn check_cluster(&self, before: Option<&Record>, after: &Record) -> Result<()> {
        let settings = &after.settings;
        let has_mysql = matches!(settings.database, InstallationDatabase::MysqlOperator { .. });
        let has_minio = matches!(settings.file_store, InstallationFileStore::MinioOperator { .. });
        let needs = [
            (true, MATTERMOST, "mattermost-operator"),
            (settings.slo.is_some() && !after.hibernating, SERVICE_LEVEL, "sloth"),
            (settings.issuer.is_some(), ("cert-manager.io/v1", "ClusterIssuer"), "cert-manager"),
        ];
        // Their operators are retired, so the catalogue cannot bring them.
        let retired = [
            (has_mysql, ("mysql.presslabs.org/v1alpha1", "MysqlCluster"), "PostgreSQL"),
            (has_minio, ("miniocontroller.min.io/v1beta1", "MinIOInstance"), "an S3 bucket"),
        ];
        let mut problems = Vec::new();
        for (is_needed, kind, addon) in needs {
            if is_needed {
                problems.extend(require(&self.api, &self.cluster, kind, addon).await.err());
            }
        }
        for (is_needed, (api_version, kind), instead) in retired {
            if is_needed && !self.api.serves(api_version, kind).await? {
                let cause =
                    format!("The cluster has no {kind} resources, and the operator that brings them is retired.");
                let error = Error::new(ErrorCode::NotFound, cause).about(&self.cluster);
                problems.push(error.remedy(format!("Use {instead} instead.")));
            }
        }
        for namespace in list(&self.api, &[NAMESPACE], "", MARK).await? {
            let has_domain = Record::of(&namespace).is_ok_and(|other| other.settings.domain == settings.domain);
            if let Some(other) = Names::of(&namespace).filter(|other| has_domain && other.name != self.names.name) {
                let cause = format!("The installation `{}` has that domain.", other.name);
                problems.push(Error::bad_input(cause).about("domain").remedy("Choose another."));
            }
        }
        if before.is_some_and(|before| before.hibernating) && !after.hibernating {
            problems.extend(self.refuse_while_restoring().await.err());
        }
        Error::all(problems)
    }

    /// Has the cluster's own CRD check the resource. A namespace that does not exist yet takes no dry run.
    async fn try_resource(&self, resource: &Value, has_namespace: bool) -> Result<()> {
        let mut resource = resource.clone();
        if !has_namespace {
            resource["metadata"]["namespace"] = "default".into();
        }
        match self.api.try_object(&resource, "").await {
            Err(error) if has_namespace || error.code == ErrorCode::Api => Err(error),
            _ => Ok(()),
        }
    }

    async fn warnings(&self, before: Option<&Record>, after: &Record) -> Result<Vec<Error>> {
        let settings = &after.settings;
        if after.hibernating {
            return Ok(Vec::new());
        }
        let mut found = Vec::from_iter(
            before.and_then(|before| validate::downgrade_warning(&before.settings.version, &settings.version)),
        );
        let mut warn = |holds: bool, key: &str, cause: &str, remedy: &str| {
            found.extend(holds.then(|| Error::bad_input(cause).about(key).remedy(remedy)));
        };
        let class = ObjectName::new(INGRESS.0, "IngressClass", "", &settings.ingress_class);
        let cause = format!("The cluster has no ingress class `{}`, so nothing will serve the domain.", class.name);
        let is_absent = matches!(self.api.object(&class).await, Ok(None));
        warn(is_absent, "ingressClass", &cause, "Add the add-on `traefik`, or name your controller's class.");
        let is_clustered = Size::named(&settings.size)?.pods > 1;
        let cause = "Without a licence, several pods do not work as one server.";
        warn(is_clustered && !settings.licensed, "size", cause, "Give a licence, or choose a size with one pod.");
        let cause = "Without a licence, Mattermost gives no metrics to measure.";
        warn(settings.slo.is_some() && !settings.licensed, "slo", cause, "Give a licence.");
        let place = |store: &InstallationFileStore| match store {
            InstallationFileStore::S3 { bucket } => Some(bucket.address_of(&bucket.prefix) + &bucket.endpoint),
            _ => None,
        };
        let has_moved = before.is_some_and(|before| place(&before.settings.file_store) != place(&settings.file_store));
        warn(
            has_moved,
            "fileStore",
            "The files that were uploaded are not moved.",
            "Copy them to the new place first.",
        );
        Ok(found)
    }
}

fn described(object: &Value) -> String {
    let purpose = match part_of(object) {
        "notice" => ", for the notice of hibernation",
        "slo" => ", for the objective",
        _ => "",
    };
    format!("the {}{purpose}", title_of(object))
}

/// Where the settings are edited, those edits say what changes. Otherwise it is drift that is undone.
fn putting(wanted: &Value, old: Option<&Value>, is_edited: bool) -> Effects {
    let what = described(wanted);
    let Some(old) = old else { return vec![(Action::Add, format!("Create {what}"))] };
    if part_of(wanted) == "secret" {
        return vec![(Action::Change, format!("Replace {what}"))];
    }
    let fields: Vec<String> = compare::differences(wanted, old).into_iter().map(|field| field.what).collect();
    match is_edited || fields.is_empty() {
        true => vec![(Action::Change, format!("Update {what}"))],
        false => vec![(Action::Change, format!("Put back {} of {what}", fields.join(", ")))],
    }
}

async fn write_record(site: Site, (before, after): (Option<Record>, Record), _: StepContext) -> Result<()> {
    let now = site.record_if_any().await?;
    if now != before && now.as_ref() != Some(&after) {
        let cause = "Someone else has changed the installation since this plan was made.";
        return Err(Error::new(ErrorCode::PlanChanged, cause).remedy("Plan again."));
    }
    site.put(&site.names.namespace_with(Some(&after))).await.map(drop)
}

async fn put_all(site: Site, objects: Vec<Value>, step: StepContext) -> Result<()> {
    for object in &objects {
        site.put(object).await?;
        step.log(&format!("Applied the {}.", title_of(object)));
    }
    Ok(())
}

pub(crate) async fn remove_all(site: Site, names: Vec<ObjectName>, step: StepContext) -> Result<()> {
    for name in &names {
        site.api.delete_object(name).await?;
        step.log(&format!("Removed the {name}."));
    }
    Ok(())
}

/// The failure of one of the `old_pods` may be just what this change mends.
async fn settle(site: Site, old_pods: Vec<String>, step: StepContext) -> Result<()> {
    site.hide_secrets(&step).await?;
    loop {
        let resource = site.get(MATTERMOST, &site.names.namespace).await?.unwrap_or_default();
        let Progress { reason: Some(reason), is_observed, .. } = Progress::of(&resource) else { return Ok(()) };
        let is_new = |why: &str| !old_pods.iter().any(|pod| why.starts_with(&format!("pod {pod}:")));
        // Its pods are replaced, not restarted, and the operator takes a failed Job for one that still runs.
        let migration = site.get(JOB, MIGRATION).await?.unwrap_or_default();
        let is_migration_failing = migration["status"]["failed"].as_u64() >= Some(HOPELESS_MIGRATIONS);
        match site.pod_hindrance().await?.filter(|_| is_observed && resource["spec"]["replicas"] != 0) {
            Some(hindrance) if (hindrance.is_hopeless || is_migration_failing) && is_new(&hindrance.why) => {
                return Err(Error::new(ErrorCode::Command, format!("Mattermost does not start: {}", hindrance.why))
                    .remedy(format!("Correct its settings or secrets with {}.", site.command("update"))));
            }
            Some(hindrance) => step.waiting_for(&hindrance.why),
            None => step.waiting_for(&format!("it to settle: {reason}")),
        }
        sleep(LOOK_AGAIN).await;
    }
}

async fn await_notice(site: Site, (): (), step: StepContext) -> Result<()> {
    while let Some(hindrance) = site.api.hindrance(&site.notice(), None).await? {
        if hindrance.is_hopeless {
            let cause = format!("It hibernates, but its notice does not start: {}", hindrance.why);
            return Err(
                Error::new(ErrorCode::Command, cause).remedy("Update it with an nginx image that the nodes can pull.")
            );
        }
        step.waiting_for(&hindrance.why);
        sleep(LOOK_AGAIN).await;
    }
    Ok(())
}
