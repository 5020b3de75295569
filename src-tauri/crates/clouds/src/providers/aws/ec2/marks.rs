//! The tags that tie a resource to a cluster: Slipway's own, and that of Kubernetes's controllers.

use slipway_model::Result;

use super::{Query, Regional, Xml};
use crate::{Found, Kind, MARK, Order};

pub type Tags = Vec<(String, String)>;

/// The controllers give it the value `owned` on what they make, and look for it on what they may use.
pub fn controller_key(cluster: &str) -> String {
    format!("kubernetes.io/cluster/{cluster}")
}

pub fn tags(order: &Order) -> Tags {
    vec![(MARK.into(), order.site.cluster_id.clone()), ("Name".into(), order.part.name.clone())]
}

pub fn tags_for_controller(order: &Order) -> Tags {
    let mut tags = tags(order);
    tags.extend(order.site.controller.then(|| (controller_key(&order.site.cluster_id), "owned".into())));
    tags
}

/// Has an EC2 call tag what it makes, by EC2's names for the types.
pub fn tagged(query: Query, made: &[(&str, Tags)]) -> Query {
    (1..).zip(made).fold(query, |query, (number, (kind, tags))| {
        let prefix = format!("TagSpecification.{number}");
        query.set(format!("{prefix}.ResourceType"), kind).pairs(&format!("{prefix}.Tag.#"), tags)
    })
}

/// In EC2's spelling, or that of the other services.
pub fn tag<'a>(item: &'a Xml, key: &str) -> Option<&'a str> {
    let mut tags = item.items("tagSet").chain(item.items("Tags"));
    let tag = tags.find(|tag| tag.is("key", key) || tag.is("Key", key))?;
    tag.text("value").or(tag.text("Value"))
}

/// `None` if it is no cluster's. Other installers use the controllers' tag too, so that counts only for a known id.
pub fn found(kind: Kind, id: &str, tagged: &Xml, cluster: Option<&str>) -> Option<Found> {
    let name = tag(tagged, "Name").or(tagged.text("groupName")).unwrap_or(id);
    match (tag(tagged, MARK), cluster) {
        (Some(own), _) => cluster.is_none_or(|wanted| wanted == own).then(|| Found::new(kind, id, name, own)),
        (None, Some(wanted)) if tag(tagged, &controller_key(wanted)) == Some("owned") => {
            Some(Found { by_cluster: true, ..Found::new(kind, id, name, wanted) })
        }
        _ => None,
    }
}

/// How EC2 lists a kind.
pub struct Listing {
    pub kind: Kind,
    pub action: &'static str,
    pub set: &'static str,
    pub id_field: &'static str,
    pub id_filter: &'static str,
    pub made_by_controllers: bool,
}

impl Listing {
    pub async fn filtered(&self, aws: Regional<'_>, name: &str, values: &[&str]) -> Result<Vec<Xml>> {
        let query = Query::ec2(self.action).filter(name, values).set("MaxResults", 500);
        let items = aws.list(&format!("list {}s", self.kind.noun), query, self.set).await?;
        Ok(match self.set {
            "reservationSet" => items.into_iter().flat_map(|each| each.into_items("instancesSet")).collect(),
            _ => items,
        })
    }

    /// By a filter, so that an id which is not known yet, or no longer, is no error.
    pub async fn one(&self, aws: Regional<'_>, id: &str) -> Result<Option<Xml>> {
        Ok(self.filtered(aws, self.id_filter, &[id]).await?.into_iter().find(|item| item.is(self.id_field, id)))
    }

    pub async fn marked(&self, aws: Regional<'_>, cluster: Option<&str>) -> Result<Vec<(Found, Xml)>> {
        let mut items = match cluster {
            Some(id) => self.filtered(aws, &format!("tag:{MARK}"), &[id]).await?,
            None => self.filtered(aws, "tag-key", &[MARK]).await?,
        };
        if let Some(id) = cluster.filter(|_| self.made_by_controllers) {
            let owned = self.filtered(aws, &format!("tag:{}", controller_key(id)), &["owned"]).await?;
            items.extend(owned.into_iter().filter(|item| tag(item, MARK).is_none()));
        }
        let mut marked = Vec::new();
        for item in items {
            let zone = item.text("availabilityZone").or(item.text("placement/availabilityZone")).map(String::from);
            if let Some(found) = found(self.kind, item.need(self.id_field)?, &item, cluster) {
                marked.push((Found { zone, ..found }, item));
            }
        }
        Ok(marked)
    }
}
