"""ACK: clusters whose work takes a few looks, their tasks, and what is made and deleted with them."""

import ipaddress
import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from clouds.fakes.alibaba.network import OTHER_REGION, REGION, SORTS, ZONES, Network, sort_of
from clouds.fakes.alibaba.wire import Call, Json, page, refused

# Each with those that it can be upgraded to.
VERSIONS = {
    "1.32.7-aliyun.1": ["1.33.3-aliyun.1"],
    "1.33.3-aliyun.1": ["1.34.1-aliyun.1"],
    "1.34.1-aliyun.1": ["1.35.0-aliyun.1"],
    "1.35.0-aliyun.1": [],
}
LOOKS = 3
ONLY_IN_DETAIL = ("master_url", "zone_id", "external_loadbalancer_id")
# Alibaba publishes neither the code nor the words.
CLOSED = (400, "Dummy.NotSupported", "Creating ACK Serverless clusters is not available to new users.")


@dataclass
class Cluster:
    fields: Json
    # What ACK made for it.
    made: list[str] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.fields["cluster_id"]

    @property
    def tags(self) -> dict[str, str]:
        return {tag["key"]: tag["value"] for tag in self.fields["tags"]}


@dataclass
class Task:
    fields: Json
    end: Callable[[bool], None]
    looks: int = LOOKS


