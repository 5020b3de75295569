"""What a pod becomes in the host, and its life from binding to deletion."""

import base64

import pytest

from support.objects import stamp
from syncer.space import MARK, POD_ADDRESS, TOKEN_VOLUME, Space, condition, path, pod_spec, soon
from syncer.world import API_ADDRESS, COPIES, DNS_ADDRESS, ID, NODE

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
ELSEWHERE = {"host": "elsewhere.example", "port": 80}


def variables(copy):
    return {each["name"]: each.get("value", each.get("valueFrom")) for each in copy["spec"]["containers"][0]["env"]}


def is_valid(server, token):
    review = server.api.post("/apis/authentication.k8s.io/v1/tokenreviews", {"spec": {"token": token}})
    return review["status"].get("authenticated", False)


def test_a_pod_is_bound_runs_and_goes_only_after_its_copy(space):
    space.make("pods", "web", spec=pod_spec(volumes=[TOKEN_VOLUME]))
    pod = space.run("web")
    assert (pod["spec"]["nodeName"], pod["status"]["podIP"]) == (NODE, POD_ADDRESS)
    assert condition(pod, "Ready")["status"] == "True"

    space.tenant.send("DELETE", path(space.name, "pods", "web"), {"gracePeriodSeconds": 77})
    space.copy("pods", "web", lambda copy: copy["metadata"].get("deletionGracePeriodSeconds") == 77)
    assert space.get("pods", "web")
    space.remove_copy("web")
    soon("the pod and its tokens are gone", lambda: not space.get("pods", "web") and not space.copies("secrets"))


def test_all_that_a_pod_names_is_there_before_it(space):
    space.make("configmaps", "settings", data={"a": "1"})
    space.make("secrets", "login", stringData={"b": "2"})
    container = {
        "env": [{"name": "B", "valueFrom": {"secretKeyRef": {"name": "login", "key": "b"}}}],
        "envFrom": [{"configMapRef": {"name": "settings"}}],
    }
    volumes = [
        {"name": "one", "configMap": {"name": "settings"}},
        {"name": "two", "projected": {"sources": [{"secret": {"name": "login"}}]}},
    ]
    space.make("pods", "web", spec=pod_spec(container, volumes=volumes, imagePullSecrets=[{"name": "login"}]))
    copy = space.copy("pods", "web")
    settings, login = space.copy_now("configmaps", "settings"), space.copy_now("secrets", "login")
    spec, (settings_name, login_name) = copy["spec"], (each["metadata"]["name"] for each in (settings, login))
    assert spec["volumes"][0]["configMap"]["name"] == settings_name
    assert spec["containers"][0]["envFrom"][0]["configMapRef"]["name"] == settings_name
    assert spec["volumes"][1]["projected"]["sources"][0]["secret"]["name"] == login_name
    assert variables(copy)["B"]["secretKeyRef"]["name"] == spec["imagePullSecrets"][0]["name"] == login_name


def test_a_pod_finds_the_tenants_api_dns_and_services(space):
    address = space.make("services", "my-db", spec={"ports": [{"name": "sql", "port": 5432}]})["spec"]["clusterIP"]
    space.copy("services", "my-db")
    space.make("configmaps", "own", data={"MY_DB_PORT": "5432"})
    space.make("pods", "web.one", spec=pod_spec({"envFrom": [{"configMapRef": {"name": "own"}}]}))
    copy = space.copy("pods", "web.one")
    spec, found = copy["spec"], variables(copy)
    assert (found["KUBERNETES_SERVICE_HOST"], found["KUBERNETES_PORT"]) == (API_ADDRESS, f"tcp://{API_ADDRESS}:443")
    assert (found["MY_DB_SERVICE_HOST"], found["MY_DB_SERVICE_PORT_SQL"]) == (address, "5432")
    assert "MY_DB_PORT" not in found
    assert (spec["automountServiceAccountToken"], spec["enableServiceLinks"]) == (False, False)
    assert (spec["dnsPolicy"], spec["dnsConfig"]["nameservers"], spec["hostname"]) == ("None", [DNS_ADDRESS], "web-one")
    assert spec["dnsConfig"]["searches"][0] == f"{space.name}.svc.cluster.local"


def test_service_links_cost_seven_variables_unless_they_are_turned_off(space):
    space.make("services", "db", spec={"ports": [{"port": 5432}]})
    space.copy("services", "db")
    for name, links, count in (("linked", True, 7), ("lean", False, 0)):
        space.make("pods", name, spec=pod_spec(enableServiceLinks=links))
        assert sum(not each.startswith("KUBERNETES_") for each in variables(space.copy("pods", name))) == count


