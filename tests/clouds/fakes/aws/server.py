"""The real `moto_server`, on loopback. A process starts one, and each fake has an account of its own in it."""

import atexit
import contextlib
import functools
import http.client
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from botocore.model import OperationModel
from botocore.parsers import create_parser
from botocore.serialize import create_serializer

from clouds.fakes.aws.offer import IMAGES
from clouds.fakes.aws.wire import AwsError, Call, Json, model

ALLOW_ALL = json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]})
SETTINGS = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "MOTO_ENABLE_AMI_VALIDATION": "true",
    "MOTO_ENABLE_KEYPAIR_VALIDATION": "true",
    "MOTO_EC2_ENABLE_INSTANCE_TYPE_VALIDATION": "true",
}
MOST_LOOKS = 1200

_turn = threading.RLock()
_account_ids = itertools.count(111122223333)
_open: set[str] = set()


@functools.cache
def _port() -> int:
    folder = Path(tempfile.mkdtemp(prefix="moto-"))
    atexit.register(shutil.rmtree, folder)
    images, log = folder / "images.json", folder / "log"
    images.write_text(json.dumps(IMAGES))
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", "0"]
    environment = {**SETTINGS, "MOTO_AMIS_PATH": str(images), "HOME": str(folder)}
    with log.open("w") as output:
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
    atexit.register(lambda: (process.kill(), process.wait()))
    for _ in range(MOST_LOOKS):
        if listening := re.search(r"Running on http://127\.0\.0\.1:(\d+)\s", log.read_text()):
            return int(listening[1])
        if process.poll() is not None:
            break
        time.sleep(0.1)
    raise AssertionError(f"moto_server did not start:\n{log.read_text()}")


def _post(path: str, body: bytes, headers: dict[str, str], method: str = "POST") -> Json:
    with _turn, contextlib.closing(http.client.HTTPConnection("127.0.0.1", _port())) as connection:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return {"status_code": response.status, "headers": dict(response.headers), "body": response.read()}


def _check_signatures(*, after: str) -> None:
    assert _post("/moto-api/reset-auth", after.encode(), {"Content-Type": "text/plain"})["status_code"] == 200


class Moto:
    """One account, in which moto checks every signature."""

    def __init__(self, region: str) -> None:
        self.region, self.id = region, str(next(_account_ids))
        self._admin = Credentials("AKIANOTYETMADE", "dummy")

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        with _turn:
            _open.add(self.id)
            _check_signatures(after="inf")
            self._admin = self.add_user("admin")
            _check_signatures(after="0")
        try:
            yield
        finally:
            with _turn:
                _open.remove(self.id)
                if not _open:
                    _post("/moto-api/reset", b"", {})

    def add_user(self, name: str) -> Credentials:
        self.do("iam", "CreateUser", UserName=name)
        self.do("iam", "PutUserPolicy", UserName=name, PolicyName="all", PolicyDocument=ALLOW_ALL)
        key = self.do("iam", "CreateAccessKey", UserName=name)["AccessKey"]
        return Credentials(key["AccessKeyId"], key["SecretAccessKey"])

    def do(self, service: str, action: str, /, **params: Any) -> Json:
        """As the account's administrator."""
        operation = model(service).operation_model(action)
        made = create_serializer(operation.metadata["protocol"]).serialize_to_request(params, operation)
        body, headers = urlencode(made["body"]).encode(), {**made["headers"], "Host": f"127.0.0.1:{_port()}"}
        request = AWSRequest("POST", f"http://127.0.0.1:{_port()}/", headers, body)
        SigV4Auth(self._admin, model(service).signing_name, self.region).add_auth(request)
        return self._send(operation, body, dict(request.headers))

    def rest(self, service: str, action: str, /, **params: Any) -> Json:
        """As `do`, for a service with paths. Moto refuses even right signatures there, so it checks none meanwhile."""
        operation = model(service).operation_model(action)
        made = create_serializer("rest-json").serialize_to_request(params, operation)
        target = f"{made['url_path']}?{urlencode(made['query_string'], doseq=True)}".rstrip("?")
        request = AWSRequest(made["method"], f"http://127.0.0.1:{_port()}{target}", made["headers"], made["body"])
        SigV4Auth(self._admin, model(service).signing_name, self.region).add_auth(request)
        with _turn:
            _check_signatures(after="inf")
            try:
                return self._send(operation, made["body"], dict(request.headers), target, made["method"])
            finally:
                _check_signatures(after="0")

    def forward(self, call: Call) -> Json:
        """Byte for byte, with the caller's own signature."""
        return self._send(call.operation, call.request.body, dict(call.request.headers))

    def _send(
        self, operation: OperationModel, body: bytes, headers: dict[str, str], path: str = "/", method: str = "POST"
    ) -> Json:
        response = _post(path, body, {**headers, "x-moto-account-id": self.id}, method)
        assert response["status_code"] < 500, f"moto failed at {operation.name}: {response['body'][:500]}"
        result = create_parser(operation.metadata["protocol"]).parse(response, operation.output_shape)
        if response["status_code"] >= 300:
            raise AwsError(result["Error"]["Code"], result["Error"].get("Message") or "", response["status_code"])
        result.pop("ResponseMetadata", None)
        return result
