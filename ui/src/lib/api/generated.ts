// Generated from Rust by `./x types`. Do not edit.

/**
 * What not every backend can do.
 */
export type Ability = "edit" | "destroy" | "rotate" | "replace-node" | "certificates" | "backups" | "ssh" | "tunnel" | "refresh" | "unlock" | "drain" | "pause" | "share";

/**
 * Facts about this installation.
 */
export type About = { version: string, dataFolder: string, 
/**
 * The file that merging a kubeconfig writes to.
 */
kubeconfigPath: string, };

/**
 * How `kubectl` on this computer gets to a cluster.
 */
export type Access = { server: string, 
/**
 * The name of the cluster, user and context in the kubeconfig.
 */
context: string, 
/**
 * The server is a local port, which works only while Slipway holds the tunnel.
 */
throughTunnel: boolean, };

export type AccessEntry = { 
/**
 * The ARN of an IAM user or role.
 */
principal: string, 
/**
 * Omitted: only what the cluster grants to `groups`.
 */
policy?: AccessPolicy, 
/**
 * Where the policy holds. Omitted: in the whole cluster.
 */
namespaces?: Array<string>, 
/**
 * Kubernetes groups, for your own role bindings.
 */
groups?: Array<string>, };

export type AccessPolicy = "cluster-admin" | "admin" | "edit" | "view";

export type Account = { 
/**
 * Names the secret, and is what ledgers refer to.
 */
id: string, 
/**
 * What profiles refer to.
 */
name: string, provider: string, 
/**
 * Stands in for all of the provider's services.
 */
endpoint: string | null, 
/**
 * Whose it was at the last check.
 */
owner: Owner | null, createdAt: number, 
/**
 * When its credentials were last replaced.
 */
updatedAt: number, };

export type AccountCheck = { owner: Owner, 
/**
 * Rights and services that Slipway needs, and was refused.
 */
missing: Array<Problem>, 
/**
 * What the provider gives no way to try without making something.
 */
untried: Array<string>, };

export type AccountClusters = { clusters: Array<ListedCluster>, 
/**
 * The regions that could not be asked.
 */
failed: Array<Problem>, };

/**
 * One account of a file, without its values.
 */
export type AccountEntry = { name: string, 
/**
 * Why it cannot be used.
 */
problem: Problem | null, 
/**
 * A command that using it runs on this computer. Show it, and pass it back as `approved`.
 */
runs: string | null, 
/**
 * The keys of the fields that it needs and the file leaves out.
 */
missing: Array<string>, };

/**
 * Credentials as a provider or its tools wrote them.
 */
export type AccountFile = { "kind": "file", path: string, } | { "kind": "text", text: Secret, };

/**
 * What Slipway made in an account for clusters that this computer does not know.
 */
export type AccountSearch = { resources: Array<MarkedResource>, 
/**
 * The regions that were searched in full.
 */
searched: Array<string>, 
/**
 * One for each region that was not, with the region as its subject.
 */
failed: Array<Problem>, };

export type AccountUse = { 
/**
 * Those that have a pool in it, or still have resources there.
 */
clusters: Array<string>, profiles: Array<string>, 
/**
 * Names the secret, and is what ledgers refer to.
 */
id: string, 
/**
 * What profiles refer to.
 */
name: string, provider: string, 
/**
 * Stands in for all of the provider's services.
 */
endpoint: string | null, 
/**
 * Whose it was at the last check.
 */
owner: Owner | null, createdAt: number, 
/**
 * When its credentials were last replaced.
 */
updatedAt: number, };

export type AckSettings = { 
/**
 * An account at Alibaba Cloud.
 */
account: string, region: string, 
/**
 * Where a new VPC gets its vSwitch. Omitted: the region's first zone.
 */
zone?: string, 
/**
 * The id of a VPC that you have. Omitted: one is made with the cluster.
 */
vpc?: string, 
/**
 * The ids of vSwitches in `vpc`.
 */
vswitches?: Array<string>, 
/**
 * The API has no public address, so this computer must be able to reach the VPC. Omitted: false.
 */
privateEndpoint?: boolean, 
/**
 * The id of a cluster that exists, to take over instead of making one. Deleting then deletes it.
 */
adopt?: string, };

export type Action = "add" | "change" | "remove" | "wait";

export type Addon = { 
/**
 * Its name in the catalogue. With `chart` or `manifest`, a name of your choice.
 */
name: string, 
/**
 * The catalogue's options for it. The value of a secret one is the name of a password saved in Slipway.
 */
options?: { [key in string]: JsonValue }, 
/**
 * A chart's folder or archive, its `oci://` or `https://` address, or its name in `repository`.
 */
chart?: string, 
/**
 * The address of the Helm repository that has `chart`.
 */
repository?: string, 
/**
 * The chart's exact version. Omitted: the catalogue's, or else the newest when it is first installed.
 */
version?: string, 
/**
 * Helm values. They go over the catalogue's.
 */
values?: { [key in string]: JsonValue }, 
/**
 * Helm values that are secret: a path such as `auth.password`, and the name of a password saved in Slipway.
 */
secrets?: { [key in string]: string }, 
/**
 * A file or folder of Kubernetes objects, or a file's `https://` address.
 */
manifest?: string, 
/**
 * The checksum of the file that `manifest` or `chart` names. An `https://` address needs one.
 */
sha256?: string, 
/**
 * For your own chart or manifest. Omitted: one named after the add-on.
 */
namespace?: string, 
/**
 * Add-ons that must be ready before it.
 */
needs?: Array<string>, 
/**
 * How many seconds it may take to become ready. Omitted: the catalogue's limit, or 600.
 */
timeout?: number, };

export type AddonCategory = "preset" | "network" | "ingress" | "storage" | "cloud" | "monitoring" | "logging" | "security" | "database" | "backup" | "scaling" | "hardware" | "application";

/**
 * An add-on: its name in the catalogue, or its details.
 */
export type AddonEntry = string | Addon;

export type AddonOffer = { name: string, title: string, purpose: string, category: AddonCategory, home: string | null, version: string | null, kubernetes: Supported, 
/**
 * It is a chart, so it takes Helm values too.
 */
isChart: boolean, 
/**
 * The folder of the user's catalogue that it came from.
 */
folder: string | null, 
/**
 * Those that it always brings with it.
 */
needs: Array<string>, 
/**
 * Those that it brings on some clusters, or with some options.
 */
mayNeed: Array<string>, conflicts: Array<string>, 
/**
 * The providers on which it works. Empty: anywhere.
 */
providers: Array<string>, 
/**
 * It cannot be installed.
 */
retired: Retirement | null, options: Array<AddonOption>, };

export type AddonOption = { key: string, label: string, help: string, type: OptionKind, default: JsonValue | null, required: boolean, min: number | null, max: number | null, choices: Array<string>, 
/**
 * A regular expression that the whole text, or each item of a list, must match.
 */
pattern: string | null, example: string | null, 
/**
 * A secret that Slipway makes up unless one is named.
 */
generate: boolean, };

export type AddonState = "ready" | "not-ready" | "missing" | "outdated" | "drifted" | "unfinished" | "unwanted";

/**
 * What the profile wants of an add-on, against what the cluster has.
 */
export type AddonStatus = { name: string, title: string, state: AddonState, 
/**
 * Why it is in that state.
 */
detail: string | null, namespace: string, desiredVersion: string | null, actualVersion: string | null, 
/**
 * The profile names it itself.
 */
listed: boolean, neededBy: Array<string>, 
/**
 * The keys of the options whose secrets Slipway made up.
 */
generated: Array<string>, };

export type Allowance = "privileged" | "node-ports" | "load-balancers" | "tolerations";

export type ApiSettings = { 
/**
 * Your balancer or DNS name in front of the control planes' port 6443, as `host` or `host:port`. Kubeconfigs name it.
 */
address?: string, 
/**
 * More names and IP addresses for the API servers' certificates.
 */
names?: Array<string>, };

export type Architecture = "amd64" | "arm64";

