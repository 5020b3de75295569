//! The way from this computer to a cluster's API: directly where that works, else through SSH.

use std::{pin::pin, sync::Arc, time::Duration};

use futures::{
    StreamExt,
    future::{Either, select},
    stream::FuturesUnordered,
};
use slipway_cluster::{Api, Identity};
use slipway_model::*;
use slipway_ssh::{Reroute, Session, Tunnel};
use tokio::time::{sleep, timeout};

use super::{
    layout::{API_PORT, Layout, Member, Resolved},
    script::Script,
};
use crate::Context;

/// How long the direct way has to itself: briefly for Slipway's own use, longer for a kubeconfig that will be kept.
const HEAD_START: Duration = Duration::from_millis(300);
const PATIENT_HEAD_START: Duration = Duration::from_secs(2);
const KUBECTL_SECONDS: u32 = 60;
/// Each control plane is tried this long after the one before, so that the same one is chosen while it is up.
const STAGGER: Duration = Duration::from_millis(150);

pub struct Gateway<'a> {
    context: &'a Context,
    /// One at the least.
    control_planes: Vec<Member>,
    /// The user's own way in, as a URL, for kubeconfigs.
    balancer: Option<String>,
    identity: Identity,
}

pub async fn admin_kubeconfig(context: &Context, control_plane: &Member) -> Result<Secret> {
    Script::new("cat /etc/kubernetes/admin.conf").run_on(context, control_plane, None).await.map(Secret::new)
}

impl<'a> Gateway<'a> {
    pub async fn of(context: &'a Context, record: &ClusterRecord) -> Result<Self> {
        let identity = context.identity(record).await?;
        let mut control_planes = Member::recorded(context, record)?;
        control_planes.retain(Member::is_control_plane);
        if control_planes.is_empty() {
            return Err(Error::new(ErrorCode::NotFound, "The cluster has no control plane any more.")
                .about(&record.profile.name)
                .remedy("Let its deletion finish, or resume it."));
        }
        control_planes.sort_by_key(Member::ip);
        let balancer = record.profile.api.as_ref().and_then(|api| api.host_and_port());
        let balancer = balancer.map(|(host, port)| server_url(&host, port.unwrap_or(API_PORT).into()));
        Ok(Self { context, control_planes, balancer, identity })
    }

    /// For an operation: only control planes that stay, and none that may serve another etcd's data.
    pub fn within(context: &'a Context, layout: &Layout, identity: Identity) -> Self {
        let staying =
            layout.control_planes().enumerate().filter(|(index, machine)| *index == 0 || machine.unjoin.is_none());
        let control_planes = staying.map(|(_, machine)| machine.member.clone()).collect();
        Self { context, control_planes, balancer: None, identity }
    }

    /// The first success among the control planes.
    async fn any<'s, T, Fut>(&'s self, attempt: impl Fn(&'s Member) -> Fut) -> Result<T>
    where
        Fut: Future<Output = Result<T>>,
    {
        let mut attempts = Vec::new();
        for (turn, member) in (0..).zip(&self.control_planes) {
            let attempt = attempt(member);
            attempts.push(Box::pin(async move {
                sleep(STAGGER * turn).await;
                attempt.await
            }));
        }
        let mut attempts: FuturesUnordered<_> = attempts.into_iter().collect();
        let mut errors = Vec::new();
        while let Some(result) = attempts.next().await {
            match result {
                Ok(success) => return Ok(success),
                Err(error) => errors.push(error),
            }
        }
        // A refusal or a question says more than a machine that does not answer.
        Err(errors
            .into_iter()
            .min_by_key(|error| error.code == ErrorCode::Unreachable)
            .unwrap_or_else(|| Error::internal("No control plane.")))
    }

    /// Never through the balancer: a restored copy has the same CA and profile as the cluster behind it.
    pub async fn connect(&self) -> Result<Api> {
        self.race(HEAD_START).await
    }

    async fn race(&self, head_start: Duration) -> Result<Api> {
        let mut direct =
            pin!(self.any(|member| async { Api::connect(&direct_server(member), &self.identity, None).await }));
        let tunnelled = pin!(self.any(|member| async {
            let tunnel = self.context.ssh.tunnel(&member.address, &member.ssh, 0, API_PORT).await?;
            Api::connect(&local_server(tunnel.port()), &self.identity, Some(Arc::new(tunnel))).await
        }));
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
        direct.or_else(|direct| {
            tunnelled.map_err(|error| if error.code == ErrorCode::Unreachable { direct } else { error })
        })
    }

    pub async fn access(&self, record: &ClusterRecord) -> Result<Access> {
        let mut servers = self.balancer.iter().cloned().chain(self.control_planes.iter().map(direct_server));
        let answering = async {
            if let Some(balancer) = &self.balancer
                && let Ok(api) = Api::connect(balancer, &self.identity, None).await
            {
                return Ok(api);
            }
            self.race(PATIENT_HEAD_START).await
        };
        let direct = match answering.await {
            Ok(api) => servers.find(|server| server == api.server()),
            Err(error) if error.question.is_some() => return Err(error),
            // The cluster is down, so the profile has to tell.
            Err(_) => servers.next().filter(|_| self.balancer.is_some() || self.control_planes[0].ssh.jump.is_none()),
        };
        match direct {
            Some(server) => Ok(Access { server, context: record.profile.name.clone(), through_tunnel: false }),
            None => tunnel_access(record),
        }
    }

    pub async fn tunnel(&self, record: &ClusterRecord) -> Result<(Access, Tunnel)> {
        let (context, owned) = (self.context.clone(), record.clone());
        let reroute: Reroute = Box::new(move || {
            let (context, record) = (context.clone(), owned.clone());
            Box::pin(async move { Gateway::of(&context, &record).await?.answering().await })
        });
        let reroute = (self.control_planes.len() > 1).then_some(reroute);
        Ok((
            tunnel_access(record)?,
            Tunnel::open(self.answering().await?, tunnel_port(record)?, API_PORT, reroute).await?,
        ))
    }

    /// A control plane that answers SSH and, if there is a choice, has an API server that is ready.
    async fn answering(&self) -> Result<Session> {
        let ready = format!("curl -fsk --noproxy '*' --max-time 3 https://127.0.0.1:{API_PORT}/readyz");
        self.any(|member| async {
            let session = self.context.ssh.session(&member.address, &member.ssh).await?;
            if self.control_planes.len() > 1 && session.run(&ready, &|_| {}).await?.status != 0 {
                return Err(Error::new(ErrorCode::Unreachable, "Its API server is not ready.").about(&member.address));
            }
            Ok(session)
        })
        .await
    }

    pub async fn kubectl(&self, arguments: &[String]) -> Result<CommandOutput> {
        let arguments = shlex::try_join(arguments.iter().map(String::as_str))
            .map_err(|_| Error::bad_input("An argument holds a NUL character."))?;
        let script = format!("KUBECONFIG=/etc/kubernetes/admin.conf timeout -v {KUBECTL_SECONDS} kubectl {arguments}");
        let output = self.answering().await?.run(&script, &|_| {}).await?;
        Ok(CommandOutput { status: output.status, stdout: output.stdout, stderr: output.stderr })
    }
}

fn direct_server(member: &Member) -> String {
    server_url(&member.external, API_PORT.into())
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
