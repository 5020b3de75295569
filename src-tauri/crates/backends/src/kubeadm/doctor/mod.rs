//! Diagnosis over SSH. `signs` is what a look at a machine finds, and `judge` draws every conclusion from that alone.

mod control;
mod host;
pub mod judge;
mod logs;
mod members;
pub(super) mod repair;
mod services;
pub mod signs;

use async_trait::async_trait;
use judge::Case;
use signs::{Patient, Runs, Signs};
use slipway_engine::Scrubber;
use slipway_model::*;
use slipway_store::now;

use super::{
    Kubeadm,
    layout::{EtcdPlace, Member},
    network::pod_network,
    observe::{concurrently, in_time},
};
use crate::{
    Context,
    doctor::{Doctor, Report, ask_api},
};

/// A cluster's machines, as the ledger has them.
struct Ward {
    members: Vec<Member>,
    etcd: EtcdPlace,
    is_routed: bool,
}

impl Ward {
    fn of(context: &Context, record: &ClusterRecord) -> Result<Self> {
        let is_routed = pod_network(record) == NetworkPlugin::Routed;
        Ok(Self { members: Member::recorded(context, record)?, etcd: EtcdPlace::of(&record.profile), is_routed })
    }

    fn runs(&self, service: Service, member: &Member) -> Option<Runs> {
        signs::runs(service, member, self.etcd).filter(|_| self.is_routed || service != Service::Routes)
    }

    fn find(&self, machine: &str) -> Result<&Member> {
        let named = self.members.iter().find(|member| member.node == machine);
        named.or(self.members.iter().find(|member| member.address == machine)).ok_or_else(|| {
            Error::new(ErrorCode::NotFound, "Slipway has added no machine of this name or address to the cluster.")
                .about(machine)
                .remedy("`slipway doctor` lists a cluster's machines.")
        })
    }

    /// The script's output, and this computer's times around its run.
    async fn read(&self, context: &Context, member: &Member) -> Result<(String, Millis, Millis)> {
        let session = context.ssh.session(&member.address, &member.ssh).await?;
        let (script, asked) = (signs::script(member, self), now());
        Ok((in_time(&member.address, script.run(&session, &member.address, None)).await?, asked, now()))
    }

    async fn look(&self, context: &Context, member: &Member) -> Result<Signs> {
        self.read(context, member).await.map(|(output, asked, answered)| Signs::parse(&output, asked, answered))
    }

    async fn look_at(&self, context: &Context, wanted: impl Fn(&Member) -> bool) -> Vec<Patient> {
        let look = |member| async move { Patient { signs: self.look(context, member).await, member: member.clone() } };
        concurrently(self.members.iter().filter(|member| wanted(member)).map(look).collect()).await
    }
}

#[async_trait]
impl Doctor for Kubeadm {
    async fn examine(&self, context: &Context, record: &ClusterRecord, machine: Option<&str>) -> Result<Report> {
        let ward = Ward::of(context, record)?;
        // A node that someone else joined is known to the API alone.
        let only = machine.map(|machine| ward.find(machine).map_or(machine, |member| &member.node));
        let (mut patients, nodes, identity) = tokio::join!(
            ward.look_at(context, |member| only.is_none_or(|name| name == member.node)),
            ask_api(self, context, record, only),
            context.saved_identity(&record.id),
        );
        let looks_outward = |patient: &Patient| {
            // One etcd member cannot tell a lost quorum from being cut off itself.
            patient.member.role == Role::Etcd || patient.signs.as_ref().is_ok_and(Signs::points_elsewhere)
        };
        if only.is_some() && (nodes.is_err() || patients.iter().any(looks_outward)) {
            let is_witness = |member: &Member| member.role != Role::Worker && Some(&*member.node) != only;
            patients.extend(ward.look_at(context, is_witness).await);
        }
        Ok(judge::judge(&Case {
            cluster_id: record.id.clone(),
            etcd: ward.etcd,
            only: only.map(Into::into),
            credential_expires_at: identity.ok().flatten().and_then(|identity| identity.expires_at()),
            members: ward.members.clone(),
            patients,
            nodes,
            now: now(),
        }))
    }

    async fn facts(&self, context: &Context, record: &ClusterRecord, machine: &str) -> Result<String> {
        let ward = Ward::of(context, record)?;
        let (output, asked, answered) = ward.read(context, ward.find(machine)?).await?;
        let dates = Signs::parse(&output, asked, answered).certificates.into_iter();
        let dates = dates.map(|each| format!("certificate\t{} until {}\n", each.name, day_of(each.until)));
        let told = |line: &str| match line.split_once('\t') {
            Some(("certificate", _)) => None,
            // A mark may hold the key of the cluster's backups, so only its name is told.
            Some(("mark", mark)) => Some(format!("mark\t{}\n", mark.split(' ').next()?)),
            _ => line.contains('\t').then(|| Scrubber::text(line) + "\n"),
        };
        Ok(output.lines().filter_map(told).chain(dates).collect())
    }

    async fn log(
        &self,
        context: &Context,
        record: &ClusterRecord,
        machine: &str,
        service: Option<Service>,
        lines: u32,
    ) -> Result<ServiceLog> {
        let ward = Ward::of(context, record)?;
        logs::read(context, &record.id, ward.find(machine)?, &ward, service, lines).await
    }

    fn login(&self, context: &Context, record: &ClusterRecord, machine: &str) -> Result<(String, SshSettings)> {
        Ward::of(context, record)?.find(machine).map(|member| (member.address.clone(), member.ssh.clone()))
    }
}
