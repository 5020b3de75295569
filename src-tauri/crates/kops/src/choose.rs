//! Settles what a profile leaves open, and refuses the edits that kOps cannot make to a cluster that it has.

use std::sync::Arc;

use serde_json::json;
use slipway_backends::{
    Context,
    cloud::{SingleSite, Yard, choose_for},
};
use slipway_clouds::{
    Site,
    aws::{
        self,
        api::Bucket,
        ec2::{
            Ec2,
            parts::{VPC, subnet_key},
        },
    },
};
use slipway_model::{
    profile::{DEFAULT_DOMAIN, DEFAULT_PODS, DEFAULT_SERVICES, KopsSettings, overlap},
    *,
};

use crate::{
    ground::{self, Ground},
    job::Job,
    layout::{Group, Layout, PodNetwork, Resolved, Seat, StateStore, ZoneSubnet},
    programs,
    store::{Registered, Store},
};

pub struct Chosen {
    /// Its record is the one to approve.
    pub job: Arc<Job>,
    pub yard: Arc<Yard>,
    pub registered: Option<Registered>,
}

pub async fn choose(context: &Context, mut record: ClusterRecord) -> Result<Chosen> {
    let mut site = SingleSite::choose(context, &record).await?;
    let ec2 = aws::account(context.cloud(&site.account).await?)?;
    let (before, settings) = (Resolved::of(&record)?, record.profile.kops.clone().unwrap_or_default());
    choose_pools(context, &record.profile, &mut site).await?;
    let (store, program) = match &before {
        Some(before) => {
            unchanged_settings(before, &settings)?;
            (before.store.clone(), before.program)
        }
        None => {
            let program = match settings.program {
                Some(program) => program,
                None => programs::usual_terraform().await,
            };
            (state_store(&ec2, &site.place.site, &settings).await?, program)
        }
    };
    let ranges = match (&before, &site.place.site.existing) {
        (Some(before), _) => before.ranges.clone(),
        (None, Some(network)) => ground::ranges_of(&ec2, &site.place.site.region, &network.id).await?,
        (None, None) => vec![site.place.site.range],
    };
    let mut resolved = Resolved {
        name: format!("{}-kops.k8s.local", site.place.site.stem),
        store,
        program,
        ranges,
        pod_network: pod_network(&record.profile)?,
        control_planes: seats(&record.profile, &site),
    };
    let registered = match site.is_new && resolved.store.is_own {
        true => None,
        false => Store::new(&ec2, &resolved).registered(&record.id).await?,
    };
    if let Some(before) = before.filter(|_| registered.is_some()) {
        unchanged_cluster(&before, &resolved, &record.profile)?;
        resolved = before;
    }
    check_ranges(&resolved)?;
    record.kubernetes = Some(release(context, &record).await?.to_string());
    record.resolved = json!(resolved);
    let job = Job::new(context, record, resolved, ec2, &site.place.site.region);
    Ok(Chosen { yard: observe(&job, site).await?, job, registered })
}

pub async fn observe(job: &Job, site: SingleSite) -> Result<Arc<Yard>> {
    let ground = Ground { ec2: job.ec2.clone(), has_bucket: job.resolved.store.is_own };
    Yard::observe_on(&job.context, Arc::new(ground), site).await
}