export type BackendInfo = { kind: BackendKind, title: string, summary: string, 
/**
 * Why it is a preview: what it relies on that its tests do not run.
 */
preview: string | null, 
/**
 * A profile can make a cluster with it.
 */
creates: boolean, 
/**
 * It can list an account's clusters, to import them.
 */
lists: boolean, 
/**
 * The provider of the one account, and one region, that has all its pools. Null: any, and several.
 */
provider: string | null, 
/**
 * What it calls the cluster that the profile's `host` names. Null: it takes none.
 */
host: string | null, 
/**
 * Those that its pools may have. Empty: it has no pools.
 */
roles: Array<Role>, 
/**
 * The choices for `network.plugin`, the default first. Empty: it has a network of its own.
 */
plugins: Array<NetworkPlugin>, 
/**
 * The profile's keys that it takes, such as `drain`, `network.pods` and `pools.spot`.
 */
keys: Array<string>, 
/**
 * It can do all that is not listed here.
 */
cannot: Array<Inability>, };

export type BackendKind = "kubeadm" | "eks" | "kops" | "cluster-api" | "nested" | "ack" | "imported";

/**
 * What a backup file turned out to hold, once all of it was read and checked.
 */
export type BackupSummary = { cluster: string, takenAt: number, kubernetes: string, 
/**
 * Of etcd's snapshot.
 */
bytes: number, 
/**
 * A scheduled backup has none.
 */
profile: Profile | null, };

/**
 * Each control plane writes encrypted backups by itself, with Slipway closed.
 */
export type Backups = { 
/**
 * hourly, daily, weekly, or a systemd calendar such as `00/6:00`. Omitted: daily.
 */
schedule?: string, 
/**
 * How many of its own each control plane keeps. Omitted: 7.
 */
keep?: number, 
/**
 * On the control planes; it may be a mounted share. Omitted: /var/backups/slipway.
 */
folder?: string, };

/**
 * How a balancer in front of the API is kept to the allowed ranges.
 */
export type Balancing = { "kind": "filtered" } | { "kind": "proxy-protocol" } | { "kind": "unavailable", why: string, };

/**
 * What a bundle holds.
 */
export type BundleSummary = { path: string, profile: string, madeAt: number, bytes: number, 
/**
 * The checksum of its manifest, which has those of all its parts.
 */
fingerprint: string, kubernetes: Array<string>, architectures: Array<Architecture>, files: Array<string>, images: Array<string>, packages: Array<string>, 
/**
 * From its making.
 */
warnings: Array<Problem>, };

export type Capacity = { 
/**
 * Without nodes that are cordoned, or tainted `NoSchedule` or `PreferNoSchedule`.
 */
schedulable: Totals, nodes: number, allocatable: Resources, 
/**
 * By pods that have not ended. Null until the pods are read, or if they may not be.
 */
requested: Resources | null, };

/**
 * One region's offer to one account.
 */
export type Catalogue = { 
/**
 * Empty where a region is not divided.
 */
zones: Array<string>, sizes: Array<Size>, 
/**
 * The newest of each family, for each architecture. Images of no family may follow.
 */
images: Array<Image>, networks: Array<CloudNetwork>, 
/**
 * Ranges that a new network must keep clear of, besides those of `networks`.
 */
taken: Array<string>, balancing: Balancing, };

export type Certificate = { 
/**
 * The machine's address. Null: Slipway's own credential on this computer.
 */
machine: string | null, 
/**
 * As kubeadm names it, such as `apiserver` or `admin.conf`.
 */
name: string, expiresAt: number, 
/**
 * Renewing leaves an authority as it is.
 */
authority: boolean, };

export type Certificates = { 
/**
 * The first to expire comes first.
 */
certificates: Array<Certificate>, 
/**
 * Machines that could not be read.
 */
problems: Array<Problem>, };

export type Change = { action: Action, 
/**
 * A machine's address, or the cluster's name.
 */
subject: string, 
/**
 * The key of the step that makes the change.
 */
step: string, summary: string, };

export type Checkup = { name: string, address: string | null, role: Role, verdict: Verdict, 
/**
 * Null if the API does not answer, or has no such node.
 */
status: NodeStatus | null, 
/**
 * Read over SSH, if that worked.
 */
vitals: Vitals | null, };

export type Choice = { topic: string, value: string, };

export type CloudNetwork = { id: string, name: string, 
/**
 * Those in this region that machines can be put in. A network that is not divided is its own subnet.
 */
subnets: Array<Subnet>, };

export type CloudSettings = { 
/**
 * Run the cloud's own controller, which gives Services their balancers. Fixed at creation. Omitted: false.
 */
controller?: boolean, };

export type Cluster = { id: string, name: string, state: ClusterState, backend: BackendKind, 
/**
 * The name of the cluster that runs or manages this one.
 */
host: string | null, kubernetes: string | null, machines: number, createdAt: number, 
/**
 * When the first of its certificates expires, as they were last seen.
 */
expiresAt: number | null, 
/**
 * The latest one, leaving out backups, drains and repairs that have ended.
 */
operation: Operation | null, };

export type ClusterApiSettings = { 
/**
 * The ranges from which the management cluster reaches the API. Omitted: its nodes' addresses.
 */
managementRanges?: Array<string>, 
/**
 * The id or name of the network with floating addresses. Omitted: the account's, or the only one.
 */
externalNetwork?: string, 
/**
 * The range of a new network for the machines. Omitted: one that is free.
 */
nodeRange?: string, 
/**
 * The DNS servers of a new network. Omitted: the cloud's.
 */
nameservers?: Array<string>, 
/**
 * The name of a key pair in OpenStack. With one, port 22 is opened to `network.allow`.
 */
sshKey?: string, 
/**
 * How control planes are kept on separate hypervisors. Omitted: soft-anti-affinity.
 */
serverGroup?: ServerGroupPolicy, };

/**
 * Where the cluster's latest operation left it. Live health is in [`ClusterStatus`].
 */
export type ClusterState = "creating" | "updating" | "deleting" | "ready" | "failed" | "cancelled" | "interrupted" | "paused";

export type ClusterStatus = { id: string, name: string, state: ClusterState, backend: BackendKind, 
/**
 * The name of the cluster that runs or manages this one.
 */
host: string | null, kubernetes: string | null, machines: number, createdAt: number, 
/**
 * When the first of its certificates expires, as they were last seen.
 */
expiresAt: number | null, 
/**
 * The latest one, leaving out backups, drains and repairs that have ended.
 */
operation: Operation | null, health: Health, 
/**
 * The health in one sentence.
 */
summary: string, nodes: Array<Node>, 
/**
 * When the API last answered. With a `problem`, the nodes are as old as this.
 */
seenAt: number | null, 
/**
 * Why the API cannot be read now.
 */
problem: Problem | null, 
/**
 * The API's URL. Through SSH, that is a local port.
 */
server: string | null, 
/**
 * The release that the API server runs now.
 */
serverVersion: string | null, counts: NodeCounts, 
/**
 * By name, without nodes that are in no pool.
 */
pools: Array<NodeGroup>, 
/**
 * The kubelets' releases.
 */
versions: Array<NodeGroup>, capacity: Capacity | null, 
/**
 * Null until Services are read, or if they may not be.
 */
endpoints: Array<Endpoint> | null, 
/**
 * What is missing from the picture, and why. Each one's subject is `nodes`, `pods`, `services` or `usage`.
 */
limits: Array<Problem>, };

export type CommandOutput = { status: number, stdout: string, stderr: string, };

/**
 * What a kubeconfig would have this computer do to sign in, which the user must approve first.
 */
export type Consent = { "kind": "command", line: string, server: string, } | { "kind": "token-file", path: string, server: string, };

export type Credential = { 
/**
 * Names the secret, so that renaming leaves the keyring alone.
 */
id: string, 
/**
 * What profiles refer to.
 */
name: string, kind: CredentialKind, 
/**
 * A line for `authorized_keys`.
 */
publicKey: string | null, fingerprint: string | null, createdAt: number, };

