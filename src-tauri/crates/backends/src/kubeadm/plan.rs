//! From what was observed to a plan: the last checks, what was left open, and the steps.

use slipway_model::*;

use super::{
    delete,
    departure::{Departure, Found},
    downloads,
    layout::{API_PORT, Layout, Resolved},
    preflight::{Findings, finding},
    reach,
    route::Route,
    site::Site,
    situation::{self, Situation},
    steps,
    supply::stock,
};
use crate::{Context, Lease, Planned, backup_file, choice};

pub async fn plan(context: &Context, record: ClusterRecord) -> Result<Planned> {
    let known = context.store.cluster(&record.profile.name)?.is_some();
    let mut situation = situation::observe(context, record).await?;
    let founded = situation.layout.lead().facts.is_member();
    let (checked, direct) = {
        let layout = &situation.layout;
        let direct = async { if founded { Ok(None) } else { reach::api_is_direct(context, layout).await.map(Some) } };
        tokio::join!(last_checks(context, layout), direct)
    };
    situation.findings.problems.extend(direct.clone().err());
    let mut choices = situation.settle(context, checked).await?;
    choices.splice(0..0, layout_choices(&situation.layout, direct?));
    situation.warn_of_departures();
    situation.findings.warnings.extend(situation.layout.resolved.kubernetes.end_of_life_warning(crate::today()));
    let kind = match (founded, known) {
        (true, false) => OperationKind::Adopt,
        (true, true) => OperationKind::Update,
        (false, _) => OperationKind::Create,
    };
    let api_is_down = kind == OperationKind::Adopt && situation.live.is_none();
    situation
        .into_plan(context, kind, choices, |route, departures| steps::converge(route, departures, api_is_down))
        .await
}

/// What has to go over the network: the downloads' checksums, what a bundle lacks, and whether the machines reach each other.
pub struct Checked(Resolved, Findings);

pub async fn last_checks(context: &Context, layout: &Layout) -> Checked {
    let supported = layout.machines.iter().map(|machine| &machine.facts).filter(|facts| facts.architecture().is_some());
    let mut resolved = layout.resolved.clone();
    let (pinned, stocked, mut findings) = tokio::join!(
        downloads::pin_checksums(context, layout, &mut resolved, supported.collect()),
        stock::check(context, layout, &layout.machines),
        reach::between_machines(context, layout),
    );
    findings.problems.splice(0..0, stocked.and(pinned).err());
    Checked(resolved, findings)
}

impl Situation {
    /// Fails with every problem found so far. Otherwise nothing is left open, and the record says so.
    pub async fn settle(&mut self, context: &Context, Checked(mut resolved, findings): Checked) -> Result<Vec<Choice>> {
        Error::all(std::mem::take(&mut self.findings.problems).into_iter().chain(findings.problems))?;
        self.findings.warnings.extend(findings.warnings);
        let mut choices = Vec::from_iter(self.layout.supply.choice());
        resolved.backup_key = resolved.backup_key.filter(|_| self.layout.backups.is_some());
        if self.layout.backups.is_some() && resolved.backup_key.is_none() {
            let (source, passphrase) = context.passphrases.choose(&self.layout.name)?;
            let key = tokio::task::spawn_blocking(move || backup_file::Key::generate(&passphrase));
            resolved.backup_key = Some(key.await.map_err(Error::internal)??);
            choices.push(choice("Backups' passphrase", source));
        }
        self.record.kubernetes = Some(resolved.kubernetes.to_string());
        self.record.resolved = serde_json::to_value(&resolved).map_err(Error::internal)?;
        self.layout.resolved = resolved;
        Ok(choices)
    }

    pub async fn into_plan(
        self,
        context: &Context,
        kind: OperationKind,
        choices: Vec<Choice>,
        add_steps: impl FnOnce(&mut Route, &[Departure]) -> Result<()>,
    ) -> Result<Planned> {
        let Self { record, layout, findings, departures, live, link, credential_is_new, .. } = self;
        let lease = Lease::observe(context, &record, link.api.clone(), layout.lead().facts.clock_ahead).await?;
        let sites = Site::all(context, layout, link);
        let mut route = Route::new(&sites, live.as_ref(), credential_is_new);
        add_steps(&mut route, &departures)?;
        let mut planned = Planned::new(record, kind, route.graph);
        let unreachable = departures.iter().filter(|departure| departure.found == Found::Unreachable);
        planned.plan.left = unreachable.map(|departure| delete::leftover(&departure.member)).collect();
        planned.plan.warnings = lease.conflict().into_iter().chain(findings.warnings).collect();
        planned.plan.choices = choices;
        Ok(Planned { lease: Some(lease), ..planned })
    }

    fn warn_of_departures(&mut self) {
        let silent =
            self.departures.iter().filter(|departure| departure.found == Found::Unreachable && departure.working);
        self.findings.warnings.extend(silent.map(|departure| {
            let cause = "It does not answer SSH, yet its node was Ready a moment ago. Its pods may still be running.";
            finding(&departure.member.address, cause, "Make sure that the machine is off before you go on.")
        }));
        if !self.departures.is_empty()
            && !self.layout.has_workers()
            && self.live.as_ref().is_some_and(|live| {
                live.nodes.values().all(|live| live.node.role == Role::Worker || !live.node.taints.is_empty())
            })
        {
            let remedy = "To run them on the control planes, remove the taint node-role.kubernetes.io/control-plane.";
            self.findings.warnings.push(finding("pools", "No worker will be left for workloads.", remedy));
        }
    }
}

/// `direct` is `None` for a cluster that exists, where those choices are history.
fn layout_choices(layout: &Layout, direct: Option<bool>) -> Vec<Choice> {
    let Layout { resolved, ranges, .. } = layout;
    let mut choices = vec![
        ("Kubernetes", resolved.kubernetes.to_string()),
        ("Pod network", layout.network.words()),
        ("Ranges", format!("pods {}, services {}", ranges.pods, ranges.services)),
        ("etcd", layout.etcd.words().into()),
    ];
    if !layout.hops.is_empty() {
        let hops: Vec<_> = layout.hops.iter().map(Version::to_string).collect();
        choices.push(("Upgrade", format!("to {}; workers {} at a time", hops.join(", then "), layout.upgrade_batch)));
    }
    choices.extend(direct.map(|direct| match direct {
        true => ("API", format!("directly, at {}:{API_PORT}", layout.lead().member.external)),
        false => ("API", format!("through SSH; other programs need `slipway tunnel {}`", layout.name)),
    }));
    if direct.is_some() && !layout.has_workers() {
        choices.push(("Workloads", "on the control plane, since there are no workers".into()));
    }
    choices.into_iter().map(|(topic, value)| choice(topic, value)).collect()
}
