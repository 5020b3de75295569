//! Where an installation lives: a namespace, which carries Slipway's mark and the record of what was approved.

use std::time::Duration;

use aws_lc_rs::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use slipway_cluster::{Api, ObjectName};
use slipway_engine::{Step, StepContext};
use slipway_model::{Error, ErrorCode, Millis, Result, shell_word};

use crate::{
    InstallationSettings,
    secrets::{Contents, contents_of},
    sizes::Size,
    validate::check_name,
};

/// A label of all that Slipway makes for an installation, with its name.
pub(crate) const MARK: &str = "slipway.dev/installation";
/// A label that says what an object is for.
pub(crate) const PART: &str = "slipway.dev/part";
const RECORD: &str = "slipway.dev/record";
pub(crate) const LOOK_AGAIN: Duration = Duration::from_secs(1);

/// An API version and a kind.
pub(crate) type Kind = (&'static str, &'static str);
pub(crate) const NAMESPACE: Kind = ("v1", "Namespace");
pub(crate) const SECRET: Kind = ("v1", "Secret");
pub(crate) const CONFIG_MAP: Kind = ("v1", "ConfigMap");
pub(crate) const SERVICE: Kind = ("v1", "Service");
pub(crate) const POD: Kind = ("v1", "Pod");
pub(crate) const DEPLOYMENT: Kind = ("apps/v1", "Deployment");
pub(crate) const JOB: Kind = ("batch/v1", "Job");
pub(crate) const INGRESS: Kind = ("networking.k8s.io/v1", "Ingress");
pub(crate) const POLICY: Kind = ("networking.k8s.io/v1", "NetworkPolicy");
pub(crate) const BUDGET: Kind = ("policy/v1", "PodDisruptionBudget");
pub(crate) const MATTERMOST: Kind = ("installation.mattermost.com/v1beta1", "Mattermost");
pub(crate) const SERVICE_LEVEL: Kind = ("sloth.slok.dev/v1", "PrometheusServiceLevel");
pub(crate) const MONITOR: Kind = ("monitoring.coreos.com/v1", "ServiceMonitor");
/// Those that follow from the settings, apart from Secrets.
pub(crate) const KINDS: [Kind; 9] =
    [MATTERMOST, INGRESS, SERVICE, DEPLOYMENT, CONFIG_MAP, BUDGET, SERVICE_LEVEL, MONITOR, POLICY];
/// Selects what follows from the settings, and so leaves out Jobs and backups.
pub(crate) const STANDING: &str = "slipway.dev/installation,slipway.dev/part in (server,secret,policy,slo,notice)";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Record {
    pub settings: InstallationSettings,
    pub hibernating: bool,
    /// The name of the licence's Secret.
    pub licence: Option<String>,
    /// It grows to restart the pods, which read their secrets only as they start.
    pub restarts: u64,
}

impl Record {
    pub fn of(namespace: &Value) -> Result<Self> {
        let unreadable = |why: String| {
            Error::new(ErrorCode::Conflict, format!("The installation's settings cannot be read: {why}"))
                .about(text(&namespace["metadata"]["labels"][MARK]))
                .remedy(format!("Use the Slipway that wrote them, or mend the annotation {RECORD} of its namespace."))
        };
        let record: Self = serde_json::from_str(text(&namespace["metadata"]["annotations"][RECORD]))
            .map_err(|error| unreadable(format!("{error}.")))?;
        Size::named(&record.settings.size).map_err(|error| unreadable(error.cause))?;
        Ok(record)
    }
}

/// An installation's name, and those that follow from it.
#[derive(Clone)]
pub(crate) struct Names {
    pub name: String,
    /// Also the name of its Mattermost resource, and so of the operator's Deployment and Service.
    pub namespace: String,
}

impl Names {
    pub fn new(name: &str) -> Result<Self> {
        check_name(name).map(|()| Self { name: name.into(), namespace: format!("mm-{name}") })
    }

    /// `None` for a namespace that is no installation's.
    pub fn of(namespace: &Value) -> Option<Self> {
        let names = Self::new(namespace["metadata"]["labels"][MARK].as_str()?).ok()?;
        (name_of(namespace) == names.namespace).then_some(names)
    }

    pub fn labels(&self, part: &str) -> Value {
        json!({MARK: self.name, PART: part})
    }

    /// `body` is all but its kind and metadata.
    pub fn object(&self, (api_version, kind): Kind, name: &str, part: &str, mut body: Value) -> Value {
        body["apiVersion"] = api_version.into();
        body["kind"] = kind.into();
        body["metadata"] = json!({"name": name, "namespace": self.namespace, "labels": self.labels(part)});
        body
    }

    /// With no record, it is no longer marked.
    pub fn namespace_with(&self, record: Option<&Record>) -> Value {
        let mut namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.namespace}});
        if let Some(record) = record {
            namespace["metadata"]["labels"] = json!({MARK: self.name});
            namespace["metadata"]["annotations"] = json!({RECORD: json!(record).to_string()});
        }
        namespace
    }

    pub fn name_in(&self, (api_version, kind): Kind, name: &str) -> ObjectName {
        ObjectName::new(api_version, kind, &self.namespace, name)
    }

    /// The operator's labels of the server's pods and Service.
    pub fn server_labels(&self) -> Value {
        json!({"app": "mattermost", "installation.mattermost.com/installation": self.namespace})
    }

    pub fn server_selector(&self) -> String {
        format!("app=mattermost,installation.mattermost.com/installation={}", self.namespace)
    }
}

