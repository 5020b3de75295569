//! All that an add-on needs, fetched and checked before anything changes.

use std::path::PathBuf;

use futures::{StreamExt, TryStreamExt, future::try_join_all, stream};
use serde_json::Value;
use slipway_cluster::{Api, ObjectName};
use slipway_model::{Error, ErrorCode, Result};

use crate::{
    Recipe, Record, Workshop,
    charts::is_same_version,
    documents::read_objects,
    images::keep_from_pulling,
    placing::HOLDING_DATA,
    recipe::Source,
    record::{MARK, MAX_PACKED_BYTES, pack},
    release,
    standing::REQUESTS_AT_ONCE,
};

pub struct Parcel {
    pub recipe: Recipe,
    pub version: Option<String>,
    pub(crate) objects: Vec<Value>,
    pub(crate) chart: Option<PathBuf>,
    /// What the chart makes of the values.
    rendered: Vec<Value>,
    /// Those of its `crds` folders. Slipway applies them, since Helm would overwrite others' and never upgrade its own.
    pub(crate) definitions: Vec<Value>,
}

impl Recipe {
    /// Its manifests, patched, and its own objects, in the order in which they are applied.
    pub async fn all_objects(&self, workshop: &Workshop) -> Result<Vec<Value>> {
        let read = self.manifests.iter().map(|source| async move {
            match source {
                Source::Read { file, bytes } => read_objects(bytes, file),
                Source::Remote { url, sha256 } => read_objects(&workshop.downloads.verified(url, sha256).await?.1, url),
            }
        });
        let mut objects = try_join_all(read.collect::<Vec<_>>()).await?.concat();
        if objects.is_empty() && !self.manifests.is_empty() {
            return Err(Error::bad_input("Its manifest holds no object.").remedy("Check that it is the right file."));
        }
        self.patches.iter().try_for_each(|patch| patch.apply(&mut objects))?;
        objects.extend(self.objects.iter().cloned());
        objects.sort_by_key(|object| match object["kind"].as_str().unwrap_or_default() {
            "Namespace" => 0,
            "CustomResourceDefinition" => 1,
            "Pod" | "Deployment" | "StatefulSet" | "DaemonSet" | "Job" | "CronJob" => 3,
            // They would stand in the way of the others until their pods run.
            "APIService" | "ValidatingWebhookConfiguration" | "MutatingWebhookConfiguration" => 4,
            _ => 2,
        });
        Ok(objects)
    }
}

impl Parcel {
    /// `apis` are those that the cluster will serve by then.
    pub async fn gather(
        workshop: &Workshop,
        recipe: Recipe,
        record: Option<&Record>,
        kubernetes: &str,
        apis: &[String],
    ) -> Result<Self> {
        let version = recipe.version.clone();
        let mut parcel = Self { version, recipe, objects: vec![], chart: None, rendered: vec![], definitions: vec![] };
        match parcel.fill(workshop, record, kubernetes, apis).await {
            Ok(()) => Ok(parcel),
            Err(error) => Err(parcel.recipe.blame(error)),
        }
    }

    async fn fill(
        &mut self,
        workshop: &Workshop,
        record: Option<&Record>,
        kubernetes: &str,
        apis: &[String],
    ) -> Result<()> {
        let is_offline = workshop.downloads.bundle.is_some();
        if is_offline {
            self.recipe.afterwards.iter_mut().for_each(keep_from_pulling);
        }
        let recipe = &self.recipe;
        if record.is_some_and(|record| (&record.namespace, record.is_chart) != (&recipe.namespace, recipe.is_chart())) {
            let cause = "An add-on cannot move to another namespace, or between a chart and a manifest.";
            return Err(Error::new(ErrorCode::Unsupported, cause).remedy("Remove it, apply, and then add it again."));
        }
        self.objects = recipe.all_objects(workshop).await?;
        if is_offline {
            self.objects.iter_mut().for_each(keep_from_pulling);
        }
        if recipe.chart.is_none() && self.objects.is_empty() && recipe.afterwards.is_empty() {
            return Err(Error::bad_input("It has nothing to install.").remedy("Check its manifest and its options."));
        }
        if pack(&(&self.objects, &recipe.afterwards))?.len() > MAX_PACKED_BYTES {
            let cause = format!("Its objects take over {} KiB when they are compressed.", MAX_PACKED_BYTES >> 10);
            return Err(Error::bad_input(cause).remedy("Split it into several add-ons."));
        }
        let Some(source) = &recipe.chart else { return Ok(()) };
        // What the profile leaves open is chosen once.
        let before = record.and_then(|record| record.settled.as_ref());
        let before = before.filter(|before| before.source == Some(source.essence()));
        let version = recipe.version.as_deref().or(before.and_then(|before| before.version.as_deref()));
        let chart = source.fetch(workshop, recipe.version.as_deref(), version).await?;
        let helm = workshop.helm().await?;
        let rendering = helm.render(recipe, &chart, kubernetes, apis);
        let (found, in_folders, all) =
            tokio::try_join!(helm.version_of(&chart), helm.definitions_in(&chart), rendering)?;
        if let Some(version) = version.filter(|version| !is_same_version(version, &found)) {
            let cause = format!("The chart's version is {found}, not {version}.");
            return Err(Error::bad_input(cause).remedy("Give its exact `version`, or leave the key out."));
        }
        let is_among = |object: &Value, others: &[Value]| {
            others.iter().any(|other| ObjectName::of(other, "") == ObjectName::of(object, ""))
        };
        (self.definitions, self.rendered) = all.into_iter().partition(|object| is_among(object, &in_folders));
        self.definitions.retain(|definition| !is_among(definition, &self.objects));
        (self.version, self.chart) = (Some(found), Some(chart));
        Ok(())
    }

