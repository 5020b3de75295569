"""Keystone: tokens for a password or an application credential, and the catalogue."""

import secrets
from typing import TYPE_CHECKING, ClassVar

from clouds.fake import Request, Response
from clouds.fakes.openstack.common import PROJECT, REGION, USER, Json, Service, new_id

if TYPE_CHECKING:
    from clouds.fakes.openstack import OpenStack

CREDENTIAL_ID, CREDENTIAL_NAME, SECRET = "4" * 31 + "d", "slipway", "dummy-application-secret"
USER_NAME, PASSWORD, PROJECT_NAME = "ops", "dummy-password", "platform"
UNAUTHORISED = "The request you have made requires authentication."
# Nothing answers at this host: the account's endpoint stands in for it. As in real catalogues, only some have versions.
HOST = "https://cloud.invalid"
PATHS = {
    "identity": "/identity",
    "compute": "/compute/v2.1",
    "network": "/networking/",
    "image": "/image",
    "load-balancer": "/load-balancer",
    "volumev3": f"/volume/v3/{PROJECT}",
}


class Keystone(Service):
    name = "keystone"
    routes: ClassVar = {"POST /v3/auth/tokens": "issue"}

    def __init__(self, cloud: "OpenStack") -> None:
        super().__init__(cloud)
        self.valid: set[str] = set()
        self.issued: list[str] = []
        self.offered, self.roles = set(PATHS), ["member", "reader"]

    def error(self, status: int, message: str, code: str) -> Json:
        return {"error": {"code": status, "message": message, "title": code}}

    def issue(self, request: Request) -> Response:
        auth = self.checked(request.json()["auth"], self.spec["token_issue"])
        [method] = auth["identity"]["methods"]
        given = auth["identity"][method]
        if method == "password":
            in_project = self.names(auth["scope"]["project"], PROJECT, PROJECT_NAME)
            is_right = (
                in_project and self.names(given["user"], USER, USER_NAME) and given["user"]["password"] == PASSWORD
            )
        else:
            self.expect("scope" not in auth, "Application credentials cannot request a scope.")
            by_name = given.get("name") == CREDENTIAL_NAME and self.names(given["user"], USER, USER_NAME)
            if given.get("id") != CREDENTIAL_ID and not by_name:
                self.refuse(404, f"Could not find Application Credential: {given.get('id')}.", "Not Found")
            is_right = given["secret"] == SECRET
        if not is_right:
            self.refuse(401, UNAUTHORISED, "Unauthorized")
        self.issued.append(token := f"gAAAA{secrets.token_urlsafe()}")
        self.valid.add(token)
        domain = {"id": "default", "name": "Default"}
        grant = {
            "methods": [method],
            "user": {"id": USER, "name": USER_NAME, "domain": domain, "password_expires_at": None},
            "project": {"id": PROJECT, "name": PROJECT_NAME, "domain": domain},
            "roles": [{"id": new_id(), "name": name} for name in self.roles],
            "issued_at": "2026-01-01T00:00:00.000000Z",
            "expires_at": "2026-01-01T01:00:00.000000Z",
            "catalog": [self.listed(kind) for kind in sorted(self.offered)],
        }
        return Response(201, {"token": grant}, {"X-Subject-Token": token})

    def names(self, reference: Json, own_id: str, own_name: str) -> bool:
        if "id" in reference:
            return reference["id"] == own_id
        self.expect("domain" in reference, "Expecting to find domain.")
        return reference["name"] == own_name and reference["domain"] in ({"id": "default"}, {"name": "Default"})

    def listed(self, kind: str) -> Json:
        """The one that should be used comes last. The other region has no Nova, so it is not on offer."""
        places = [("internal", REGION, "/wrong"), ("public", "Elsewhere", "/wrong"), ("public", REGION, PATHS[kind])]
        endpoints = [
            {"id": new_id(), "interface": interface, "region": region, "region_id": region, "url": HOST + path}
            for interface, region, path in places
            if region == REGION or kind != "compute"
        ]
        return {"id": new_id(), "type": kind, "name": kind, "endpoints": endpoints}
