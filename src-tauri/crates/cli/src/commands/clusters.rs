//! `list`, `status` and `forget`.

use std::process::ExitCode;

use console::style;
use serde_json::json;
use slipway_model::{Cluster, ClusterStatus, OperationState, Result, expiry_warning};

use super::Cli;
use crate::{progress::waiting, text};

impl Cli {
    pub async fn list(&self) -> Result<ExitCode> {
        let empty = "There are no clusters. Create one with `slipway apply FILE`.";
        let table =
            |clusters: &[Cluster]| text::clusters(clusters) + &clusters.iter().filter_map(expiry).collect::<String>();
        self.listing(&self.app.clusters().await?, table, empty)
    }

    /// An API that cannot be read is a finding, not a failure.
    pub async fn status(&self, name: &str) -> Result<ExitCode> {
        let look = async || waiting("Asking the cluster", self.app.status(name.to_owned())).await;
        let status = self.asker.report(look, |status| status.live.problem.iter_mut().collect()).await?;
        self.output.result(&status, || describe(&status))
    }

    pub async fn forget(&self, name: &str) -> Result<ExitCode> {
        let left = self.app.leftovers(name.to_owned()).await?;
        let remains = text::leftovers("No machine is touched, so this remains:", &left);
        if !remains.is_empty() {
            self.output.preface(&(remains + "\n"))?;
        }
        self.asker.approve(&format!("Forget {name}, and the keys that Slipway holds to it"))?;
        let left = self.asker.call(async || self.app.forget(name.to_owned()).await).await?;
        self.output.result(&json!({ "cluster": name, "left": left }), || format!("Forgot {name}."))
    }
}

fn expiry(cluster: &Cluster) -> Option<String> {
    expiry_warning(&cluster.name, cluster.expires_at?, text::now()).as_ref().map(text::warning)
}

fn describe(ClusterStatus { cluster, live }: &ClusterStatus) -> String {
    let name = &cluster.name;
    let version = cluster.kubernetes.as_ref().map(|version| format!(", Kubernetes {version}")).unwrap_or_default();
    let machines = text::count(cluster.machines as usize, "machine");
    let mut sections = vec![format!(
        "{}  {}\n{}\n",
        style(name).bold(),
        style(format!("{}{version}, {machines}", cluster.backend)).dim(),
        text::tone(&text::word(&live.health)).apply_to(text::plain(&live.summary)),
    )];
    if !live.nodes.is_empty() {
        sections.push(text::nodes(&live.nodes));
    }
    sections.extend(live.problem.iter().map(text::warning).chain(expiry(cluster)));
    if let Some(operation) = cluster.operation.as_ref().filter(|operation| operation.state != OperationState::Succeeded)
    {
        let next = match operation.state {
            OperationState::Running => format!("Follow it with `slipway watch {name}`."),
            _ => format!("Continue with `slipway resume {name}`."),
        };
        sections.push(format!(
            "{}Operation {} ({}): {}, {} of {} steps done. {next}\n",
            operation.error.as_ref().map(text::error).unwrap_or_default(),
            operation.id,
            text::word(&operation.kind),
            text::word(&operation.state),
            operation.steps_done,
            operation.steps_total,
        ));
    }
    sections.join("\n")
}