/// With the VPC and subnets that the ledger has now. While planning, those that were found to be gone do not count.
pub fn layout(job: &Job, yard: &Yard, is_planning: bool) -> Result<Layout> {
    let (profile, site) = (&job.record.profile, &yard.place.site);
    let made = |key: &str| {
        let line = yard.ledger.line("", key).filter(|line| !is_planning || !yard.is_gone(line));
        line.and_then(|line| line.found).map(|found| found.id)
    };
    let subnet = |zone: &String| {
        let found = match &site.existing {
            Some(_) => site.existing_subnet(Some(zone.as_str())).map(|own| (own.range, Some(own.id.clone()))),
            None => site.zone_range(zone).map(|range| (range, made(&subnet_key(zone)))),
        };
        let (range, id) = found.ok_or_else(|| Error::internal("The network has no range for the zone.").about(zone))?;
        Ok(ZoneSubnet { zone: zone.clone(), range, id })
    };
    let group = |name: &str, pool: Pool, zone: Option<&String>| -> Result<Group> {
        let choice = yard.place.pools.get(&pool.name).ok_or_else(|| Error::internal("The pool has no image yet."))?;
        let zones = zone.map_or(choice.zones.clone(), |zone| vec![zone.clone()]);
        Ok(Group { name: name.into(), pool, image: choice.image.id.clone(), zones })
    };
    let mut groups = Vec::new();
    for seat in &job.resolved.control_planes {
        let pool = profile.pools.iter().find(|pool| pool.name == seat.pool);
        let pool = pool.ok_or_else(|| Error::internal("The control plane has no pool."))?;
        groups.push(group(&seat.group, Pool { count: Some(1), ..pool.clone() }, Some(&seat.zone))?);
    }
    for pool in profile.pools.iter().filter(|pool| pool.role == Role::Worker) {
        groups.push(group(&pool.name, pool.clone(), None)?);
    }
    Ok(Layout {
        cluster_id: job.record.id.clone(),
        resolved: job.resolved.clone(),
        kubernetes: Version::try_from(job.record.kubernetes.clone().unwrap_or_default())?,
        allow: site.allow.clone(),
        certificate_names: profile.api.iter().flat_map(|api| api.certificate_names()).collect(),
        node_policies: profile.kops.as_ref().and_then(|kops| kops.node_policies.clone()).unwrap_or_default(),
        vpc: site.existing.as_ref().map(|network| network.id.clone()).or_else(|| made(VPC.id)),
        subnets: site.zones.iter().map(subnet).collect::<Result<_>>()?,
        groups,
        batch: batch(profile),
    })
}

pub fn batch(profile: &Profile) -> u16 {
    profile.upgrade.as_ref().and_then(|upgrade| upgrade.batch).unwrap_or(1)
}

/// `running` is the registered release and each node's.
pub fn check_upgrade(running: &[Version], wanted: Version) -> Result<()> {
    let (Some(oldest), Some(newest)) = (running.iter().min(), running.iter().max()) else { return Ok(()) };
    let refused =
        |cause: String, remedy: String| Error::new(ErrorCode::Unsupported, cause).about("kubernetes").remedy(remedy);
    if wanted < *newest {
        return Err(refused(
            format!("The cluster has {newest}, and Kubernetes cannot be downgraded to {wanted}."),
            format!("Use {newest} or newer. After an upgrade with kOps itself, refresh the cluster."),
        ));
    }
    if wanted.minor > oldest.minor + 1 {
        return Err(refused(
            format!("The cluster has nodes on {oldest}, and is upgraded by one minor release at a time."),
            format!("Apply 1.{} first.", oldest.minor + 1),
        ));
    }
    Ok(())
}

async fn choose_pools(context: &Context, profile: &Profile, site: &mut SingleSite) -> Result<()> {
    let mut problems = Vec::new();
    for (index, pool) in profile.pools.iter().enumerate() {
        match choose_for(context, &site.account, &site.place, pool).await {
            Ok(choice) => {
                for zone in &choice.zones {
                    if !site.place.site.zones.contains(zone) {
                        site.place.site.zones.push(zone.clone());
                    }
                }
                site.place.pools.insert(pool.name.clone(), choice);
            }
            Err((key, error)) => {
                problems.push(Error { subject: error.subject.or(Some(format!("pools[{index}].{key}"))), ..error });
            }
        }
    }
    site.place.pools.retain(|name, _| profile.pools.iter().any(|pool| pool.name == *name));
    Error::all(problems)
}

async fn state_store(ec2: &Ec2, site: &Site, settings: &KopsSettings) -> Result<StateStore> {
    let Some((name, folder)) = settings.bucket_and_folder() else {
        let bucket = ground::bucket_name(&site.cluster_id);
        return Ok(StateStore { bucket, folder: String::new(), region: site.region.clone(), is_own: true });
    };
    let location = Bucket { client: &ec2.client, region: &site.region, name }.location().await;
    let region = location.map_err(|error| error.about("kops.state"))?.ok_or_else(|| {
        Error::bad_input(format!("There is no bucket `{name}`."))
            .about("kops.state")
            .remedy("Make it first, or leave the key out, and Slipway makes one.")
    })?;
    Ok(StateStore { bucket: name.into(), folder: folder.into(), region, is_own: false })
}

