//! What a cluster remembers of each add-on, in a Secret. It is the add-ons' ledger: written before anything is made, and
//! kept in the cluster so that operators need share no data, and a restored cluster knows its own.

use std::{collections::BTreeMap, io::Read};

use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use slipway_cluster::{Api, ObjectName};
use slipway_model::{Error, ErrorCode, Result, Secret};

use crate::{documents::MAX_FILE_BYTES, recipe::Awaited};

/// The label of a record, and the annotation of each object that Slipway applies for an add-on.
pub(crate) const MARK: &str = "slipway.dev/addon";
const NAMESPACE: &str = "kube-system";
const FORMAT: u32 = 1;
/// A Secret holds 1 MiB, and a record has the objects' names besides.
pub(crate) const MAX_PACKED_BYTES: usize = 900 << 10;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub name: String,
    pub title: String,
    pub namespace: String,
    /// The id of the cluster whose profile listed it. One cluster has several if it is imported too.
    pub owner: String,
    pub after: Vec<String>,
    pub is_chart: bool,
    pub(crate) unfinished: bool,
    /// All that may have been applied before the chart, and once it was ready.
    pub(crate) early: Vec<ObjectName>,
    pub(crate) late: Vec<ObjectName>,
    pub(crate) generated: BTreeMap<String, String>,
    pub(crate) settled: Option<Settled>,
}

/// The add-on as it last became ready, which is what a failed change goes back to.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Settled {
    pub digest: String,
    pub version: Option<String>,
    pub source: Option<Value>,
    pub revision: Option<u32>,
    pub objects: Vec<Value>,
    pub afterwards: Vec<Value>,
    pub awaited: Vec<Awaited>,
    pub holders: Vec<ObjectName>,
}

fn secret_name(addon: &str) -> ObjectName {
    ObjectName::new("v1", "Secret", NAMESPACE, &format!("slipway-addon-{addon}"))
}

pub(crate) fn pack(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    let text = serde_json::to_vec(value).map_err(Error::internal)?;
    std::io::Write::write_all(&mut packer, &text).and_then(|()| packer.finish()).map_err(Error::internal)
}

impl Record {
    pub async fn all(api: &Api) -> Result<Vec<Self>> {
        api.objects("v1", "Secret", NAMESPACE, MARK).await?.iter().map(Self::unpack).collect()
    }

    pub async fn read(api: &Api, addon: &str) -> Result<Option<Self>> {
        api.object(&secret_name(addon)).await?.as_ref().map(Self::unpack).transpose()
    }

    pub fn version(&self) -> Option<&str> {
        self.settled.as_ref()?.version.as_deref()
    }

    /// By option.
    pub fn generated(&self) -> BTreeMap<String, Secret> {
        self.generated.iter().map(|(key, secret)| (key.clone(), Secret::new(secret))).collect()
    }

    pub(crate) async fn write(&self, api: &Api) -> Result<()> {
        let (name, data) = (secret_name(&self.name).name, BASE64_STANDARD.encode(pack(self)?));
        let metadata = json!({"name": name, "labels": {MARK: self.name}});
        let kind = format!("{MARK}.v{FORMAT}");
        let secret =
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "type": kind, "data": {"record": data}});
        api.put_object(&secret, NAMESPACE).await.map(drop)
    }

    pub(crate) async fn delete(&self, api: &Api) -> Result<()> {
        api.delete_object(&secret_name(&self.name)).await
    }

    fn unpack(secret: &Value) -> Result<Self> {
        let name = format!("Secret {NAMESPACE}/{}", secret["metadata"]["name"].as_str().unwrap_or_default());
        if secret["type"] != format!("{MARK}.v{FORMAT}") {
            let newer = Error::new(ErrorCode::NewerData, "A newer Slipway installed this add-on.");
            return Err(newer.about(name).remedy("Update Slipway."));
        }
        let read = || {
            let (packed, mut text) = (BASE64_STANDARD.decode(secret["data"]["record"].as_str()?).ok()?, Vec::new());
            GzDecoder::new(&*packed).take(MAX_FILE_BYTES as u64).read_to_end(&mut text).ok()?;
            serde_json::from_slice(&text).ok()
        };
        read().ok_or_else(|| {
            Error::new(ErrorCode::Api, "The add-on's record is damaged.")
                .about(name)
                .remedy("Delete that Secret and what is left of the add-on, then apply again.")
        })
    }
}
