//! The network load balancer in front of the API, and the balancers that the controller made for Services.

use slipway_model::Result;

use super::{
    Query, Regional, Xml, marks,
    parts::{BALANCER, BALANCER_GROUP, CLASSIC_BALANCER, TARGET_GROUP, subnet_id},
};
use crate::{
    API_PORT, Found, Kind, Order, Progress, State,
    http::{Fault, Refusal, forbidden_is_empty, gone_is_none, poll},
    providers::aws::api::{CLASSIC_ELB, ELB, NAME, Service},
};

const MOST_TAGGED_AT_ONCE: usize = 20;

/// How Elastic Load Balancing lists a kind. It cannot filter, and gives tags only in a second call.
struct Listing {
    service: Service,
    action: &'static str,
    set: &'static str,
    id_field: &'static str,
    name_field: &'static str,
    /// What `DescribeTags` calls the id.
    tagged_field: &'static str,
}

impl Listing {
    fn of(kind: Kind) -> Self {
        let (action, name_field, tagged_field) = ("DescribeLoadBalancers", "LoadBalancerName", "ResourceArn");
        let current =
            Self { service: ELB, action, set: "LoadBalancers", id_field: "LoadBalancerArn", name_field, tagged_field };
        match kind {
            TARGET_GROUP => Self {
                action: "DescribeTargetGroups",
                set: "TargetGroups",
                id_field: "TargetGroupArn",
                name_field: "TargetGroupName",
                ..current
            },
            CLASSIC_BALANCER => Self {
                service: CLASSIC_ELB,
                set: "LoadBalancerDescriptions",
                id_field: name_field,
                tagged_field: name_field,
                ..current
            },
            _ => current,
        }
    }

    fn query(&self) -> Query {
        Query::new(self.service, self.action)
    }
}

pub async fn list(aws: Regional<'_>, kind: Kind, cluster: Option<&str>) -> Result<Vec<Found>> {
    let listing = Listing::of(kind);
    let all = forbidden_is_empty(aws.list(&format!("list {}s", kind.noun), listing.query(), listing.set).await)?;
    marked(aws, kind, &all, cluster).await
}

async fn marked(aws: Regional<'_>, kind: Kind, items: &[Xml], cluster: Option<&str>) -> Result<Vec<Found>> {
    let (listing, mut marked) = (Listing::of(kind), Vec::new());
    for some in items.chunks(MOST_TAGGED_AT_ONCE) {
        let ids = some.iter().map(|item| item.need(listing.id_field)).collect::<Result<Vec<_>>>()?;
        let tags = forbidden_is_empty(tags(aws, &listing, &ids).await)?;
        for (item, id) in some.iter().zip(ids) {
            let tags = tags.iter().find(|tags| tags.is(listing.tagged_field, id));
            if let Some(found) = tags.and_then(|tags| marks::found(kind, id, tags, cluster)) {
                marked.push(described(Found { name: item.need(listing.name_field)?.into(), ..found }, item));
            }
        }
    }
    Ok(marked)
}

async fn tags(aws: Regional<'_>, listing: &Listing, ids: &[&str]) -> Result<Vec<Xml>> {
    let ask = |ids: &[&str]| {
        let query = Query::new(listing.service, "DescribeTags");
        let query = query.each(&format!("{}s.member.#", listing.tagged_field), ids);
        aws.list("read balancers' tags", query, "TagDescriptions")
    };
    if let Some(all) = gone_is_none(ask(ids).await)? {
        return Ok(all);
    }
    // One that was deleted meanwhile spoils the call for the others.
    let mut all = Vec::new();
    for id in ids {
        all.extend(gone_is_none(ask(&[id]).await)?.unwrap_or_default());
    }
    Ok(all)
}

fn described(found: Found, item: &Xml) -> Found {
    let state = match item.text("State/Code") {
        Some("provisioning") => State::Pending,
        Some("failed") => State::Failed,
        _ => State::Ready,
    };
    Found { state, public: item.text("DNSName").map(String::from), ..found }
}

