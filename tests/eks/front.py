"""The fake AWS account with EKS in it, and the webhook at which its API servers check tokens."""

import json
from typing import Any

from clouds.fake import Request, Response
from clouds.fakes.aws import wire
from clouds.fakes.aws.account import Aws
from clouds.fakes.aws.wire import AwsError, Call, Json
from eks import rest, tokens
from eks.clusters import ADMIN
from eks.contents import Contents
from eks.plane import Plane, plane
from support.lab import ROOT

MANUAL = ROOT / "docs/backends/eks.md"
WEBHOOK = "/authenticate/"
READS = ("Describe", "List", "Get", "AssumeRole")


class Eks(Aws):
    gaps: Contents

    def start(self) -> None:
        super().start()
        self.gaps = Contents(self.moto, self.machines)
        self.gate.policy += json.loads(MANUAL.read_text().split("```json")[1].split("```")[0])["Statement"]
        # The calls that changed something, in order.
        self.changes: list[Call] = []

    def add_plane(self) -> Plane:
        """It takes a while, so it is done before a cluster needs it."""
        number = len(self.gaps.planes)
        started = plane(f"{self.endpoint}{WEBHOOK}{number}", self.folder / f"webhook-{number}.json")
        self.gaps.planes.append(self.cleanup.enter_context(started))
        return self.gaps.planes[number]

    def call_of(self, request: Request) -> Call:
        return rest.read(request) if rest.is_for_eks(request) else wire.read(request)

    def handle(self, request: Request) -> Response:
        if request.path.startswith(WEBHOOK):
            review, asking = request.json(), self.gaps.planes[int(request.path.removeprefix(WEBHOOK))]
            status = self._review(review["spec"]["token"], asking)
            return Response(200, {"apiVersion": review["apiVersion"], "kind": "TokenReview", "status": status})
        call = self.call_of(request)
        try:
            response = wire.written(call.operation, self._answer(call))
        except AwsError as error:
            return wire.refused(call.operation, error)
        if not call.action.startswith(READS):
            self.changes.append(call)
        return response

    def _review(self, token: str, asking: Plane) -> Json:
        key = asking.cluster and tokens.signer_of(token, asking.cluster, self.gate, self.endpoint)
        if not key:
            return {"authenticated": False}
        cluster = self.gaps.clusters[asking.cluster]
        principal = self.gate.role_arn("operator") if key.token else self.gaps.caller
        if principal not in cluster.entries:
            return {"authenticated": False}
        groups = list(cluster.entries[principal].get("kubernetesGroups", []))
        if cluster.policies[principal].get(ADMIN, {}).get("type") == "cluster":
            groups.append("system:masters")
        return {"authenticated": True, "user": {"username": principal, "groups": groups}}

    def creates(self, request: Request) -> bool:
        """Here any change counts, so that a test can cut in at each."""
        if request.path.startswith(WEBHOOK) or b"DryRun=true" in request.body:
            return False
        if rest.is_for_eks(request):
            return request.method != "GET"
        return not wire.operation_of(request).name.startswith(READS)

    def resources(self) -> dict[str, Any]:
        with self.lock:
            listed = super().resources()
            for each in self.moto.do("ec2", "DescribeLaunchTemplates")["LaunchTemplates"]:
                listed[f"template/{each['LaunchTemplateId']}"] = {"name": each["LaunchTemplateName"]}
            for cluster in self.gaps.eks("ListClusters")["clusters"]:
                listed[f"cluster/{cluster}"] = {"name": cluster}
                for name in self.gaps.eks("ListNodegroups", clusterName=cluster)["nodegroups"]:
                    listed[f"node-group/{cluster}/{name}"] = {"name": name}
            return listed
