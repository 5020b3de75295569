"""A small likeness of kOps's Terraform output: the same addresses, providers and output, for far fewer resources."""

import hashlib
import json
from typing import Any

Json = dict[str, Any]


def scaling_group_name(group: Json) -> str:
    masters = ".masters" if group["spec"]["role"] == "Master" else ""
    return f"{group['metadata']['name']}{masters}.{group['metadata']['labels']['kops.k8s.io/cluster']}"


def terraform(cluster: Json, groups: list[Json], balancer: str | None, *, manages_files: bool) -> Json:
    """`balancer` stands for the API's addresses, one in each zone, which kOps looks up and builds into the machines."""
    name, spec = cluster["metadata"]["name"], cluster["spec"]
    dashed, region = name.replace(".", "-"), spec["subnets"][0]["zone"][:-1]
    tags = {**spec["cloudLabels"], "KubernetesCluster": name, f"kubernetes.io/cluster/{name}": "owned"}
    resources: Json = {}

    def add(kind: str, label: str, **body: Any) -> str:
        resources.setdefault(kind, {})[label] = body
        return f"${{{kind}.{label}.id}}"

    vpc = spec.get("networkID") or add("aws_vpc", dashed, cidr_block=spec["networkCIDR"], tags=tags)
    subnets = {
        each["name"]: each.get("id")
        or add("aws_subnet", f"{each['name']}-{dashed}", vpc_id=vpc, cidr_block=each["cidr"], tags=tags)
        for each in spec["subnets"]
    }
    firewall = add("aws_security_group", f"api-elb-{dashed}", name=f"api-elb.{name}", vpc_id=vpc, tags=tags)
    for allowed in spec["kubernetesApiAccess"]:
        label = f"from-{allowed.replace('.', '-').replace('/', '--')}-ingress-tcp-443to443-api-elb-{dashed}"
        rule = {"type": "ingress", "protocol": "tcp", "from_port": 443, "to_port": 443, "cidr_blocks": [allowed]}
        add("aws_security_group_rule", label, security_group_id=firewall, **rule)
    lb = {"load_balancer_type": "network", "subnets": list(subnets.values()), "tags": tags | {"Name": f"api.{name}"}}
    add("aws_lb", f"api-{dashed}", name=f"api-{dashed}"[:32].rstrip("-"), **lb)
    for etcd in spec["etcdClusters"]:
        for member in etcd["etcdMembers"]:
            [group] = [each for each in groups if each["metadata"]["name"] == member["instanceGroup"]]
            marks = tags | {f"k8s.io/etcd/{etcd['name']}": member["name"]}
            label = f"{member['name']}-etcd-{etcd['name']}-{dashed}"
            add("aws_ebs_volume", label, availability_zone=group["spec"]["subnets"][0], size=20, tags=marks)
    bucket, _, base = spec["configBase"].removeprefix("s3://").partition("/")
    if manages_files:
        # The whole object, with the time at which its registry took it.
        completed = {"bucket": bucket, "key": f"{base}/cluster-completed.spec", "content": json.dumps(cluster)}
        add("aws_s3_object", "cluster-completed-spec", provider="aws.files", **completed)
    for group in groups:
        own, full = group["spec"], scaling_group_name(group)
        label = full.replace(".", "-")
        boot = {key: own.get(key) for key in ("nodeLabels", "taints", "kubelet")}
        digest = hashlib.sha256(json.dumps([boot, balancer, spec["containerd"]]).encode()).hexdigest()
        boot = json.dumps({"version": spec["kubernetesVersion"], "api": bool(balancer), "digest": digest})
        machine = {"image_id": own["image"], "instance_type": own["machineType"]}
        # kOps has this in the user data, from whose later versions moto can launch nothing.
        noted = {"resource_type": "instance", "tags": {"boot": boot}}
        template = add("aws_launch_template", label, name=full, tag_specifications=[noted], **machine)
        add(
            "aws_autoscaling_group",
            label,
            name=full,
            min_size=own["minSize"],
            max_size=own["maxSize"],
            vpc_zone_identifier=[subnets[each] for each in own["subnets"]],
            launch_template={"id": template, "version": f"${{aws_launch_template.{label}.latest_version}}"},
            wait_for_capacity_timeout="0",
            force_delete=True,
        )
        if manages_files:
            place = {"bucket": bucket, "key": f"{base}/igconfig/{group['metadata']['name']}/nodeupconfig.yaml"}
            add(
                "aws_s3_object",
                f"nodeupconfig-{group['metadata']['name']}",
                provider="aws.files",
                content=boot,
                **place,
            )
    providers = [{"region": region}, *([{"alias": "files", "region": region}] if manages_files else [])]
    required = {"source": "hashicorp/aws", "version": ">= 5.0.0"}
    required |= {"configuration_aliases": ["aws.files"]} if manages_files else {}
    return {
        "output": {"cluster_name": {"value": name}},
        "provider": {"aws": providers},
        "resource": resources,
        "terraform": {"required_version": ">= 0.15.0", "required_providers": {"aws": required}},
    }
