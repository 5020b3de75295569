//! Settles what the profile leaves open, and refuses a change to what is fixed.

use ipnet::Ipv4Net;
use slipway_backends::{Context, kubeadm, tunnel_port};
use slipway_cluster::ObjectName;
use slipway_model::{
    profile::{DEFAULT_DOMAIN, DEFAULT_PODS, NestedSettings, SyncerPlace},
    *,
};
use slipway_syncer::image::Image as SyncerImage;

use crate::{
    design::{API_SERVICE, Design, Fixed, Resolved, Storage, root_namespace},
    host::{Host, is_leaving, namespace},
    placing::{self, Placing},
    plan::Purpose,
    range, release,
    secrets::AUTHORITIES,
};

const DEFAULT_DISK: u32 = 5;

/// With the image that is to be loaded onto the host's nodes, if one is.
pub async fn choose(
    context: &Context,
    host: &Host,
    record: &ClusterRecord,
    purpose: Purpose,
) -> Result<(Design, Option<SyncerImage>)> {
    let (profile, root, before) = (&record.profile, root_namespace(record), Resolved::of(record)?);
    let (settings, network) = (profile.nested.clone().unwrap_or_default(), profile.network.clone().unwrap_or_default());
    let given = network.services.as_deref().map(str::parse::<Ipv4Net>).transpose().map_err(Error::internal)?;
    let given = given.map(|range| range.trunc());
    let (has_begun, placing) =
        tokio::try_join!(has_begun(context, host, record, &root), Placing::observe(context, host))?;
    let (fixed, services, domain) = match before.as_ref().filter(|_| has_begun) {
        Some(kept) => {
            check_unchanged(kept, &settings, given, network.domain.as_deref())?;
            (kept.fixed.clone(), kept.services, kept.domain.clone())
        }
        None => {
            let replicas = settings.replicas.unwrap_or(1);
            let storage = placing.storage(&profile.name, settings.storage_class.as_deref(), replicas).await?;
            let fixed = Fixed { replicas, disk: settings.disk.unwrap_or(DEFAULT_DISK), storage };
            let domain = network.domain.clone().unwrap_or_else(|| DEFAULT_DOMAIN.into());
            (fixed, range::choose(host, record, given).await?, domain)
        }
    };
    let kubernetes = release::choose(context, host, record, &root).await?;
    let access = match settings.access.or(before.as_ref().map(|before| before.tenancy.access)) {
        Some(access) => access,
        None => placing.access().await?,
    };
    let templates = settings.templates.clone().unwrap_or_default();
    let is_in_registry = templates.syncer.is_some_and(|template| template.image.is_some());
    let had = before.as_ref().and_then(|before| before.loaded.clone());
    let settled = before.as_ref().filter(|_| purpose != Purpose::Apply).map(|before| before.tenancy.syncer);
    let (syncer, loaded, image) = match (settled, settings.syncer) {
        (Some(place), _) => (place, had, None),
        (None, Some(SyncerPlace::App)) => (SyncerPlace::App, None, None),
        _ if is_in_registry => (SyncerPlace::Host, None, None),
        (None, forced) => match placing.syncer_image(had.as_ref()).await? {
            Some((loaded, image)) => (SyncerPlace::Host, Some(loaded), Some(image)),
            // The nodes still have the one from before.
            None if had.is_some() => (SyncerPlace::Host, had, None),
            None if forced.is_some() => return Err(placing::no_image(host)),
            None => (SyncerPlace::App, None, None),
        },
    };
    let tenancy = Tenancy {
        pods_namespace: format!("{root}-pods"),
        root_namespace: root,
        access,
        syncer,
        storage: storage_words(&fixed),
        policies_enforced: enforces_policies(&host.record),
    };
    let resolved = Resolved {
        tenancy,
        host_uid: host.uid.clone(),
        kubernetes,
        fixed,
        services,
        domain,
        entrances: placing.entrances(access, before.as_ref().map_or(&[][..], |before| &before.entrances[..])),
        host_pods: declared_pods(&host.record).map_or_else(|| placing.pod_ranges(), |range| vec![range]),
        loaded,
        tunnel_port: match &before {
            Some(before) => before.tunnel_port,
            None => tunnel_port(context, &record.id)?,
        },
    };
    Ok((Design::new(record, resolved), image))
}

