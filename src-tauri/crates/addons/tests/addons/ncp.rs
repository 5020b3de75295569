//! NCP's cloud controller, whose objects and configuration are all Slipway's own.

use async_trait::async_trait;
use serde_json::{Value, json};
use slipway_addons::{Door, Facts, Recipe, Secrets, Selection, Workshop};
use slipway_cluster::{Api, KubectlEnvironment};
use slipway_model::{BackendKind, Error, Profile, Result, Secret};

const NAME: &str = "ncp-cloud-controller";

struct NoCluster;

#[async_trait]
impl Door for NoCluster {
    async fn api(&self) -> Result<Api> {
        Err(Error::internal("Rendering needs no cluster."))
    }

    async fn environment(&self, _: &Api) -> Result<KubectlEnvironment> {
        Err(Error::internal("Rendering needs no cluster."))
    }
}

fn facts(backend: BackendKind) -> Facts {
    let mut facts = crate::facts();
    facts.cluster.id = "the-id".into();
    facts.cluster.backend = backend;
    facts.cloud.providers = vec!["tumblebug".into()];
    facts
}

fn select(facts: Facts, balancer_subnet: u32) -> Result<Selection> {
    let options = json!({
        "image": "registry.test/ncp:1.0.0", "accessKey": "access", "secretKey": "saved",
        "subnet": 11, "balancerSubnet": balancer_subnet,
    });
    let addons = json!([{"name": NAME, "options": options}]);
    Selection::of(&Profile::parse(&format!("name: demo\nbackend: imported\naddons: {addons}"))?, facts)
}

async fn objects(backend: BackendKind, secret_key: &str) -> Vec<Value> {
    let (selection, folder) = (select(facts(backend), 12).unwrap(), tempfile::tempdir().unwrap());
    let secrets = Secrets { saved: [("saved".to_owned(), Secret::new(secret_key))].into(), ..Secrets::default() };
    let recipe = Recipe::of(&selection, selection.get(NAME).unwrap(), &secrets).unwrap();
    recipe.all_objects(&Workshop::new(folder.path(), "the-id", Box::new(NoCluster))).await.unwrap()
}

fn of_kind<'a>(objects: &'a [Value], kind: &str) -> &'a Value {
    objects.iter().find(|object| object["kind"] == kind).unwrap()
}

fn pod(objects: &[Value]) -> &Value {
    &of_kind(objects, "DaemonSet")["spec"]["template"]
}

#[tokio::test]
async fn the_secret_key_is_quoted_and_only_in_the_secret() {
    let objects = objects(BackendKind::Kubeadm, r#"hunter"2\"#).await;
    let wanted = r#"[Global]
cluster-name = "the-id"
access-key = "access"
secret-key = "hunter\"2\\"
subnet-no = "11"
lb-subnet-no = "12"
"#;
    assert_eq!(of_kind(&objects, "Secret")["stringData"], json!({"cloud.conf": wanted}));
    let holders = objects.iter().filter(|object| object.to_string().contains("hunter"));
    assert_eq!(holders.count(), 1);
}

#[tokio::test]
async fn the_pod_gets_that_file_and_its_role_on_a_control_plane() {
    let objects = objects(BackendKind::Kubeadm, "key").await;
    let (pod, binding) = (&pod(&objects)["spec"], of_kind(&objects, "ClusterRoleBinding"));
    let (container, volume) = (&pod["containers"][0], &pod["volumes"][0]);
    let name = |kind: &str| of_kind(&objects, kind)["metadata"]["name"].as_str().unwrap().to_owned();
    assert_eq!(container["image"], "registry.test/ncp:1.0.0");
    assert_eq!(volume["secret"]["secretName"], name("Secret"));
    assert_eq!(container["volumeMounts"][0]["name"], volume["name"]);
    let folder = container["volumeMounts"][0]["mountPath"].as_str().unwrap();
    assert!(container["args"].as_array().unwrap().contains(&json!(format!("--cloud-config={folder}/cloud.conf"))));
    assert_eq!(pod["serviceAccountName"], name("ServiceAccount"));
    let account = json!({"kind": "ServiceAccount", "name": name("ServiceAccount"), "namespace": "kube-system"});
    assert_eq!(binding["subjects"], json!([account]));
    assert_eq!(binding["roleRef"]["name"], name("ClusterRole"));
    assert_eq!(pod["nodeSelector"], json!({"node-role.kubernetes.io/control-plane": ""}));
    assert_eq!(pod["tolerations"], json!([{"operator": "Exists"}]));
}

#[tokio::test]
async fn a_new_secret_key_restarts_the_pods() {
    let (old, new) = (objects(BackendKind::Kubeadm, "old").await, objects(BackendKind::Kubeadm, "new").await);
    assert_ne!(pod(&old), pod(&new));
}

#[tokio::test]
async fn on_slipways_own_nodes_it_only_makes_balancers_and_warns() {
    for (backend, is_own) in [(BackendKind::Kubeadm, true), (BackendKind::Imported, false)] {
        let objects = objects(backend, "key").await;
        let arguments = pod(&objects)["spec"]["containers"][0]["args"].as_array().unwrap();
        assert!(arguments.contains(&json!("--cloud-provider=ncp")));
        assert_eq!(arguments.contains(&json!("--controllers=service")), is_own);
        let warnings = select(facts(backend), 12).unwrap().warnings;
        assert_eq!(warnings.iter().any(|warning| warning.cause.contains("provider ids")), is_own);
    }
}

#[test]
fn a_shared_subnet_a_second_controller_and_another_cloud_are_refused() {
    let usual = facts(BackendKind::Kubeadm);
    let (mut controlled, mut elsewhere) = (usual.clone(), usual.clone());
    controlled.cloud.controller = true;
    elsewhere.cloud.providers.push("aws".into());
    let cases = [
        (usual, 11, "cannot share a subnet"),
        (controlled, 12, "cloud controller already"),
        (elsewhere, 12, "works only where"),
    ];
    for (facts, balancer_subnet, cause) in cases {
        let error = select(facts, balancer_subnet).err().unwrap();
        assert!(error.parts().iter().any(|part| part.cause.contains(cause)), "{error}");
    }
}
