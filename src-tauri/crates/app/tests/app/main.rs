mod accounts;
mod alerts;
mod credentials;
mod importing;
mod profiles;
mod types;

use slipway_app::App;
use slipway_model::Secret;
use slipway_ssh::Environment;
use tempfile::TempDir;

/// With a data folder and a vault of its own, no home and no agent.
fn app() -> (App, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let app = App::open_in(&folder.path().join("data"), Some(Secret::new("test passphrase")), Environment::default());
    (app.unwrap(), folder)
}

const PROFILE: &str = "\
# The team's cluster
name: demo
ssh: {user: ops, credential: old, sudoCredential: old}
pools:
  - {name: demo, role: control-plane, hosts: [127.0.0.1]}
";
