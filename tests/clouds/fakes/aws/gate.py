"""Who is calling, and whether they may: signatures, the policy in the manual, roles and single sign-on."""

import hashlib
import json
import re
import secrets
import time
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase
from pathlib import Path

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from clouds.fakes.aws.server import ALLOW_ALL, Moto
from clouds.fakes.aws.wire import AwsError, Call, Json

MANUAL = Path(__file__).parents[4] / "docs/clouds/aws.md"
AUTHORIZATION = re.compile(
    r"AWS4-HMAC-SHA256 Credential=(?P<key>[^/]+)/\d{8}/(?P<region>[^/]+)/(?P<service>[^/]+)/aws4_request, ?"
    r"SignedHeaders=(?P<headers>[^,]+), ?Signature=(?P<signature>\w+)"
)
ANYONE = {"Effect": "Allow", "Principal": {"AWS": "*"}, "Action": "sts:AssumeRole"}
TRUST_ALL = {"Version": "2012-10-17", "Statement": [ANYONE]}
EXTERNAL_IDS = {"operator": None, "deployer": "agreed-word"}
START_URL, SESSION = "https://corp.awsapps.test/start", "corp"
ONLY_IN_VIRGINIA = ("iam", "pricing")


class Gate:
    def __init__(self, moto: Moto) -> None:
        self.moto, self.user = moto, moto.add_user("slipway")
        self.keys = {self.user.access_key: self.user}
        self.expired: set[str] = set()
        # Patterns of actions that are refused although the manual's policy allows them.
        self.denied: list[str] = []
        self.access_token, self.refresh_token, self.client_secret = (secrets.token_hex(20) for _ in range(3))
        self.policy = json.loads(MANUAL.read_text().split("```json")[1].split("```")[0])["Statement"]
        for role in EXTERNAL_IDS:
            moto.do("iam", "CreateRole", RoleName=role, AssumeRolePolicyDocument=json.dumps(TRUST_ALL))
            moto.do("iam", "PutRolePolicy", RoleName=role, PolicyName="all", PolicyDocument=ALLOW_ALL)

    def role_arn(self, name: str) -> str:
        return f"arn:aws:iam::{self.moto.id}:role/{name}"

    def admit(self, call: Call) -> None:
        key = self._signer(call)
        if key.access_key in self.expired:
            code = {"ec2": "RequestExpired", "pricing": "ExpiredTokenException"}.get(call.service, "ExpiredToken")
            raise AwsError(code, "The security token included in the request is expired", 400)
        for action in _actions(call):
            if not self._allows(action, call):
                codes = {"ec2": "UnauthorizedOperation", "pricing": "AccessDeniedException"}
                raise AwsError(codes.get(call.service, "AccessDenied"), f"Not authorized to perform: {action}", 403)

    def _signer(self, call: Call) -> Credentials:
        request, is_ec2 = call.request, call.service == "ec2"
        given = AUTHORIZATION.fullmatch(request.headers["Authorization"])
        assert given["service"] == call.operation.service_model.signing_name
        assert call.service not in ONLY_IN_VIRGINIA or given["region"] == "us-east-1"
        key = self.keys.get(given["key"])
        if key is None or key.token != request.headers["X-Amz-Security-Token"]:
            code = "AuthFailure" if is_ec2 else "InvalidClientTokenId"
            raise AwsError(code, "The security token included in the request is invalid.", 401 if is_ec2 else 403)
        headers = {name: request.headers[name] for name in given["headers"].split(";")}
        signed = AWSRequest(request.method, f"http://{headers['host']}{request.target}", headers, request.body)
        signed.context["timestamp"] = headers["x-amz-date"]
        signer = SigV4Auth(key, given["service"], given["region"])
        canonical = signer.canonical_request(signed)
        if signer.signature(signer.string_to_sign(signed, canonical), signed) != given["signature"]:
            if is_ec2:
                raise AwsError("AuthFailure", "AWS was not able to validate the provided access credentials", 401)
            message = f"The signature does not match.\n\nThe Canonical String for this request is\n'{canonical}'"
            raise AwsError("SignatureDoesNotMatch", message, 403)
        return key

    def _allows(self, action: str, call: Call) -> bool:
        if any(fnmatchcase(action, pattern) for pattern in self.denied):
            return False
        if action == "sts:AssumeRole":
            role = call.params["RoleArn"].rsplit("/", 1)[1]
            return role in EXTERNAL_IDS and EXTERNAL_IDS[role] in (None, call.params.get("ExternalId"))
        statements = [each for each in self.policy if action in each["Action"]]
        if action == "sts:GetCallerIdentity" or any(each["Resource"] == "*" for each in statements):
            return True
        return any(fnmatchcase(self._arn(call), pattern) for each in statements for pattern in each["Resource"])

    def _arn(self, call: Call) -> str:
        """IAM knows the path only of what exists, or is being made."""
        params = call.params
        profile = params.get("InstanceProfileName") or params.get("IamInstanceProfile", {}).get("Name")
        kind, word, name = ("InstanceProfile", "instance-profile", profile) if profile else ("Role", "role", None)
        name = name or params["RoleName"]
        listed = self.moto.do("iam", f"List{kind}s")[f"{kind}s"]
        path = params.get("Path") or next((each["Path"] for each in listed if each[f"{kind}Name"] == name), "/")
        return f"arn:aws:iam::{self.moto.id}:{word}{path}{name}"

    def remember(self, issued: Json) -> Credentials:
        key = Credentials(issued["AccessKeyId"], issued["SecretAccessKey"], issued["SessionToken"])
        self.keys[key.access_key] = key
        return key

    def temporary_key(self) -> Credentials:
        issued = self.moto.do("sts", "AssumeRole", RoleArn=self.role_arn("operator"), RoleSessionName="someone")
        return self.remember(issued["Credentials"])

    def sign_on(self, call: Call) -> Json:
        params = call.params
        if call.action == "CreateToken":
            grant = (params["grantType"], params["clientSecret"], params["refreshToken"])
            if grant != ("refresh_token", self.client_secret, self.refresh_token):
                raise AwsError("InvalidGrantException", "Invalid refresh token provided")
            self.access_token, self.refresh_token = secrets.token_hex(20), secrets.token_hex(20)
            return {"accessToken": self.access_token, "refreshToken": self.refresh_token, "expiresIn": 3600}
        if params["accessToken"] != self.access_token:
            raise AwsError("UnauthorizedException", "Session token not found or invalid", 401)
        if (params["accountId"], params["roleName"]) != (self.moto.id, "operator"):
            raise AwsError("ForbiddenException", "No access", 403)
        key, expiration = self.temporary_key(), int(time.time() + 3600) * 1000
        granted = {"accessKeyId": key.access_key, "secretAccessKey": key.secret_key, "sessionToken": key.token}
        return {"roleCredentials": {**granted, "expiration": expiration}}

    def cache_login(self, home: Path, *, legacy: bool = False, lasts: timedelta = timedelta(hours=1)) -> Path:
        """As `aws sso login` does."""
        now = datetime.now(UTC)
        login = {"startUrl": START_URL, "region": "eu-west-1", "accessToken": self.access_token}
        login["expiresAt"] = f"{now + lasts:%Y-%m-%dT%H:%M:%S}{'UTC' if legacy else 'Z'}"
        if not legacy:
            login |= {"clientId": "cli", "clientSecret": self.client_secret, "refreshToken": self.refresh_token}
            login["registrationExpiresAt"] = f"{now + timedelta(days=90):%Y-%m-%dT%H:%M:%SZ}"
        name = hashlib.sha1((START_URL if legacy else SESSION).encode()).hexdigest()
        path = home / f".aws/sso/cache/{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(login))
        return path


def _actions(call: Call) -> list[str]:
    """The call's own, and those that its parameters imply."""
    prefix = call.operation.service_model.signing_name
    implied = {
        "ec2:CreateTags": "TagSpecifications" in call.params,
        "elasticloadbalancing:AddTags": prefix == "elasticloadbalancing" and "Tags" in call.params,
        "iam:PassRole": call.action == "AddRoleToInstanceProfile" or "IamInstanceProfile" in call.params,
    }
    return [f"{prefix}:{call.action}", *(action for action, applies in implied.items() if applies)]
