//! kubeadm's own record of the cluster, from which a control plane that joins makes its certificates.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::PostParams;
use serde_json::{Value, json};
use slipway_model::{Error, Result};

use crate::{Api, identity::to_yaml};

const NAME: &str = "kubeadm-config";
const KEY: &str = "ClusterConfiguration";

fn parsed(text: &str) -> Result<Value> {
    let options = serde_saphyr::options! { strict_booleans: true };
    serde_saphyr::from_str_with_options(text, options).map_err(Error::internal)
}

impl Api {
    /// The pod ranges and the service ranges, each with commas between. It fails unless kubeadm made the cluster.
    pub async fn kubeadm_ranges(&self) -> Result<[String; 2]> {
        let maps = self.system::<ConfigMap>();
        let map = self.request(maps.get(NAME)).await?;
        let config = parsed(&map.data.unwrap_or_default().remove(KEY).unwrap_or_default())?;
        Ok(["podSubnet", "serviceSubnet"].map(|key| config["networking"][key].as_str().unwrap_or_default().to_owned()))
    }

    pub async fn set_certificate_names(&self, names: &BTreeSet<String>) -> Result<()> {
        let maps = self.system::<ConfigMap>();
        let mut map = self.request(maps.get(NAME)).await?;
        let text = map.data.get_or_insert_default().entry(KEY.into()).or_default();
        let mut config = parsed(text)?;
        if config["apiServer"]["certSANs"] == json!(names) {
            return Ok(());
        }
        config["apiServer"]["certSANs"] = json!(names);
        *text = to_yaml(&config)?;
        self.request(maps.replace(NAME, &PostParams::default(), &map)).await.map(drop)
    }
}
