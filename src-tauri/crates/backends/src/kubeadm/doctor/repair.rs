//! Mends one machine over SSH, and verifies that. The API is used only if it answers.

use std::{sync::Arc, time::Duration};

use slipway_cluster::Api;
use slipway_engine::{Step, StepContext};
use slipway_model::*;
use slipway_store::now;
use tokio::time::timeout;

use super::{
    Ward, host,
    signs::{Runs, Signs},
};
use crate::{
    Backend, Context, Lease, Planned, choice,
    graph::{Graph, when},
    kubeadm::{Kubeadm, etcd, layout::Member, membership::until, observe::look, preflight::finding, script::Script},
};

const API_PATIENCE: Duration = Duration::from_secs(6);
const READY_DEADLINE: Duration = Duration::from_secs(2 * 60);

struct Treatment {
    title: &'static str,
    /// In `scripts/repair.sh`.
    function: &'static str,
    summary: &'static str,
    /// What must run on the machine.
    needs: Option<Service>,
}

fn treatment(repair: Repair) -> Treatment {
    let (title, function, needs, summary) = match repair {
        Repair::RestartKubelet => (
            "Restart the kubelet",
            "restart_kubelet",
            Some(Service::Kubelet),
            "Restart the kubelet, and see that it stays up; pods run on",
        ),
        Repair::RestartRuntime => (
            "Restart the runtime",
            "restart_runtime",
            Some(Service::Runtime),
            "Restart containerd, and see that it stays up; containers run on",
        ),
        Repair::RestartServices => (
            "Restart Slipway's services",
            "restart_services",
            Some(Service::ApiProxy),
            "Restart the local API proxy and any routes service, and see that they stay up; pods run on",
        ),
        Repair::RestartControlPlane => (
            "Restart the control plane",
            "restart_pods",
            Some(Service::ApiServer),
            "Restart the kubelet and the control plane's pods, and see that they answer; other pods run on",
        ),
        Repair::RestartEtcd => (
            "Restart etcd",
            "restart_etcd",
            Some(Service::Etcd),
            "Restart etcd, and see that it stays up; its data is kept",
        ),
        Repair::FreeDisk => (
            "Free disk space",
            "free_disk",
            None,
            "Delete the old journal beyond 100 MiB or a tenth of its disk, and pulled images that no container has",
        ),
        Repair::SetClock => ("Set the clock", "set_clock", None, "Set the clock to this computer's time"),
    };
    Treatment { title, function, summary, needs }
}

struct Visit {
    context: Context,
    record: ClusterRecord,
    ward: Ward,
    member: Member,
    repair: Repair,
}

pub async fn plan(context: &Context, record: ClusterRecord, machine: &str, repair: Repair) -> Result<Planned> {
    let ward = Ward::of(context, &record)?;
    let (member, Treatment { title, summary, needs, .. }) = (ward.find(machine)?.clone(), treatment(repair));
    let refusal = match needs.map(|service| (service, ward.runs(service, &member))) {
        Some((service, None)) => Some(format!("No {service} runs there.")),
        Some((Service::Etcd, Some(Runs::Pod(_)))) => {
            Some("Its etcd is a pod, which `restart-control-plane` restarts.".into())
        }
        _ => None,
    };
    refusal.map_or(Ok(()), |cause| Err(Error::bad_input(cause).about(machine)))?;
    let visit = Arc::new(Visit { context: context.clone(), record: record.clone(), ward, member, repair });
    let (signs, ()) = tokio::try_join!(visit.look(), visit.give_way())?;
    visit.check(&signs)?;

    let (lane, mut graph) = (&visit.member.address, Graph::default());
    let (treating, stopping, verifying) = (visit.clone(), visit.clone(), visit.clone());
    let step = Step::new(lane, &repair.to_string(), title, move |step| treating.clone().treat(step));
    let step = step.expect(Duration::from_secs(10)).on_stop(move || stopping.clone().stop());
    let (treated, action) =
        (step.key().to_owned(), if repair == Repair::FreeDisk { Action::Remove } else { Action::Change });
    graph.add(lane, step, [], when(true, action, summary));
    let step = Step::new(lane, "ready", "Wait until Ready", move |step| verifying.clone().await_ready(step));
    let effects = when(visit.member.is_node(), Action::Wait, "Wait until the node is Ready, if the API answers");
    graph.add(lane, step.deadline(READY_DEADLINE), [treated], effects);

    let mut planned = Planned::new(record, OperationKind::Repair, graph);
    planned.plan.choices.push(choice("Machine", &visit.member.node));
    planned.plan.warnings.extend(visit.warning(&signs));
    Ok(planned)
}

