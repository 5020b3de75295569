//! Issues, lists and hands out a tenant's certificates. All of it goes through the host, so it works after they expire.

use std::sync::Arc;

use serde_json::Value;
use slipway_backends::{Context, no_api_yet};
use slipway_cluster::{Exportable, Identity};
use slipway_engine::StepContext;
use slipway_model::{
    Access, Certificate, Certificates, ClusterRecord, Error, Grant, MOST_CERTIFICATE_DAYS, Result, Secret,
};
use slipway_store::now;
use slipway_syncer::KUBELET_CLIENT;

use crate::{
    access::{self, Front},
    design::{API_SERVICE, Component},
    pause::refuse_if_paused,
    pki::{Authorities, Leaf, Signer},
    render::ADMINISTRATORS,
    secrets::{self, AUTHORITIES, MASTERS, Recipe},
    work::Work,
};

/// X.509's limit for a common name.
const LONGEST_USER: usize = 64;

/// What has to be issued.
#[derive(Clone, Default)]
pub struct Due {
    pub components: Vec<Component>,
    /// Slipway's own credential.
    pub identity: bool,
}

pub async fn secret_of(work: &Work, name: &str) -> Result<Option<Value>> {
    work.host.own(&work.design.in_root("Secret", name)).await
}

async fn authorities(work: &Work) -> Result<Option<Authorities>> {
    Ok(secret_of(work, AUTHORITIES).await?.map(|secret| Authorities(secrets::files_in(&secret))))
}

pub async fn due(work: &Work, front: &Front, renews: bool) -> Result<Due> {
    let mut components = Vec::new();
    for component in work.design.components() {
        let (recipe, live) = (Recipe::of(&work.design, component, &front.hosts), secret_of(work, component.name()));
        let is_met = live.await?.is_some_and(|live| recipe.is_met_by(&live, now()));
        if renews || !is_met || (component == Component::ApiServer && front.awaits_balancer) {
            components.push(component);
        }
    }
    // A cluster that is only planned has no credential, and needs no keyring to be opened.
    let identity = components.contains(&Component::ApiServer) || {
        let saved = work.context.saved_identity(&work.record.id).await?;
        saved.and_then(|identity| identity.expires_at()).is_none_or(|expires_at| expires_at <= now())
    };
    Ok(Due { components, identity })
}

pub async fn issue(work: Arc<Work>, due: Due, step: StepContext) -> Result<()> {
    let (design, host) = (&work.design, &work.host);
    let authorities = match authorities(&work).await? {
        Some(found) => found,
        None => {
            let made = tokio::task::spawn_blocking(Authorities::generate).await.map_err(Error::internal)??;
            let mut secret = secrets::secret(design, AUTHORITIES, &made.0, &step);
            // Every token and every kubeconfig rests on it.
            secret["immutable"] = true.into();
            host.apply(&secret, &step).await?;
            made
        }
    };
    // First, because only the API server's Secret tells a later plan that this is due.
    if due.identity {
        let own = Leaf::client(Signer::Cluster, "slipway:admin", Some(MASTERS));
        let text = authorities.kubeconfig(&own, design.certificate_days(), "https://kubernetes")?;
        work.context.save_identity(&design.id, text).await?;
    }
    let service = host.own(&design.in_root("Service", API_SERVICE)).await?;
    let front = Front::of(design, service.as_ref());
    for component in due.components {
        let secret =
            Recipe::of(design, component, &front.hosts).issue(design, component.name(), &authorities, &step)?;
        host.apply(&secret, &step).await?;
    }
    read(&work).await.map(drop)
}

pub async fn list(context: &Context, record: &ClusterRecord) -> Result<Certificates> {
    let work = Work::open(context, record).await?;
    Ok(Certificates { certificates: read(&work).await?, problems: Vec::new() })
}

/// It notes the first expiry, for the warnings.
async fn read(work: &Work) -> Result<Vec<Certificate>> {
    let own = work.context.saved_identity(&work.record.id).await?.and_then(|identity| identity.expires_at());
    let own = own.map(|expires_at| Certificate { machine: None, name: "admin".into(), expires_at, authority: false });
    let (mut all, mut holders) = (Vec::from_iter(own), vec![AUTHORITIES]);
    holders.extend(work.design.components().into_iter().map(Component::name));
    for holder in holders {
        let (secret, authority) = (secret_of(work, holder).await?.unwrap_or_default(), holder == AUTHORITIES);
        for (stem, expires_at) in secrets::expiries(&secret) {
            // Components have copies of the authorities' certificates.
            if authority == Signer::ALL.iter().any(|signer| signer.stem() == stem) {
                let name = if authority { stem } else { format!("{holder}-{stem}") };
                all.push(Certificate { machine: Some(work.host.name().into()), name, expires_at, authority });
            }
        }
    }
    all.sort_by_key(|certificate| certificate.expires_at);
    if let Some(first) = all.first() {
        work.context.store.note_expiry(&work.record.id, first.expires_at)?;
    }
    Ok(all)
}

pub async fn share(context: &Context, record: &ClusterRecord, grant: &Grant) -> Result<(Access, Secret)> {
    check(grant)?;
    refuse_if_paused(context, record)?;
    let access = access::for_others(context, record).await?;
    let work = Work::open(context, record).await?;
    let authorities = authorities(&work).await?.ok_or_else(|| no_api_yet(record))?;
    let leaf = Leaf::client(Signer::Cluster, &grant.user, Some(ADMINISTRATORS));
    let days = grant.days.unwrap_or(work.design.certificate_days());
    let identity = Identity::from_kubeconfig(&authorities.kubeconfig(&leaf, days, &access.server)?)?;
    let text = identity.kubeconfig(&access)?;
    Ok((access, text))
}

fn check(grant: &Grant) -> Result<()> {
    let user = grant.user.as_str();
    let is_plain = !user.is_empty() && user.trim() == user && !user.contains(char::is_control);
    if !is_plain || user.len() > LONGEST_USER {
        let remedy = format!("Use up to {LONGEST_USER} bytes on one line, with no space at either end.");
        return Err(Error::bad_input("This cannot be a user's name.").about("user").remedy(remedy));
    }
    if user.starts_with("system:") || user.starts_with("slipway:") || user == KUBELET_CLIENT {
        let error = Error::bad_input(format!("`{user}` is kept for the cluster's own components.")).about("user");
        return Err(error.remedy("Use the name of a person or a team."));
    }
    if grant.days.is_some_and(|days| !(1..=MOST_CERTIFICATE_DAYS).contains(&days)) {
        let error = Error::bad_input("A certificate cannot have this lifetime.").about("days");
        return Err(error.remedy(format!("Use 1 to {MOST_CERTIFICATE_DAYS}.")));
    }
    Ok(())
}
