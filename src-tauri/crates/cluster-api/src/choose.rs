//! Settles what a profile leaves open, by asking OpenStack and the management cluster.

use std::{collections::BTreeMap, sync::Arc};

use slipway_backends::{
    Context,
    cloud::{SingleSite, books::Place, choose_for},
};
use slipway_clouds::{
    Site,
    openstack::{self, client::Project, delegated},
};
use slipway_model::{
    profile::{DEFAULT_DOMAIN, DEFAULT_PODS, DEFAULT_SERVICES},
    *,
};

use crate::{
    Design, Resolved,
    access::recorded_server,
    design::is_autoscaled,
    gpus::{self, Gpus},
    management::Management,
    release,
};

pub struct Chosen {
    pub design: Design,
    pub place: Place,
    pub account: Account,
    pub project: Arc<Project>,
    pub warnings: Vec<Error>,
}

fn at(index: usize, key: &str, error: Error) -> Error {
    error.about(format!("pools[{index}].{key}"))
}

pub async fn choose(context: &Context, record: &ClusterRecord, management: &Management) -> Result<Chosen> {
    let (profile, mut warnings) = (&record.profile, Vec::new());
    let settings = profile.cluster_api.clone().unwrap_or_default();
    let SingleSite { account, mut place, is_new, .. } = SingleSite::choose(context, record).await?;
    if !is_new {
        context.confirm_owner(&account).await?;
    }
    let project = openstack::project(context.cloud(&account).await?)?;
    let resolved = match Resolved::of(record)? {
        Some(resolved) => check_fixed(&resolved, profile).map(|()| resolved)?,
        None => resolve(&project, &place.site, profile, management, &mut warnings).await?,
    };
    if let Some(range) = &settings.node_range {
        place.site.range = range.parse().map_err(Error::internal)?;
    }

    let (mut choices, mut problems) = (BTreeMap::new(), Vec::new());
    for (index, pool) in profile.pools.iter().enumerate() {
        match choose_for(context, &account, &place, pool).await {
            Ok(choice) => drop(choices.insert(pool.name.clone(), choice)),
            Err((key, error)) => problems.push(at(index, key, error)),
        }
    }
    Error::all(problems)?;
    let before = std::mem::replace(&mut place.pools, choices);
    let has_run = recorded_server(context, &record.id)?.is_some();
    let recorded = record.kubernetes.clone().filter(|_| has_run).map(Version::try_from).transpose()?;
    let (kubernetes, stated) = release_of(context, record, &project, &place).await?;
    Error::all(profile.pools.iter().zip(stated).enumerate().filter_map(|(index, (pool, stated))| {
        let image = &place.pools[&pool.name].image;
        let is_kept = before.get(&pool.name).is_some_and(|before| before.image.id == image.id);
        // An image that does not say has what its machines run now.
        let has = stated.or(recorded.filter(|_| is_kept));
        release::check_image(image, has, kubernetes).err().map(|error| at(index, "image", error))
    }))?;

    let management_ranges = match &settings.management_ranges {
        Some(ranges) => ranges.iter().map(|range| range.parse().map_err(Error::internal)).collect::<Result<_>>()?,
        None => management.ranges(&mut warnings).await?,
    };
    let of_account = || project.settings().dns_servers.iter().map(ToString::to_string).collect::<Vec<_>>();
    let nameservers = settings.nameservers.clone().unwrap_or_else(of_account);
    let gpus = gpus_of(&project, &place.site, profile).await?;
    let design = Design {
        profile: profile.clone(),
        site: place.site.clone(),
        choices: place.pools.clone(),
        gpus,
        resolved,
        kubernetes,
        management_ranges,
        nameservers,
    };
    Ok(Chosen { design, place, account, project, warnings })
}

/// The cluster's release, and what each pool's image says that it has.
async fn release_of(
    context: &Context,
    record: &ClusterRecord,
    project: &Project,
    place: &Place,
) -> Result<(Version, Vec<Option<Version>>)> {
    let (mut stated, mut of_control_planes) = (Vec::new(), None);
    for pool in &record.profile.pools {
        let has = delegated::image_release(project, &place.site.region, &place.pools[&pool.name].image.id).await?;
        if pool.role == Role::ControlPlane {
            of_control_planes = has;
        }
        stated.push(has);
    }
    Ok((release::choose(context, record, of_control_planes).await?, stated))
}

async fn gpus_of(project: &Project, site: &Site, profile: &Profile) -> Result<BTreeMap<String, Gpus>> {
    let mut all = BTreeMap::new();
    if !profile.pools.iter().any(is_autoscaled) {
        return Ok(all);
    }
    let flavours = delegated::extra_specs(project, &site.region).await?;
    for (index, pool) in profile.pools.iter().enumerate().filter(|(_, pool)| is_autoscaled(pool)) {
        let Some(specs) = pool.size.as_ref().and_then(|size| flavours.get(size)) else { continue };
        match gpus::of(pool, specs) {
            Ok(found) => all.extend(found.map(|found| (pool.name.clone(), found))),
            Err(error) if *pool.limits().start() == 0 => return Err(at(index, "size", error)),
            // The autoscaler has a node to look at.
            Err(_) => {}
        }
    }
    Ok(all)
}

async fn resolve(
    project: &Project,
    site: &Site,
    profile: &Profile,
    management: &Management,
    warnings: &mut Vec<Error>,
) -> Result<Resolved> {
    let external = profile.cluster_api.as_ref().and_then(|settings| settings.external_network.as_deref());
    let frontage = delegated::frontage(project, site, external).await?;
    match (&site.existing, &frontage.external_network, &frontage.router) {
        (None, None, _) => {
            return Err(Error::bad_input("The account takes no floating IPs, so nothing could reach a new network.")
                .about("pools[0].network")
                .remedy("Name a network that can be reached, or set `clusterApi.externalNetwork`."));
        }
        (Some(_), Some(_), None) => {
            let cause =
                "The subnet's router cannot be seen, so the API's allow-list lacks the machines' outer address.";
            let warning = Error::new(ErrorCode::Preflight, cause).about("network.allow");
            warnings.push(warning.remedy("Add the router's external address, or no machine can join."));
        }
        _ => {}
    }
    Ok(Resolved { management: management.uid.clone(), fixed: fixed(profile), frontage, rotations: BTreeMap::new() })
}

/// The provider's webhook refuses a change of the last two, and a cluster would not survive one of the others.
fn fixed(profile: &Profile) -> BTreeMap<String, Option<String>> {
    let network = profile.network.clone().unwrap_or_default();
    let settings = profile.cluster_api.clone().unwrap_or_default();
    let values = [
        ("network.pods", network.pods.or(Some(DEFAULT_PODS.into()))),
        ("network.services", network.services.or(Some(DEFAULT_SERVICES.into()))),
        ("network.domain", network.domain.or(Some(DEFAULT_DOMAIN.into()))),
        ("clusterApi.externalNetwork", settings.external_network),
        ("clusterApi.nodeRange", settings.node_range),
    ];
    values.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

fn check_fixed(resolved: &Resolved, profile: &Profile) -> Result<()> {
    let now = fixed(profile);
    Error::all(resolved.fixed.iter().filter(|(key, was)| now.get(*key) != Some(*was)).map(|(key, was)| {
        let remedy = was.as_ref().map_or("Leave it out, as before.".to_owned(), |was| format!("Keep it at {was}."));
        Error::new(ErrorCode::Unsupported, "It is fixed when a cluster is created.").about(key).remedy(remedy)
    }))
}
