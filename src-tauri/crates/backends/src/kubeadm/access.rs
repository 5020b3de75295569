//! The way from this computer to a cluster's API: directly where that works, else through SSH.

use std::{net::Ipv6Addr, pin::pin, sync::Arc, time::Duration};

use futures::future::{Either, select};
use slipway_cluster::{Api, Identity};
use slipway_model::*;
use slipway_ssh::Tunnel;
use tokio::time::timeout;

use super::layout::{API_PORT, Member, Resolved};
use crate::Context;

/// How long the direct way has to itself: briefly for Slipway's own use, longer for a kubeconfig that will be kept.
const HEAD_START: Duration = Duration::from_millis(300);
const PATIENT_HEAD_START: Duration = Duration::from_secs(2);
const KUBECTL_SECONDS: u32 = 60;

pub struct Gateway<'a> {
    pub context: &'a Context,
    pub member: Member,
    pub identity: Identity,
}

impl<'a> Gateway<'a> {
    pub async fn of(context: &'a Context, record: &ClusterRecord) -> Result<Self> {
        let identity = context.identity(record).await?;
        let member =
            Member::recorded(context, record)?.into_iter().find(Member::is_control_plane).ok_or_else(|| {
                Error::new(ErrorCode::NotFound, "The cluster has no control plane any more.")
                    .about(&record.profile.name)
                    .remedy("Let its deletion finish, or resume it.")
            })?;
        Ok(Self { context, member, identity })
    }

    fn direct_server(&self) -> String {
        match self.member.external.parse::<Ipv6Addr>() {
            Ok(address) => format!("https://[{address}]:{API_PORT}"),
            Err(_) => format!("https://{}:{API_PORT}", self.member.external),
        }
    }

    pub async fn connect(&self) -> Result<Api> {
        self.race(HEAD_START).await
    }

    async fn race(&self, head_start: Duration) -> Result<Api> {
        let server = self.direct_server();
        let mut direct = pin!(Api::connect(&server, &self.identity, None));
        let tunnelled = pin!(async {
            let tunnel = self.open(0).await?;
            let server = local_server(tunnel.port());
            Api::connect(&server, &self.identity, Some(Arc::new(tunnel))).await
        });
        let (direct, tunnelled) = match timeout(head_start, &mut direct).await {
            Ok(Ok(api)) => return Ok(api),
            Ok(Err(error)) if error.code == ErrorCode::Unauthorised => return Err(error),
            Ok(Err(error)) => (Err(error), tunnelled.await),
            Err(_) => match select(direct, tunnelled).await {
                Either::Left((Ok(api), _)) | Either::Right((Ok(api), _)) => return Ok(api),
                Either::Left((failed, tunnelled)) => (failed, tunnelled.await),
                Either::Right((failed, direct)) => (direct.await, failed),
            },
        };
        // What SSH needs from the user says more than a port that does not answer.
        direct.or_else(|direct| {
            tunnelled.map_err(|error| if error.code == ErrorCode::Unreachable { direct } else { error })
        })
    }

    pub async fn access(&self, record: &ClusterRecord) -> Result<Access> {
        let server = self.direct_server();
        let direct = match self.race(PATIENT_HEAD_START).await {
            Ok(api) => api.server() == server,
            Err(error) if error.question.is_some() => return Err(error),
            // The cluster is down, so the profile has to tell.
            Err(_) => self.member.ssh.jump.is_none(),
        };
        if direct {
            Ok(Access { server, context: record.profile.name.clone(), through_tunnel: false })
        } else {
            tunnel_access(record)
        }
    }

    pub async fn tunnel(&self, record: &ClusterRecord) -> Result<(Access, Tunnel)> {
        Ok((tunnel_access(record)?, self.open(tunnel_port(record)?).await?))
    }

    async fn open(&self, port: u16) -> Result<Tunnel> {
        let Member { address, ssh, .. } = &self.member;
        self.context.ssh.session(address, ssh).await?;
        self.context.ssh.tunnel(address, ssh, port, API_PORT).await
    }

    pub async fn kubectl(&self, arguments: &[String]) -> Result<CommandOutput> {
        let arguments = shlex::try_join(arguments.iter().map(String::as_str))
            .map_err(|_| Error::bad_input("An argument holds a NUL character."))?;
        let script = format!("KUBECONFIG=/etc/kubernetes/admin.conf timeout -v {KUBECTL_SECONDS} kubectl {arguments}");
        let output =
            self.context.ssh.session(&self.member.address, &self.member.ssh).await?.run(&script, &|_| {}).await?;
        Ok(CommandOutput { status: output.status, stdout: output.stdout, stderr: output.stderr })
    }
}

fn local_server(port: u16) -> String {
    format!("https://127.0.0.1:{port}")
}

fn tunnel_port(record: &ClusterRecord) -> Result<u16> {
    Resolved::of(record)?.map(|resolved| resolved.tunnel_port).ok_or_else(|| Error::internal("No port was recorded."))
}

fn tunnel_access(record: &ClusterRecord) -> Result<Access> {
    Ok(Access {
        server: local_server(tunnel_port(record)?),
        context: record.profile.name.clone(),
        through_tunnel: true,
    })
}
