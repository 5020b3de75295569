//! Mattermost installations. `name` is the cluster's. They live in the cluster, so most calls ask its API.

use slipway_installations::*;
use slipway_model::*;

interface! {
    calls {
        // Asks no cluster.
        installation_offer() -> InstallationOffer;
        // Asks no cluster. A subject is `name` or a key's path, such as `domain` or `fileStore.bucket.endpoint`.
        installation_problems(installation: String, settings: InstallationSettings) -> Vec<Error>;
        // Every cluster, those that fit first, and of those the one with the most room.
        installation_places(size: String) -> Vec<InstallationPlace>;

        installations(name: String) -> Installations;
        installation(name: String, installation: String) -> Installation;
        // The newest first.
        installation_backups(name: String, installation: String) -> Vec<InstallationBackup>;

        // A problem with a secret has its key as its subject, such as `databaseUrl`.
        plan_installation(name: String, installation: String, task: InstallationTask) -> Plan;
        // Null if there was nothing to do.
        start_installation(name: String, installation: String, task: InstallationTask, approved: Vec<Change>) -> Option<OperationId>;

        // Runs mmctl in a server's pod, with `line` split as a shell would. An error means that it could not be run;
        // its own failure is the output's `status`.
        installation_mmctl(name: String, installation: String, line: String) -> CommandOutput;
    }
    streams {}
}