export type CredentialKind = "ssh-key" | "password";

export type CredentialUse = { clusters: Array<string>, profiles: Array<string>, 
/**
 * Names the secret, so that renaming leaves the keyring alone.
 */
id: string, 
/**
 * What profiles refer to.
 */
name: string, kind: CredentialKind, 
/**
 * A line for `authorized_keys`.
 */
publicKey: string | null, fingerprint: string | null, createdAt: number, };

export type Deletion = { skipUnreachable: boolean, 
/**
 * The cloud disks of the cluster's volume claims go too, with their data.
 */
deleteVolumes: boolean, };

export type Diagnosis = { cluster: string, at: number, verdict: Verdict, 
/**
 * The root cause, or that there is none, in one sentence.
 */
summary: string, 
/**
 * Causes come before their effects, and faults before warnings.
 */
findings: Array<Finding>, 
/**
 * Those that are unwell come first.
 */
machines: Array<Checkup>, 
/**
 * Null unless one of its machines could be looked at.
 */
etcd: EtcdHealth | null, 
/**
 * False if Slipway has no way in to the machines, and went by the API alone.
 */
overSsh: boolean, 
/**
 * Each has a question, whose answer would let Slipway see more.
 */
problems: Array<Problem>, };

export type Drain = { 
/**
 * Seconds to wait for one node's pods to leave. Omitted: 300.
 */
timeout?: number, 
/**
 * Delete pods whatever their disruption budgets say, and those that nothing would recreate.
 */
force?: boolean, };

export type EksSettings = { 
/**
 * Who may use the cluster, besides the account's own identity.
 */
access?: Array<AccessEntry>, 
/**
 * The EBS driver, with an identity of its own and a default storage class. Omitted: true.
 */
storage?: boolean, };

/**
 * A Service of the type LoadBalancer.
 */
export type Endpoint = { namespace: string, service: string, 
/**
 * Its balancer's host name or address. Null while it has none.
 */
address: string | null, 
/**
 * Such as `443/TCP`.
 */
ports: Array<string>, 
/**
 * Its name ends with `internal`.
 */
internal: boolean, };

export type ErrorCode = "bad-input" | "not-found" | "conflict" | "unsupported" | "needs-answer" | "plan-changed" | "busy" | "unreachable" | "unauthorised" | "forbidden" | "quota" | "capacity" | "cloud" | "host-key-changed" | "preflight" | "download" | "command" | "api" | "timeout" | "cancelled" | "secrets-unavailable" | "newer-data" | "storage" | "internal";

/**
 * What a profile's cloud resources cost in a month.
 */
export type Estimate = { items: Array<PricedItem>, 
/**
 * Of the items whose price is known, by currency.
 */
totals: { [key in string]: number }, 
/**
 * Why some prices are unknown.
 */
notes: Array<string>, };

export type EtcdHealth = { quorum: boolean, members: Array<EtcdMember>, 
/**
 * Such as `NOSPACE`.
 */
alarms: Array<string>, };

export type EtcdMember = { name: string, address: string, 
/**
 * It answers, and has a leader.
 */
healthy: boolean, leader: boolean, learner: boolean, 
/**
 * Both null if it does not answer.
 */
version: string | null, sizeBytes: number | null, };

export type EtcdMode = "stacked" | "external";

/**
 * In the order of cause and effect: each may explain those below it.
 */
export type Fault = "none-answers" | "dead" | "login-refused" | "not-examined" | "unmarked" | "not-joined" | "clock" | "disk-read-only" | "disk-full" | "no-inodes" | "certificate-expired" | "memory" | "runtime-stopped" | "runtime-hung" | "kubelet-stopped" | "kubelet-crashing" | "kubelet-hung" | "service-stopped" | "etcd-down" | "etcd-quorum" | "etcd-alarm" | "control-plane-down" | "no-way-to-api" | "api-unreachable" | "not-registered" | "not-ready" | "condition" | "certificate-expiring" | "etcd-size" | "swap";

export type Field = { key: string, label: string, help: string, secret: boolean, required: boolean, 
/**
 * It has several lines, as a key or a certificate has.
 */
long: boolean, };

export type Finding = { fault: Fault, verdict: Verdict, 
/**
 * The node's or the etcd member's name. Null: the cluster as a whole.
 */
machine: string | null, 
/**
 * One sentence.
 */
summary: string, evidence: Array<string>, remedy: string, offer: Offer | null, 
/**
 * The command line that takes up the offer.
 */
command: string | null, };

/**
 * What the nodes that have a recent measurement use, and what those same nodes have.
 */
export type FleetUsage = { source: UsageSource, nodes: number, cpuMillis: number, memoryBytes: number, allocatable: Resources, };

export type Health = "healthy" | "degraded" | "unreachable" | "unauthorised" | "absent";

/**
 * A machine: its address alone, or its details.
 */
export type Host = string | HostDetails;

export type HostDetails = { 
/**
 * An IP address, a DNS name, or a Host of `~/.ssh/config`.
 */
address: string, 
/**
 * The node's name. Omitted: the machine's host name, which Slipway never changes.
 */
name?: string, 
/**
 * The machine's IPv4 address for cluster traffic. Omitted: the one at which SSH reaches it.
 */
internal?: string, ssh?: SshSettings, };

export type HostKey = { 
/**
 * As `known_hosts` names it: `host`, or `[host]:port`.
 */
host: string, 
/**
 * As in `known_hosts`: the algorithm, a space, and base64.
 */
key: string, 
/**
 * As `ssh-keygen -l` prints it.
 */
fingerprint: string, };

export type Image = { 
/**
 * Names these bytes for good, unlike a family.
 */
id: string, 
/**
 * One of [`IMAGE_FAMILIES`]; none for the user's own.
 */
family: string | null, title: string, architecture: Architecture, };

/**
 * What an import would do, or has done.
 */
export type Import = { clusters: Array<ImportCandidate>, skipped: Array<SkippedContext>, 
/**
 * The sources that were read.
 */
sources: Array<string>, 
/**
 * The sources that could not be, or that hold no context.
 */
problems: Array<Problem>, };

/**
 * A context that can become a cluster.
 */
export type ImportCandidate = { 
/**
 * The cluster's: the context's, with its source added if another cluster has that.
 */
name: string, context: string, 
/**
 * A file's path, or "pasted text".
 */
source: string, server: string, effect: ImportEffect, 
/**
 * The way of signing in, in a few words.
 */
signIn: string, 
/**
 * Null if there is nothing to approve, or it was approved before.
 */
consent: Consent | null, expiresAt: number | null, warnings: Array<Problem>, };

/**
 * A candidate as the user saw and chose it. Naming its `consent` approves that.
 */
export type ImportChoice = { context: string, server: string, consent: Consent | null, };

export type ImportEffect = "add" | "refresh";

export type Inability = { ability: Ability, 
/**
 * A sentence.
 */
why: string, remedy: string, };

export type Installation = { name: string, namespace: string, 
/**
 * As they were last approved.
 */
settings: InstallationSettings, state: InstallationState, 
/**
 * It was told to hibernate, whether or not its pods have gone yet.
 */
hibernating: boolean, 
/**
 * The operator has seen the latest change, and a pod serves.
 */
ready: boolean, 
/**
 * The operator has seen the latest change, and has nothing left to do.
 */
stable: boolean, 
/**
 * Why it is not stable, in the operator's or a pod's own words.
 */
reason: string | null, 
/**
 * As the operator last reported it.
 */
runningVersion: string | null, podsReady: number, podsWanted: number, 
/**
 * Where the cluster differs from the settings. An update undoes it.
 */
drift: Array<InstallationDrift>, createdAt: number, };

export type InstallationBackup = { id: string, state: InstallationBackupState, 
/**
 * Of Mattermost, when it was taken.
 */
version: string, bucket: S3Bucket, 
/**
 * The object's, with the bucket's prefix.
 */
key: string, startedAt: number, finishedAt: number | null, bytes: number | null, 
/**
 * Why it failed.
 */
reason: string | null, };

