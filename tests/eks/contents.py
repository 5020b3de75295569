"""What an EKS cluster holds: node groups, which moto keeps, and add-ons and access entries, which it lacks."""

import json
import uuid

from clouds.fakes.aws.wire import Call, Json
from eks.clusters import Cluster, Clusters, Thing, in_use, invalid, not_found

NODE_POLICIES = ("AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly", "AmazonEKS_CNI_Policy")
DAEMONS = ("vpc-cni", "kube-proxy", "eks-pod-identity-agent")
EBS = "aws-ebs-csi-driver"
ACCESS_POLICIES = {
    f"arn:aws:eks::aws:cluster-access-policy/AmazonEKS{name}Policy"
    for name in ("ClusterAdmin", "Admin", "Edit", "View")
}


def addon_versions(kubernetes: str) -> list[str]:
    """Newest first. The default is the second, which sorts wrongly as text."""
    return [f"v{kubernetes}.{patch}-eksbuild.1" for patch in (11, 10, 9)]


def _shown(thing: Thing) -> Json:
    return {key: value for key, value in thing.fields.items() if key != "role"}


def _check_scaling(scaling: Json) -> None:
    if not scaling["minSize"] <= scaling["desiredSize"] <= scaling["maxSize"]:
        raise invalid("Minimum capacity can't be greater than desired size")