/// Looks first: if the name is taken by one with the same settings, AWS answers with that, whoever made it.
pub async fn create_named(aws: Regional<'_>, order: &Order<'_>, query: Query) -> Result<String> {
    let (kind, name) = (order.part.kind, &order.part.name);
    let (listing, doing) = (Listing::of(kind), format!("make the {} {name}", kind.noun));
    let same_name = aws.list(&doing, listing.query().set("Names.member.1", name), listing.set).await;
    let same_name = gone_is_none(same_name)?.unwrap_or_default();
    if !same_name.is_empty() {
        let own = marked(aws, kind, &same_name, Some(&order.site.cluster_id)).await?.pop();
        return own
            .map(|own| own.id)
            .ok_or_else(|| Refusal::new(Fault::Taken, "it is not this cluster's").error(NAME, &doing));
    }
    let query = query.set("Name", name).pairs("Tags.member.#", &marks::tags(order));
    let answer = aws.insist(&doing, query.once()).await?;
    Ok(answer.need(&format!("{}/member/{}", listing.set, listing.id_field))?.into())
}

fn subnets<'a>(order: &'a Order) -> Result<Vec<&'a str>> {
    order.site.zones.iter().map(|zone| subnet_id(order, zone)).collect()
}

/// A network load balancer can have a security group only if it is made with one.
pub async fn create(aws: Regional<'_>, order: &Order<'_>) -> Result<String> {
    let query = Query::new(ELB, "CreateLoadBalancer")
        .set("Type", "network")
        .set("Scheme", "internet-facing")
        .set("SecurityGroups.member.1", &order.needs(BALANCER_GROUP)?.id)
        .each("Subnets.member.#", subnets(order)?);
    create_named(aws, order, query).await
}

async fn one(aws: Regional<'_>, arn: &str) -> Result<Option<Xml>> {
    let listing = Listing::of(BALANCER);
    let listed = aws.list("look at the balancer", listing.query().set("LoadBalancerArns.member.1", arn), listing.set);
    Ok(gone_is_none(listed.await)?.and_then(|mut listed| listed.pop()))
}

pub async fn complete(aws: Regional<'_>, order: &Order<'_>, found: Found) -> Result<Found> {
    let balancer = poll(&format!("the load balancer {} to be active", found.name), order.progress, || async {
        Ok(one(aws, &found.id).await?.filter(|balancer| !balancer.is("State/Code", "provisioning")))
    })
    .await?;
    if balancer.is("State/Code", "failed") {
        let reason = balancer.text("State/Reason").unwrap_or("it gives no reason");
        let error = Refusal::new(Fault::Invalid, reason).error(NAME, "set up the load balancer");
        return Err(error.remedy("Resume, and it is made again."));
    }
    let about = |action| Query::new(ELB, action).set("LoadBalancerArn", &found.id);
    let subnets = subnets(order)?;
    if !subnets.iter().all(|id| balancer.items("AvailabilityZones").any(|zone| zone.is("SubnetId", id))) {
        aws.insist("add zones to the balancer", about("SetSubnets").each("Subnets.member.#", subnets)).await?;
    }
    // Otherwise its address in a zone without a control plane would lead nowhere.
    let across_zones = [("load_balancing.cross_zone.enabled".into(), "true".into())];
    let query = about("ModifyLoadBalancerAttributes").pairs("Attributes.member.#", &across_zones);
    aws.call("let the balancer reach all zones", query).await?;

    let listeners = aws.list("list the balancer's listeners", about("DescribeListeners"), "Listeners").await?;
    if !listeners.iter().any(|listener| listener.is("Port", &API_PORT.to_string())) {
        let query = about("CreateListener")
            .set("Protocol", "TCP")
            .set("Port", API_PORT)
            .set("DefaultActions.member.1.Type", "forward")
            .set("DefaultActions.member.1.TargetGroupArn", &order.needs(TARGET_GROUP.id)?.id)
            .pairs("Tags.member.#", &marks::tags(order));
        aws.insist("make the balancer listen", query.once()).await?;
    }
    balancer.need("DNSName")?;
    Ok(described(found, &balancer))
}

/// Its listeners go with it.
pub async fn remove(aws: Regional<'_>, found: &Found, progress: Progress<'_>) -> Result<()> {
    aws.delete("delete the balancer", Query::new(ELB, "DeleteLoadBalancer").set("LoadBalancerArn", &found.id)).await?;
    poll(&format!("the load balancer {} to be deleted", found.name), progress, || async {
        Ok(one(aws, &found.id).await?.is_none().then_some(()))
    })
    .await
}

pub async fn remove_classic(aws: Regional<'_>, found: &Found) -> Result<()> {
    let query = Query::new(CLASSIC_ELB, "DeleteLoadBalancer").set("LoadBalancerName", &found.id);
    aws.delete("delete the balancer", query).await
}
