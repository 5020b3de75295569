//! The cluster's CAs and its service-account key. They go from one machine's disk to another's through SSH and this
//! process's memory, and never into the cluster.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use slipway_engine::StepContext;
use slipway_model::{Error, Result, Secret};

use super::{etcd, layout::Member, script::Script};
use crate::{Context, backup_file::AUTHORITIES};

const READ: &str = r#"for name in $WANTED; do
  [[ $name == etcd/* ]] && folder=$ETCD_PKI || folder=/etc/kubernetes/pki
  text=$(base64 -w0 "$folder/$name")
  echo "$name $text"
done"#;

/// PEM, by its path below a PKI folder.
#[derive(Clone, Default)]
pub struct Authorities(pub BTreeMap<String, Secret>);

pub fn is_etcds(name: &str) -> bool {
    name.starts_with("etcd/")
}

impl Authorities {
    pub async fn read(
        context: &Context,
        from: &Member,
        wanted: impl Fn(&str) -> bool,
        step: &StepContext,
    ) -> Result<Self> {
        let names: Vec<_> = AUTHORITIES.into_iter().filter(|name| wanted(name)).collect();
        let script = etcd::with_client(Script::new(READ)).set("WANTED", names.join(" "));
        let output = Secret::new(script.run_on(context, from, Some(step)).await?);
        let file = |(name, text): (&str, &str)| {
            let pem = BASE64_STANDARD.decode(text).map_err(Error::internal)?;
            Ok((name.to_owned(), Secret::new(String::from_utf8_lossy(&pem))))
        };
        output.expose().lines().filter_map(|line| line.split_once(' ')).map(file).collect::<Result<_>>().map(Self)
    }

    pub fn only(&self, wanted: impl Fn(&str) -> bool) -> Self {
        Self(self.0.iter().filter(|(name, _)| wanted(name)).map(|(name, pem)| (name.clone(), pem.clone())).collect())
    }

    pub fn get(&self, name: &str) -> Result<&Secret> {
        self.0.get(name).ok_or_else(|| Error::internal(format!("{name} was not read.")))
    }

    /// As `put_authorities` takes them.
    pub fn lines(&self) -> String {
        self.0.iter().map(|(name, pem)| format!("{name} {}\n", BASE64_STANDARD.encode(pem.expose()))).collect()
    }
}