def test_a_token_opens_only_the_tenant_and_is_renewed_when_due(space, world):
    def token(secret):
        return base64.b64decode(secret["data"]["token-0"]).decode()

    space.make("pods", "web", spec=pod_spec(volumes=[TOKEN_VOLUME]))
    mounted = space.copy("pods", "web")["spec"]["volumes"][0]["projected"]["sources"][0]["secret"]
    assert mounted["items"] == [{"key": "token-0", "path": "token"}]
    secret = path(COPIES, "secrets", mounted["name"])
    first = token(space.host.get(secret))
    assert (is_valid(world.tenant, first), is_valid(world.host, first)) == (True, False)

    space.host.patch(secret, {"metadata": {"annotations": {f"{MARK}renew-at": "1"}}})
    soon("the token is renewed", lambda: token(space.host.get(secret)) != first)
    assert is_valid(world.tenant, token(space.host.get(secret)))
    assert first not in world.log()


def test_the_downward_api_tells_of_the_original(space):
    asked = ["metadata.name", "metadata.namespace", "metadata.uid", "metadata.annotations['note']"]
    env = [{"name": f"V{n}", "valueFrom": {"fieldRef": {"fieldPath": each}}} for n, each in enumerate(asked)]
    volume = {"name": "own", "downwardAPI": {"items": [{"path": "l", "fieldRef": {"fieldPath": "metadata.labels"}}]}}
    metadata = {"labels": {"b": "2", "a": "1"}, "annotations": {"note": "$(hello)"}}
    uid = space.make("pods", "web", metadata, spec=pod_spec({"env": env}, volumes=[volume]))["metadata"]["uid"]
    copy = space.copy("pods", "web")

    def answer(source):
        return copy["metadata"]["annotations"][source["fieldRef"]["fieldPath"].split("'")[1]]

    assert [answer(variables(copy)[f"V{n}"]) for n in range(4)] == ["web", space.name, uid, "$(hello)"]
    assert answer(copy["spec"]["volumes"][0]["downwardAPI"]["items"][0]) == 'a="1"\nb="2"'


def test_a_pod_is_placed_among_its_own_and_never_past_the_scheduler(space):
    term = {"topologyKey": "zone", "labelSelector": {"matchLabels": {"app": "web"}}, "matchLabelKeys": ["release"]}
    others = term | {"namespaces": ["kube-system"], "namespaceSelector": {"matchLabels": {"space": space.name}}}
    spec = pod_spec(
        affinity={"podAntiAffinity": {REQUIRED: [term, others]}},
        nodeName=NODE,
        tolerations=[{"key": "node-role.kubernetes.io/control-plane", "operator": "Exists"}],
        priorityClassName="system-node-critical",
    )
    labels = {"release": "7", f"{MARK}id": "another", f"{MARK}namespace": "kube-system"}
    space.make("pods", "web", {"labels": labels, "finalizers": ["example.com/hold"]}, spec=spec)
    copy = space.copy("pods", "web")
    spec = copy["spec"]
    assert copy["metadata"]["labels"] == {"release": "7", f"{MARK}id": ID, f"{MARK}namespace": space.name}
    assert not {"nodeName", "priorityClassName"} & spec.keys()
    assert "finalizers" not in copy["metadata"]
    assert all(each["key"].startswith("node.kubernetes.io/") for each in spec["tolerations"])
    assert spec["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"][0]["matchFields"][0]["values"] == [NODE]
    terms = spec["affinity"]["podAntiAffinity"][REQUIRED]
    for each, namespaces in zip(terms, [[space.name], ["kube-system", space.name]], strict=True):
        required = {part["key"]: part["values"] for part in each["labelSelector"]["matchExpressions"]}
        assert required == {"release": ["7"], f"{MARK}namespace": namespaces}
        assert not {"namespaces", "namespaceSelector"} & each.keys()


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (pod_spec({"securityContext": {"privileged": True}}), "`nested.allow` lacks `privileged`"),
        (pod_spec(volumes=[{"name": "v", "hostPath": {"path": "/data"}}]), "`hostPath`"),
        (pod_spec(hostNetwork=True), "`hostNetwork`"),
        (pod_spec({"livenessProbe": {"httpGet": ELSEWHERE}}), "`httpGet.host`"),
        (pod_spec({"readinessProbe": {"tcpSocket": ELSEWHERE}}), "`tcpSocket.host`"),
        (pod_spec({"startupProbe": {"httpGet": ELSEWHERE}}), "`httpGet.host`"),
        (pod_spec({"lifecycle": {"postStart": {"httpGet": ELSEWHERE}}}), "`httpGet.host`"),
        (pod_spec({"lifecycle": {"preStop": {"httpGet": ELSEWHERE}}}), "`httpGet.host`"),
        (pod_spec(volumes=[{"name": "v", "nfs": {"server": "files.example", "path": "/"}}]), "`nfs`"),
        (pod_spec(volumes=[{"name": "v", "secret": {"secretName": "web/tokens"}}]), "No Secret can be called"),
        (pod_spec({"securityContext": {"capabilities": {"add": ["SYS_ADMIN"]}}}), 'pods "web" is forbidden'),
    ],
)
def test_a_refused_pod_stays_pending_and_says_why(space, spec, words):
    space.make("pods", "web", spec=spec)
    pod = space.original("pods", "web", lambda pod: condition(pod, "PodScheduled").get("reason") == "NotSynced")
    assert pod["status"]["phase"] == "Pending"
    assert words in condition(pod, "PodScheduled")["message"]
    assert words in space.event("web", "NotSynced")["message"]
    assert space.copies("pods") == []


