//! Settings, credentials, profiles, clusters and operations.

use slipway_model::*;

interface! {
    calls {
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
        // The same two, with a choice about volumes.
        plan_deletion(name: String, deletion: Deletion) -> Plan;
        start_deletion(name: String, deletion: Deletion, approved: Vec<Change>) -> Option<OperationId>;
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

        // Newest first, 500 at the most.
        operations(cluster: Option<String>) -> Vec<Operation>;
        operation(id: OperationId) -> OperationDetail;
        // Oldest first, 5,000 at the most. Pass 0 as `after`, then the last line's id.
        logs(operation: OperationId, step: Option<String>, after: i64) -> Vec<LogLine>;
    }
    streams {
        // Ticks when anything in the data folder has changed.
        changes() -> ();
    }
}
