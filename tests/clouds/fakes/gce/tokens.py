"""Google's token service: it verifies a service account's signed assertion, or a user's refresh token."""

import base64
import functools
import json
import time
import uuid
from urllib.parse import parse_qsl

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from clouds.fake import Request, Response
from clouds.fakes.gce.common import PROJECT, refused
from clouds.fakes.gce.discovery import Json

EMAIL = f"operator@{PROJECT}.iam.gserviceaccount.com"
KEY_ID = "0123456789abcdef0123456789abcdef01234567"
AUDIENCE = "https://oauth2.googleapis.com/token"
SCOPE = "https://www.googleapis.com/auth/cloud-platform"
USER = {
    "client_id": "dummy.apps.googleusercontent.com",
    "client_secret": "dummy-client-secret",
    "refresh_token": "1//dummy+refresh&token",
}


@functools.cache
def _key(*, valid: bool) -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(65537, 2048)


def pem(*, valid: bool) -> str:
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return _key(valid=valid).private_bytes(*form).decode()


def key_file(token_uri: str, *, valid: bool) -> Json:
    return {
        "type": "service_account",
        "project_id": PROJECT,
        "private_key_id": KEY_ID,
        "private_key": pem(valid=valid),
        "client_email": EMAIL,
        "client_id": "100000000000000000001",
        "token_uri": token_uri,
        "universe_domain": "googleapis.com",
    }


def user_file(*, valid: bool) -> Json:
    revoked = {} if valid else {"refresh_token": "1//revoked"}
    return {"type": "authorized_user", "account": "", "quota_project_id": PROJECT, **USER, **revoked}


def _decoded(part: str) -> bytes:
    return base64.urlsafe_b64decode(part + "==")


def _is_signed(assertion: str) -> bool:
    signed, _, signature = assertion.rpartition(".")
    try:
        _key(valid=True).public_key().verify(_decoded(signature), signed.encode(), padding.PKCS1v15(), hashes.SHA256())
    except InvalidSignature:
        return False
    header, claims = (json.loads(_decoded(part)) for part in signed.split("."))
    assert header | {"kid": KEY_ID} == {"typ": "JWT", "alg": "RS256", "kid": KEY_ID}, header
    issued, expires = claims.pop("iat"), claims.pop("exp")
    assert issued - 60 < time.time() < expires <= issued + 3600
    assert claims == {"iss": EMAIL, "aud": AUDIENCE, "scope": SCOPE}, claims
    return True


class Tokens:
    def __init__(self) -> None:
        self.issued: list[str] = []
        # Whether each live token is a user's.
        self.live: dict[str, bool] = {}

    def grant(self, request: Request) -> Response:
        assert (request.method, request.headers.get_content_type()) == ("POST", "application/x-www-form-urlencoded")
        form = dict(parse_qsl(request.body.decode()))
        grant = form.pop("grant_type")
        if is_user := grant == "refresh_token":
            accepted, why = form == USER, "Token has been expired or revoked."
        else:
            assert (grant, set(form)) == ("urn:ietf:params:oauth:grant-type:jwt-bearer", {"assertion"})
            accepted, why = _is_signed(form["assertion"]), "Invalid JWT Signature."
        if not accepted:
            return Response(400, {"error": "invalid_grant", "error_description": why})
        token = f"ya29.{uuid.uuid4().hex}"
        self.issued.append(token)
        self.live[token] = is_user
        return Response(200, {"access_token": token, "expires_in": 3599, "token_type": "Bearer"})

    def check(self, request: Request) -> None:
        is_user = self.live.get(request.headers.get("Authorization", "").removeprefix("Bearer "))
        if is_user is None:
            raise refused(401, "UNAUTHENTICATED", "Request had invalid authentication credentials.")
        if is_user and request.headers["x-goog-user-project"] != PROJECT:
            raise refused(403, "PERMISSION_DENIED", "This API requires a quota project, which is not set by default.")
