//! kubeadm's own record of the cluster, from which a control plane that joins makes its certificates.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::PostParams;
use serde_json::{Value, json};
use slipway_model::{Error, Result};

use crate::{Api, identity::to_yaml};

const NAME: &str = "kubeadm-config";
const KEY: &str = "ClusterConfiguration";

impl Api {
    pub async fn set_certificate_names(&self, names: &BTreeSet<String>) -> Result<()> {
        let maps = self.system::<ConfigMap>();
        let mut map = self.request(maps.get(NAME)).await?;
        let text = map.data.get_or_insert_default().entry(KEY.into()).or_default();
        let options = serde_saphyr::options! { strict_booleans: true };
        let mut config: Value = serde_saphyr::from_str_with_options(text, options).map_err(Error::internal)?;
        if config["apiServer"]["certSANs"] == json!(names) {
            return Ok(());
        }
        config["apiServer"]["certSANs"] = json!(names);
        *text = to_yaml(&config)?;
        self.request(maps.replace(NAME, &PostParams::default(), &map)).await.map(drop)
    }
}