/// The API's Service is made first, and claims the range. Until then all may be chosen again.
async fn has_begun(context: &Context, host: &Host, record: &ClusterRecord, root: &str) -> Result<bool> {
    let service = ObjectName::new("v1", "Service", root, API_SERVICE);
    let (secret, root) = (ObjectName::new("v1", "Secret", root, AUTHORITIES), namespace(root));
    let (root, service, authorities) = tokio::try_join!(host.own(&root), host.own(&service), host.own(&secret))?;
    let conflict = |cause: String, remedy: &str| {
        Err(Error::new(ErrorCode::Conflict, cause).about(&record.profile.name).remedy(remedy))
    };
    if root.is_some_and(|root| is_leaving(&root)) {
        return conflict(format!("{} is deleting the cluster's namespace.", host.name()), "Delete it here too.");
    }
    // Applying would make an empty cluster, or one whose old credentials no longer work.
    if authorities.is_none() && !record.resolved.is_null() && context.has_api(&record.id).await? {
        let cause = format!("{} no longer has the cluster's certificate authorities.", host.name());
        return conflict(cause, "Restore its namespace there, or delete it here too.");
    }
    Ok(service.is_some() || authorities.is_some())
}

/// A key that is left out keeps what the cluster has.
fn check_unchanged(
    kept: &Resolved,
    settings: &NestedSettings,
    services: Option<Ipv4Net>,
    domain: Option<&str>,
) -> Result<()> {
    let class = match &kept.fixed.storage {
        Storage::Class(class) => class.clone(),
        Storage::Folders(_) => "no class".to_owned(),
    };
    let keys = [
        ("nested.replicas", settings.replicas.map(|each| each.to_string()), kept.fixed.replicas.to_string()),
        ("nested.disk", settings.disk.map(|each| each.to_string()), kept.fixed.disk.to_string()),
        ("nested.storageClass", settings.storage_class.clone(), class),
        ("network.services", services.map(|each| each.to_string()), kept.services.to_string()),
        ("network.domain", domain.map(str::to_owned), kept.domain.clone()),
    ];
    let changed = keys.into_iter().filter(|(_, given, has)| given.as_ref().is_some_and(|given| given != has));
    Error::all(changed.map(|(key, _, has)| {
        Error::new(ErrorCode::Unsupported, format!("This is fixed at creation, and the cluster has {has}."))
            .about(key)
            .remedy("Leave it as it was, or make another cluster.")
    }))
}

fn storage_words(fixed: &Fixed) -> String {
    match &fixed.storage {
        Storage::Class(class) => format!("{} GiB of the storage class {class} for each member", fixed.disk),
        folders => format!("a folder on {}", folders.nodes().join(", ")),
    }
}

fn enforces_policies(host: &ClusterRecord) -> Option<bool> {
    let named = host.profile.network.as_ref().and_then(|network| network.plugin);
    let plugin = match host.profile.backend() {
        BackendKind::Kubeadm => kubeadm::pod_network(host),
        BackendKind::ClusterApi => NetworkPlugin::Cilium,
        other => named.or(other.info().plugins.first().copied())?,
    };
    Some(matches!(plugin, NetworkPlugin::Calico | NetworkPlugin::Canal | NetworkPlugin::Cilium))
}

pub fn declared_pods(host: &ClusterRecord) -> Option<Ipv4Net> {
    let given = host.profile.network.as_ref().and_then(|network| network.pods.as_deref());
    let usual = host.profile.backend().info().takes("network.pods").then_some(DEFAULT_PODS);
    given.or(usual)?.parse().ok()
}
