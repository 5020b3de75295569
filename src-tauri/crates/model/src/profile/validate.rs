//! Everything that can be found wrong with a profile without looking at a machine.

use super::{syntax::is_package, *};
use crate::{Error, ErrorCode, OLDEST_MINOR, VersionRequest};

pub const MAX_MACHINES: usize = 5000;
pub(super) const MAX_CONTROL_PLANES: usize = 7;

impl Profile {
    /// Each problem's subject is the path of its key, such as `pools[0].hosts[1]`.
    pub fn problems(&self) -> Vec<Error> {
        let mut found = Problems::default();
        found.addons(self);
        if self.backend() == BackendKind::Imported {
            let Self { name, backend, addons, catalogues, .. } = self.clone();
            if *self != (Self { name, backend, addons, catalogues, ..Self::default() }) {
                let cause = "Slipway has only an imported cluster's API, so its profile holds only add-ons.";
                found.add("backend", cause, "Keep `name`, `addons` and `catalogues`, or use `backend: kubeadm`.");
            }
            return found.0;
        }
        found.name("name", &self.name);
        let backend = self.backend().info();
        if self.host.is_some() && backend.kind == BackendKind::Kubeadm {
            let error = Error::new(ErrorCode::Unsupported, "The kubeadm backend makes no cluster inside another.");
            found.0.push(
                error.about("host").remedy("Add `backend: nested`, or remove `host`; machines go under `pools`."),
            );
        } else {
            found.keys(self, &backend);
        }
        if backend.provider.is_some() && !backend.roles.is_empty() {
            found.one_site(self, &backend);
        }
        match backend.kind {
            BackendKind::Eks => found.eks(self),
            BackendKind::Kops => found.kops(self),
            BackendKind::ClusterApi => found.cluster_api(self),
            BackendKind::Nested => found.nested(self),
            BackendKind::Ack => found.ack(self),
            _ => {}
        }
        found.version(self.kubernetes.as_deref());
        found.network(self);
        found.ssh("ssh", self.ssh.as_ref());
        found.pools(self);
        found.cloud(self);
        found.etcd(self);
        found.api(&self.api.clone().unwrap_or_default());
        found.care(self);
        found.sources(self.sources.as_ref());
        for (index, package) in self.packages.iter().flatten().enumerate().filter(|(_, name)| !is_package(name)) {
            let cause = format!("`{package}` is not a package's name.");
            found.add(&format!("packages[{index}]"), cause, "Write one name each, such as nfs-common.");
        }
        found.0
    }
}

#[derive(Default)]
pub(super) struct Problems(pub(super) Vec<Error>);

impl Problems {
    pub(super) fn add(&mut self, path: &str, cause: impl Into<String>, remedy: impl Into<String>) {
        self.0.push(Error::bad_input(cause).about(path).remedy(remedy));
    }

    pub(super) fn unsupported(&mut self, path: &str, what: &str, remedy: &str) {
        let cause = format!("{what} is not available in this release.");
        self.0.push(Error::new(ErrorCode::Unsupported, cause).about(path).remedy(remedy));
    }

    pub(super) fn name(&mut self, path: &str, name: &str) {
        if !is_name(name) {
            let cause =
                if name.is_empty() { "The name is empty.".into() } else { format!("`{name}` is not a valid name.") };
            self.add(path, cause, "Use up to 63 lower-case letters, digits and inner hyphens, such as `prod-eu`.");
        }
    }

    fn version(&mut self, text: Option<&str>) {
        match text.map(str::parse::<VersionRequest>) {
            Some(Err(error)) => self.0.push(error.about("kubernetes")),
            Some(Ok(request)) if request.minor < OLDEST_MINOR => self.add(
                "kubernetes",
                format!("Kubernetes 1.{} is too old.", request.minor),
                format!("Use 1.{OLDEST_MINOR} or newer."),
            ),
            _ => {}
        }
    }
}
