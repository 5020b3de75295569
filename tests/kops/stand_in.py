"""Stands in for `kops`, of which no build is packaged. Its flags, files and output are those of 1.36.2's source.

The program on PATH only hands its command line to the test's process, which answers here.
"""

import json
import re
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import yaml

from kops import output, schemas
from kops.account import STAND_IN, Account
from kops.nodes import GROUP, Nodes
from kops.output import Json
from support.apiserver import ApiServer, encoded

VERSION = "1.36.2"
PROGRAM = f"""#!{sys.executable} -I
import http.client, json, os, sys
if sys.argv[1:] == ["version", "--short"]:
    sys.exit(print("{VERSION}"))
connection = http.client.HTTPConnection(os.environ["AWS_ENDPOINT_URL"].removeprefix("http://").rstrip("/"))
connection.request("POST", "{STAND_IN}", json.dumps({{"argv": sys.argv[1:], "environment": dict(os.environ)}}))
answer = json.load(connection.getresponse())
sys.stdout.write(answer.get("stdout", ""))
sys.stderr.write(answer.get("stderr", answer.get("message", "")))
sys.exit(answer.get("status", 1))
"""
# Those of each command that Slipway has reason to use, from cmd/kops/ and pkg/commands/helpers/.
FLAGS = {
    "replace": {"filename", "force"},
    "update cluster": {"name", "target", "out", "create-kube-config"},
    "rolling-update cluster": {"name", "yes", "cloudonly", "instance-group", "drain-timeout", "fail-on-drain-error"},
    "validate cluster": {"name", "output"},
    "export kubeconfig": {"name", "kubeconfig"},
    "helpers kubectl-auth": {"cluster", "lifetime"},
    "delete instancegroup": {"name", "yes"},
    "delete cluster": {"name", "yes", "unregister"},
}
STATE_FILES = re.compile(
    r"config|cluster-completed\.spec|(addons|pki|secrets|instancegroup|igconfig|manifests|backups)/.*"
)


class KopsError(Exception):
    def __init__(self, message: str, stdout: str = "") -> None:
        self.answer = {"status": 1, "stdout": stdout, "stderr": f"I0101 00:00:00.0 1 x.go:1] noise\nError: {message}\n"}


@dataclass
class Call:
    command: str
    names: list[str]
    flags: dict[str, str]
    environment: dict[str, str]

    @property
    def store(self) -> str:
        return self.environment["KOPS_STATE_STORE"]

    @property
    def base(self) -> str:
        return f"{self.store}/{self.flags.get('name') or self.flags['cluster']}"


def table(*rows: tuple[object, ...]) -> str:
    return "".join("\t\t".join(map(str, row)) + "\n" for row in rows)