class Contents(Clusters):
    # The next node group ends as CREATE_FAILED, with this code.
    group_fails_with: str | None = None
    # So does this add-on, the next time that it is made.
    addon_failing: str | None = None

    def _named(self, things: dict[str, Thing], name: str) -> Thing:
        if name not in things:
            raise not_found(f"Nothing found for name: {name}.")
        return things[name]

    def group(self, cluster: str, name: str) -> Json:
        thing = self._named(self.cluster(cluster).groups, name)
        return self.eks("DescribeNodegroup", clusterName=cluster, nodegroupName=name)["nodegroup"] | _shown(thing)

    def run_nodes(self, cluster: str, name: str, count: int | None = None) -> None:
        group = self.group(cluster, name)
        zones = [subnet["AvailabilityZone"] for subnet in self.subnets(group["subnets"])]
        self.clusters[cluster].plane.run(
            group, zones, group["scalingConfig"]["desiredSize"] if count is None else count
        )

    def add_group(self, params: Json) -> Thing:
        cluster, name = self.active(params["clusterName"]), params["nodegroupName"]
        self.eks("CreateNodegroup", **{"labels": {}, "taints": [], **params})
        fields = {"version": cluster.fields["version"], "role": params["nodeRole"], "health": {"issues": []}}
        group = cluster.groups[name] = Thing(fields | {"updateConfig": params.get("updateConfig", {})})
        code, self.group_fails_with = self.group_fails_with, None

        def end() -> None:
            if code:
                issue = {"code": code, "message": "Could not launch instances"}
                group.fields.update(status="CREATE_FAILED", health={"issues": [issue]})
            else:
                self.run_nodes(params["clusterName"], name)

        group.begin("CREATING", end)
        return group

    def eks_create_nodegroup(self, call: Call) -> Json:
        params, cluster = call.params, self.active(call.params["clusterName"])
        self.check_role(params["nodeRole"], "ec2.amazonaws.com", *NODE_POLICIES)
        _check_scaling(params["scalingConfig"])
        assert {"vpc-cni", "kube-proxy"} <= cluster.addons.keys(), "Without a network, no node would become Ready"
        assert all(size.startswith("t4g.") == ("ARM_64" in params["amiType"]) for size in params["instanceTypes"])
        network = cluster.fields["resourcesVpcConfig"]
        assert {subnet["VpcId"] for subnet in self.subnets(params["subnets"])} == {network["vpcId"]}
        data = self.template(params["launchTemplate"]["id"])
        assert not data.keys() & {"InstanceType", "ImageId", "IamInstanceProfile"}
        assert data["NetworkInterfaces"][0]["Groups"] == [network["clusterSecurityGroupId"]]
        self.add_group(params)
        return {"nodegroup": self.group(params["clusterName"], params["nodegroupName"])}

    def template(self, template_id: str) -> Json:
        versions = self.moto.do("ec2", "DescribeLaunchTemplateVersions", LaunchTemplateId=template_id)
        return versions["LaunchTemplateVersions"][0]["LaunchTemplateData"]

    def ec2_delete_launch_template(self, call: Call) -> Json:
        groups = [self.group(cluster, name) for cluster, each in self.clusters.items() for name in each.groups]
        assert call.params["LaunchTemplateId"] not in repr(groups), "A group without its template cannot be changed"
        return self._forward(call)

    def eks_list_nodegroups(self, call: Call) -> Json:
        self.cluster(name := call.params["clusterName"])
        return self.eks("ListNodegroups", clusterName=name)

    def eks_describe_nodegroup(self, call: Call) -> Json:
        cluster, name = call.params["clusterName"], call.params["nodegroupName"]
        self._named(self.cluster(cluster).groups, name).look()
        return {"nodegroup": self.group(cluster, name)}

    def configure(self, cluster: str, name: str, **changes: Json) -> None:
        self.clusters[cluster].groups[name].fields["updateConfig"].update(changes.pop("updateConfig", {}))
        self.eks("UpdateNodegroupConfig", clusterName=cluster, nodegroupName=name, **changes)
        self.run_nodes(cluster, name)

    def eks_update_nodegroup_config(self, call: Call) -> Json:
        cluster, name = call.params["clusterName"], call.params["nodegroupName"]
        changes = {key: value for key, value in call.params.items() if isinstance(value, dict)}
        _check_scaling(self.group(cluster, name)["scalingConfig"] | changes.get("scalingConfig", {}))
        taints = [(each["key"], each["effect"]) for listed in changes.get("taints", {}).values() for each in listed]
        if not changes or len(taints) != len(set(taints)):
            raise invalid("There is nothing to change, or a taint is both added and removed")
        return self.update(call, self.clusters[cluster].groups[name], lambda: self.configure(cluster, name, **changes))

    def eks_update_nodegroup_version(self, call: Call) -> Json:
        cluster, name = self.active(call.params["clusterName"]), call.params["nodegroupName"]
        group, version = self._named(cluster.groups, name), cluster.fields["version"]
        if call.params.get("version", version) != version:
            raise invalid("Requested Nodegroup Kubernetes version is not that of the cluster")

        def end() -> None:
            group.fields["version"] = version
            self.run_nodes(call.params["clusterName"], name)

        return self.update(call, group, end)

    def drop_group(self, cluster: str, name: str) -> None:
        self.run_nodes(cluster, name, 0)
        self.eks("DeleteNodegroup", clusterName=cluster, nodegroupName=name)
        del self.clusters[cluster].groups[name]

    def eks_delete_nodegroup(self, call: Call) -> Json:
        cluster, name = call.params["clusterName"], call.params["nodegroupName"]
        self._named(self.cluster(cluster).groups, name).begin("DELETING", lambda: self.drop_group(cluster, name))
        return {"nodegroup": self.group(cluster, name)}

    def eks_describe_addon_versions(self, call: Call) -> Json:
        name, kubernetes = call.params["addonName"], call.params["kubernetesVersion"]
        assert name in (*DAEMONS, "coredns", EBS)
        versions = [
            {"addonVersion": version, "compatibilities": [{"clusterVersion": kubernetes, "defaultVersion": place == 1}]}
            for place, version in enumerate(addon_versions(kubernetes))
        ]
        return {"addons": [{"addonName": name, "addonVersions": versions}]}

    def _addon_settings(self, cluster: Cluster, params: Json) -> Json:
        if params["addonVersion"] not in addon_versions(cluster.fields["version"]):
            raise invalid("Addon version specified is not supported")
        json.loads(params.get("configurationValues", "{}"))
        return {
            key: params[key] for key in ("addonName", "addonVersion", "configurationValues", "tags") if key in params
        }

    def eks_create_addon(self, call: Call) -> Json:
        cluster, name = self.active(call.params["clusterName"]), call.params["addonName"]
        if name in cluster.addons:
            raise in_use("Addon already exists.")
        addon = Thing(self._addon_settings(cluster, call.params))
        assert name in DAEMONS or cluster.groups, "With no node, it would stay DEGRADED"
        if name == EBS:
            [identity] = call.params["podIdentityAssociations"]
            assert identity["serviceAccount"] == "ebs-csi-controller-sa"
            assert "eks-pod-identity-agent" in cluster.addons
            self.check_role(identity["roleArn"], "pods.eks.amazonaws.com", "AmazonEBSCSIDriverPolicy")
            if cluster.associations:
                raise in_use("Association already exists")
            cluster.associations[f"a-{uuid.uuid4().hex[:17]}"] = identity
            addon.fields["role"] = identity["roleArn"]

        def end() -> None:
            if name == self.addon_failing:
                issue = {"code": "AdmissionRequestDenied", "message": "A webhook refused"}
                addon.fields.update(status="CREATE_FAILED", health={"issues": [issue]})
                self.addon_failing = None
            elif name == "coredns":
                cluster.plane.start_dns()

        cluster.addons[name] = addon
        addon.begin("CREATING", end)
        return {"addon": _shown(addon)}

    def eks_describe_addon(self, call: Call) -> Json:
        addons, name = self.cluster(call.params["clusterName"]).addons, call.params["addonName"]
        self._named(addons, name).look()
        return {"addon": _shown(self._named(addons, name))}

    def eks_update_addon(self, call: Call) -> Json:
        cluster = self.active(call.params["clusterName"])
        addon, settings = (
            self._named(cluster.addons, call.params["addonName"]),
            self._addon_settings(cluster, call.params),
        )
        return self.update(call, addon, lambda: addon.fields.update(settings))

    def eks_delete_addon(self, call: Call) -> Json:
        addons, name = self.cluster(call.params["clusterName"]).addons, call.params["addonName"]
        self._named(addons, name).begin("DELETING", lambda: addons.pop(name))
        if name == EBS and not call.params.get("preserve"):
            self.cluster(call.params["clusterName"]).associations.clear()
        return {"addon": _shown(addons[name])}

    def eks_list_pod_identity_associations(self, call: Call) -> Json:
        return {
            "associations": [{"associationId": key} for key in self.cluster(call.params["clusterName"]).associations]
        }

    def eks_describe_pod_identity_association(self, call: Call) -> Json:
        return {"association": self.cluster(call.params["clusterName"]).associations[call.params["associationId"]]}

    def eks_delete_pod_identity_association(self, call: Call) -> Json:
        return {"association": self.cluster(call.params["clusterName"]).associations.pop(call.params["associationId"])}

    def _entry(self, call: Call) -> tuple[Json, dict[str, Json]]:
        cluster, principal = self.cluster(call.params["clusterName"]), call.params["principalArn"]
        if principal not in cluster.entries:
            raise not_found("The specified access entry could not be found.")
        return cluster.entries[principal], cluster.policies[principal]

    def eks_list_access_entries(self, call: Call) -> Json:
        return {"accessEntries": sorted(self.cluster(call.params["clusterName"]).entries)}

    def eks_create_access_entry(self, call: Call) -> Json:
        cluster, principal = self.cluster(call.params["clusterName"]), call.params["principalArn"]
        if principal in cluster.entries:
            raise in_use("The specified access entry resource is already in use on this cluster.")
        cluster.entries[principal] = {key: value for key, value in call.params.items() if key != "clientRequestToken"}
        cluster.policies[principal] = {}
        return {"accessEntry": cluster.entries[principal]}

    def eks_describe_access_entry(self, call: Call) -> Json:
        return {"accessEntry": self._entry(call)[0]}

    def eks_update_access_entry(self, call: Call) -> Json:
        self._entry(call)[0]["kubernetesGroups"] = call.params.get("kubernetesGroups", [])
        return self.eks_describe_access_entry(call)

    def eks_delete_access_entry(self, call: Call) -> Json:
        cluster, principal = self.cluster(call.params["clusterName"]), self._entry(call)[0]["principalArn"]
        del cluster.entries[principal], cluster.policies[principal]
        return {}

    def eks_list_associated_access_policies(self, call: Call) -> Json:
        listed = [{"policyArn": arn, "accessScope": scope} for arn, scope in self._entry(call)[1].items()]
        return {"associatedAccessPolicies": listed}

    def eks_associate_access_policy(self, call: Call) -> Json:
        scope = call.params["accessScope"]
        assert call.params["policyArn"] in ACCESS_POLICIES
        assert (scope["type"] == "namespace") == bool(scope.get("namespaces"))
        self._entry(call)[1][call.params["policyArn"]] = {"namespaces": [], **scope}
        return {}

    def eks_disassociate_access_policy(self, call: Call) -> Json:
        del self._entry(call)[1][call.params["policyArn"]]
        return {}
