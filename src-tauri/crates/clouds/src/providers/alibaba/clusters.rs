//! ACK's clusters, their tasks and their releases.

use reqwest::Method;
use serde_json::{Value, json};
use slipway_model::{Error, Region, Result, Secret};

use super::{
    NAME,
    client::{Call, Client, given, list, text, unexpected, without_pools},
    refusals::fault_of,
};
use crate::{
    MARK,
    http::{Fault, Refusal, gone_is_none},
};

const CLUSTER_TYPE: &str = "ManagedKubernetes";
const PROFILE: &str = "Serverless";
/// ACK's words for what else is to go with a cluster, and the part of a resource's type that tells each.
/// Projects of logs are not among them, since one may hold more than this cluster's.
const ALSO_DELETED: [(&str, &str); 3] = [("SLB", "::SLB::"), ("ALB", "::ALB::"), ("PrivateZone", "::PVTZ::")];

#[derive(Clone, Debug, Default)]
pub struct Cluster {
    pub id: String,
    pub name: String,
    pub region: String,
    pub state: String,
    pub is_serverless: bool,
    /// The id of the Slipway cluster in its tag.
    pub mark: Option<String>,
    /// As in `1.34.1-aliyun.1`.
    pub version: String,
    pub next_version: Option<String>,
    pub vpc: Option<String>,
    pub vswitches: Vec<String>,
    pub services: Option<String>,
    pub is_protected: bool,
    /// A listing lacks this and what follows.
    pub zone: Option<String>,
    pub balancer: Option<String>,
    pub public_server: Option<String>,
    pub private_server: Option<String>,
}

impl Cluster {
    fn of(answer: &Value) -> Result<Self> {
        let servers: Value = serde_json::from_str(&text(&answer["master_url"])).unwrap_or_default();
        Ok(Self {
            id: given(&answer["cluster_id"]).ok_or_else(|| unexpected("cluster's id"))?,
            name: text(&answer["name"]),
            region: text(&answer["region_id"]),
            state: text(&answer["state"]),
            // The oldest have a type of their own.
            is_serverless: answer["profile"] == PROFILE || text(&answer["cluster_type"]).eq_ignore_ascii_case("ask"),
            mark: list(&answer["tags"]).iter().find(|tag| tag["key"] == MARK).and_then(|tag| given(&tag["value"])),
            version: given(&answer["current_version"]).unwrap_or_else(|| text(&answer["init_version"])),
            next_version: given(&answer["next_version"]),
            vpc: given(&answer["vpc_id"]),
            vswitches: list(&answer["vswitch_ids"]).iter().filter_map(given).collect(),
            services: given(&answer["service_cidr"]),
            is_protected: answer["deletion_protection"] == true,
            zone: given(&answer["zone_id"]),
            balancer: given(&answer["external_loadbalancer_id"]),
            public_server: given(&servers["api_server_endpoint"]),
            private_server: given(&servers["intranet_api_server_endpoint"]),
        })
    }

    pub fn is_running(&self) -> bool {
        self.state == "running"
    }

    /// ACK is at work on it, and it should then run.
    pub fn is_busy(&self) -> bool {
        matches!(self.state.as_str(), "initial" | "updating" | "upgrading" | "scaling" | "draining" | "removing")
    }

    /// Its creation failed, or its deletion has begun.
    pub fn is_spoilt(&self) -> bool {
        matches!(self.state.as_str(), "failed" | "deleting" | "delete_failed")
    }

    /// Whether its API has no public address. `None` until it has any.
    pub fn is_private(&self) -> Option<bool> {
        (self.public_server.is_some() || self.private_server.is_some()).then_some(self.public_server.is_none())
    }
}

/// Something that ACK made for a cluster.
pub struct ClusterResource {
    pub id: String,
    /// As in `ALIYUN::VPC::NatGateway`.
    pub kind: String,
    /// [`Client::delete_cluster`] takes it along.
    pub goes: bool,
}

pub enum Task {
    Running,
    Succeeded,
    Failed(Error),
}

pub struct Offered {
    pub version: String,
    /// The day on which ACK's support ends.
    pub ends: Option<String>,
}

impl Client {
    pub(super) async fn ack_regions(&self) -> Result<Vec<Region>> {
        let call = Call::ack("", "DescribeRegions", Method::GET, &["regions"]);
        let call = call.with("clusterType", CLUSTER_TYPE).with("profile", PROFILE);
        let answer = self.call("list the regions", call).await?;
        let region = |each: &Value| {
            let id = given(&each["regionId"])?;
            Some(Region { title: given(&each["localName"]).unwrap_or_else(|| id.clone()), id })
        };
        let all = answer["regions"].as_array().ok_or_else(|| unexpected("regions"))?;
        Ok(all.iter().filter_map(region).collect())
    }

    /// Of every type, since they share their names.
    pub async fn clusters(&self, region: &str) -> Result<Vec<Cluster>> {
        let call = Call::ack(region, "DescribeClustersForRegion", Method::GET, &["regions", region, "clusters"]);
        let listed = self.all("list the clusters", &call, "/clusters").await?;
        listed.iter().filter(|each| each["state"] != "deleted").map(Cluster::of).collect()
    }

    pub async fn cluster(&self, region: &str, id: &str) -> Result<Option<Cluster>> {
        let call = Call::ack(region, "DescribeClusterDetail", Method::GET, &["clusters", id]);
        let answer = gone_is_none(self.call(&format!("read the cluster {id}"), call).await)?;
        answer.as_ref().filter(|answer| answer["state"] != "deleted").map(Cluster::of).transpose()
    }