export type InstallationBackupSource = { "kind": "listed", cluster: string, installation: string, id: string, } | { "kind": "object", key: string, };

export type InstallationBackupState = "running" | "succeeded" | "failed";

export type InstallationDatabase = { "kind": "postgres" } | { "kind": "mysql-operator", storage: string, };

export type InstallationDrift = { 
/**
 * An object, or a field of one, such as `Mattermost mm-chat: spec.version`.
 */
what: string, wanted: string, actual: string, };

export type InstallationFileStore = { "kind": "volume", storage: string, shared: boolean, } | { "kind": "s3", bucket: S3Bucket, } | { "kind": "minio-operator", storage: string, };

/**
 * What Slipway runs beside Mattermost.
 */
export type InstallationHelpers = { 
/**
 * It dumps and restores, and must be no older than the database.
 */
postgresImage: string, 
/**
 * It moves dumps to and from the bucket.
 */
rcloneImage: string, 
/**
 * It answers 410 during hibernation.
 */
nginxImage: string, 
/**
 * How long a Job that has ended stays, with its pod's log. Null: until it is deleted.
 */
keepJobsSeconds: number | null, };

/**
 * What a form starts from.
 */
export type InstallationOffer = { 
/**
 * All but the domain will do as they are.
 */
defaults: InstallationSettings, sizes: Array<InstallationSize>, };

/**
 * A cluster, as a place for a new installation.
 */
export type InstallationPlace = { cluster: string, 
/**
 * It has the operator and enough room.
 */
fits: boolean, 
/**
 * What pods have not requested of its schedulable nodes. Null if that could not be read.
 */
free: Resources | null, 
/**
 * Why it does not fit.
 */
problem: Problem | null, };

/**
 * What is left out stays as the cluster has it.
 */
export type InstallationSecrets = { licence: SecretSource | null, 
/**
 * Such as `postgres://user:password@host:5432/database?sslmode=require`.
 */
databaseUrl: SecretSource | null, 
/**
 * The access key and the secret key, on two lines or with a colon between them.
 */
fileStoreKeys: SecretSource | null, 
/**
 * The same, for the backups' bucket.
 */
backupKeys: SecretSource | null, 
/**
 * By the variable's name.
 */
environment: { [key in string]: SecretSource }, };

export type InstallationSettings = { 
/**
 * The image's tag or digest.
 */
version: string, 
/**
 * Without a tag.
 */
image: string, 
/**
 * The name of an `InstallationSize`.
 */
size: string, domain: string, ingressClass: string, 
/**
 * A cert-manager ClusterIssuer that is to make the domain's certificate.
 */
issuer: string | null, 
/**
 * The Secret, in the installation's namespace, that has the domain's certificate.
 */
tlsSecret: string | null, 
/**
 * Giving a licence sets it. Clearing it removes the licence.
 */
licensed: boolean, environment: { [key in string]: string }, 
/**
 * The variables whose values are secrets. Giving a value adds its name.
 */
secretEnvironment: Array<string>, 
/**
 * Its kind cannot change.
 */
database: InstallationDatabase, 
/**
 * Its kind cannot change.
 */
fileStore: InstallationFileStore, networkPolicies: boolean, 
/**
 * The percentage of API requests that should succeed, such as 99.5. It needs Sloth.
 */
slo: number | null, 
/**
 * The resolver's option of that name, 0 to 15.
 */
ndots: number, 
/**
 * Where backups of the database go.
 */
backups: S3Bucket | null, helpers: InstallationHelpers, };

export type InstallationSize = { name: string, 
/**
 * What all of its pods request together.
 */
requests: Resources, };

export type InstallationState = "incomplete" | "reconciling" | "ready" | "stable" | "hibernating" | "deleting";

export type InstallationTask = { "kind": "create", settings: InstallationSettings, secrets: InstallationSecrets, } | { "kind": "update", settings: InstallationSettings, secrets: InstallationSecrets, } | { "kind": "hibernate" } | { "kind": "wake" } | { "kind": "refresh-secrets", secrets: InstallationSecrets, } | { "kind": "job", command: Array<string>, minutes: number, } | { "kind": "backup" } | { "kind": "restore", from: InstallationBackupSource, } | { "kind": "delete" };

