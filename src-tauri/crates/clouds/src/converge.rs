//! Makes and removes parts on any cloud, so that a crash or a lost answer leaves neither a duplicate nor a stray.

use std::time::Duration;

use futures::future::try_join_all;
use slipway_model::{Error, ErrorCode, Millis, Result, Secret};
use tokio::time::{Instant, sleep};

use crate::{Cloud, Found, Kind, Ledger, Line, Machine, Order, Part, Progress, Site, State};

const LOOK_AGAIN: Duration = Duration::from_secs(1);

/// A site, as steps work on it.
#[derive(Clone, Copy)]
pub struct Works<'a> {
    pub cloud: &'a dyn Cloud,
    pub site: &'a Site,
    pub ledger: &'a Ledger,
    pub progress: Progress<'a>,
}

/// All in a region that carries this cluster's mark, or any cluster's, in the order of making.
pub async fn inventory(cloud: &dyn Cloud, region: &str, cluster: Option<&str>) -> Result<Vec<Found>> {
    let lists = try_join_all(cloud.kinds().iter().map(|kind| cloud.list(region, *kind, cluster))).await?;
    Ok(lists.into_iter().flatten().filter(|found| cluster.is_none_or(|id| found.cluster == id)).collect())
}

pub fn kind_of(cloud: &dyn Cloud, id: &str) -> Result<Kind> {
    let kind = cloud.kinds().iter().find(|kind| kind.id == id);
    kind.copied().ok_or_else(|| Error::internal(format!("The provider has no kind of resource named `{id}`.")))
}

/// How much longer the line's resource may exist without being listed.
pub fn unsettled(cloud: &dyn Cloud, line: &Line) -> Duration {
    cloud.manners().settles_in.saturating_sub(Duration::from_millis(now().abs_diff(line.asked_at)))
}

impl Works<'_> {
    /// `machine` comes with its first-boot script.
    pub async fn ensure(&self, part: &Part, machine: Option<(&Machine, &Secret)>, public_key: &str) -> Result<Found> {
        let owner = machine.map_or("", |(machine, _)| &machine.name);
        let earlier = self.ledger.line(owner, &part.key);
        let mut found = match &earlier {
            Some(line) => self.look_for(line).await?,
            None => None,
        };
        let mut line = earlier.unwrap_or_else(|| Line {
            machine: owner.into(),
            key: part.key.clone(),
            kind: part.kind.id.into(),
            name: part.name.clone(),
            token: new_token(),
            asked_at: now(),
            found: None,
            settings: None,
        });
        if let Some(useless) = found.take_if(|found| matches!(found.state, State::Failed | State::Leaving)) {
            self.remove(&useless).await?;
            line.found = Some(useless);
        }
        // The old token would only bring back the old answer.
        if found.is_none() && line.found.take().is_some() {
            (line.token, line.settings) = (new_token(), None);
        }

        let (mut made, token) = (self.ledger.made(""), line.token.clone());
        made.extend(self.ledger.made(owner));
        let (machine, first_boot) = machine.unzip();
        let Self { site, progress, .. } = *self;
        let order = Order { site, part, machine, made: &made, token: &token, public_key, first_boot, progress };
        let found = match found {
            Some(found) => found,
            None => self.create(&order, &mut line).await?,
        };
        line.found = Some(found.clone());
        self.ledger.write(&line)?;
        let found = self.cloud.complete(&order, found).await?;
        self.ledger.write(&Line { found: Some(found.clone()), settings: Some(part.settings.clone()), ..line })?;
        Ok(found)
    }

    async fn create(&self, order: &Order<'_>, line: &mut Line) -> Result<Found> {
        line.asked_at = now();
        self.ledger.write(line)?;
        let created = self.cloud.create(order).await;
        line.asked_at = now();
        if let Err(error) = &created {
            if !error.transient {
                line.token = new_token();
            }
            self.ledger.write(line)?;
        }
        created
    }

    /// `None` only once the provider has had time to list it.
    pub async fn look_for(&self, line: &Line) -> Result<Option<Found>> {
        let (kind, Site { region, cluster_id, .. }) = (kind_of(self.cloud, &line.kind)?, self.site);
        loop {
            let patience = unsettled(self.cloud, line);
            let mut listed = self.cloud.list(region, kind, Some(cluster_id)).await?;
            listed.retain(|found| found.cluster == *cluster_id && !found.by_cluster && line.is(found));
            let found = listed.into_iter().min_by_key(|found| line.found.as_ref().is_none_or(|own| own.id != found.id));
            if found.is_some() || patience.is_zero() {
                return Ok(found);
            }
            (self.progress)(&format!("the {} {} to be listed, if it was made", kind.noun, line.name));
            sleep(patience.min(LOOK_AGAIN)).await;
        }
    }

    /// Removes what the line stands for, if that exists and carries the mark, and then the line.
    pub async fn undo(&self, line: &Line) -> Result<()> {
        if let Some(found) = self.look_for(line).await? {
            self.remove(&found).await?;
        }
        self.ledger.strike(line)
    }

    pub async fn remove(&self, found: &Found) -> Result<()> {
        let deadline = Instant::now() + self.cloud.manners().lets_go_in;
        let mut pause = LOOK_AGAIN / 2;
        loop {
            match self.cloud.remove(&self.site.region, found, self.progress).await {
                Err(error) if error.code == ErrorCode::Conflict && Instant::now() < deadline => {
                    (self.progress)(&format!("{} to be out of use", found.name));
                    sleep(pause).await;
                    pause = (pause * 2).min(10 * LOOK_AGAIN);
                }
                removed => return removed.map_err(|error| error.about(&found.name)),
            }
        }
    }

    /// The last to be made comes first.
    pub fn in_order_of_removal(&self, mut lines: Vec<Line>) -> Vec<Line> {
        let place = |line: &Line| self.cloud.kinds().iter().position(|kind| kind.id == line.kind);
        lines.sort_by_key(|line| std::cmp::Reverse((place(line), line.asked_at)));
        lines
    }
}

fn new_token() -> String {
    uuid::Uuid::new_v4().to_string()
}

fn now() -> Millis {
    jiff::Timestamp::now().as_millisecond()
}
