//! The calls that the window may make, declared once. The same list yields the dispatcher and the TypeScript.

use serde::Deserialize;
use serde_json::Value;
use slipway_model::*;

use crate::{App, typescript::Declarations};

/// Each line names a method of [`App`] that takes those arguments and returns `Result` of that type.
macro_rules! calls {
    ($($name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {
        impl App {
            /// Makes the call `name`, with its arguments as a JSON object.
            pub async fn call(&self, name: &str, arguments: Value) -> Result<Value> {
                match name {
                    $(stringify!($name) => {
                        #[derive(Deserialize)]
                        #[serde(deny_unknown_fields)]
                        struct Arguments { $($argument: $type),* }
                        let Arguments { $($argument),* } = serde_json::from_value(arguments)
                            .map_err(|error| Error::bad_input(error.to_string()))?;
                        let output: $output = Box::pin(self.$name($($argument),*)).await?;
                        serde_json::to_value(output).map_err(Error::internal)
                    })*
                    _ => Err(Error::internal(format!("There is no call named `{name}`."))),
                }
            }
        }

        pub(crate) fn declare(declarations: &mut Declarations) {
            $(
                let arguments = [$((stringify!($argument), declarations.add::<$type>())),*];
                let output = declarations.add::<$output>();
                declarations.call(stringify!($name), &arguments, &output);
            )*
        }
    };
}

calls! {
    // An error that carries a question is answered here; then the failed call is made again.
    answer(question: Question, secret: Option<Secret>) -> ();

    about() -> About;
    settings() -> Settings;
    save_settings(settings: Settings) -> ();
    secrets_state() -> SecretsState;
    host_keys() -> Vec<HostKey>;
    forget_host_key(host: String) -> ();

    credentials() -> Vec<CredentialUse>;
    add_credential(name: String, new: NewCredential) -> Credential;
    rename_credential(name: String, to: String) -> ();
    remove_credential(name: String) -> ();
    // Logs in and becomes root.
    test_login(address: String, ssh: SshSettings) -> ();
    key_files() -> Vec<KeyFile>;

    profiles() -> Vec<SavedProfile>;
    // `replaces` is the name under which the edited profile was saved. Without it, a name in use is a conflict.
    save_profile(text: String, replaces: Option<String>) -> SavedProfile;
    duplicate_profile(name: String) -> SavedProfile;
    remove_profile(name: String) -> ();
    parse_profile(text: String) -> Profile;
    profile_text(profile: Profile) -> String;
    // Each problem's subject is the path of a key, such as `network.pods`.
    profile_problems(profile: Profile) -> Vec<Error>;

    parse_addresses(text: String) -> PastedAddresses;
    // Newest first; the first is the stable release.
    releases() -> Vec<Release>;
    // Probes the host `address` of a draft profile. What is wrong with the machine is in the report.
    probe(profile: Profile, address: String) -> MachineReport;

    // Its `kind` is `update` if a cluster has this name already, and `adopt` if the machines are one of that name.
    plan(profile: Profile) -> Plan;
    // Observes again, and starts only if every change is among the approved ones. Null: there was nothing to do.
    apply(profile: Profile, approved: Vec<Change>) -> Option<OperationId>;
    plan_delete(name: String, skip_unreachable: bool) -> Plan;
    // Cancels the cluster's running operation first.
    delete(name: String, skip_unreachable: bool, approved: Vec<Change>) -> Option<OperationId>;
    plan_task(name: String, task: Task) -> Plan;
    // As `apply`. A restore may name a cluster that Slipway does not know.
    start_task(name: String, task: Task, approved: Vec<Change>) -> Option<OperationId>;
    // Starts a new operation for what is still to do.
    resume(name: String) -> Option<OperationId>;
    // Returns once the operation has stopped, whichever process runs it.
    cancel(name: String) -> ();
    // What forgetting would leave behind.
    leftovers(name: String) -> Vec<Leftover>;
    forget(name: String) -> Vec<Leftover>;

    clusters() -> Vec<Cluster>;
    cluster_profile(name: String) -> Profile;
    // The address in that profile of the machine that is this node.
    node_address(name: String, node: String) -> String;
    status(name: String) -> ClusterStatus;
    access(name: String) -> Access;
    merge_kubeconfig(name: String) -> MergedKubeconfig;
    // Holds the cluster's stable local port until it is closed or this process ends.
    open_tunnel(name: String) -> Access;
    close_tunnel(name: String) -> ();
    // The names of the clusters whose tunnel this process holds.
    tunnels() -> Vec<String>;
    // Runs on the control plane. `line` is split into arguments as a shell would, but no shell sees it.
    run_kubectl(name: String, line: String) -> CommandOutput;

    // Read from the machines over SSH.
    certificates(name: String) -> Certificates;
    scheduled_backups(name: String) -> ScheduledBackups;
    // Copies a scheduled backup to the full path `to`.
    fetch_backup(name: String, file: String, to: String) -> ();
    inspect_backup(path: String) -> BackupSummary;

    // Newest first, 500 at the most.
    operations(cluster: Option<String>) -> Vec<Operation>;
    operation(id: OperationId) -> OperationDetail;
    // Oldest first, 5,000 at the most. Pass 0 as `after`, then the last line's id.
    logs(operation: OperationId, step: Option<String>, after: i64) -> Vec<LogLine>;
}
