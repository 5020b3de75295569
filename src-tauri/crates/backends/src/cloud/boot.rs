//! The first login to a new machine, without trusting first contact.
//!
//! Its first-boot data has a host key that Slipway made. Pods could read that data later, so the machine makes a key of
//! its own at once, and tells it over the connection that the first one vouches for.

use std::time::Duration;

use aws_lc_rs::hmac;
use slipway_clouds::FirstLogin;
use slipway_engine::StepContext;
use slipway_model::*;
use slipway_ssh::{Session, keys};
use tokio::time::{Instant, sleep};

use super::{books::Server, hosts, yard::Yard};
use crate::Context;

pub const USER: &str = "slipway";
const BOOT_DEADLINE: Duration = Duration::from_secs(10 * 60);
const MAKE_KEY: &str = r#"set -eu
new=/etc/ssh/slipway_new_key
[ -s $new.pub ] || { rm -f $new; ssh-keygen -q -t ed25519 -N '' -C '' -f $new; }
cat $new.pub"#;
const USE_KEY: &str = r#"set -eu
new=/etc/ssh/slipway_new_key
for end in '' .pub; do [ ! -e $new$end ] || cat $new$end >/etc/ssh/ssh_host_ed25519_key$end; done
sync /etc/ssh/ssh_host_ed25519_key
rm -f $new $new.pub
systemctl try-reload-or-restart ssh 2>/dev/null || systemctl try-reload-or-restart sshd"#;

/// The name of the cluster's SSH key among the secrets, and as a credential.
pub fn key_secret(cluster_id: &str) -> String {
    format!("cluster/{cluster_id}/ssh")
}

/// The key that a cloud without first-boot data gives a site's machines.
pub fn first_key_secret(cluster_id: &str, place: &str) -> String {
    format!("{}/{place}", key_secret(cluster_id))
}

/// Whether a credential's name is that of one of these secrets.
pub fn is_key_secret(name: &str) -> bool {
    matches!(name.split('/').collect::<Vec<_>>()[..], ["cluster", _, "ssh", ..])
}

pub async fn make_key(context: &Context, cluster_id: &str) -> Result<()> {
    let name = key_secret(cluster_id);
    let make = move |secrets: &slipway_store::Secrets| match secrets.get(&name)? {
        Some(_) => Ok(()),
        None => secrets.put(&name, &keys::generate("slipway")?.private),
    };
    context.with_secrets(make).await
}

pub async fn cluster_key(context: &Context, cluster_id: &str) -> Result<keys::Key> {
    let name = key_secret(cluster_id);
    let secret = context.with_secrets(move |secrets| secrets.get(&name)).await?;
    keys::read(secret.ok_or_else(|| Error::internal("The cluster has no SSH key."))?.expose(), None)
}

/// The same for each attempt, as a provider's idempotency key demands.
fn first_host_key(cluster_key: &keys::Key, machine: &str) -> Result<keys::Key> {
    let key = hmac::Key::new(hmac::HMAC_SHA256, cluster_key.private.expose().as_bytes());
    keys::from_seed(hmac::sign(&key, machine.as_bytes()).as_ref().try_into().map_err(Error::internal)?)
}

pub fn first_boot(cluster_key: &keys::Key, machine: &str) -> Result<Secret> {
    let host_key = first_host_key(cluster_key, machine)?.private;
    let mut script = "#!/bin/sh\n".to_owned();
    for (name, value) in [("LOGIN", USER), ("PUBLIC_KEY", &cluster_key.public), ("HOST_KEY", host_key.expose())] {
        script += &format!("{name}={}\n", shlex::try_quote(value).map_err(Error::internal)?);
    }
    Ok(Secret::new(script + include_str!("first_boot.sh")))
}