/// An installation on a cluster. It need not exist.
#[derive(Clone)]
pub struct Site {
    pub(crate) api: Api,
    pub(crate) cluster: String,
    pub(crate) names: Names,
}

impl Site {
    pub fn new(api: Api, cluster: &str, name: &str) -> Result<Self> {
        Ok(Self { api, cluster: cluster.into(), names: Names::new(name)? })
    }

    /// `None` if there is none. One that is not Slipway's is an error.
    pub(crate) async fn namespace(&self) -> Result<Option<Value>> {
        match self.get(NAMESPACE, &self.names.namespace).await? {
            Some(namespace) if Names::of(&namespace).is_none() => {
                let cause =
                    format!("The namespace {} exists, and is no installation of Slipway's.", self.names.namespace);
                Err(self.conflict(cause).remedy("Slipway leaves it alone. Choose another name."))
            }
            namespace => Ok(namespace),
        }
    }

    /// `None` if the installation does not exist. One that is being deleted is an error.
    pub(crate) async fn record_if_any(&self) -> Result<Option<Record>> {
        match self.namespace().await? {
            Some(namespace) if is_going(&namespace) => {
                Err(self.conflict("It is being deleted.").remedy("Let that finish, and then create it again."))
            }
            namespace => namespace.as_ref().map(Record::of).transpose(),
        }
    }

    pub(crate) async fn record(&self) -> Result<Record> {
        self.record_if_any().await?.ok_or_else(|| self.absent())
    }

    pub(crate) fn absent(&self) -> Error {
        Error::new(ErrorCode::NotFound, format!("There is no installation named `{}`.", self.names.name))
            .about(&self.cluster)
            .remedy(format!("`slipway installation list {}` shows them.", shell_word(&self.cluster)))
    }

    pub(crate) fn conflict(&self, cause: impl Into<String>) -> Error {
        Error::new(ErrorCode::Conflict, cause).about(&self.names.name)
    }

    /// The command that does `verb` to this installation, for a remedy.
    pub(crate) fn command(&self, verb: &str) -> String {
        format!("`slipway installation {verb} {} {}`", shell_word(&self.cluster), self.names.name)
    }

    pub(crate) async fn get(&self, kind: Kind, name: &str) -> Result<Option<Value>> {
        self.api.object(&self.names.name_in(kind, name)).await
    }

    pub(crate) async fn list(&self, kinds: &[Kind], labels: &str) -> Result<Vec<Value>> {
        list(&self.api, kinds, &self.names.namespace, labels).await
    }

    pub(crate) async fn put(&self, object: &Value) -> Result<Value> {
        self.api.put_object(object, &self.names.namespace).await
    }

    pub(crate) async fn secret(&self, name: &str) -> Result<Contents> {
        Ok(self.get(SECRET, name).await?.as_ref().map(contents_of).unwrap_or_default())
    }

    /// A step in the installation's lane. Each attempt gets its own copy of `input`.
    pub(crate) fn step<T, Work>(
        &self,
        kind: &str,
        title: &str,
        input: T,
        work: fn(Self, T, StepContext) -> Work,
    ) -> Step
    where
        T: Clone + Send + Sync + 'static,
        Work: Future<Output = Result<()>> + Send + 'static,
    {
        let site = self.clone();
        Step::new(&self.names.name, &format!("installation-{kind}"), title, move |step| {
            work(site.clone(), input.clone(), step)
        })
    }
}

/// Each with its API version and kind, in the order of the `kinds`. An empty `namespace` stands for all.
pub(crate) async fn list(api: &Api, kinds: &[Kind], namespace: &str, labels: &str) -> Result<Vec<Value>> {
    let mut asked = Vec::new();
    for (api_version, kind) in kinds {
        asked.push(api.objects(api_version, kind, namespace, labels));
    }
    let mut all = Vec::new();
    for ((api_version, kind), objects) in kinds.iter().zip(futures::future::try_join_all(asked).await?) {
        for mut object in objects {
            object["apiVersion"] = (*api_version).into();
            object["kind"] = (*kind).into();
            all.push(object);
        }
    }
    Ok(all)
}

/// Fails unless the cluster has the kind that this add-on brings.
pub(crate) async fn require(api: &Api, cluster: &str, (api_version, kind): Kind, addon: &str) -> Result<()> {
    if api.serves(api_version, kind).await? {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::NotFound,
        format!("The cluster has no {kind} resources, which the add-on `{addon}` brings."),
    )
    .about(cluster)
    .remedy(format!("Add it first: `slipway addon add {} {addon}`.", shell_word(cluster))))
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub(crate) fn name_of(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

pub(crate) fn part_of(object: &Value) -> &str {
    text(&object["metadata"]["labels"][PART])
}

/// Such as `Secret database`.
pub(crate) fn title_of(object: &Value) -> String {
    format!("{} {}", text(&object["kind"]), name_of(object))
}

pub(crate) fn is_going(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

pub(crate) fn time(value: &Value) -> Option<Millis> {
    value.as_str()?.parse::<jiff::Timestamp>().ok().map(|time| time.as_millisecond())
}

pub(crate) fn sha256(text: &str) -> String {
    hex::encode(digest(&SHA256, text.as_bytes()))
}

/// Kubernetes expands `$(NAME)` and `$$` in a container's command and variables.
pub(crate) fn literal(text: &str) -> String {
    text.replace('$', "$$")
}
