//! Before a cluster is deleted, has it give back what its workloads hold outside it.

use std::time::{Duration, Instant};

use slipway_cluster::{Api, Volume};
use slipway_engine::{Step, StepContext};
use slipway_model::*;

use crate::graph::{Graph, when};

const BALANCERS_DEADLINE: Duration = Duration::from_secs(180);
const PODS_DEADLINE: Duration = Duration::from_secs(45);
const VOLUMES_DEADLINE: Duration = Duration::from_secs(300);

/// Returns the volumes that stay.
pub async fn add_steps(graph: &mut Graph, name: &str, api: Api, deletion: Deletion) -> Vec<Leftover> {
    let (has_workloads, volumes) = tokio::join!(api.has_workloads(), api.volumes());
    let owned = api.clone();
    let step = Step::new(name, "workloads", "Wind the workloads down", move |step| {
        wind_down(owned.clone(), deletion.skip_unreachable, step)
    });
    let summary =
        "Delete the load-balancer Services and stop the workloads, so that what they hold outside is given back";
    let stopped = step.key().to_owned();
    graph.add(
        name,
        step.expect(Duration::from_secs(10)),
        [],
        when(has_workloads.unwrap_or(true), Action::Remove, summary),
    );

    let (going, staying): (Vec<_>, Vec<_>) =
        volumes.unwrap_or_default().into_iter().partition(|volume| deletion.delete_volumes && !volume.is_retained);
    let effects = going
        .iter()
        .map(|volume| (Action::Remove, format!("Delete the volume {}{}, with its data", volume.handle, claim(volume))));
    let handles: Vec<_> = going.iter().map(|volume| volume.handle.clone()).collect();
    let step = Step::new(name, "volumes", "Delete the volumes", move |step| {
        erase(api.clone(), handles.clone(), deletion.skip_unreachable, step)
    });
    graph.add(name, step.expect(Duration::from_secs(20)), [stopped], effects.collect());
    let leftover = |volume: Volume| Leftover {
        what: format!("The volume{} in {}, which may still cost money.", claim(&volume), volume.driver),
        subject: volume.handle,
    };
    staying.into_iter().map(leftover).collect()
}

fn claim(volume: &Volume) -> String {
    volume.claim.as_ref().map(|(namespace, name)| format!(" of the claim {namespace}/{name}")).unwrap_or_default()
}

async fn erase(api: Api, handles: Vec<String>, regardless: bool, step: StepContext) -> Result<()> {
    let staying = until_gone(&step, VOLUMES_DEADLINE, || api.delete_volumes(&handles)).await?;
    if staying.is_empty() {
        return Ok(());
    }
    let why = format!("Their drivers have not deleted these volumes: {}.", staying.join(", "));
    step.log(&why);
    let remedy = "Mend that and resume; or delete with --skip-unreachable, and remove the volumes yourself.";
    if regardless { Ok(()) } else { Err(Error::new(ErrorCode::Api, why).remedy(remedy)) }
}

/// Services go first, while the controllers that remove their balancers still run.
async fn wind_down(api: Api, regardless: bool, step: StepContext) -> Result<()> {
    let why = match until_gone(&step, BALANCERS_DEADLINE, || api.delete_balanced_services()).await {
        Ok(staying) if staying.is_empty() => None,
        Ok(staying) => {
            Some(format!("The controllers of these Services have not removed their balancers: {}.", staying.join(", ")))
        }
        Err(error) => Some(format!("The load-balancer Services could not be deleted. {}", error.cause)),
    };
    if let Some(why) = why {
        step.log(&why);
        if !regardless {
            let remedy = "Mend that and resume; or delete with --skip-unreachable, and remove the balancers yourself.";
            return Err(Error::new(ErrorCode::Api, why).remedy(remedy));
        }
    }
    // Those of a dead node never go, a webhook may refuse, and the reset ends them all.
    if let Err(error) = until_gone(&step, PODS_DEADLINE, || api.delete_workloads()).await {
        step.log(&error.cause);
    }
    Ok(())
}

/// Returns what is still there at the deadline.
async fn until_gone<Fut>(step: &StepContext, patience: Duration, delete: impl Fn() -> Fut) -> Result<Vec<String>>
where
    Fut: Future<Output = Result<Vec<String>>>,
{
    let deadline = Instant::now() + patience;
    loop {
        let staying = delete().await?;
        if staying.is_empty() || Instant::now() > deadline {
            return Ok(staying);
        }
        step.waiting_for(&format!("{} to go ({} in all)", staying[0], staying.len()));
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}
