//! What the steps of one operation share, and how they wait.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use slipway_backends::{
    Context,
    graph::{Effects, Graph},
};
use slipway_cluster::rollout::Hindrance;
use slipway_engine::{Step, StepContext};
use slipway_model::{ClusterRecord, Error, ErrorCode, Result};

use crate::{
    design::Design,
    host::{Host, name_of},
};

/// Most waits end within this, and are polled often for that long.
pub const USUAL_WAIT: Duration = Duration::from_secs(15);
const SHORT_PAUSE: Duration = Duration::from_millis(250);
const LONG_PAUSE: Duration = Duration::from_secs(1);
/// A pod that is hopeless for less than this may be the one that a change is replacing.
const HOPELESS_FOR: Duration = Duration::from_secs(10);

pub struct Work {
    pub context: Context,
    pub record: ClusterRecord,
    pub design: Design,
    pub host: Host,
}

impl Work {
    /// For work on the cluster as it is recorded.
    pub async fn open(context: &Context, record: &ClusterRecord) -> Result<Arc<Self>> {
        let (design, host) = (Design::recorded(record)?, Host::connect(context, record).await?);
        Ok(Arc::new(Self { context: context.clone(), record: record.clone(), design, host }))
    }

    pub fn step<F, Fut>(self: &Arc<Self>, kind: &str, title: &str, run: F) -> Step
    where
        F: Fn(Arc<Self>, StepContext) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<()>> + Send + 'static,
    {
        let work = self.clone();
        Step::new(&self.design.name, kind, title.to_owned(), move |step| run(work.clone(), step))
    }

    /// `after` are kinds of steps.
    pub fn add(&self, graph: &mut Graph, step: Step, after: &[&str], effects: Effects) {
        let lane = &self.design.name;
        graph.add(lane, step, after.iter().map(|kind| Step::key_of(lane, kind)), effects);
    }

    /// The pods on `dead` nodes would never be reported as stopped, and are dropped.
    pub async fn await_no_pods(
        &self,
        namespace: &str,
        labels: &str,
        dead: &[String],
        step: &StepContext,
    ) -> Result<()> {
        until(step, || async {
            let pods = self.host.pods(namespace, labels).await?;
            for pod in &pods {
                if dead.iter().any(|node| pod["spec"]["nodeName"] == node.as_str()) {
                    self.host.api().await?.abandon_pod(namespace, name_of(pod)).await?;
                }
            }
            Ok(pods.first().map(|pod| {
                let node = pod["spec"]["nodeName"].as_str().unwrap_or("no node");
                passing(format!("the pod {} on {node} to stop", name_of(pod)))
            }))
        })
        .await
    }
}

pub fn passing(why: impl Into<String>) -> Hindrance {
    Hindrance { why: why.into(), is_hopeless: false }
}

/// Until `look` finds nothing to wait for. Pods go on through an outage of an API, so that is waited out.
pub async fn until<F, Fut>(step: &StepContext, look: F) -> Result<()>
where
    F: Fn() -> Fut,
    Fut: Future<Output = Result<Option<Hindrance>>>,
{
    let began = Instant::now();
    let mut hopeful_at = began;
    loop {
        let hindrance = match look().await {
            Ok(None) => return Ok(()),
            Ok(Some(hindrance)) => hindrance,
            Err(error) if error.transient => passing(format!("an answer ({})", error.cause.trim_end_matches('.'))),
            Err(error) => return Err(error),
        };
        if !hindrance.is_hopeless {
            hopeful_at = Instant::now();
        } else if hopeful_at.elapsed() > HOPELESS_FOR {
            let cause = format!("Slipway has stopped waiting for {}.", hindrance.why.trim_end_matches('.'));
            let remedy = "Mend the cause, which may be in `nested.templates`, and apply the profile again.";
            return Err(Error::new(ErrorCode::Api, cause).remedy(remedy));
        }
        step.waiting_for(&hindrance.why);
        tokio::time::sleep(if began.elapsed() < USUAL_WAIT { SHORT_PAUSE } else { LONG_PAUSE }).await;
    }
}
