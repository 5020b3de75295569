"""Entra's tokens, and the service principal's role, which is the one in the docs."""

import fnmatch
import json
import re
import secrets
from urllib.parse import parse_qsl

from clouds.fake import Request, Response
from clouds.fakes.azure.store import CLIENT, TENANT, refused
from support.lab import ROOT

SECRET = "dummy~Client.Secret_of-the-fake+Azure0000"


def documented_actions() -> list[str]:
    [role] = re.findall(r"```json\n(.*?)```", (ROOT / "docs/clouds/azure.md").read_text(), re.DOTALL)
    return json.loads(role)["Actions"]


class Access:
    def __init__(self) -> None:
        self.actions = documented_actions()
        self.tokens: list[str] = []
        self.expired = 0

    def grant(self, request: Request, tenant: str) -> Response:
        form = dict(parse_qsl(request.body.decode()))
        assert request.headers["Content-Type"] == "application/x-www-form-urlencoded"
        assert set(form) == {"grant_type", "client_id", "client_secret", "scope"}
        is_for_arm = re.fullmatch(r"https://management\.[a-z.]+/\.default", form["scope"])
        for is_right, status, error, words in [
            (tenant == TENANT, 400, "invalid_request", "AADSTS90002: There is no such tenant."),
            (form["grant_type"] == "client_credentials", 400, "unsupported_grant_type", "AADSTS70003: Not this one."),
            (form["client_id"] == CLIENT, 400, "unauthorized_client", "AADSTS700016: There is no such application."),
            (form["client_secret"] == SECRET, 401, "invalid_client", "AADSTS7000215: The secret is invalid."),
            (is_for_arm, 400, "invalid_scope", "AADSTS70011: The scope is invalid."),
        ]:
            if not is_right:
                return Response(status, {"error": error, "error_description": f"{words} Trace ID: 0 Timestamp: 0"})
        self.tokens.append(f"dummy-token-{secrets.token_hex(8)}")
        return Response(200, {"token_type": "Bearer", "expires_in": 3599, "access_token": self.tokens[-1]})

    def authenticate(self, request: Request) -> None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme != "Bearer" or token not in self.tokens:
            raise refused(401, "AuthenticationFailed", "The request has no valid token.")
        if self.tokens.index(token) < self.expired:
            raise refused(401, "ExpiredAuthenticationToken", "The token has expired.")

    def authorise(self, action: str, code: str = "AuthorizationFailed") -> None:
        if not any(fnmatch.fnmatchcase(action.lower(), pattern.lower()) for pattern in self.actions):
            raise refused(403, code, f"The client '{CLIENT}' may not perform the action '{action}'.")
