//! One site as planning and steps work on it: its cloud, its lines of the ledger, and what was seen there.

use std::{collections::HashMap, sync::Arc, time::Duration};

use slipway_clouds::{
    Class, Cloud, Found, Kind, Ledger, Line, Part, Progress,
    converge::{self, Works},
};
use slipway_engine::{Step, StepContext};
use slipway_model::*;

use super::{
    SingleSite,
    books::{Place, line_resource},
};
use crate::Context;

/// Above the time for which a provider's work is polled.
const DEADLINE: Duration = Duration::from_secs(30 * 60);

pub struct Yard {
    pub context: Context,
    pub place: Place,
    /// "account/region".
    pub lane: String,
    pub cloud: Arc<dyn Cloud>,
    pub ledger: Ledger,
    /// What carries the cluster's mark, but has no line.
    pub unrecorded: Vec<Found>,
    /// The lines whose resource was listed, by machine and key.
    listed: HashMap<(String, String), Found>,
    /// The lines whose addresses have changed.
    pub moved: Vec<Resource>,
    /// Slipway logs in to its machines, so the cluster has an SSH key.
    pub has_key: bool,
}

impl Yard {
    /// Changes nothing, here or there. A site that `is_new` is not in the ledger, and so has nothing.
    pub async fn observe(context: &Context, place: Place, lines: Vec<Line>, is_new: bool) -> Result<Arc<Self>> {
        let cloud = context.cloud(&context.account_by_id(&place.account)?).await?;
        Ok(Arc::new(Self { has_key: true, ..Self::look(context, cloud, place, lines, is_new).await? }))
    }

    /// The same through a backend's own `cloud`, which may wrap the account's to have other parts and kinds.
    pub async fn observe_on(context: &Context, cloud: Arc<dyn Cloud>, site: SingleSite) -> Result<Arc<Self>> {
        Self::look(context, cloud, site.place, site.lines, site.is_new).await.map(Arc::new)
    }

    async fn look(
        context: &Context,
        cloud: Arc<dyn Cloud>,
        place: Place,
        mut lines: Vec<Line>,
        is_new: bool,
    ) -> Result<Self> {
        let account = context.account_by_id(&place.account)?;
        let (lane, key) = (format!("{}/{}", account.name, place.site.region), place.key());
        let cluster_id = place.site.cluster_id.clone();
        let found = match is_new {
            true => Vec::new(),
            false => converge::inventory(&*cloud, &place.site.region, Some(&cluster_id))
                .await
                .map_err(|error| error.about(&lane))?,
        };
        if found.is_empty() && lines.iter().any(|line| line.found.is_some()) {
            context.confirm_owner(&account).await.map_err(|error| error.about(&lane))?;
        }
        let (listed, unrecorded) = pair(&lines, found);
        let mut moved = Vec::new();
        for line in &mut lines {
            let now = listed.get(&(line.machine.clone(), line.key.clone()));
            if let Some((own, now)) = line
                .found
                .as_mut()
                .zip(now)
                .filter(|(own, now)| now.public.is_some() && own.public.is_some() && own.public != now.public)
            {
                own.public.clone_from(&now.public);
                moved.push(line_resource(&key, line));
            }
        }
        let store = context.store.clone();
        let ledger = Ledger::new(
            lines,
            Box::new(move |line, keep| match line_resource(&key, line) {
                resource if keep => store.record_resource(&cluster_id, &resource),
                resource => store.remove_resource(&cluster_id, &resource.kind, &resource.name),
            }),
        );
        Ok(Self { context: context.clone(), place, lane, cloud, ledger, unrecorded, listed, moved, has_key: false })
    }

    pub fn cluster_id(&self) -> &str {
        &self.place.site.cluster_id
    }

    pub fn works<'a>(&'a self, progress: Progress<'a>) -> Works<'a> {
        Works { cloud: &*self.cloud, site: &self.place.site, ledger: &self.ledger, progress }
    }

    pub fn kind(&self, id: &str) -> Result<Kind> {
        converge::kind_of(&*self.cloud, id)
    }

    pub fn seen(&self, line: &Line) -> Option<&Found> {
        self.listed.get(&(line.machine.clone(), line.key.clone()))
    }