def test_changes_reach_the_copy_and_leave_the_hosts_own_alone(space):
    metadata = {"labels": {"old": "1"}, "annotations": {"example.com/a": "1", "other.example/b": "2"}}
    space.make("pods", "web", metadata, spec=pod_spec({"resources": {"requests": {"cpu": "100m"}}}))
    space.run("web")
    space.host.patch(space.on_host("pods", "web"), {"metadata": {"labels": {"hosts": "own"}}})
    new = {"containers": [{"name": "main", "image": "example.com/app:2"}]}
    space.change("pods", "web", {"metadata": {"labels": {"old": None, "new": "2"}}, "spec": new})
    debugger = {"name": "debug", "image": "example.com/tools:1"}
    space.change("pods", "web/ephemeralcontainers", {"spec": {"ephemeralContainers": [debugger]}})

    copy = space.copy("pods", "web", lambda copy: copy["spec"].get("ephemeralContainers"))
    assert {key for key in copy["metadata"]["labels"] if not key.startswith(MARK)} == {"hosts", "new"}
    assert {key for key in copy["metadata"]["annotations"] if not key.startswith(MARK)} == {"example.com/a"}
    assert copy["spec"]["containers"][0]["image"] == "example.com/app:2"


def test_a_pod_waits_for_its_gates(space):
    gates = {"schedulingGates": [{"name": "example.com/go"}], "readinessGates": [{"conditionType": "example.com/ok"}]}
    space.make("pods", "gated", spec=pod_spec(**gates))
    space.make("pods", "later", spec=pod_spec())
    space.run("later")
    assert not space.copy_now("pods", "gated")

    space.change("pods", "gated", {"spec": {"schedulingGates": None}})
    assert condition(space.run("gated"), "Ready")["reason"] == "ReadinessGatesNotReady"
    space.change("pods", "gated/status", {"status": {"conditions": [{"type": "example.com/ok", "status": "True"}]}})
    space.original("pods", "gated", lambda pod: condition(pod, "Ready")["status"] == "True")


def test_a_lost_copy_is_made_again_only_for_a_pod_that_always_restarts(space):
    for name, policy in {"server": "Always", "once": "Never", "done": "Never"}.items():
        space.make("pods", name, spec=pod_spec(restartPolicy=policy))
        space.run(name)
    space.report("done", "Succeeded", {"terminated": {"exitCode": 0}})
    space.original("pods", "done", lambda pod: pod["status"]["phase"] == "Succeeded")
    first = space.copy("pods", "server")["metadata"]["uid"]
    for name in ("done", "once", "server"):
        space.remove_copy(name)

    space.copy("pods", "server", lambda copy: copy["metadata"]["uid"] != first)
    space.original("pods", "server", lambda pod: pod["status"]["phase"] == "Pending")
    assert space.run("server")["spec"]["nodeName"] == NODE
    assert (
        space.original("pods", "once", lambda pod: pod["status"]["phase"] == "Failed")["status"]["reason"] == "Evicted"
    )
    assert (len(space.copies("pods")), space.get("pods", "done")["status"]["phase"]) == (1, "Succeeded")


def test_a_pod_that_is_drained_from_its_node_fails(space, world):
    world.add_node("drained")
    space.make("pods", "web", spec=pod_spec())
    space.run("web", "drained")
    space.host.patch("/api/v1/nodes/drained", {"spec": {"unschedulable": True}})
    soon("the cordon shows", lambda: space.tenant.get("/api/v1/nodes/drained")["spec"].get("unschedulable"))
    space.remove_copy("web")
    pod = space.original("pods", "web", lambda pod: pod["status"]["phase"] == "Failed")
    assert condition(pod, "Ready")["status"] == "False"
    assert space.copies("pods") == []


def test_the_hosts_events_come_back_in_the_tenants_names(space):
    uid = space.make("pods", "web", spec=pod_spec())["metadata"]["uid"]
    copy = space.copy("pods", "web")["metadata"]
    about = {"kind": "Pod", **{key: copy[key] for key in ("name", "namespace", "uid")}}
    told = {"reason": "Pulling", "message": f"For {COPIES}/{copy['name']}", "count": 1, "lastTimestamp": stamp()}
    space.host.post(path(COPIES, "events"), {"metadata": {"name": space.name}, "involvedObject": about, **told})
    event = space.event("web", "Pulling")
    assert (event["message"], event["involvedObject"]["uid"]) == (f"For {space.name}/web", uid)
    space.host.patch(path(COPIES, "events", space.name), {"count": 5})
    space.original("events", event["metadata"]["name"], lambda event: event["count"] == 5)


def test_pods_of_one_name_in_two_namespaces_do_not_meet(space, world):
    spaces = [space, Space(world, f"{space.name}-b")]
    for each in spaces:
        each.make("pods", "web", spec=pod_spec())
    space.run("web")
    assert len({each.copy("pods", "web")["metadata"]["name"] for each in spaces}) == 2
    assert "nodeName" not in spaces[1].get("pods", "web")["spec"]
