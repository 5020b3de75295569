//! Machines outside any cluster: `hosts`, `probe` and `host-key`.

use std::{
    collections::BTreeMap,
    io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use futures::{StreamExt, TryStreamExt, stream};
use serde_json::json;
use slipway_app::{read_host_list, read_host_list_from};
use slipway_model::{Error, Host, MachineReport, PastedAddresses, Profile, Result, SshSettings, parse_addresses};

use super::{Cli, path_text};
use crate::{
    arguments::{HostKeyCommand, Route},
    output::exit_status,
    progress::waiting,
    text,
};

impl Cli {
    pub fn host_list(&self, file: &Path) -> Result<ExitCode> {
        let list = if file == Path::new("-") { read_host_list_from(io::stdin()) } else { read_host_list(file) }?;
        let part = BTreeMap::from([("pools", list.pools())]);
        Error::all(list.problems)?;
        let yaml = serde_saphyr::to_string(&part).map_err(Error::internal)?;
        self.output.result(&part, || text::plain(&yaml))
    }

    pub async fn probe(
        &self,
        addresses: &[String],
        key: Option<PathBuf>,
        credential: Option<String>,
        route: Route,
    ) -> Result<ExitCode> {
        let ssh = SshSettings { key: key.as_deref().map(path_text).transpose()?, credential, ..route.into() };
        let draft = draft(hosts(addresses)?, ssh);
        let at_once = self.app.settings().await?.concurrency as usize;
        let look = async || {
            let probes = draft.hosts().map(|(_, host)| self.app.probe(draft.clone(), host.address.clone()));
            waiting(
                "Looking at the machines",
                stream::iter(probes).buffered(at_once).try_collect::<Vec<MachineReport>>(),
            )
            .await
        };
        let reports =
            self.asker.report(look, |reports| reports.iter_mut().flat_map(|each| &mut each.problems).collect());
        let reports = reports.await?;
        let problems: Vec<Error> = reports.iter().flat_map(|report| report.problems.clone()).collect();
        self.output.result(&reports, || {
            let warnings = reports.iter().flat_map(|report| &report.warnings).map(text::warning);
            let findings: String = warnings.chain(problems.iter().map(text::error)).collect();
            text::machines(&reports) + if findings.is_empty() { "" } else { "\n" } + &findings
        })?;
        Ok(if problems.is_empty() { ExitCode::SUCCESS } else { exit_status(&problems) })
    }

    pub async fn host_key(&self, command: HostKeyCommand) -> Result<ExitCode> {
        let keys = self.app.host_keys().await?;
        match command {
            HostKeyCommand::List => self.listing(&keys, |keys| text::host_keys(keys), "No host keys are pinned."),
            HostKeyCommand::Forget { host } => {
                self.app.forget_host_key(host.clone()).await?;
                let forgotten: Vec<_> = keys.iter().filter(|key| key.host == host).collect();
                self.output.result(&json!({ "forgotten": forgotten }), || format!("Forgot the host key of {host}."))
            }
        }
    }
}

impl From<Route> for SshSettings {
    fn from(Route { user, port, jump }: Route) -> Self {
        Self { user, port, jump, ..Self::default() }
    }
}

/// At least one.
pub fn hosts(addresses: &[String]) -> Result<Vec<Host>> {
    // On lines of their own, two arguments are never taken for an address and its node's name.
    let pasted = parse_addresses(&addresses.join("\n"));
    Error::all(pasted.problems.into_iter().map(|problem| Error { subject: None, ..problem }))?;
    if pasted.hosts.is_empty() {
        return Err(Error::bad_input("No address was given.").remedy("Give one such as ops@10.0.0.11."));
    }
    Ok(pasted.hosts)
}

fn draft(hosts: Vec<Host>, ssh: SshSettings) -> Profile {
    let pools = PastedAddresses { hosts, ..PastedAddresses::default() }.pools();
    Profile { name: "probe".into(), ssh: Some(ssh), pools, ..Profile::default() }
}