class Kops:
    def __init__(self, account: Account, server: ApiServer) -> None:
        self.account, self.server, self.nodes = account, server, Nodes(account, server)
        self.calls: list[Call] = []
        # Each instance group that was rolled, in order.
        self.rolled: list[str] = []
        # While it is set, `update cluster` fails with it.
        self.refusal: str | None = None
        # The instance groups whose rolling update fails.
        self.stuck: set[str] = set()
        # Those that never pass a validation.
        self.broken: set[str] = set()
        # While they do not, kOps warns and names each image without its digest.
        self.registries_answer = True

    def install(self, folder: Path) -> None:
        (folder / "kops").write_text(PROGRAM)
        (folder / "kops").chmod(0o755)
        self.account.kops = self.answer

    def answer(self, asked: Json) -> Json:
        words = [word for word in asked["argv"] if not word.startswith("-")]
        command = next(known for known in FLAGS if words[: len(known.split())] == known.split())
        given = (word.removeprefix("--").partition("=") for word in asked["argv"] if re.match("--.", word))
        flags = {name: value or "true" for name, _, value in given}
        assert flags.keys() <= FLAGS[command], f"kops {command} has no {flags.keys() - FLAGS[command]}"
        call = Call(command, words[len(command.split()) :], flags, asked["environment"])
        assert call.environment["AWS_SECRET_ACCESS_KEY"] in self.account.secrets()
        assert not any(secret in word for secret in self.account.secrets() for word in asked["argv"])
        self.calls.append(call)
        try:
            return {"status": 0, "stdout": getattr(self, "_" + re.sub("[ -]", "_", command))(call), "stderr": ""}
        except KopsError as error:
            return error.answer

    def write(self, path: str, text: str) -> None:
        if path.startswith("file://"):
            file = Path(path.removeprefix("file://"))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        else:
            bucket, _, key = path.removeprefix("s3://").partition("/")
            self.account.client("s3").put_object(Bucket=bucket, Key=key, Body=text.encode())

    def files(self, base: str) -> dict[str, str]:
        """By their paths below `base`."""
        if base.startswith("file://"):
            root = Path(base.removeprefix("file://"))
            return {str(file.relative_to(root)): file.read_text() for file in root.rglob("*") if file.is_file()}
        bucket, _, folder = base.removeprefix("s3://").partition("/")
        keys = self.account.objects(bucket, f"{folder}/")
        return {key.removeprefix(f"{folder}/"): self.account.read(bucket, key).decode() for key in keys}

    def detach(self, scaling_group: str) -> str:
        """As a rolling update does with a worker before it replaces it. Returns the instance's id."""
        group, _, cluster = scaling_group.partition(".")
        instance: str = self.account.scaling_groups()[scaling_group]["Instances"][0]["InstanceId"]
        tags = {"KubernetesCluster": cluster, GROUP: group, "kops.k8s.io/detached-from-asg": scaling_group}
        listed = [{"Key": key, "Value": value} for key, value in tags.items()]
        self.account.client("ec2").create_tags(Resources=[instance], Tags=listed)
        self.account.client("autoscaling").detach_instances(
            AutoScalingGroupName=scaling_group, InstanceIds=[instance], ShouldDecrementDesiredCapacity=False
        )
        return instance

    def _erase(self, path: str) -> None:
        bucket, _, key = path.removeprefix("s3://").partition("/")
        self.account.client("s3").delete_object(Bucket=bucket, Key=key)

    def _read(self, call: Call) -> tuple[Json, list[Json]]:
        files = self.files(call.base)
        if "config" not in files:
            raise KopsError(f"cluster not found {call.base.rsplit('/', 1)[1]!r}")
        groups = [yaml.safe_load(text) for path, text in sorted(files.items()) if path.startswith("instancegroup/")]
        return yaml.safe_load(files["config"]), groups

    def _replace(self, call: Call) -> str:
        for section in Path(call.flags["filename"]).read_text().split("\n---\n"):
            document = yaml.safe_load(section)
            assert not schemas.FOLDER.is_dir() or not (problems := schemas.problems(document)), problems
            metadata = document["metadata"]
            if document["kind"] == "Cluster":
                path = f"{metadata['name']}/config"
            else:
                path = f"{metadata['labels']['kops.k8s.io/cluster']}/instancegroup/{metadata['name']}"
                spec = document["spec"]
                assert spec["role"] == "Node" or (spec["minSize"], spec["maxSize"]) == (1, 1)
            metadata.setdefault("creationTimestamp", f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")
            self.write(f"{call.store}/{path}", yaml.safe_dump(document))
        return ""

    def _balancer(self) -> str | None:
        balancers = self.account.client("elbv2").describe_load_balancers()["LoadBalancers"]
        for each in balancers:
            if "-kops" in each["LoadBalancerName"]:
                return f"{each['LoadBalancerArn']} in {len(each['AvailabilityZones'])} zones"
        return None

    def _update_cluster(self, call: Call) -> str:
        assert (call.flags["target"], call.flags["create-kube-config"]) == ("terraform", "false")
        cluster, groups = self._read(call)
        base = cluster["spec"]["configBase"]
        features = call.environment.get("KOPS_FEATURE_FLAGS", "").split(",")
        manages_files = "-TerraformManagedFiles" not in features
        if manages_files and not base.startswith("s3://"):
            raise KopsError(f"path {base!r} must be of a type that can render in Terraform")
        if self.refusal:
            raise KopsError(self.refusal)
        if "pki/private/kubernetes-ca/keyset.yaml" not in self.files(base):
            self.write(f"{base}/pki/private/kubernetes-ca/keyset.yaml", "kind: Keyset\n")
        pinned = "@sha256:1" if self.registries_answer and "-ImageDigest" not in features else ""
        cluster["spec"]["containerd"] = {"sandboxImage": f"registry.k8s.io/pause:3.10.1{pinned}"}
        written = output.terraform(cluster, groups, self._balancer(), manages_files=manages_files)
        self.write(f"file://{call.flags['out']}/kubernetes.tf.json", json.dumps(written))
        return f"\nTerraform output has been placed into {call.flags['out']}\n"

    def _rolling_update_cluster(self, call: Call) -> str:
        groups = {each["metadata"]["name"]: each for each in self._read(call)[1]}
        if chosen := call.flags.get("instance-group"):
            groups = {name: groups[name] for name in chosen.split(",")}
        outdated = {name: self.nodes.outdated(group) for name, group in groups.items()}
        rows = [(name, "NeedsUpdate" if old else "Ready", len(old), 0, 1, 1, 1, 1) for name, old in outdated.items()]
        shown = table(("NAME", "STATUS", "NEEDUPDATE", "READY", "MIN", "TARGET", "MAX", "NODES"), *rows)
        if not any(outdated.values()):
            return f"{shown}\nNo rolling-update required.\n"
        if "yes" not in call.flags:
            return f"{shown}\nMust specify --yes to rolling-update.\n"
        for name, old in outdated.items():
            if name in self.stuck:
                raise KopsError(f"failed to drain node {old[0]['metadata']['name']!r}", shown)
            self.nodes.remove(old)
            self.nodes.fill(groups[name])
            self.rolled.append(name)
        return shown

    def _validate_cluster(self, call: Call) -> str:
        assert call.flags["output"] == "json"
        failures = []
        for group in self._read(call)[1]:
            name = group["metadata"]["name"]
            if not self.nodes.fill(group) or name in self.broken:
                message = f'InstanceGroup "{name}" did not have enough nodes'
                failures.append({"type": "InstanceGroup", "name": name, "message": message, "instanceGroup": group})
        if failures:
            raise KopsError("validation failed: cluster not yet healthy", json.dumps({"failures": failures}))
        self.nodes.serve_dns()
        return json.dumps({"nodes": [{"name": "i-1", "status": "True"}]})

    def _export_kubeconfig(self, call: Call) -> str:
        name = self._read(call)[0]["metadata"]["name"]
        authority = encoded(self.server.ca.certificate.read_bytes())
        cluster = {"server": self.server.url, "certificate-authority-data": authority}
        cluster["tls-server-name"] = f"api.internal.{name}"
        written = {"clusters": [{"name": name, "cluster": cluster}], "users": None}
        Path(call.flags["kubeconfig"]).write_text(yaml.safe_dump(written))
        return f"kOps has set your kubectl context to {name}\n"

    def _helpers_kubectl_auth(self, call: Call) -> str:
        self._read(call)
        assert not Path(call.environment["HOME"]).is_dir(), "kOps would cache the private key in the home folder."
        days = int(call.flags["lifetime"].removesuffix("h")) // 24
        pair = self.server.ca.client("kubecfg", "system:masters", days=days)
        status = {"clientCertificateData": pair.certificate.read_text(), "clientKeyData": pair.key.read_text()}
        return json.dumps({"kind": "ExecCredential", "status": status}, indent=2)

    def _delete_instancegroup(self, call: Call) -> str:
        [name] = call.names
        if f"instancegroup/{name}" not in self.files(call.base):
            raise KopsError(f'error reading InstanceGroup "{name}"')
        self.nodes.remove(self.nodes.of(name))
        self._erase(f"{call.base}/instancegroup/{name}")
        return f'\nDeleted InstanceGroup: "{name}"\n'

    def _delete_cluster(self, call: Call) -> str:
        """Of all that kOps finds by the cluster's tag, this knows volumes and security groups."""
        name, ec2 = self._read(call)[0]["metadata"]["name"], self.account.client("ec2")
        tagged = [{"Name": f"tag:kubernetes.io/cluster/{name}", "Values": ["owned"]}]
        rows = [("volume", "", each["VolumeId"]) for each in ec2.describe_volumes(Filters=tagged)["Volumes"]]
        groups = ec2.describe_security_groups(Filters=tagged)["SecurityGroups"]
        rows += [("security-group", each["GroupName"], each["GroupId"]) for each in groups]
        if "unregister" in call.flags:
            rows = []
        shown = table(("TYPE", "NAME", "ID"), *rows) if rows else "No cloud resources to delete\n"
        if "yes" not in call.flags:
            return f"{shown}\nMust specify --yes to {'delete' if rows else 'unregister the'} cluster\n"
        for kind, _, key in rows:
            ec2.delete_volume(VolumeId=key) if kind == "volume" else ec2.delete_security_group(GroupId=key)
        for path in self.files(call.base):
            if not STATE_FILES.fullmatch(path):
                raise KopsError(f"refusing to delete: unknown file found: {path}")
            self._erase(f"{call.base}/{path}")
        return f'{shown}\nDeleted cluster: "{name}"\n'
