"""Checks a token by the rules of aws-iam-authenticator, and its signature as STS would. Its address is not dialled."""

import base64
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit

from botocore.auth import SigV4QueryAuth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from clouds.fakes.aws.gate import Gate

PREFIX, HEADER = "k8s-aws-v1.", "x-k8s-aws-id"
SIGNING = ("Algorithm", "Credential", "Date", "Expires", "Security-Token", "Signature", "SignedHeaders")
PARAMETERS = {"Action", "Version", *(f"X-Amz-{name}" for name in SIGNING)}
LIFE = timedelta(minutes=15)


def signer_of(token: str, cluster: str, gate: Gate, sts: str) -> Credentials | None:
    """`None` unless a key of the account signed it for this cluster. A token of the wrong form is a violation."""
    if not token.startswith(PREFIX):
        return None
    assert len(token) <= 4096
    assert "=" not in token
    url = urlsplit(base64.urlsafe_b64decode(token.removeprefix(PREFIX) + "==").decode())
    query = dict(pairs := parse_qsl(url.query))
    assert f"{url.scheme}://{url.netloc}{url.path}" == f"{sts}/"
    assert len(pairs) == len(query)
    assert query.keys() <= PARAMETERS
    assert (query["Action"], query["X-Amz-SignedHeaders"]) == ("GetCallerIdentity", f"host;{HEADER}")
    assert 0 <= int(query["X-Amz-Expires"]) <= LIFE.total_seconds()

    name, _, region, service, _ = query["X-Amz-Credential"].split("/")
    key, signature = gate.keys.get(name), query.pop("X-Amz-Signature")
    is_old = datetime.now(UTC) > datetime.strptime(query["X-Amz-Date"], "%Y%m%dT%H%M%S%z") + LIFE
    if key is None or is_old or name in gate.expired or key.token != query.get("X-Amz-Security-Token"):
        return None
    request = AWSRequest("GET", f"{sts}/", {HEADER: cluster}, params=query)
    request.context["timestamp"] = query["X-Amz-Date"]
    signer = SigV4QueryAuth(key, service, region)
    expected = signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)
    return key if (service, signature) == ("sts", expected) else None