    /// What is listed by itself under the cluster's mark, and has no line.
    pub fn strays(&self) -> impl Iterator<Item = &Found> {
        self.unrecorded.iter().filter(|found| !found.goes_with_owner && found.state != slipway_clouds::State::Leaving)
    }

    pub fn leftover(&self, found: &Found) -> Result<Leftover> {
        let kind = self.kind(&found.kind)?;
        let why = match (found.by_cluster, kind.class) {
            (true, Class::Disk) => "a volume claim's",
            (true, _) => "the cluster's controller made it",
            (false, _) => "marked as this cluster's, but not in the ledger",
        };
        let costs = if kind.class == Class::Free { "" } else { " It still costs money." };
        let what = format!("The {} {} in {}: {why}.{costs}", kind.noun, found.name, self.lane);
        Ok(Leftover { subject: found.id.clone(), what })
    }

    /// It was complete once, and the provider, having had time to list it, does not.
    pub fn is_gone(&self, line: &Line) -> bool {
        let is_absent = |found: &Found| found.state == slipway_clouds::State::Leaving;
        line.settings.is_some() && self.seen(line).map_or(converge::unsettled(&*self.cloud, line).is_zero(), is_absent)
    }

    /// What is still to do about a part of the machine `owner`, or with an empty name of the site.
    pub fn pending(&self, owner: &str, part: &Part) -> Option<Action> {
        match self.ledger.line(owner, &part.key).filter(|line| !self.is_gone(line)).and_then(|line| line.settings) {
            None => Some(Action::Add),
            Some(settings) => (settings != part.settings).then_some(Action::Change),
        }
    }

    /// The line of the machine itself, among its parts.
    pub fn instance(&self, machine: &str) -> Option<Line> {
        let is_machine = |line: &Line| self.kind(&line.kind).is_ok_and(|kind| kind.class == Class::Machine);
        self.ledger.lines_of(machine).into_iter().find(is_machine)
    }

    pub fn step<Fut>(
        self: &Arc<Self>,
        lane: &str,
        kind: &str,
        title: impl Into<String>,
        work: impl Fn(Arc<Self>, StepContext) -> Fut + Send + Sync + 'static,
    ) -> Step
    where
        Fut: Future<Output = Result<()>> + Send + 'static,
    {
        let yard = self.clone();
        Step::new(lane, kind, title, move |step| work(yard.clone(), step)).deadline(DEADLINE)
    }

    /// Removes the lines' resources, the last to be made first.
    pub async fn undo(&self, lines: Vec<Line>, step: &StepContext) -> Result<()> {
        let progress = |what: &str| step.waiting_for(what);
        let works = self.works(&progress);
        for line in works.in_order_of_removal(lines) {
            match self.seen(&line) {
                Some(found) => works.remove(found).await.and_then(|()| self.ledger.strike(&line))?,
                None => works.undo(&line).await?,
            }
            step.log(&format!("The {} {} is gone.", self.kind(&line.kind)?.noun, line.name));
        }
        Ok(())
    }
}

type Listed = HashMap<(String, String), Found>;

/// Gives each line what stands for it: by id if it can, else by name. Returns the rest too.
fn pair(lines: &[Line], found: Vec<Found>) -> (Listed, Vec<Found>) {
    let by_id: HashMap<_, _> =
        lines.iter().filter_map(|line| Some(((&line.kind, &line.found.as_ref()?.id), line))).collect();
    let by_name: HashMap<_, _> = lines.iter().map(|line| ((&line.kind, &line.name), line)).collect();
    let (known, others): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|found| by_id.contains_key(&(&found.kind, &found.id)));
    let (mut listed, mut rest) = (Listed::new(), Vec::new());
    for found in known.into_iter().chain(others) {
        let line = by_id.get(&(&found.kind, &found.id)).or(by_name.get(&(&found.kind, &found.name)));
        let key = line.filter(|_| !found.by_cluster).map(|line| (line.machine.clone(), line.key.clone()));
        match key.filter(|key| !listed.contains_key(key)) {
            Some(key) => drop(listed.insert(key, found)),
            None => rest.push(found),
        }
    }
    (listed, rest)
}