    /// The chart's objects that hold users' data, and that Helm deletes once the chart no longer makes them.
    pub(crate) fn holders(&self) -> Vec<ObjectName> {
        let is_kept = |object: &Value| object["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep";
        let names = self.rendered.iter().filter(|object| !is_kept(object)).map(|object| self.name_of(object));
        names.filter(|name| HOLDING_DATA.contains(&&*name.kind)).collect()
    }

    /// Those of the installed chart's that this change deletes.
    pub fn losses<'a>(&self, record: &'a Record) -> Vec<&'a ObjectName> {
        let before = record.settled.iter().flat_map(|settled| &settled.holders);
        before.filter(|name| self.rendered.iter().all(|object| self.name_of(object) != **name)).collect()
    }

    fn name_of(&self, object: &Value) -> ObjectName {
        ObjectName::of(object, &self.recipe.namespace)
    }

    /// Fails if it would overwrite what is not Slipway's, or if the API server finds an object malformed.
    /// What belongs to the add-ons that are `leaving` will be out of the way.
    pub async fn check(&self, api: &Api, record: Option<&Record>, leaving: &[String]) -> Result<()> {
        let Recipe { name, namespace, .. } = &self.recipe;
        let check = async {
            if record.is_none() && self.chart.is_some() && !release::history(api, namespace, name).await?.is_empty() {
                let cause = format!("A Helm release {name} is in {namespace}, and Slipway did not install it.");
                return Err(
                    Error::new(ErrorCode::Conflict, cause).remedy("Uninstall it first, or leave the add-on out.")
                );
            }
            let own = self.objects.iter().chain(&self.recipe.afterwards).map(|object| (object, false));
            let all = own.chain(self.rendered.iter().map(|object| (object, true)));
            let checks: Vec<_> = all.map(|(object, is_helms)| self.fault(api, object, is_helms, leaving)).collect();
            let faults: Vec<_> = stream::iter(checks).buffered(REQUESTS_AT_ONCE).try_collect().await?;
            Error::all(faults.into_iter().flatten().take(MOST_FAULTS))
        };
        check.await.map_err(|error| self.recipe.blame(error))
    }

    async fn fault(&self, api: &Api, object: &Value, is_helms: bool, leaving: &[String]) -> Result<Option<Error>> {
        let name = self.name_of(object);
        if let Some(metadata) = api.object_metadata(&name).await?.filter(|_| name.kind != "Namespace") {
            let notes = &metadata["annotations"];
            let (mark, release) = (notes[MARK].as_str(), notes["meta.helm.sh/release-name"].as_str());
            // Someone's release may have the add-on's name.
            let is_of_own_release = self.chart.is_some()
                && release == Some(&self.recipe.name)
                && notes["meta.helm.sh/release-namespace"] == self.recipe.namespace;
            let is_leaving = mark.or(release).is_some_and(|owner| leaving.iter().any(|each| each == owner));
            let is_free = mark == Some(&self.recipe.name) || is_of_own_release || is_leaving;
            // Definitions outlive the add-on that brought them, and some are shared.
            let is_shared = name.kind == "CustomResourceDefinition" && notes[MARK].is_string();
            if !is_free && !is_shared {
                let whose = match (mark, release) {
                    (Some(addon), _) => format!("belongs to the add-on {addon}"),
                    (None, Some(release)) => format!("belongs to the Helm release {release}"),
                    (None, None) => "Slipway did not make it".into(),
                };
                let taken = Error::new(ErrorCode::Conflict, format!("It exists already, and {whose}."));
                return Ok(Some(taken.about(&name).remedy("Remove what is there first, or leave the add-on out.")));
            }
        }
        // Other refusals may come of what is not there yet, or of what a chart looks up only when it is installed.
        let is_malformed = |error: &Error| {
            let says = |words: &str| error.cause.contains(words);
            says("failed to create typed patch object") || (says(" is invalid: ") && !is_about_a_fixed_field(error))
        };
        let tried = match is_helms {
            true => api.try_object_as("helm", object, &self.recipe.namespace).await,
            false => api.try_object(object, &self.recipe.namespace).await,
        };
        Ok(tried
            .err()
            .filter(is_malformed)
            .map(|error| Error { code: ErrorCode::BadInput, ..error }.remedy("Mend the add-on's options or values.")))
    }
}

const MOST_FAULTS: usize = 5;

pub(crate) fn is_about_a_fixed_field(error: &Error) -> bool {
    ["immutable", "are forbidden", "cannot change", "can not be less"].iter().any(|words| error.cause.contains(words))
}