export type Installations = { 
/**
 * Whether the cluster has the operator's CRD. Without it, offer the add-on `mattermost-operator`.
 */
operator: boolean, 
/**
 * By name.
 */
installations: Array<Installation>, 
/**
 * About those whose settings cannot be read. They can still be deleted.
 */
problems: Array<Problem>, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

/**
 * A private key file in `~/.ssh`, offered when the user picks a key.
 */
export type KeyFile = { path: string, fingerprint: string | null, };

export type KopsSettings = { 
/**
 * Your S3 bucket for kOps's and Terraform's state, as s3://BUCKET or s3://BUCKET/FOLDER. Omitted: Slipway makes one.
 */
state?: string, 
/**
 * What applies kOps's output. Omitted: OpenTofu, or Terraform if only that is installed.
 */
program?: TerraformProgram, 
/**
 * The ARNs of managed IAM policies to attach to the workers' role, besides kOps's own.
 */
nodePolicies?: Array<string>, };

export type KubeconfigSource = { "kind": "usual" } | { "kind": "file", path: string, } | { "kind": "text", text: Secret, };

export type Leftover = { subject: string, what: string, };

/**
 * A cluster that a cloud's managed service has in an account.
 */
export type ListedCluster = { backend: BackendKind, 
/**
 * The service's name for it.
 */
name: string, region: string, kubernetes: string | null, 
/**
 * In the service's word.
 */
status: string, 
/**
 * Null while it has no API.
 */
server: string | null, 
/**
 * Its name in Slipway, if it was made or imported here.
 */
knownAs: string | null, 
/**
 * Why it cannot be imported.
 */
problem: Problem | null, };

/**
 * Apart from its [`Tile`], because it changes far more often.
 */
export type Load = { name: string, 
/**
 * Null until the pods are read, or if they may not be.
 */
requested: Resources | null, 
/**
 * The latest measurement. Null if there is none, or the latest attempt failed.
 */
used: Usage | null, };

export type LogLine = { 
/**
 * Grows with each line; pass the last one seen to get only newer lines.
 */
id: number, step: string, at: number, text: string, };

export type MachineReport = { address: string, 
/**
 * Present once the machine has shown a key, approved or not.
 */
hostKey: HostKey | null, 
/**
 * Present once Slipway has logged in.
 */
system: MachineSystem | null, 
/**
 * What stops it from becoming a node. A problem may carry a question.
 */
problems: Array<Problem>, warnings: Array<Problem>, };

export type MachineSystem = { hostname: string, os: string, architecture: string, cores: number, memoryBytes: number, freeDiskBytes: number, };

/**
 * What has changed since the update before. A subscription begins with every node, a few hundred at a time.
 */
export type MapUpdate = { tiles: Array<Tile>, loads: Array<Load>, removed: Array<string>, 
/**
 * Another update follows at once, so drawing can wait for it.
 */
more: boolean, };

/**
 * Something in an account that carries a cluster's mark.
 */
export type MarkedResource = { clusterId: string, region: string, 
/**
 * Its kind, in the provider's word.
 */
noun: string, id: string, name: string, costsMoney: boolean, };

export type MergedKubeconfig = { path: string, 
/**
 * A copy of the file as it was, if there was one.
 */
backup: string | null, server: string, 
/**
 * The name of the cluster, user and context in the kubeconfig.
 */
context: string, 
/**
 * The server is a local port, which works only while Slipway holds the tunnel.
 */
throughTunnel: boolean, };

export type NestedSettings = { 
/**
 * Of etcd, the API server and the controller manager: 1 or 3. Fixed at creation. Omitted: 1.
 */
replicas?: number, 
/**
 * How this computer gets to the API. Omitted: a node port if the host's nodes can be reached, else port-forward.
 */
access?: TenantAccess, 
/**
 * How long certificates last, from 1 to 3650. Omitted: 365.
 */
certificateDays?: number, 
/**
 * The host's class for etcd's data. Fixed at creation. Omitted: its default, or else a folder on a node.
 */
storageClass?: string, 
/**
 * GiB for each etcd member. Fixed at creation. Omitted: 5.
 */
disk?: number, quota?: TenantQuota, 
/**
 * What the tenant may do on the host beyond running ordinary pods. Omitted: none of it.
 */
allow?: Array<Allowance>, 
/**
 * Prefixes of the annotations that are copied to the host. Omitted: none, since a host's add-ons obey them.
 */
annotations?: Array<string>, 
/**
 * Where the syncer runs. Omitted: in the host if its image can be had there, else in Slipway.
 */
syncer?: SyncerPlace, 
/**
 * Changes to what Slipway runs for the tenant.
 */
templates?: Templates, };

export type Network = { 
/**
 * Omitted: whatever works for these machines; the plan says which.
 */
plugin?: NetworkPlugin, 
/**
 * Omitted: 10.244.0.0/16. Each node gets a /24 of it.
 */
pods?: string, 
/**
 * Omitted: 10.96.0.0/12.
 */
services?: string, 
/**
 * The cluster's DNS domain. Omitted: cluster.local.
 */
domain?: string, 
/**
 * Ranges that may reach the API through a firewall that Slipway opens, and on a cloud SSH too. Omitted: this computer's address.
 */
allow?: Array<string>, };

export type NetworkPlugin = "routed" | "flannel" | "calico" | "canal" | "kilo" | "cilium" | "weave";

/**
 * A problem with one field has that field's key as its subject, and one with the endpoint has `endpoint`.
 */
export type NewAccount = { file: AccountFile | null, 
/**
 * Which of the file's. Null: the one named like the account, the only one, or `default`.
 */
entry: string | null, 
/**
 * By key. Those that are not blank take the place of the file's.
 */
fields: { [key in string]: Secret }, 
/**
 * When credentials are replaced, null keeps the account's endpoint and an empty one removes it.
 */
endpoint: string | null, 
/**
 * The entry's command, as the user saw and approved it.
 */
approved: string | null, };

export type NewCredential = { "source": "generate" } | { "source": "key-text", text: Secret, passphrase: Secret | null, } | { "source": "key-file", path: string, passphrase: Secret | null, } | { "source": "password", password: Secret, };

export type Node = { name: string, ready: boolean, status: NodeStatus, cordoned: boolean, role: Role, pool: string | null, zone: string | null, address: string | null, podRange: string | null, version: string, os: string, architecture: string, kernel: string, runtime: string, 
/**
 * Capacity, not use.
 */
cores: number, memoryBytes: number, maxPods: number, 
/**
 * What pods may have of that.
 */
allocatable: Resources, conditions: Array<NodeCondition>, labels: { [key in string]: string }, taints: Array<string>, createdAt: number | null, };

export type NodeCondition = { kind: string, status: string, healthy: boolean, reason: string | null, message: string | null, since: number | null, };

/**
 * The four statuses add up to `total`. A cordoned node has one of them too.
 */
export type NodeCounts = { total: number, ready: number, pressure: number, notReady: number, unknown: number, cordoned: number, };

export type NodeDetails = { 
/**
 * Null if the cluster has no such node.
 */
node: Node | null, requested: Resources | null, used: Usage | null, 
/**
 * Each state that a condition was seen to enter, newest first.
 */
history: Array<NodeCondition>, 
/**
 * The last hour, oldest first.
 */
samples: Array<Sample>, 
/**
 * Those that are not healthy come first. Null until they are read, or if they may not be.
 */
pods: Array<PodSummary> | null, 
/**
 * Newest first. Null until they are read, or if they may not be.
 */
events: Array<NodeEvent> | null, 
/**
 * What is missing, and why. Each one's subject is `pods`, `events` or `usage`.
 */
limits: Array<Problem>, };

export type NodeEvent = { 
/**
 * When it last happened.
 */
at: number | null, warning: boolean, reason: string, message: string, count: number, };

export type NodeGroup = { name: string, nodes: number, ready: number, };

export type NodeStatus = "ready" | "pressure" | "not-ready" | "unknown";

/**
 * What Slipway can do about a finding.
 */
export type Offer = { "kind": "repair", repair: Repair, } | { "kind": "renew" } | { "kind": "replace" };

export type Operation = { id: number, clusterId: string, 
/**
 * The cluster's name. Operations outlive their cluster.
 */
cluster: string, kind: OperationKind, state: OperationState, startedAt: number, finishedAt: number | null, stepsDone: number, stepsTotal: number, cancelRequested: boolean, 
/**
 * It stopped short, and is the latest operation of a cluster that is still recorded.
 */
resumable: boolean, error: Problem | null, };

export type OperationDetail = { 
/**
 * In the order that the backend listed them, which is also the order of the lanes.
 */
steps: Array<StepRecord>, 
/**
 * The longest chain of unfinished steps, at their expected times. Only while running.
 */
remainingMs: number | null, id: number, clusterId: string, 
/**
 * The cluster's name. Operations outlive their cluster.
 */
cluster: string, kind: OperationKind, state: OperationState, startedAt: number, finishedAt: number | null, stepsDone: number, stepsTotal: number, cancelRequested: boolean, 
/**
 * It stopped short, and is the latest operation of a cluster that is still recorded.
 */
resumable: boolean, error: Problem | null, };

export type OperationKind = "create" | "update" | "delete" | "adopt" | "renew" | "rotate" | "backup" | "restore" | "drain" | "repair" | "installation" | "refresh" | "unlock" | "pause" | "wake";

export type OperationState = "running" | "succeeded" | "failed" | "cancelled" | "interrupted";

export type OptionKind = "text" | "integer" | "number" | "boolean" | "choice" | "list" | "secret";

export type Owner = { 
/**
 * The account, project or subscription that holds the resources, if the provider tells.
 */
id: string | null, 
/**
 * Who is signed in, and where, for a person to read.
 */
title: string, };

export type PastedAddresses = { 
/**
 * Each once, in the order given.
 */
hosts: Array<Host>, 
/**
 * By address, where a column or a group gives one.
 */
roles: { [key in string]: Role }, 
/**
 * Each line means the same alone, without a header or a group above it.
 */
plain: boolean, 
/**
 * What could not be read.
 */
problems: Array<Problem>, };

export type Plan = { cluster: string, kind: OperationKind, 
/**
 * Empty when the cluster already is what the profile says.
 */
changes: Array<Change>, 
/**
 * What the profile left open, and what was chosen.
 */
choices: Array<Choice>, warnings: Array<Problem>, 
/**
 * What a deletion has to leave behind.
 */
left: Array<Leftover>, 
/**
 * What the cluster's cloud resources will cost, if it has any.
 */
estimate: Estimate | null, };

export type PodLogChunk = { lines: Array<string>, 
/**
 * It is the last chunk. With a `problem`, the log was cut short.
 */
ended: boolean, problem: Problem | null, };

export type PodLogRequest = { namespace: string, pod: string, 
/**
 * Null: the pod's first.
 */
container: string | null, 
/**
 * Of the container's run before this one.
 */
previous: boolean, 
/**
 * Go on with new lines as they are written.
 */
follow: boolean, 
/**
 * How many of the last lines to begin with.
 */
lines: number, };

export type PodSummary = { namespace: string, name: string, 
/**
 * As kubectl's STATUS column, such as `Running` or `CrashLoopBackOff`.
 */
status: string, 
/**
 * It is running and ready, or has ended well.
 */
healthy: boolean, restarts: number, 
/**
 * The one whose log to show first comes first, and init containers last.
 */
containers: Array<string>, requested: Resources, createdAt: number | null, };

/**
 * Machines that share a role and settings.
 */
export type Pool = { name: string, role: Role, hosts: Array<Host>, ssh?: SshSettings, 
/**
 * Labels for each of the pool's nodes.
 */
labels?: { [key in string]: string }, 
/**
 * Taints for each of the pool's nodes, such as `gpu=yes:NoSchedule`.
 */
taints?: Array<string>, 
/**
 * The most pods on each of the pool's nodes, from 10 to 250. Omitted: 110.
 */
maxPods?: number, 
/**
 * Becomes the label topology.kubernetes.io/region. On a cloud, it is where the machines are made.
 */
region?: string, 
/**
 * Becomes the label topology.kubernetes.io/zone. Omitted on a cloud: the machines are spread over zones.
 */
zone?: string, 
/**
 * The cloud account in which Slipway makes the pool's machines, instead of `hosts`.
 */
account?: string, 
/**
 * The provider's name for a machine's size. A change replaces the machines, one at a time.
 */
size?: string, 
/**
 * How many machines the cloud pool has.
 */
count?: number, 
/**
 * A family, such as debian-12, or an image's id. Omitted: the newest Ubuntu 24.04 at creation.
 */
image?: string, 
/**
 * GiB of each machine's disk, unless its size comes with one. Omitted: 50.
 */
disk?: number, 
/**
 * The id or name of a network that you have in the region. Omitted: Slipway makes one.
 */
network?: string, 
/**
 * The ids or names of the subnets to use in `network`. Omitted: the first in each zone.
 */
subnets?: Array<string>, 
/**
 * The fewest machines that an autoscaler may leave. Omitted: `count`.
 */
min?: number, 
/**
 * The most machines that an autoscaler may ask for. Omitted: `count`.
 */
max?: number, 
/**
 * Use spare capacity, which is cheaper and can be taken back. Omitted: false.
 */
spot?: boolean, 
/**
 * Sizes that may stand in for `size` when the cloud has none of it.
 */
otherSizes?: Array<string>, files?: Array<PoolFile>, };

/**
 * A file that each of a pool's machines gets at its first boot. It is stored as it is, so it must hold no secret.
 */
export type PoolFile = { path: string, content: string, 
/**
 * In octal. Omitted: "0644".
 */
permissions?: string, };

export type PricedItem = { 
/**
 * A pool's name, or a region's.
 */
subject: string, what: string, count: number, 
/**
 * For all `count` of them. None: unknown.
 */
monthly: number | null, currency: string | null, };

/**
 * For a month of 730 hours, before tax. What is absent is unknown, and 0 is free or part of a size's price.
 */
export type Prices = { 
/**
 * As in ISO 4217.
 */
currency: string | null, sizes: { [key in string]: number }, diskGib: number | null, 
/**
 * A machine's public IPv4 address.
 */
address: number | null, 
/**
 * With its addresses, and without traffic.
 */
balancer: number | null, };

export type Problem = { code: ErrorCode, 
/**
 * The machine, resource or line at fault.
 */
subject: string | null, cause: string, remedy: string | null, 
/**
 * Trying again unchanged may work. Only these are retried.
 */
transient: boolean, 
/**
 * Answer this, then make the same call again.
 */
question: Question | null, 
/**
 * The separate problems that this error sums up. They have none of their own.
 */
problems: Array<Problem>, };

/**
 * What a cluster should be.
 */
export type Profile = { 
/**
 * Lower-case letters, digits and hyphens.
 */
name: string, 
/**
 * Omitted: kubeadm.
 */
backend?: BackendKind, 
/**
 * 1.34.3, or 1.34 for its newest patch. Omitted: the stable release at creation.
 */
kubernetes?: string, network?: Network, 
/**
 * Fixed at creation. Omitted: external if a pool has `role: etcd`, else stacked.
 */
etcd?: EtcdMode, api?: ApiSettings, cloud?: CloudSettings, 
/**
 * How to log in to your own machines. A pool or a host may override it.
 */
ssh?: SshSettings, pools: Array<Pool>, 
/**
 * More of the distribution's packages for every machine, such as the NFS client.
 */
packages?: Array<string>, 
/**
 * Where the machines get their programs, packages and images. Omitted: straight from the internet.
 */
sources?: Sources, 
/**
 * How a node that leaves, or is upgraded, is emptied.
 */
drain?: Drain, upgrade?: Upgrade, 
/**
 * Omitted: no scheduled backups.
 */
backups?: Backups, 
/**
 * Those that they need come with them. One that Slipway installed is removed once it is no longer listed.
 */
addons?: Array<AddonEntry>, 
/**
 * Folders of your own add-ons, beside Slipway's catalogue. A relative path starts at the profile's folder.
 */
catalogues?: Array<string>, 
/**
 * The cluster that runs this one: a nested cluster's host, or for `backend: cluster-api` the management cluster.
 */
host?: string, eks?: EksSettings, kops?: KopsSettings, clusterApi?: ClusterApiSettings, nested?: NestedSettings, ack?: AckSettings, };

/**
 * All that a form for a provider's accounts needs.
 */
export type ProviderInfo = { id: string, title: string, 
/**
 * The files that it imports, in words.
 */
files: string, 
/**
 * Pools can be made in its accounts. Otherwise they serve only a managed backend.
 */
machines: boolean, fields: Array<Field>, };

/**
 * An HTTP proxy for the machines' downloads, packages and images.
 */
export type Proxy = { 
/**
 * Such as http://proxy.example:3128, without a user or a password.
 */
url: string, user?: string, 
/**
 * The name of that user's password, saved in Slipway.
 */
credential?: string, 
/**
 * Names, domains and ranges to reach without it, besides the cluster's own.
 */
except?: Array<string>, };

/**
 * A cluster as it is being watched. There is none until its first answer or failure.
 */
export type Pulse = { 
/**
 * The cluster's.
 */
id: string, name: string, health: Health, 
/**
 * It has no API because it was paused.
 */
paused: boolean, 
/**
 * The health in one sentence.
 */
summary: string, 
/**
 * Why the API cannot be read now.
 */
problem: Problem | null, 
/**
 * With a `problem`: when the API last answered, which is how old all else is.
 */
seenAt: number | null, usage: FleetUsage | null, 
/**
 * The API's URL. Through SSH, that is a local port.
 */
server: string | null, 
/**
 * The release that the API server runs now.
 */
serverVersion: string | null, counts: NodeCounts, 
/**
 * By name, without nodes that are in no pool.
 */
pools: Array<NodeGroup>, 
/**
 * The kubelets' releases.
 */
versions: Array<NodeGroup>, capacity: Capacity | null, 
/**
 * Null until Services are read, or if they may not be.
 */
endpoints: Array<Endpoint> | null, 
/**
 * What is missing from the picture, and why. Each one's subject is `nodes`, `pods`, `services` or `usage`.
 */
limits: Array<Problem>, };

export type Question = { "kind": "host-key" } & HostKey | { "kind": "passphrase", path: string, } | { "kind": "password", user: string, } | { "kind": "sudo-password", user: string, } | { "kind": "vault", create: boolean, } | { "kind": "backup-passphrase", of: string, create: boolean, } | { "kind": "plugin-path", cluster: string, command: string, };

export type Region = { id: string, title: string, };

/**
 * The newest patch of one minor release.
 */
export type Release = { version: string, endOfLife: string | null, ended: boolean, };

export type Repair = "restart-kubelet" | "restart-runtime" | "restart-services" | "restart-control-plane" | "restart-etcd" | "free-disk" | "set-clock";

export type Resources = { cpuMillis: number, memoryBytes: number, pods: number, };

export type Retirement = { why: string, successor: string, };

export type Role = "control-plane" | "worker" | "etcd";

/**
 * A bucket that exists, in any S3-compatible store.
 */
export type S3Bucket = { 
/**
 * Such as `https://s3.eu-west-1.amazonaws.com`.
 */
endpoint: string, name: string, 
/**
 * It may be empty, as may `prefix`.
 */
region: string, 
/**
 * A folder in the bucket, with no slash at either end.
 */
prefix: string, };

/**
 * A point of a chart. One without values is a gap.
 */
export type Sample = { at: number, cpuMillis: number | null, memoryBytes: number | null, pods: number | null, };

export type SavedProfile = { profile: Profile, 
/**
 * As the user wrote it, comments included.
 */
text: string, updatedAt: number, };

/**
 * A file that a control plane's schedule wrote.
 */
export type ScheduledBackup = { machine: string, 
/**
 * Its name in the profile's `backups.folder`.
 */
file: string, takenAt: number, bytes: number, };

export type ScheduledBackups = { 
/**
 * Newest first.
 */
backups: Array<ScheduledBackup>, 
/**
 * Machines that could not be read, or whose latest backup failed.
 */
problems: Array<Problem>, };

/**
 * It cannot be serialised or displayed, so every way out goes through [`Secret::expose`].
 */
export type Secret = string;

export type SecretSource = { "source": "text", text: Secret, } | { "source": "file", path: string, } | { "source": "credential", name: string, };

/**
 * Where secrets are kept, and whether they can be read now.
 */
export type SecretsState = { "state": "keyring" } | { "state": "vault-open" } | { "state": "vault-closed" } | { "state": "unavailable", cause: string, };

export type ServerGroupPolicy = "anti-affinity" | "soft-anti-affinity" | "none";

/**
 * What has a log on a machine.
 */
export type Service = "kubelet" | "runtime" | "etcd" | "api-server" | "controller-manager" | "scheduler" | "api-proxy" | "routes";

export type ServiceLine = { 
/**
 * By the machine's clock. Null: it continues the line before.
 */
at: number | null, text: string, };

export type ServiceLog = { service: Service, 
/**
 * Oldest first, with secrets removed.
 */
lines: Array<ServiceLine>, 
/**
 * All that the machine has.
 */
services: Array<Service>, };

export type Settings = { theme: Theme, 
/**
 * Send a system notification when an operation ends.
 */
notify: boolean, 
/**
 * Send one when a node or a cluster changes health.
 */
notifyHealth: boolean, 
/**
 * How many steps of one operation run at once: 1 to [`Settings::MAX_CONCURRENCY`].
 */
concurrency: number, };

export type ShellEvent = { "kind": "opened", id: number, } | { "kind": "printed", base64: string, } | { "kind": "exited", status: number, } | { "kind": "failed", problem: Problem, };

export type Size = { 
/**
 * As a profile names it.
 */
id: string, 
/**
 * What the provider's API calls it, where that differs.
 */
reference: string | null, cores: number, memoryBytes: number, architecture: Architecture, 
/**
 * The disk that comes with it. Without one, a pool's `disk` decides.
 */
diskGib: number | null, 
/**
 * Where it is sold. Empty: in all.
 */
zones: Array<string>, };

export type SkippedContext = { context: string, source: string, problem: Problem, };

export type Sources = { 
/**
 * A file that `slipway bundle` made, which takes the internet's place. A relative path starts at the profile's folder.
 */
bundle?: string, 
/**
 * More images for `slipway bundle` to save, such as those of your workloads.
 */
images?: Array<string>, proxy?: Proxy, 
/**
 * A registry's name, such as docker.io, and the address of the mirror to try before it.
 */
mirrors?: { [key in string]: string }, 
/**
 * Files of CA certificates for the machines to trust. A relative path starts at the profile's folder.
 */
authorities?: Array<string>, };

/**
 * What is omitted comes from `~/.ssh/config`, the agent and the default key files, as with `ssh`.
 */
export type SshSettings = { 
/**
 * root, or a user who may run sudo.
 */
user?: string, 
/**
 * The path of a private key file. A relative path starts at the profile's folder.
 */
key?: string, 
/**
 * The name of a key or password saved in Slipway, instead of `key`.
 */
credential?: string, 
/**
 * The name of a password saved in Slipway, for sudo.
 */
sudoCredential?: string, port?: number, 
/**
 * Jump hosts as in ProxyJump: `[user@]host[:port]`, joined by commas; or `none`.
 */
jump?: string, };

export type StepRecord = { 
/**
 * `LANE/KIND`; stable from run to run.
 */
key: string, 
/**
 * A machine's address, or the cluster's name. Steps of one lane may overlap in time.
 */
lane: string, title: string, 
/**
 * Keys of the steps that it waits for.
 */
after: Array<string>, state: StepState, attempts: number, expectedMs: number, startedAt: number | null, finishedAt: number | null, error: Problem | null, };

export type StepState = "pending" | "running" | "done" | "failed" | "stopped";

export type Subnet = { id: string, name: string, 
/**
 * None if it spans the region.
 */
zone: string | null, range: string, };

/**
 * Minor releases of Kubernetes, such as 1.34. Both ends count.
 */
export type Supported = { 
/**
 * An older one is refused.
 */
from: string | null, 
/**
 * A newer one is warned of.
 */
to: string | null, };

export type SyncerPlace = "host" | "app";

/**
 * Each is planned, approved and run as an operation.
 */
export type Task = { "kind": "renew" } | { "kind": "rotate", 
/**
 * Names of nodes or pools, or addresses. Empty: every machine.
 */
only: Array<string>, 
/**
 * Workers at a time. Null: the profile's `upgrade.batch`.
 */
batch: number | null, } | { "kind": "backup", to: string, } | { "kind": "restore", 
/**
 * A full path on this computer.
 */
from: string, 
/**
 * The machines to restore onto. Null: the cluster's own, or for an unknown cluster those in the backup.
 */
profile: Profile | null, } | { "kind": "drain", nodes: Array<string>, 
/**
 * Delete pods whatever their disruption budgets say, and those that nothing would recreate.
 */
force: boolean, } | { "kind": "repair", machine: string, repair: Repair, } | { "kind": "refresh" } | { "kind": "unlock" } | { "kind": "pause" } | { "kind": "wake" };

export type Template = { 
/**
 * `{version}` in it stands for the Kubernetes release, such as v1.34.3.
 */
image?: string, 
/**
 * By name, without dashes in front. They go over Slipway's.
 */
flags?: { [key in string]: string }, 
/**
 * Merged into the pod's template, such as `spec: {priorityClassName: high}`.
 */
patch?: { [key in string]: JsonValue }, };

export type Templates = { etcd?: Template, apiServer?: Template, controllerManager?: Template, dns?: Template, 
/**
 * Its `image` is where you pushed the one that `slipway sync --write-image` makes.
 */
syncer?: Template, 
/**
 * The pod that removes etcd's folder from a node. Its image needs `rm`.
 */
cleaner?: Template, };

/**
 * As it was settled when its profile was last applied.
 */
export type Tenancy = { 
/**
 * The host's namespace with the control plane.
 */
rootNamespace: string, 
/**
 * The host's namespace with the copies of the tenant's objects.
 */
podsNamespace: string, access: TenantAccess, syncer: SyncerPlace, 
/**
 * Where etcd's data is, in words.
 */
storage: string, 
/**
 * Whether the host's network enforces policies, without which tenants reach each other. Null: not known.
 */
policiesEnforced: boolean | null, };

export type TenantAccess = "node-port" | "load-balancer" | "port-forward";

/**
 * The most that all of the tenant's pods and claims may take of the host.
 */
export type TenantQuota = { 
/**
 * Its DNS counts as one. Omitted: 200.
 */
pods?: number, 
/**
 * Omitted: no limit.
 */
cores?: number, 
/**
 * GiB. Omitted: no limit.
 */
memory?: number, 
/**
 * GiB of all claims. Omitted: no limit.
 */
storage?: number, };

export type TerminalSize = { columns: number, rows: number, };

export type TerraformProgram = "opentofu" | "terraform";

export type Theme = "system" | "light" | "dark";

export type Tile = { name: string, status: NodeStatus, 
/**
 * Unless it is Ready: why, in a few words.
 */
why: string | null, 
/**
 * When it came to have this status.
 */
since: number | null, cordoned: boolean, role: Role, pool: string | null, zone: string | null, address: string | null, version: string, allocatable: Resources, labels: { [key in string]: string }, };

export type Totals = { nodes: number, allocatable: Resources, 
/**
 * By pods that have not ended. Null until the pods are read, or if they may not be.
 */
requested: Resources | null, };

export type Upgrade = { 
/**
 * How many workers are upgraded or rotated at once. Omitted: 1.
 */
batch?: number, };

export type Usage = { at: number, cpuMillis: number, 
/**
 * The working set, as the kubelet counts it for eviction.
 */
memoryBytes: number, };

export type UsageSource = "metrics-api" | "kubelets";

export type Verdict = "unwell" | "warning" | "well";

export type Vitals = { 
/**
 * On the fullest of the disks that a node writes to.
 */
freeDiskBytes: number, freeMemoryBytes: number, 
/**
 * Of this computer's clock, beyond what the round trip explains.
 */
clockAheadMs: number, };

export type Calls = {
  answer: { input: { question: Question; secret: Secret | null }; output: null };
  about: { input: Record<string, never>; output: About };
  settings: { input: Record<string, never>; output: Settings };
  save_settings: { input: { settings: Settings }; output: null };
  secrets_state: { input: Record<string, never>; output: SecretsState };
  host_keys: { input: Record<string, never>; output: Array<HostKey> };
  forget_host_key: { input: { host: string }; output: null };
  credentials: { input: Record<string, never>; output: Array<CredentialUse> };
  add_credential: { input: { name: string; new: NewCredential }; output: Credential };
  rename_credential: { input: { name: string; to: string }; output: null };
  remove_credential: { input: { name: string }; output: null };
  test_login: { input: { address: string; ssh: SshSettings }; output: null };
  key_files: { input: Record<string, never>; output: Array<KeyFile> };
  profiles: { input: Record<string, never>; output: Array<SavedProfile> };
  save_profile: { input: { text: string; replaces: string | null }; output: SavedProfile };
  duplicate_profile: { input: { name: string }; output: SavedProfile };
  remove_profile: { input: { name: string }; output: null };
  parse_profile: { input: { text: string }; output: Profile };
  profile_text: { input: { profile: Profile }; output: string };
  profile_problems: { input: { profile: Profile }; output: Array<Problem> };
  parse_addresses: { input: { text: string }; output: PastedAddresses };
  releases: { input: Record<string, never>; output: Array<Release> };
  probe: { input: { profile: Profile; address: string }; output: MachineReport };
  plan: { input: { profile: Profile }; output: Plan };
  apply: { input: { profile: Profile; approved: Array<Change> }; output: number | null };
  plan_delete: { input: { name: string; skip_unreachable: boolean }; output: Plan };
  delete: { input: { name: string; skip_unreachable: boolean; approved: Array<Change> }; output: number | null };
  plan_deletion: { input: { name: string; deletion: Deletion }; output: Plan };
  start_deletion: { input: { name: string; deletion: Deletion; approved: Array<Change> }; output: number | null };
  plan_task: { input: { name: string; task: Task }; output: Plan };
  start_task: { input: { name: string; task: Task; approved: Array<Change> }; output: number | null };
  resume: { input: { name: string }; output: number | null };
  cancel: { input: { name: string }; output: null };
  leftovers: { input: { name: string }; output: Array<Leftover> };
  forget: { input: { name: string }; output: Array<Leftover> };
  clusters: { input: Record<string, never>; output: Array<Cluster> };
  cluster_profile: { input: { name: string }; output: Profile };
  node_address: { input: { name: string; node: string }; output: string };
  operations: { input: { cluster: string | null }; output: Array<Operation> };
  operation: { input: { id: number }; output: OperationDetail };
  logs: { input: { operation: number; step: string | null; after: number }; output: Array<LogLine> };
  preview_import: { input: { sources: Array<KubeconfigSource> }; output: Import };
  import: { input: { sources: Array<KubeconfigSource>; chosen: Array<ImportChoice> }; output: Import };
  access: { input: { name: string }; output: Access };
  merge_kubeconfig: { input: { name: string }; output: MergedKubeconfig };
  open_tunnel: { input: { name: string }; output: Access };
  close_tunnel: { input: { name: string }; output: null };
  tunnels: { input: Record<string, never>; output: Array<string> };
  run_kubectl: { input: { name: string; line: string }; output: CommandOutput };
  certificates: { input: { name: string }; output: Certificates };
  scheduled_backups: { input: { name: string }; output: ScheduledBackups };
  fetch_backup: { input: { name: string; file: string; to: string }; output: null };
  inspect_backup: { input: { path: string }; output: BackupSummary };
  diagnose: { input: { name: string; node: string | null }; output: Diagnosis };
  service_log: { input: { name: string; node: string; service: Service | null; lines: number }; output: ServiceLog };
  shell_input: { input: { id: number; bytes: Array<number> }; output: null };
  shell_resize: { input: { id: number; size: TerminalSize }; output: null };
  shell_drawn: { input: { id: number }; output: null };
  status: { input: { name: string }; output: ClusterStatus };
  reconnect: { input: { name: string }; output: null };
  show_nodes: { input: { name: string; nodes: Array<string> }; output: null };
  set_cordon: { input: { name: string; nodes: Array<string>; cordoned: boolean }; output: null };
  providers: { input: Record<string, never>; output: Array<ProviderInfo> };
  accounts: { input: Record<string, never>; output: Array<AccountUse> };
  account_files: { input: { provider: string }; output: Array<string> };
  read_accounts: { input: { provider: string; file: AccountFile }; output: Array<AccountEntry> };
  add_account: { input: { name: string; provider: string; new: NewAccount }; output: Account };
  replace_account: { input: { name: string; new: NewAccount }; output: Account };
  check_account: { input: { name: string }; output: AccountCheck };
  remove_account: { input: { name: string }; output: Array<string> };
  regions: { input: { account: string }; output: Array<Region> };
  catalogue: { input: { account: string; region: string }; output: Catalogue };
  prices: { input: { account: string; region: string; sizes: Array<string> }; output: Prices };
  search_account: { input: { account: string; region: string | null }; output: AccountSearch };
  estimate: { input: { profile: Profile }; output: Estimate };
  own_address: { input: { profile: Profile }; output: string };
  backends: { input: Record<string, never>; output: Array<BackendInfo> };
  releases_for: { input: { profile: Profile }; output: Array<Release> };
  inspect_bundle: { input: { path: string }; output: BundleSummary };
  account_clusters: { input: { account: string; region: string | null }; output: AccountClusters };
  import_listed: { input: { account: string; region: string; cluster: string; name: string | null }; output: Cluster };
  tenancy: { input: { name: string }; output: Tenancy | null };
  addon_catalogue: { input: { folders: Array<string> }; output: Array<AddonOffer> };
  addon_problems: { input: { profile: Profile }; output: Array<Problem> };
  addons: { input: { name: string }; output: Array<AddonStatus> };
  addon_secret: { input: { name: string; addon: string; option: string }; output: string };
  installation_offer: { input: Record<string, never>; output: InstallationOffer };
  installation_problems: { input: { installation: string; settings: InstallationSettings }; output: Array<Problem> };
  installation_places: { input: { size: string }; output: Array<InstallationPlace> };
  installations: { input: { name: string }; output: Installations };
  installation: { input: { name: string; installation: string }; output: Installation };
  installation_backups: { input: { name: string; installation: string }; output: Array<InstallationBackup> };
  plan_installation: { input: { name: string; installation: string; task: InstallationTask }; output: Plan };
  start_installation: { input: { name: string; installation: string; task: InstallationTask; approved: Array<Change> }; output: number | null };
  installation_mmctl: { input: { name: string; installation: string; line: string }; output: CommandOutput };
};

export type Streams = {
  changes: { input: Record<string, never>; output: null };
  shell: { input: { name: string; node: string; size: TerminalSize }; output: ShellEvent };
  watch_fleet: { input: Record<string, never>; output: Pulse };
  watch_map: { input: { name: string }; output: MapUpdate };
  watch_node: { input: { name: string; node: string }; output: NodeDetails };
  pod_log: { input: { name: string; request: PodLogRequest }; output: PodLogChunk };
};