fn pod_network(profile: &Profile) -> Result<PodNetwork> {
    let network = profile.network.clone().unwrap_or_default();
    let range = |given: Option<String>, usual: &str| {
        given.as_deref().unwrap_or(usual).trim().parse::<ipnet::Ipv4Net>().map_err(Error::internal)
    };
    Ok(PodNetwork {
        plugin: network.plugin.unwrap_or(NetworkPlugin::Calico),
        pods: range(network.pods, DEFAULT_PODS)?.trunc(),
        services: range(network.services, DEFAULT_SERVICES)?.trunc(),
        domain: network.domain.unwrap_or(DEFAULT_DOMAIN.into()),
    })
}

fn seats(profile: &Profile, site: &SingleSite) -> Vec<Seat> {
    let mut seats = Vec::new();
    for pool in profile.pools.iter().filter(|pool| pool.role == Role::ControlPlane) {
        let zones = site.place.pools.get(&pool.name).into_iter().flat_map(|choice| &choice.zones);
        let spread = zones.cycle().skip(seats.len()).take(pool.machines());
        for (number, zone) in (1..).zip(spread) {
            seats.push(Seat { group: format!("{}-{number}", pool.name), pool: pool.name.clone(), zone: zone.clone() });
        }
    }
    seats
}

async fn release(context: &Context, record: &ClusterRecord) -> Result<Version> {
    let request = record.profile.kubernetes.as_deref().map(str::parse::<VersionRequest>).transpose()?;
    let recorded = record.kubernetes.clone().map(Version::try_from).transpose()?;
    if let Some(kept) = recorded.filter(|recorded| request.is_none_or(|request| request.allows(*recorded))) {
        return Ok(kept);
    }
    let found = context.releases.resolve(request).await?;
    if request.is_some() {
        return Ok(found);
    }
    let minor = programs::newest_minor().await;
    if found.minor <= minor {
        Ok(found)
    } else {
        context.releases.resolve(Some(VersionRequest { minor, patch: None })).await
    }
}

fn fixed(key: &str, cause: &str) -> Error {
    Error::new(ErrorCode::Unsupported, cause).about(key).remedy("Keep it as it was, or make a new cluster.")
}

fn unchanged_settings(before: &Resolved, settings: &KopsSettings) -> Result<()> {
    let place = (before.store.bucket.as_str(), before.store.folder.as_str());
    if settings.bucket_and_folder().map_or(!before.store.is_own, |given| given != place) {
        return Err(fixed("kops.state", "A cluster's state store is fixed, since its machines read from it."));
    }
    match settings.program.is_some_and(|program| program != before.program) {
        true => Err(fixed("kops.program", "The program that writes a cluster's state is fixed.")),
        false => Ok(()),
    }
}

fn unchanged_cluster(before: &Resolved, now: &Resolved, profile: &Profile) -> Result<()> {
    if before.pod_network != now.pod_network {
        return Err(fixed("network", "The plugin, the pod and service ranges and the domain are fixed at creation."));
    }
    let is_kept = |seat: &Seat| {
        let zone = profile.pools.iter().find(|pool| pool.name == seat.pool).and_then(|pool| pool.zone.as_ref());
        now.control_planes.iter().any(|each| each.group == seat.group) && zone.is_none_or(|zone| *zone == seat.zone)
    };
    match before.control_planes.len() == now.control_planes.len() && before.control_planes.iter().all(is_kept) {
        true => Ok(()),
        false => {
            Err(fixed("pools", "The control planes' number, pools and zones are fixed: each has volumes of etcd."))
        }
    }
}

fn check_ranges(resolved: &Resolved) -> Result<()> {
    let PodNetwork { pods, services, .. } = resolved.pod_network;
    match resolved.ranges.iter().find(|range| overlap(**range, pods) || overlap(**range, services)) {
        Some(range) => Err(Error::bad_input(format!("The VPC's range {range} overlaps the pod or service range."))
            .about("network")
            .remedy("Set `network.pods` and `network.services` to other ranges.")),
        None => Ok(()),
    }
}