impl Visit {
    async fn look(&self) -> Result<Signs> {
        self.ward.look(&self.context, &self.member).await
    }

    async fn api(&self) -> Option<Api> {
        timeout(API_PATIENCE, Kubeadm.connect(&self.context, &self.record)).await.ok()?.ok()
    }

    /// Another operator may have stopped things on purpose. The Lease is not taken: an API that is ill refuses writes.
    async fn give_way(&self) -> Result<()> {
        let observe = async {
            let lead = self.ward.members.iter().find(|member| member.is_control_plane())?;
            let (api, seen) =
                tokio::join!(self.api(), timeout(API_PATIENCE, look(&self.context, &lead.address, &lead.ssh)));
            let ahead = seen.ok().and_then(Result::ok).map_or(0, |(_, facts)| facts.clock_ahead);
            Lease::observe(&self.context, &self.record, Some(api?), ahead).await.ok()?.conflict()
        };
        timeout(API_PATIENCE * 2, observe).await.ok().flatten().map_or(Ok(()), Err)
    }

    fn check(&self, Signs { facts, .. }: &Signs) -> Result<()> {
        let address = &self.member.address;
        if facts.cluster() != Some(&self.record.id) {
            let remedy = "Slipway repairs only its own machines. If it was reinstalled, apply the cluster's profile.";
            return Err(finding(address, "It does not carry this cluster's mark.", remedy));
        }
        let is_unfinished = facts.incarnation().is_none() || facts.mark("restoring").is_some();
        if is_unfinished && treatment(self.repair).needs.is_some() {
            return Err(finding(address, "It has not finished joining, or being restored.", "Resume that operation."));
        }
        Ok(())
    }

    fn warning(&self, signs: &Signs) -> Option<Error> {
        let address = &self.member.address;
        match self.repair {
            Repair::SetClock if signs.is_clock_off() => {
                let cause = format!("Its clock is {} this computer's.", host::skew(signs.facts.clock_ahead));
                Some(finding(address, cause, "Go on only if this computer's is the right one."))
            }
            Repair::RestartControlPlane | Repair::RestartEtcd => Some(finding(
                address,
                "Unless enough other control planes and etcd members are well, the API is away meanwhile.",
                "Workloads run on.",
            )),
            _ => None,
        }
    }

    async fn treat(self: Arc<Self>, step: StepContext) -> Result<()> {
        let Self { context, member, .. } = &*self;
        // Before the time is read, since logging in may be slow.
        let session = context.ssh.session(&member.address, &member.ssh).await?;
        let script = etcd::with_client(Script::for_node(include_str!("../scripts/repair.sh")))
            .then("begin repair\nrequire_claim")
            .then(treatment(self.repair).function);
        let script =
            script.set("CLUSTER", &self.record.id).set("ROUTED", self.ward.is_routed).set("NOW", (now() + 500) / 1000);
        script.run(&session, &member.address, Some(&step)).await?;
        let (left, remedy) = match self.repair {
            Repair::FreeDisk => (
                host::disks(&member.node, &self.look().await?).into_iter().next(),
                "Nothing else is Slipway's to delete. Find what fills it with `sudo du -x`, or enlarge the disk.",
            ),
            Repair::SetClock => (
                host::clock(&member.node, &self.look().await?, now()),
                "Something sets it back: look at its time service, or at its hypervisor.",
            ),
            _ => return Ok(()),
        };
        let Some(left) = left else {
            step.log("A new look at the machine finds that mended.");
            return Ok(());
        };
        let cause = format!("That was not enough. {} {}.", left.summary, left.evidence.join(". "));
        Err(Error::new(ErrorCode::Command, cause).about(&member.address).remedy(remedy))
    }

    async fn stop(self: Arc<Self>) {
        if let Err(error) = Script::new("stop_step repair").run_on(&self.context, &self.member, None).await {
            tracing::warn!(%error, "could not stop a repair on its machine");
        }
    }

    async fn await_ready(self: Arc<Self>, step: StepContext) -> Result<()> {
        let Some(api) = self.api().await else {
            step.log("The API does not answer, so it cannot say whether the node is Ready.");
            return Ok(());
        };
        until(&step, || async {
            Ok(match api.node(&self.member.node).await? {
                None => Err("the node to register".into()),
                Some(live) if !live.node.ready => Err(format!("the node to be Ready ({})", live.why_not_ready())),
                Some(_) => Ok(()),
            })
        })
        .await?;
        step.log("The node is Ready.");
        Ok(())
    }
}
