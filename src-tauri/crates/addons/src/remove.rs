//! Removes what an add-on's record and its objects' marks agree on.

use std::collections::HashSet;

use slipway_engine::StepContext;
use slipway_model::Result;

use crate::{Record, Workshop, placing::Placing, release::Release};

const SECONDS: u32 = 300;

/// The record goes last, so it is safe to repeat.
pub async fn remove(workshop: &Workshop, addon: &str, step: &StepContext) -> Result<()> {
    let api = &workshop.door.api().await?;
    let Some(record) = Record::read(api, addon).await? else { return Ok(()) };
    let record = Record { unfinished: true, ..record };
    record.write(api).await?;
    let (placing, none) =
        (Placing { api, step, addon, namespace: &record.namespace, seconds: SECONDS }, HashSet::new());
    // Their finalizers need the operator that the chart runs.
    placing.take_away(&record.late, &none).await?;
    if record.is_chart {
        Release::hold(workshop, api, step, (&record.namespace, addon), SECONDS).await?.uninstall().await?;
    }
    placing.take_away(&record.early, &none).await?;
    record.delete(api).await
}
