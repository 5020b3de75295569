//! Bootstrap tokens: one for each join, short-lived, and revoked as soon as it has been used.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1 as core;
use kube::api::{DeleteParams, ListParams, ObjectMeta, PostParams};
use rand::distr::{SampleString, slice::Choose};
use slipway_model::{Error, Result, Secret};

use crate::Api;

const JOIN_TOKEN_MINUTES: i64 = 10;
const JOINING_NODE: &str = "slipway.dev/joining";

impl Api {
    /// `now` is by the control plane's clock, which is the one that expires the token.
    pub async fn make_join_token(&self, node: &str, now: jiff::Timestamp) -> Result<Secret> {
        let letters: Vec<char> = ('a'..='z').chain('0'..='9').collect();
        let letters = Choose::new(&letters).map_err(Error::internal)?;
        let [id, secret] = [6, 16].map(|length| letters.sample_string(&mut rand::rng(), length));
        let expiry = now + jiff::SignedDuration::from_mins(JOIN_TOKEN_MINUTES);
        let fields = [
            ("token-id", id.clone()),
            ("token-secret", secret.clone()),
            ("expiration", format!("{expiry:.0}")),
            ("description", format!("Joins {node}")),
            ("usage-bootstrap-authentication", "true".into()),
            ("auth-extra-groups", "system:bootstrappers:kubeadm:default-node-token".into()),
        ];
        let token = core::Secret {
            metadata: ObjectMeta {
                name: Some(format!("bootstrap-token-{id}")),
                labels: Some(BTreeMap::from([(JOINING_NODE.into(), node.into())])),
                ..ObjectMeta::default()
            },
            type_: Some("bootstrap.kubernetes.io/token".into()),
            string_data: Some(fields.into_iter().map(|(key, value)| (key.into(), value)).collect()),
            ..core::Secret::default()
        };
        self.request(self.system().create(&PostParams::default(), &token)).await?;
        Ok(Secret::new(format!("{id}.{secret}")))
    }

    /// Also revokes what an interrupted run made for this node.
    pub async fn revoke_join_tokens(&self, node: &str) -> Result<()> {
        let of_node = ListParams::default().labels(&format!("{JOINING_NODE}={node}"));
        self.request(self.system::<core::Secret>().delete_collection(&DeleteParams::default(), &of_node))
            .await
            .map(drop)
    }
}
