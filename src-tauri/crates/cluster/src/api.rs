//! A client for one cluster, and what its failures mean.

use std::{
    any::Any,
    fmt::Debug,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::{
    core::v1::Namespace,
    rbac::v1::{ClusterRole, ClusterRoleBinding},
};
use kube::{
    Client, ResourceExt,
    api::{ApiResource, DeleteParams, DynamicObject, GroupVersionKind, Patch, PatchParams},
};
use serde::de::DeserializeOwned;
use serde_json::json;
use slipway_model::{Error, ErrorCode, Result, deepest_cause};

use crate::{
    Identity,
    kubeconfig::{self, Connection, SignIn, Transport},
    objects::Kinds,
    serving::Pending,
};

const REQUEST_DEADLINE: Duration = Duration::from_secs(30);
const PING_DEADLINE: Duration = Duration::from_secs(4);
/// It may be far away or behind a proxy, and there is no other server to try instead.
const IMPORTED_PING_DEADLINE: Duration = Duration::from_secs(10);
const PAUSE_AFTER_FAILED_SIGN_IN: Duration = Duration::from_secs(300);

#[derive(Clone)]
pub struct Api {
    pub(crate) client: Client,
    pub(crate) pending: Arc<tokio::sync::Mutex<Pending>>,
    pub(crate) kinds: Arc<Kinds>,
    server: Arc<str>,
    lost: Arc<AtomicBool>,
    is_imported: bool,
    /// Its tokens are made from a cloud account.
    is_minted: bool,
    /// Whatever must stay open for `server` to answer, such as a tunnel.
    _route: Option<Arc<dyn Any + Send + Sync>>,
}

impl Api {
    /// Returns once `server` has answered with a certificate from the identity's authority.
    pub async fn connect(server: &str, identity: &Identity, route: Option<Arc<dyn Any + Send + Sync>>) -> Result<Self> {
        // A proxy that the shell names is for the internet, and would not find a node or a local port.
        let transport = Transport::new(SignIn::new(Connection::of_identity(identity, server)?, None), false).await?;
        let api = Self { _route: route, ..Self::over(&transport, server) };
        api.ping().await?;
        Ok(api)
    }

    /// Returns once the server has accepted the credential, whatever rights come with it.
    pub async fn connect_imported(sign_in: &SignIn) -> Result<Self> {
        let transport = Transport::new(sign_in.clone(), true).await?;
        let is_minted = sign_in.is_minting();
        let api = Self { is_imported: true, is_minted, ..Self::over(&transport, sign_in.connection().server()) };
        // Plugins fail without a network. That is waited out as an outage, and without running them again and again.
        if sign_in.has_failed_within(PAUSE_AFTER_FAILED_SIGN_IN) {
            api.within(IMPORTED_PING_DEADLINE, transport.knock()).await?;
        }
        if let Err(error) = sign_in.prepare().await {
            let outage = api.within(IMPORTED_PING_DEADLINE, transport.knock()).await.err();
            let with_both = |outage: Error| Error { cause: format!("{} {}", outage.cause, error.cause), ..outage };
            return Err(outage.map(with_both).unwrap_or(error));
        }
        match api.ping().await {
            Err(error) if error.code != ErrorCode::Forbidden => Err(error),
            _ => Ok(api),
        }
    }

    fn over(transport: &Arc<Transport>, server: &str) -> Self {
        let (client, server) = (transport.client(), server.into());
        let (pending, kinds, lost) = Default::default();
        Self { client, pending, kinds, server, lost, is_imported: false, is_minted: false, _route: None }
    }

    pub fn server(&self) -> &str {
        &self.server
    }

    /// For watches and streams. It works only while this lives, which holds the route open.
    pub fn client(&self) -> Client {
        self.client.clone()
    }

    /// A request has found the server unreachable or unable to serve, so another may do better.
    pub fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    pub(crate) async fn ping(&self) -> Result<()> {
        let deadline = if self.is_imported { IMPORTED_PING_DEADLINE } else { PING_DEADLINE };
        // Asks for a stored object, because an API server whose etcd is down still tells its version.
        self.within(deadline, self.all::<Namespace>().get_metadata("kube-system")).await.map(drop)
    }

    pub(crate) async fn request<T>(&self, request: impl Future<Output = kube::Result<T>>) -> Result<T> {
        self.within(REQUEST_DEADLINE, request).await
    }

    async fn within<T>(&self, deadline: Duration, request: impl Future<Output = kube::Result<T>>) -> Result<T> {
        match tokio::time::timeout(deadline, request).await {
            Ok(result) => result.map_err(|error| self.explain(&error)),
            Err(_) => Err(self.unreachable(&format!("no answer in {} s", deadline.as_secs()))),
        }
    }

    pub(crate) fn explain(&self, error: &kube::Error) -> Error {
        let refused = |code, message: &str| {
            Error::new(code, format!("The API server refused the request: {message}.")).about(&self.server)
        };
        match error {
            kube::Error::Api(status) => match status.code {
                401 if self.is_minted => refused(ErrorCode::Unauthorised, &status.message).remedy(
                    "Give the account's identity access to the cluster, in EKS by an access entry. \
                     If it has that, check the account's credentials and this computer's clock.",
                ),
                401 if self.is_imported => refused(ErrorCode::Unauthorised, &status.message)
                    .remedy("The credential has expired or was revoked. Get a new kubeconfig, and import it."),
                403 if self.is_imported => refused(ErrorCode::Forbidden, &status.message)
                    .remedy("Ask the cluster's administrator for that right.")
                    .transient(),
                401 => refused(ErrorCode::Unauthorised, &status.message)
                    .remedy("If Slipway's certificate has expired, renew the cluster's certificates."),
                // An API server that has just started refuses even its administrator for a moment.
                403 => refused(ErrorCode::Unauthorised, &status.message)
                    .remedy("Check that the ClusterRoleBinding kubeadm:cluster-admins exists.")
                    .transient(),
                409 | 410 | 429 | 500.. => {
                    self.lost.fetch_or(status.code >= 500, Ordering::Relaxed);
                    refused(ErrorCode::Api, &status.message).transient()
                }
                _ => refused(ErrorCode::Api, &status.message),
            },
            _ => match kubeconfig::explain(error).filter(|_| self.is_imported) {
                Some(known) => {
                    self.lost.store(true, Ordering::Relaxed);
                    known.about(&self.server)
                }
                None => self.unreachable(&deepest_cause(error)),
            },
        }
    }

    pub(crate) fn unreachable(&self, detail: &str) -> Error {
        self.lost.store(true, Ordering::Relaxed);
        Error::new(ErrorCode::Unreachable, format!("The cluster's API cannot be reached: {detail}."))
            .about(&self.server)
            .remedy(match self.is_imported {
                true if self.is_minted => "Check that the cluster exists, and that it admits this computer's address.",
                true => "Check that the cluster is running, and that this computer is on its network or VPN.",
                false => "Check that the control plane is on, and that this computer can reach it.",
            })
            .transient()
    }

    /// A kubelet may otherwise read only its own Node, and routing needs every node's address and pod range.
    pub async fn let_nodes_read_nodes(&self) -> Result<()> {
        let group = "rbac.authorization.k8s.io";
        let object =
            |kind: &str| json!({"apiVersion": format!("{group}/v1"), "kind": kind, "metadata": {"name": NODE_READER}});
        let mut role = object("ClusterRole");
        role["rules"] = json!([{"apiGroups": [""], "resources": ["nodes"], "verbs": ["list", "watch"]}]);
        let mut binding = object("ClusterRoleBinding");
        binding["roleRef"] = json!({"apiGroup": group, "kind": "ClusterRole", "name": NODE_READER});
        binding["subjects"] = json!([{"apiGroup": group, "kind": "Group", "name": "system:nodes"}]);
        let owner = PatchParams::apply("slipway").force();
        self.request(self.all::<ClusterRole>().patch(NODE_READER, &owner, &Patch::Apply(role))).await?;
        self.request(self.all::<ClusterRoleBinding>().patch(NODE_READER, &owner, &Patch::Apply(binding))).await?;
        Ok(())
    }

    /// Applies it on the server's side. Its kind's plural must be regular.
    pub async fn apply_object(&self, object: &serde_json::Value) -> Result<()> {
        let object: DynamicObject =
            serde_json::from_value(object.clone()).map_err(|_| Error::internal("That is no object."))?;
        let kind = GroupVersionKind::try_from(object.types.clone().unwrap_or_default()).map_err(Error::internal)?;
        let (client, resource) = (self.client.clone(), ApiResource::from_gvk(&kind));
        let objects: kube::Api<DynamicObject> = match object.namespace() {
            Some(namespace) => kube::Api::namespaced_with(client, &namespace, &resource),
            None => kube::Api::all_with(client, &resource),
        };
        let owner = PatchParams::apply("slipway").force().validation_strict();
        self.request(objects.patch(&object.name_any(), &owner, &Patch::Apply(&object))).await.map(drop)
    }

    pub async fn nodes_read_nodes(&self) -> Result<bool> {
        Ok(self.request(self.all::<ClusterRoleBinding>().get_opt(NODE_READER)).await?.is_some())
    }

    pub(crate) fn all<K: kube::Resource<DynamicType = ()>>(&self) -> kube::Api<K> {
        kube::Api::all(self.client.clone())
    }

    /// What is not there counts as deleted.
    pub(crate) async fn delete<K>(&self, object: &K, how: &DeleteParams) -> Result<()>
    where
        K: kube::Resource<DynamicType = (), Scope = NamespaceResourceScope> + Clone + Debug + DeserializeOwned,
    {
        let objects = kube::Api::<K>::namespaced(self.client.clone(), &object.namespace().unwrap_or_default());
        self.request(async {
            match objects.delete(&object.name_any(), how).await {
                Err(kube::Error::Api(status)) if status.code == 404 => Ok(()),
                other => other.map(drop),
            }
        })
        .await
    }

    pub(crate) fn system<K>(&self) -> kube::Api<K>
    where
        K: kube::Resource<DynamicType = (), Scope = NamespaceResourceScope>,
    {
        kube::Api::namespaced(self.client.clone(), "kube-system")
    }
}

const NODE_READER: &str = "slipway:routes";
