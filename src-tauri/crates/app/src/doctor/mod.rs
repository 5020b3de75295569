//! Diagnosis, terminals and support bundles. A `node` here may also be an etcd machine's name, or an address.

mod bundle;
mod shells;

pub(crate) use shells::Shells;
use slipway_backends::doctor::{self, Doctor};
use slipway_model::*;
use slipway_ssh::{Terminal, TerminalRequest};

use crate::App;

impl App {
    /// What is wrong is in the diagnosis, and is no error.
    pub async fn diagnose(&self, name: String, node: Option<String>) -> Result<Diagnosis> {
        let (record, backend) = self.record(&name)?;
        doctor::diagnose(backend, &self.context, &record, node.as_deref()).await
    }

    pub async fn service_log(
        &self,
        name: String,
        node: String,
        service: Option<Service>,
        lines: u32,
    ) -> Result<ServiceLog> {
        let (record, doctor) = self.doctor(&name)?;
        doctor.log(&self.context, &record, &node, service, lines).await
    }

    /// Runs the `command`'s words, or with none a shell. A `screen` is the value of `TERM`, and a size.
    pub async fn terminal(
        &self,
        name: &str,
        node: &str,
        command: &[String],
        screen: Option<(String, TerminalSize)>,
    ) -> Result<Terminal> {
        let (record, doctor) = self.doctor(name)?;
        let (address, settings) = doctor.login(&self.context, &record, node)?;
        let line = shlex::try_join(command.iter().map(String::as_str))
            .map_err(|_| Error::bad_input("An argument holds a NUL character."))?;
        let request = TerminalRequest { command: (!command.is_empty()).then_some(line), screen };
        self.context.ssh.terminal(&address, &settings, request).await
    }

    fn doctor(&self, name: &str) -> Result<(ClusterRecord, &'static dyn Doctor)> {
        let (record, backend) = self.record(name)?;
        let doctor = backend.doctor().ok_or_else(|| {
            if record.profile.backend().info().creates {
                return slipway_backends::refusal(&record, Ability::Ssh);
            }
            Error::new(ErrorCode::Unsupported, "Slipway did not build this cluster, so it has no SSH to its machines.")
                .about(name)
                .remedy("Log in to the machine by your own means.")
        })?;
        Ok((record, doctor))
    }
}
