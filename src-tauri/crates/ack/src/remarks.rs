//! What a plan says besides its changes.

use slipway_backends::choice;
use slipway_model::*;

use crate::{closed, job::Job, making::Order, network::Place, survey::Start};

/// What is paid for. ACK's API gives no prices.
pub fn estimate(profile: &Profile) -> Estimate {
    let mut estimate = Estimate::default();
    let Some(settings) = &profile.ack else { return estimate };
    let has_gateway = settings.vpc.is_none() && settings.adopt.is_none();
    let items = [
        ("balancer for the API", true),
        ("elastic address for the API", settings.private_endpoint != Some(true)),
        ("NAT gateway with an elastic address", has_gateway),
    ];
    for (what, _) in items.into_iter().filter(|(_, is_there)| *is_there) {
        let (subject, what) = (settings.region.clone(), what.to_owned());
        estimate.add(PricedItem { subject, what, count: 1, monthly: None, currency: None });
    }
    let note =
        "Slipway reads no prices from Alibaba Cloud. Each pod, CoreDNS's included, is billed by its cores and memory.";
    estimate.notes.push(note.into());
    estimate
}

pub fn choices(order: &Order) -> Vec<Choice> {
    let network = match &order.place {
        Place::New { zone } => format!("A new VPC, with a vSwitch in {zone} and a NAT gateway"),
        Place::Existing { vpc, vswitches } => {
            format!("{vpc}, with {}. Pods reach the internet only if it has a NAT gateway", vswitches.join(", "))
        }
    };
    vec![
        choice("Kubernetes", &order.version),
        choice("Network", network),
        choice("Services", order.services.to_string()),
    ]
}

pub fn warnings(job: &Job, start: &Start) -> Vec<Error> {
    let warning = |cause: &str, remedy: &str| Error::new(ErrorCode::Preflight, cause).remedy(remedy);
    match start {
        Start::Create { others, .. } => {
            let address = match job.is_private() {
                true => warning(
                    "The API will have no public address.",
                    "Connect this computer to the VPC, or the creation stops when it waits for the API.",
                ),
                false => warning(
                    "The API will be open to every address, guarded only by its certificates.",
                    "Set `ack.privateEndpoint`, or afterwards give its balancer an access list in Alibaba's console.",
                ),
            };
            let is_new_user = !others.iter().any(|other| other.is_serverless);
            is_new_user.then(closed::warning).into_iter().chain([address]).collect()
        }
        Start::Adopt(cluster) if cluster.mark.is_some() => vec![warning(
            "The cluster carries the tag of a Slipway cluster that this computer does not know.",
            "Whoever has that record can no longer change or delete it afterwards.",
        )],
        Start::Adopt(_) | Start::Keep(_) => Vec::new(),
    }
}
