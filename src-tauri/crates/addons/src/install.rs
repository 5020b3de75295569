//! Installs or changes one add-on, and takes a change back if it fails.

use std::collections::HashSet;

use serde_json::Value;
use slipway_cluster::ObjectName;
use slipway_engine::StepContext;
use slipway_model::{Error, Result};

use crate::{
    Parcel, Record, Standing, Workshop,
    placing::Placing,
    recipe::{Awaited, spellings},
    record::Settled,
    release::Release,
};

/// It is safe to repeat: the record says what may be there, and what last worked.
pub async fn install(workshop: &Workshop, parcel: &Parcel, step: &StepContext) -> Result<()> {
    let (recipe, api) = (&parcel.recipe, &workshop.door.api().await?);
    recipe.secrets.iter().flat_map(spellings).for_each(|secret| step.redact(&secret));
    let (addon, namespace, seconds) = (&*recipe.name, &*recipe.namespace, recipe.seconds);
    let release = match parcel.chart {
        Some(_) => Some(Release::hold(workshop, api, step, (namespace, addon), seconds).await?),
        None => None,
    };
    let found = Record::read(api, addon).await?;
    if Standing::of(api, &workshop.owner, recipe, found.as_ref()).await?.is_in_line() {
        step.log("It is as the profile says.");
        return Ok(());
    }
    parcel.check(api, found.as_ref(), &[]).await?;
    let work = Work { workshop, parcel, release, placing: Placing { api, step, addon, namespace, seconds } };
    let mut record = work.begin(found.unwrap_or_default()).await?;
    let error = match work.advance(&record).await {
        Ok((settled, uids)) => return work.settle(record, settled, &uids).await,
        Err(error) if error.transient => return Err(error),
        Err(error) => error,
    };
    // What was in place before is all that a repair of it could go back to.
    let Some(before) = record.settled.take().filter(|before| before.digest != recipe.digest) else {
        return Err(error.remedy("Mend the cause and resume, or take the add-on out of the profile."));
    };
    step.log(&format!("{}\nGoing back to what ran before.", error.cause));
    let cause = error.cause.trim_end_matches('.');
    let (outcome, remedy) = match work.retreat(record, before).await {
        Ok(()) => ("It was rolled back, and runs as before.".into(), "Mend its settings, and apply again."),
        Err(second) => (format!("Rolling it back failed too: {}", second.cause), "Apply settings that work."),
    };
    Err(Error { cause: format!("{cause}. {outcome}"), ..error.clone() }.remedy(remedy))
}

struct Work<'a> {
    workshop: &'a Workshop,
    parcel: &'a Parcel,
    release: Option<Release<'a>>,
    placing: Placing<'a>,
}

fn joined(mut known: Vec<ObjectName>, more: Vec<ObjectName>) -> Vec<ObjectName> {
    known.extend(more);
    let mut seen = HashSet::new();
    known.retain(|name| seen.insert(name.clone()));
    known
}

impl Work<'_> {
    async fn begin(&self, before: Record) -> Result<Record> {
        let (recipe, placing) = (&self.parcel.recipe, &self.placing);
        let mut generated = before.generated;
        generated.extend(recipe.generated.iter().map(|(key, secret)| (key.clone(), secret.expose().to_owned())));
        let record = Record {
            name: recipe.name.clone(),
            title: recipe.title.clone(),
            namespace: recipe.namespace.clone(),
            owner: self.workshop.owner.clone(),
            after: recipe.after.clone(),
            is_chart: recipe.is_chart(),
            unfinished: true,
            early: joined(before.early, placing.names(&self.parcel.objects)),
            late: joined(before.late, placing.names(&recipe.afterwards)),
            generated,
            settled: before.settled,
        };
        record.write(placing.api).await.map(|()| record)
    }

    /// Returns the uids of the objects that it applied, too.
    async fn advance(&self, record: &Record) -> Result<(Settled, HashSet<Value>)> {
        let (Parcel { recipe, version, objects, chart, .. }, placing) = (self.parcel, &self.placing);
        if chart.is_some() || placing.is_namespace_used(&[&record.early[..], &record.late].concat()).await? {
            placing.make_namespace().await?;
        }
        let (mut uids, mut awaited) = (placing.put(objects).await?, placing.awaited(objects));
        if let Some((release, chart)) = self.release.as_ref().zip(chart.as_ref()) {
            release.recover().await?;
            placing.put_definitions(&self.parcel.definitions).await?;
            if let Err(error) = release.upgrade(chart, &recipe.values).await {
                return Err(self.with_pod_trouble(error).await);
            }
            awaited.extend(placing.awaited(&release.objects().await?));
        }
        let late = placing.names(&recipe.afterwards);
        let (last, first): (Vec<Awaited>, _) =
            recipe.awaited.iter().cloned().partition(|each| {
                late.iter().any(|name| (&name.kind, &name.name) == (&each.name.kind, &each.name.name))
            });
        awaited.extend(first);
        placing.await_ready(&awaited).await?;
        uids.extend(placing.put(&recipe.afterwards).await?);
        let last = [last, placing.awaited(&recipe.afterwards)].concat();
        placing.await_ready(&last).await?;
        let settled = Settled {
            digest: recipe.digest.clone(),
            version: version.clone(),
            source: recipe.chart.as_ref().map(|chart| chart.essence()),
            revision: None,
            objects: objects.clone(),
            afterwards: recipe.afterwards.clone(),
            awaited: [awaited, last].concat(),
            holders: self.parcel.holders(),
        };
        Ok((settled, uids))
    }

    /// Of a hook that failed, Helm says only that it did.
    async fn with_pod_trouble(&self, error: Error) -> Error {
        match self.placing.api.pod_hindrance(self.placing.namespace, "").await {
            Ok(Some(hindrance)) if error.cause.contains("hook") || error.cause.contains("Job") => {
                Error { cause: format!("{}; {}", error.cause, hindrance.why), ..error }
            }
            _ => error,
        }
    }

    async fn retreat(&self, record: Record, before: Settled) -> Result<()> {
        let mut uids = self.placing.put(&before.objects).await?;
        if let Some((release, revision)) = self.release.as_ref().zip(before.revision) {
            release.roll_back(revision).await?;
        }
        uids.extend(self.placing.put(&before.afterwards).await?);
        let awaited = before.awaited.clone();
        self.settle(record, before, &uids).await?;
        self.placing.await_return(&awaited).await
    }

    /// Deletes what is no longer part of it, and records it as whole.
    async fn settle(&self, record: Record, mut settled: Settled, uids: &HashSet<Value>) -> Result<()> {
        let (early, late) = (self.placing.names(&settled.objects), self.placing.names(&settled.afterwards));
        let mut former = [&record.early[..], &record.late].concat();
        former.retain(|name| !early.contains(name) && !late.contains(name));
        self.placing.take_away(&former, uids).await?;
        if let Some(release) = &self.release {
            settled.revision = release.history().await?.last().map(|last| last.number);
        }
        Record { unfinished: false, early, late, settled: Some(settled), ..record }.write(self.placing.api).await
    }
}
