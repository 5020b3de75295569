//! What there is of a cluster in AWS, and what its steps work with.

use std::{sync::Arc, time::Duration};

use slipway_backends::{
    ApiEndpoint, Context,
    cloud::{SingleSite, Yard},
};
use slipway_clouds::{Line, Site};
use slipway_cluster::Api;
use slipway_engine::{Step, StepContext};
use slipway_model::*;

use crate::{
    api::{Client, Target, live},
    group::Group,
    parts::{CLUSTER, Parts, node_group},
};

/// A control plane takes a quarter of an hour to make or upgrade, and at times far longer.
const DEADLINE: Duration = Duration::from_secs(90 * 60);

pub struct Job {
    pub yard: Arc<Yard>,
    pub client: Client,
    pub record: ClusterRecord,
}

pub fn has_storage(profile: &Profile) -> bool {
    profile.eks.as_ref().and_then(|eks| eks.storage).unwrap_or(true)
}

/// No cluster has such a name.
pub fn pool_lane(pool: &str) -> String {
    format!("pool {pool}")
}

impl Job {
    pub async fn new(context: &Context, client: Client, record: ClusterRecord, site: SingleSite) -> Result<Arc<Self>> {
        let parts = Parts {
            client: client.clone(),
            name: site.place.site.stem.clone(),
            cluster_id: record.id.clone(),
            has_storage: has_storage(&record.profile),
        };
        let yard = Yard::observe_on(context, Arc::new(parts), site).await?;
        Ok(Arc::new(Self { yard, client, record }))
    }

    pub fn site(&self) -> &Site {
        &self.yard.place.site
    }

    /// The cluster's, in EKS.
    pub fn name(&self) -> &str {
        &self.site().stem
    }

    /// That of the steps which concern the whole cluster.
    pub fn lane(&self) -> &str {
        &self.record.profile.name
    }

    pub async fn connect(&self) -> Result<Api> {
        self.yard.context.connect(&self.record).await
    }

    /// `None` while the cluster has none.
    pub fn endpoint(&self, cluster: &live::Cluster) -> Option<ApiEndpoint> {
        Some(ApiEndpoint {
            backend: BackendKind::Eks,
            account: self.yard.place.account.clone(),
            region: self.client.region.clone(),
            name: self.name().into(),
            server: cluster.endpoint.clone()?,
            authority: cluster.certificate_authority.data.clone()?,
        })
    }

    /// It was complete once.
    pub fn had_cluster(&self) -> bool {
        self.yard.ledger.line("", CLUSTER.id).is_some_and(|line| line.settings.is_some())
    }

    /// The names of the groups of which the ledger has anything.
    pub fn recorded_groups(&self) -> Vec<String> {
        let lines = self.yard.ledger.lines();
        let mut names: Vec<_> =
            lines.iter().filter_map(|line| node_group::name_in(&line.key)).map(String::from).collect();
        names.sort();
        names.dedup();
        names
    }

    /// Those of the group and of its template.
    pub fn lines_of(&self, group: &str) -> Vec<Line> {
        self.yard.ledger.lines().into_iter().filter(|line| node_group::name_in(&line.key) == Some(group)).collect()
    }

    /// The group as it was last brought about. `None` if it was never complete.
    pub fn applied(&self, group: &str) -> Option<Group> {
        serde_json::from_str(&self.yard.ledger.line("", &node_group::key(group))?.settings?).ok()
    }

    /// The ledger and its mark agree that it is this cluster's.
    pub fn owns(&self, group: &live::Group) -> bool {
        group.standing.is_of(&self.record.id) && self.yard.ledger.line("", &node_group::key(&group.name)).is_some()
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
        let job = self.clone();
        Step::new(lane, kind, title, move |step| work(job.clone(), step)).deadline(DEADLINE)
    }
}

/// What EKS has now.
#[derive(Default)]
pub struct Seen {
    /// Only if it carries the mark, and has neither failed nor begun to go.
    pub cluster: Option<live::Cluster>,
    /// Whoever made them.
    pub groups: Vec<live::Group>,
}

impl Seen {
    pub async fn read(client: &Client, site: &SingleSite) -> Result<Self> {
        if site.is_new {
            return Ok(Self::default());
        }
        let Site { stem, cluster_id, .. } = &site.place.site;
        let cluster = client.describe::<live::Cluster>(Target::Cluster(stem)).await?;
        match cluster.filter(|cluster| cluster.standing.is_of(cluster_id) && cluster.standing.lasts()) {
            Some(cluster) => Ok(Self { cluster: Some(cluster), groups: client.groups(stem).await? }),
            None => Ok(Self::default()),
        }
    }

    pub fn group(&self, name: &str) -> Option<&live::Group> {
        self.groups.iter().find(|group| group.name == name)
    }

    /// Making it again would pass an empty cluster off as the old one.
    pub fn ensure_not_lost(&self, job: &Job) -> Result<()> {
        if self.cluster.is_some() || !job.had_cluster() {
            return Ok(());
        }
        let cause = format!("The EKS cluster {} has been deleted, or has lost its tag.", job.name());
        Err(Error::new(ErrorCode::Conflict, cause)
            .about(job.lane())
            .remedy(format!("`slipway delete {}` removes what is left. Then create it again.", job.lane())))
    }
}
