"""The AWS fake, widened to S3, Auto Scaling and whatever OpenTofu's provider calls."""

import contextlib
import hashlib
import http.client
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl

import boto3
from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.config import Config

from clouds.fake import Request, Response
from clouds.fakes.aws import server
from clouds.fakes.aws.account import Aws
from clouds.fakes.aws.gate import AUTHORIZATION

STAND_IN = "/stand-in/kops"
PASSED_ON = ("s3", "autoscaling")


def action_of(request: Request) -> str:
    """Empty for a call that is no form."""
    return dict(parse_qsl(request.body.decode(errors="replace"))).get("Action", "")


class Account(Aws):
    """Slipway's own calls to EC2 and STS are checked as ever. The rest goes to moto as it is."""

    def start(self) -> None:
        super().start()
        # Moto writes a request anew to check its signature, and so refuses Go's. The front checks instead.
        server._check_signatures(after="inf")
        self.kops: Callable[[dict[str, Any]], dict[str, Any]] = lambda _: {}
        # Called outside the lock, so it may hold one request up.
        self.on_request: Callable[[Request], None] = lambda _: None
        self._clients: dict[str, Any] = {}

    def client(self, service: str) -> Any:
        """Straight to moto, with the account's own dummy key."""
        if service not in self._clients:
            key, config = self.gate.user, Config(proxies={}, retries={"total_max_attempts": 1})
            session = boto3.Session(key.access_key, key.secret_key, region_name=self.region)
            client = session.client(service, endpoint_url=f"http://127.0.0.1:{server._port()}", config=config)
            client.meta.events.register("before-send", self._name_account)
            self._clients[service] = client
        return self._clients[service]

    def _name_account(self, request: Any, **_: object) -> None:
        request.headers["x-moto-account-id"] = self.moto.id

    def answer(self, request: Request) -> Response | None:
        self.on_request(request)
        return super().answer(request)

    def creates(self, request: Request) -> bool:
        return self._is_modelled(request) and super().creates(request)

    def handle(self, request: Request) -> Response:
        if request.path == STAND_IN:
            return Response(200, self.kops(request.json()))
        if self._is_modelled(request):
            response = super().handle(request)
            if action_of(request) == "TerminateInstances":
                self._release_interfaces()
            return response
        given = AUTHORIZATION.fullmatch(request.headers["Authorization"])
        assert given["key"] in self.gate.keys, "The request is signed with a key that is not the account's."
        if given["service"] == "s3":
            self._check_s3_signature(request)
        response = self._pass_on(request)
        if given["service"] == "autoscaling" and not action_of(request).startswith("Describe"):
            self._release_interfaces()
        return response

    def _release_interfaces(self) -> None:
        """Moto keeps those of the instances that a scaling group made."""
        ec2 = self.client("ec2")
        ended = ec2.describe_instances(Filters=[{"Name": "instance-state-name", "Values": ["terminated"]}])
        instances = [each for reservation in ended["Reservations"] for each in reservation["Instances"]]
        theirs = {interface["NetworkInterfaceId"] for each in instances for interface in each["NetworkInterfaces"]}
        for interface in ec2.describe_network_interfaces()["NetworkInterfaces"]:
            if interface["NetworkInterfaceId"] in theirs:
                ec2.delete_network_interface(NetworkInterfaceId=interface["NetworkInterfaceId"])

    def _is_modelled(self, request: Request) -> bool:
        given = AUTHORIZATION.fullmatch(request.headers.get("Authorization", ""))
        is_slipway = request.headers.get("User-Agent", "").startswith("slipway/")
        return bool(given) and is_slipway and given["service"] not in PASSED_ON

    def _check_s3_signature(self, request: Request) -> None:
        given = AUTHORIZATION.fullmatch(request.headers["Authorization"])
        assert request.headers["X-Amz-Content-SHA256"] == hashlib.sha256(request.body).hexdigest()
        headers = {name: request.headers[name] for name in given["headers"].split(";")}
        signed = AWSRequest(request.method, f"http://{headers['host']}{request.target}", headers, request.body)
        signed.context["timestamp"] = headers["x-amz-date"]
        signer = S3SigV4Auth(self.gate.keys[given["key"]], "s3", given["region"])
        signer.headers_to_sign = lambda _: headers
        signer.canonical_headers = lambda _: "\n".join(f"{name}:{value}" for name, value in headers.items())
        text = signer.string_to_sign(signed, signer.canonical_request(signed))
        assert signer.signature(text, signed) == given["signature"], "S3 would refuse the signature."

    def _pass_on(self, request: Request) -> Response:
        body = request.body
        if action_of(request) == "CreateLaunchTemplateVersion":
            # Moto can launch nothing from a later version with user data, even if that is empty.
            body = b"&".join(pair for pair in body.split(b"&") if b".UserData=" not in pair)
        headers = {**dict(request.headers), "Content-Length": str(len(body)), "x-moto-account-id": self.moto.id}
        with server._turn, contextlib.closing(http.client.HTTPConnection("127.0.0.1", server._port())) as connection:
            connection.request(request.method, request.target, body, headers)
            answer = connection.getresponse()
            # The provider would try again for minutes.
            assert answer.status < 500, f"moto failed at {action_of(request) or request.target}"
            dropped = ("connection", "content-length", "date", "server", "transfer-encoding")
            kept = {name: value for name, value in answer.headers.items() if name.lower() not in dropped}
            return Response(answer.status, answer.read(), kept)

    def objects(self, bucket: str, prefix: str = "") -> list[str]:
        listed = self.client("s3").list_objects_v2(Bucket=bucket, Prefix=prefix)
        return [each["Key"] for each in listed.get("Contents", [])]

    def read(self, bucket: str, key: str) -> bytes:
        return bytes(self.client("s3").get_object(Bucket=bucket, Key=key)["Body"].read())

    def buckets(self) -> list[str]:
        return [each["Name"] for each in self.client("s3").list_buckets()["Buckets"]]

    def scaling_groups(self) -> dict[str, Any]:
        listed = self.client("autoscaling").describe_auto_scaling_groups()["AutoScalingGroups"]
        return {each["AutoScalingGroupName"]: each for each in listed}

    def resources(self) -> dict[str, Any]:
        with self.lock:
            templates = self.client("ec2").describe_launch_templates()["LaunchTemplates"]
            named = {
                "bucket": self.buckets(),
                "object": [f"{bucket}/{key}" for bucket in self.buckets() for key in self.objects(bucket)],
                "scaling-group": self.scaling_groups(),
                "launch-template": [each["LaunchTemplateName"] for each in templates],
            }
            more = {f"{kind}/{name}": {"name": name} for kind, names in named.items() for name in names}
            return super().resources() | more