class Ack:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.clusters: dict[str, Cluster] = {}
        self.tasks: dict[str, Task] = {}
        self._answers: dict[str, tuple[Json, Json]] = {}
        # The API's addresses, public and private, and what makes a kubeconfig for one.
        self.servers = ("", "")
        self.issue: Callable[[str], str] | None = None
        self.is_closed = False
        # The next task fails with this message.
        self.failure = ""
        # The sorts that ACK says it keeps when a cluster is deleted, and those that it keeps without saying so.
        self.retained: set[str] = set()
        self.overlooked: set[str] = set()

    def add(self, params: Json) -> Cluster:
        """A running one, as `CreateCluster` would make it."""
        made, is_public = [self.network.add("lb")], params.get("endpoint_public_access", False)
        vpc, switches = params.get("vpcid"), params.get("vswitch_ids")
        if not vpc:
            vpc, switches = self.network.add_vpc(params["name"], "192.168", [params.get("zone_id", ZONES[0])])
            made += [vpc, *switches]
        made += [self.network.add("ngw"), self.network.add("eip")] if params.get("snat_entry") else []
        made += [self.network.add("eip")] if is_public else []
        public, private = self.servers
        servers = {"api_server_endpoint": public if is_public else "", "intranet_api_server_endpoint": private}
        fields = {
            "cluster_id": f"c{secrets.token_hex(16)}",
            "name": params["name"],
            "region_id": REGION,
            "cluster_type": "ManagedKubernetes",
            "profile": params.get("profile", "Serverless"),
            "state": "running",
            "current_version": params.get("kubernetes_version", list(VERSIONS)[-1]),
            "tags": params.get("tags", []),
            "vpc_id": vpc,
            "vswitch_ids": switches,
            "zone_id": self.network.things[switches[0]]["ZoneId"],
            "service_cidr": params.get("service_cidr", "172.19.0.0/20"),
            "deletion_protection": False,
            "external_loadbalancer_id": made[0],
            "master_url": json.dumps(servers),
        }
        self.clusters[fields["cluster_id"]] = cluster = Cluster(fields, made)
        return cluster

    def remove(self, cluster: Cluster) -> None:
        del self.clusters[cluster.id]
        for thing in cluster.made:
            if sort_of(thing) not in self.retained | self.overlooked:
                del self.network.things[thing]

    def answer(self, call: Call) -> Any:
        handlers = {
            "CreateCluster": self._create,
            "DeleteCluster": self._delete,
            "DescribeClusterDetail": self._detail,
            "DescribeClusterResources": self._resources,
            "DescribeClusterUserKubeconfig": self._kubeconfig,
            "DescribeClustersForRegion": self._list,
            "DescribeKubernetesVersionMetadata": self._versions,
            "DescribeRegions": self._regions,
            "DescribeTaskInfo": self._task,
            "TagResources": self._tag,
            "UpgradeCluster": self._upgrade,
        }
        return handlers[call.action](call.params, *call.names)

    def _find(self, name: str, *states: str) -> Cluster:
        if name not in self.clusters:
            raise refused(404, "ErrorClusterNotFound", f"cluster ({name}) not found in our records")
        if states and (state := self.clusters[name].fields["state"]) not in states:
            raise refused(400, "ErrorClusterState", f"The cluster is {state}.")
        return self.clusters[name]

    def _begin(self, cluster: Cluster, state: str, on_failure: str, succeed: Callable[[], None]) -> Json:
        def end(has_succeeded: bool) -> None:
            cluster.fields["state"] = "running" if has_succeeded else on_failure
            if has_succeeded:
                succeed()

        cluster.fields["state"] = state
        ids = {"cluster_id": cluster.id, "task_id": f"T-{secrets.token_hex(12)}"}
        self.tasks[ids["task_id"]] = Task({**ids, "state": "running"}, end)
        return ids

    def _pass_time(self) -> None:
        for task in self.tasks.values():
            task.looks -= 1
            if task.looks == 0:
                failure, self.failure = self.failure, ""
                error = {"error": {"code": "Dummy.Failed", "message": failure}}
                task.fields |= {"state": "fail", **error} if failure else {"state": "success"}
                task.end(not failure)

    def _create(self, params: Json) -> Json:
        assert (params["cluster_type"], params["profile"]) == ("ManagedKubernetes", "Serverless")
        assert params["region_id"] == REGION
        if self.is_closed:
            raise refused(*CLOSED)
        if earlier := self._answers.get(params["client_token"]):
            assert earlier[0] == params, "A token was used again for another request."
            return earlier[1]
        if any(each.fields["name"] == params["name"] for each in self.clusters.values()):
            raise refused(400, "ClusterNameAlreadyExist", f"cluster name {params['name']} already exists")
        assert params["kubernetes_version"] in list(VERSIONS)[-3:]
        services = ipaddress.ip_network(params["service_cidr"])
        assert services.is_private
        assert 16 <= services.prefixlen <= 24
        if vpc := params.get("vpcid"):
            assert {self.network.things[each]["VpcId"] for each in params["vswitch_ids"]} == {vpc}
            taken = [each.fields["service_cidr"] for each in self.clusters.values() if each.fields["vpc_id"] == vpc]
            taken.append(self.network.things[vpc]["CidrBlock"])
            assert not any(services.overlaps(ipaddress.ip_network(each)) for each in taken)
        else:
            assert params["zone_id"] in ZONES
        answer = self._begin(self.add(params), "initial", "failed", lambda: None)
        self._answers[params["client_token"]] = (params, answer)
        return answer

    def _upgrade(self, params: Json, name: str) -> Json:
        cluster, version = self._find(name, "running"), params["next_version"]
        assert version in VERSIONS[cluster.fields["current_version"]]
        return self._begin(cluster, "upgrading", "running", lambda: cluster.fields.update(current_version=version))

    def _delete(self, _: Json, name: str) -> Json:
        cluster = self._find(name, "running", "failed", "delete_failed", "inactive", "unavailable")
        assert not cluster.fields["deletion_protection"]
        return self._begin(cluster, "deleting", "delete_failed", lambda: self.remove(cluster))

    def _tag(self, params: Json) -> Json:
        assert (params["resource_type"], params["region_id"]) == ("CLUSTER", REGION)
        for cluster in map(self._find, params["resource_ids"]):
            tags = cluster.tags | {tag["key"]: tag["value"] for tag in params["tags"]}
            cluster.fields["tags"] = [{"key": key, "value": value} for key, value in tags.items()]
        return {}

    def _detail(self, _: Json, name: str) -> Json:
        self._pass_time()
        fields = self._find(name).fields
        return fields | {"master_url": ""} if fields["state"] == "initial" else fields

    def _task(self, _: Json, name: str) -> Json:
        self._pass_time()
        return self.tasks[name].fields

    def _list(self, params: Json, region: str) -> Json:
        here = [each.fields for each in self.clusters.values() if each.fields["region_id"] == region]
        listed = [{key: value for key, value in each.items() if key not in ONLY_IN_DETAIL} for each in here]
        return {"clusters": page(listed, params.get("page_number", 1)), "page_info": {"total_count": len(listed)}}

    def _resources(self, _: Json, name: str) -> list[Json]:
        cluster = self._find(name)
        things = dict.fromkeys([*cluster.made, cluster.fields["vpc_id"], *cluster.fields["vswitch_ids"]])
        return [
            {
                "instance_id": thing,
                "resource_type": SORTS[sort_of(thing)][-1],
                "auto_create": int(thing in cluster.made),
                "delete_behavior": {
                    "delete_by_default": thing in cluster.made and sort_of(thing) not in self.retained,
                    "changeable": False,
                },
            }
            for thing in things
        ]

    def _kubeconfig(self, params: Json, name: str) -> Json:
        servers = json.loads(self._find(name, "running").fields["master_url"])
        server = servers["intranet_api_server_endpoint" if params.get("PrivateIpAddress") else "api_server_endpoint"]
        assert server, "The cluster has no such address."
        assert self.issue
        return {"config": self.issue(server)}

    def _versions(self, params: Json) -> list[Json]:
        assert (params["ClusterType"], params["Profile"]) == ("ManagedKubernetes", "Serverless")
        if version := params.get("KubernetesVersion"):
            upgrades = VERSIONS[version] if params.get("QueryUpgradableVersion") else []
            return [{"version": version, "upgradable_versions": upgrades}]
        ends = "2099-01-31T00:00:00Z"
        return [{"version": each, "creatable": True, "expiration_date": ends} for each in list(VERSIONS)[-3:]]

    def _regions(self, _: Json) -> Json:
        titles = {REGION: "China (Hangzhou)", OTHER_REGION: "Germany (Frankfurt)"}
        return {"regions": [{"regionId": region, "localName": title} for region, title in titles.items()]}