pub async fn log_in(yard: &Yard, name: &str, step: &StepContext) -> Result<()> {
    let (context, mut server) = (&yard.context, Server::read(&yard.context, yard.cluster_id(), name)?);
    let (key, parts) = (cluster_key(context, yard.cluster_id()).await?, yard.ledger.made(name));
    let (ssh, save) = (hosts::login(yard, &server, &parts)?, |server: &Server| {
        context.store.record_resource(yard.cluster_id(), &server.resource())
    });
    let mut made = yard.ledger.made("");
    made.extend(parts);
    if server.host_key.is_none()
        && let Some(login) = yard.cloud.first_login(&yard.place.site, &made).await?
    {
        run_first_boot(yard, name, login, &ssh, &first_boot(&key, name)?, step).await?;
    }
    context.store.pin_host_key(&keys::host_key(name, &first_host_key(&key, name)?.public)?)?;
    server.host_key.iter().try_for_each(|own| context.store.pin_host_key(own))?;

    let session = await_login(yard, name, &ssh, step).await?;
    let own = match server.host_key.clone() {
        Some(own) => own,
        None => keys::host_key(name, &run(&session, MAKE_KEY).await?)?,
    };
    server.host_key = Some(own.clone());
    save(&server)?;
    run(&session, USE_KEY).await?;
    context.store.forget_host_key(name)?;
    context.store.pin_host_key(&own)?;
    // A new connection, which only the new key can vouch for.
    patiently(yard, step, || context.ssh.test(name, &ssh)).await?;
    step.log(&format!("Its host key is {}.", own.fingerprint));
    save(&Server { booted: true, ..server })
}

/// For a cloud that takes no first-boot data. If it does not know the host key either, the user is asked.
async fn run_first_boot(
    yard: &Yard,
    name: &str,
    login: FirstLogin,
    ssh: &SshSettings,
    script: &Secret,
    step: &StepContext,
) -> Result<()> {
    let (context, alias) = (&yard.context, format!("{name}.first"));
    step.redact(&login.private_key);
    let (credential, key) =
        (first_key_secret(yard.cluster_id(), &yard.place.key()), keys::read(login.private_key.expose(), None)?);
    let entry = credential.clone();
    context.with_secrets(move |secrets| secrets.put(&entry, &key.private)).await?;
    login.host_key.iter().try_for_each(|key| context.store.pin_host_key(&keys::host_key(&alias, key)?))?;
    let ssh =
        SshSettings { user: Some(login.user), port: Some(login.port), credential: Some(credential), ..ssh.clone() };
    let script = format!("sh -s <<'END OF SCRIPT'\n{}END OF SCRIPT", script.expose());
    let has_run = async {
        match context.ssh.session(&alias, &ssh).await {
            // The script replaces the host key. If that is not what happened, the next login finds out.
            Err(error) if error.code == ErrorCode::HostKeyChanged => Ok(()),
            _ => run(&await_login(yard, &alias, &ssh, step).await?, &script).await.map(drop),
        }
    };
    has_run.await?;
    context.store.forget_host_key(&alias).map(drop)
}

async fn await_login(yard: &Yard, name: &str, ssh: &SshSettings, step: &StepContext) -> Result<Session> {
    patiently(yard, step, || yard.context.ssh.session(name, ssh)).await
}

/// Until its first-boot script has run, a machine is silent, shows another host key, or refuses the login.
async fn patiently<T, Fut>(yard: &Yard, step: &StepContext, attempt: impl Fn() -> Fut) -> Result<T>
where
    Fut: Future<Output = Result<T>>,
{
    use ErrorCode::{HostKeyChanged, Timeout, Unauthorised, Unreachable};
    let (deadline, mut pause) = (Instant::now() + BOOT_DEADLINE, Duration::from_millis(250));
    loop {
        let error = match attempt().await {
            Err(error) if matches!(error.code, Unreachable | Timeout | HostKeyChanged | Unauthorised) => error,
            outcome => return outcome,
        };
        let is_silent = matches!(error.code, Unreachable | Timeout);
        if Instant::now() > deadline {
            let allowed: Vec<_> = yard.place.site.allow.iter().map(ToString::to_string).collect();
            let remedy = match is_silent {
                true => format!(
                    "Check that this computer's address is within {}, and that the subnet has a route to it.",
                    allowed.join(", ")
                ),
                false => "Check that the image runs first-boot scripts, as those with cloud-init do.".into(),
            };
            return Err(Error::new(Timeout, format!("It has not let Slipway in after 10 minutes. {}", error.cause))
                .remedy(remedy));
        }
        step.waiting_for(if is_silent { "SSH to answer" } else { "its first-boot script" });
        sleep(pause).await;
        pause = pause.mul_f32(1.5).min(Duration::from_secs(3));
    }
}

async fn run(session: &Session, script: &str) -> Result<String> {
    let output = session.run(script, &|_| {}).await?;
    match output.status {
        0 => Ok(output.stdout),
        _ => Err(Error::new(
            ErrorCode::Command,
            format!("Its SSH keys could not be set up: {}", output.stderr.lines().last().unwrap_or("no message")),
        )
        .remedy("Use an image of the Debian or RHEL family.")),
    }
}