    /// `settings` are further keys of the request. Returns the ids of the cluster and of its task.
    pub async fn create_cluster(
        &self,
        region: &str,
        mark: &str,
        mut settings: Value,
    ) -> Result<(String, Option<String>)> {
        settings["cluster_type"] = CLUSTER_TYPE.into();
        settings["profile"] = PROFILE.into();
        settings["region_id"] = region.into();
        settings["tags"] = json!([{"key": MARK, "value": mark}]);
        let call = Call::ack(region, "CreateCluster", Method::POST, &["clusters"]).sending(settings);
        let answer = self.call("create the cluster", call).await?;
        // It may have been made all the same.
        let id = given(&answer["cluster_id"]).ok_or_else(|| unexpected("cluster's id").transient())?;
        Ok((id, given(&answer["task_id"])))
    }

    pub async fn mark_cluster(&self, region: &str, id: &str, mark: &str) -> Result<()> {
        let tags = json!([{"key": MARK, "value": mark}]);
        let body = json!({"region_id": region, "resource_type": "CLUSTER", "resource_ids": [id], "tags": tags});
        let call = Call::ack(region, "TagResources", Method::PUT, &["tags"]).sending(body);
        self.call(&format!("tag the cluster {id}"), call).await.map(drop)
    }

    /// Returns its task's id, as does the next.
    pub async fn upgrade_cluster(&self, region: &str, id: &str, version: &str) -> Result<Option<String>> {
        let call = Call::ack(region, "UpgradeCluster", Method::POST, &["api", "v2", "clusters", id, "upgrade"]);
        let answer = self.call("upgrade the cluster", call.sending(json!({"next_version": version}))).await?;
        Ok(given(&answer["task_id"]))
    }

    pub async fn delete_cluster(&self, region: &str, id: &str) -> Result<Option<String>> {
        let options = ALSO_DELETED.map(|(kind, _)| json!({"resource_type": kind, "delete_mode": "delete"}));
        let call = Call::ack(region, "DeleteCluster", Method::DELETE, &["clusters", id]);
        let answer = gone_is_none(self.call("delete the cluster", call.with("delete_options", json!(options))).await)?;
        Ok(answer.and_then(|answer| given(&answer["task_id"])))
    }

    /// `doing` is what the task is for, and completes "Alibaba Cloud refused to …".
    pub async fn task(&self, region: &str, id: &str, doing: &str) -> Result<Task> {
        let call = Call::ack(region, "DescribeTaskInfo", Method::GET, &["tasks", id]);
        let answer = self.call(&format!("read the task {id}"), call).await?;
        Ok(match answer["state"].as_str().ok_or_else(|| unexpected("task's state"))? {
            "success" => Task::Succeeded,
            "running" => Task::Running,
            state => {
                let code = given(&answer["error"]["code"]).unwrap_or_else(|| state.into());
                let message = given(&answer["error"]["message"]).unwrap_or_else(|| "It gives no reason".into());
                let words = format!("{} ({code}, in the task {id})", message.trim_end_matches('.'));
                let error = Refusal::new(fault_of(&code).unwrap_or(Fault::Server), words).error(NAME, doing);
                Task::Failed(without_pools(Error { transient: false, ..error }))
            }
        })
    }

    /// Not what the user brought, such as a VPC of their own.
    pub async fn made_for(&self, region: &str, id: &str) -> Result<Vec<ClusterResource>> {
        let call = Call::ack(region, "DescribeClusterResources", Method::GET, &["clusters", id, "resources"]);
        let answer = self.call("list the cluster's resources", call.with("with_addon_resources", true)).await?;
        let resource = |each: &Value| {
            let (kind, behaviour) = (text(&each["resource_type"]), &each["delete_behavior"]);
            let is_asked_for =
                behaviour["changeable"] == true && ALSO_DELETED.iter().any(|(_, part)| kind.contains(part));
            let goes = behaviour["delete_by_default"] != false || is_asked_for;
            Some(ClusterResource { id: given(&each["instance_id"])?, kind, goes })
        };
        Ok(list(&answer).iter().filter(|each| each["auto_create"] == 1).filter_map(resource).collect())
    }

    pub async fn kubeconfig(&self, region: &str, id: &str, is_private: bool) -> Result<Secret> {
        let call = Call::ack(region, "DescribeClusterUserKubeconfig", Method::GET, &["k8s", id, "user_config"]);
        let answer = self.call("hand out the kubeconfig", call.with("PrivateIpAddress", is_private)).await?;
        given(&answer["config"]).map(Secret::new).ok_or_else(|| unexpected("kubeconfig").transient())
    }

    /// Those with which a cluster can be created.
    pub async fn versions(&self, region: &str) -> Result<Vec<Offered>> {
        let answer = self.call("list the releases", versions_call(region).with("Mode", "creatable")).await?;
        let offered = |each: &Value| {
            let ends = text(&each["expiration_date"]).get(..10).map(String::from);
            Some(Offered { version: given(&each["version"])?, ends })
        };
        Ok(list(&answer).iter().filter(|each| each["creatable"] != false).filter_map(offered).collect())
    }

    pub async fn upgrades_from(&self, region: &str, version: &str) -> Result<Vec<String>> {
        let call = versions_call(region).with("KubernetesVersion", version).with("QueryUpgradableVersion", true);
        let answer = self.call("list the upgrades", call).await?;
        let own = list(&answer).iter().filter(|each| each["version"] == version);
        Ok(own.flat_map(|each| list(&each["upgradable_versions"])).filter_map(given).collect())
    }
}

fn versions_call(region: &str) -> Call {
    Call::ack(region, "DescribeKubernetesVersionMetadata", Method::GET, &["api", "v1", "metadata", "versions"])
        .with("Region", region)
        .with("ClusterType", CLUSTER_TYPE)
        .with("Profile", PROFILE)
}
