//! Which Kubernetes a cluster gets. It is in the machines' images, so those have a say.

use slipway_backends::Context;
use slipway_model::*;

/// What was resolved before stays while the profile allows it. `in_image` is that of the control planes.
pub(crate) async fn choose(context: &Context, record: &ClusterRecord, in_image: Option<Version>) -> Result<Version> {
    let request: Option<VersionRequest> = record.profile.kubernetes.as_deref().map(str::parse).transpose()?;
    let recorded = record.kubernetes.clone().map(Version::try_from).transpose()?;
    let is_allowed = |release: &Version| request.is_none_or(|request| request.allows(*release));
    match recorded.filter(is_allowed).or(in_image.filter(is_allowed)) {
        Some(release) => Ok(release),
        None => context.releases.resolve(request).await,
    }
}

pub fn check_image(image: &Image, has: Option<Version>, wanted: Version) -> Result<()> {
    match has.filter(|has| *has != wanted) {
        Some(has) => Err(Error::bad_input(format!("{} has Kubernetes {has}, not {wanted}.", image.title))
            .remedy(format!("Name an image of {wanted}, or write `kubernetes: {has}`."))),
        None if wanted.minor < OLDEST_MINOR => {
            Err(Error::new(ErrorCode::Unsupported, format!("Slipway does not install Kubernetes {wanted}."))
                .remedy(format!("Name an image of 1.{OLDEST_MINOR} or newer.")))
        }
        None => Ok(()),
    }
}

/// `running` is the release of each machine that has joined.
pub fn check_upgrade(running: &[Version], wanted: Version) -> Result<()> {
    let (Some(oldest), Some(newest)) = (running.iter().min(), running.iter().max()) else { return Ok(()) };
    let (cause, remedy) = if *newest > wanted {
        let cause = format!("The cluster runs {newest}, and Kubernetes cannot be downgraded to {wanted}.");
        (cause, format!("Use {newest} or newer."))
    } else if wanted.minor > oldest.minor + 1 {
        let cause = format!("Some machines run {oldest}, and Cluster API upgrades one minor release at a time.");
        (cause, format!("Go to 1.{} first, with its images.", oldest.minor + 1))
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorCode::Unsupported, cause).about("kubernetes").remedy(remedy))
}
