"""Service accounts, the project's policy, and the permissions that each call takes."""

import copy
import re

from clouds.fake import Request
from clouds.fakes.gce.common import PROJECT, page, refused, require
from clouds.fakes.gce.discovery import Json

METHODS = [
    *(f"iam.projects.serviceAccounts.{verb}" for verb in ("create", "list", "delete")),
    *(f"cloudresourcemanager.projects.{verb}" for verb in ("getIamPolicy", "setIamPolicy", "testIamPermissions")),
]
_VERBS = {"insert": "create", "patch": "update", "listNetworkEndpoints": "get"}
_OPEN = ("cloudbilling.", "compute.images.", "cloudresourcemanager.projects.testIamPermissions")
# What a call takes because of the other resources that it names.
_ALSO = {
    "subnetworks.insert": "networks.updatePolicy",
    "firewalls.insert": "networks.updatePolicy",
    "firewalls.update": "networks.updatePolicy",
    "firewalls.delete": "networks.updatePolicy",
    "instances.insert": "disks.create disks.setLabels subnetworks.use subnetworks.useExternalIp "
    "instances.setLabels instances.setMetadata instances.setTags",
    "networkEndpointGroups.insert": "networks.use subnetworks.use",
    "networkEndpointGroups.attachNetworkEndpoints": "instances.use",
    "regionBackendServices.insert": "regionHealthChecks.useReadOnly networkEndpointGroups.use",
    "regionBackendServices.patch": "networkEndpointGroups.use",
    "forwardingRules.insert": "addresses.use regionBackendServices.use",
}


def permissions(method: str, request: Request) -> set[str]:
    if method.startswith(_OPEN):
        return set()
    resource, _, verb = method.replace("iam.projects.", "iam.").removeprefix("cloud").rpartition(".")
    also = {f"compute.{each}" for each in _ALSO.get(method.removeprefix("compute."), "").split()}
    if method == "compute.instances.insert" and request.json().get("serviceAccounts"):
        also |= {"compute.instances.setServiceAccount", "iam.serviceAccounts.actAs"}
    return {f"{resource}.{_VERBS.get(verb, verb)}", *also}


class Iam:
    def __init__(self) -> None:
        self.accounts: dict[str, Json] = {}
        self.bindings: list[Json] = []
        # None: every permission.
        self.granted: set[str] | None = None
        self._edits = 0
        # New accounts are left out of the next list, and refused once in a policy.
        self._unlisted: set[str] = set()
        self._unknown: set[str] = set()

    def demand(self, method: str, request: Request) -> None:
        if self.granted is not None and (lacking := permissions(method, request) - self.granted):
            reason = "forbidden" if method.startswith("compute.") else "PERMISSION_DENIED"
            raise refused(403, reason, f"Required '{min(lacking)}' permission for 'projects/{PROJECT}'")

    def add(self, account_id: str, settings: Json) -> Json:
        email = f"{account_id}@{PROJECT}.iam.gserviceaccount.com"
        if email in self.accounts:
            raise refused(409, "ALREADY_EXISTS", f"Service account {account_id} already exists within the project.")
        self.accounts[email] = {**settings, "name": f"projects/{PROJECT}/serviceAccounts/{email}", "email": email}
        return self.accounts[email]

    def handle(self, verb: str, place: dict[str, str], request: Request) -> Json:
        if PROJECT not in place.values():
            raise refused(403, "PERMISSION_DENIED", "The caller does not have permission")
        body = request.json()
        if verb == "create":
            require(re.fullmatch(r"[a-z][-a-z0-9]{4,28}[a-z0-9]", body["accountId"]), "accountId")
            require(len(body["serviceAccount"].get("description", "")) <= 256, "description")
            account = self.add(body["accountId"], body["serviceAccount"])
            self._unlisted, self._unknown = {account["email"]}, {account["email"]}
            return account
        if verb == "list":
            unlisted, self._unlisted = self._unlisted, set()
            return page([it for it in self.accounts.values() if it["email"] not in unlisted], request.query, "accounts")
        if verb == "delete":
            return self._delete(place["serviceAccountsId"])
        if verb == "testIamPermissions":
            require(len(body["permissions"]) <= 100, "too many permissions")
            held = [each for each in body["permissions"] if self.granted is None or each in self.granted]
            return {"permissions": held} if held else {}
        if verb == "setIamPolicy":
            self._set_policy(body["policy"])
        else:
            assert body["options"]["requestedPolicyVersion"] == 3, "conditions would be left out"
        return {"version": self._version(), "etag": self._etag(), "bindings": copy.deepcopy(self.bindings)}

    def _etag(self) -> str:
        return f"BwY{self._edits:05}"

    def _version(self) -> int:
        return 3 if any("condition" in binding for binding in self.bindings) else 1

    def _set_policy(self, policy: Json) -> None:
        assert "etag" in policy, "without an etag, other people's changes are overwritten"
        if policy["etag"] != self._etag():
            raise refused(409, "ABORTED", "There were concurrent policy changes.")
        require(policy["version"] >= self._version(), "the policy's version is too low for its conditions")
        for member in (member for binding in policy["bindings"] for member in binding["members"]):
            kind, _, email = member.partition(":")
            if kind == "serviceAccount" and (email not in self.accounts or email in self._unknown):
                # Meanwhile someone else saves the policy.
                self._unknown, self._edits = set(), self._edits + 1
                raise refused(400, "INVALID_ARGUMENT", f"Service account {email} does not exist.")
        self.bindings, self._edits = policy["bindings"], self._edits + 1

    def _delete(self, email: str) -> Json:
        if not self.accounts.pop(email, None):
            raise refused(404, "NOT_FOUND", "Unknown service account")
        member = f"serviceAccount:{email}"
        for binding in self.bindings:
            binding["members"] = [f"deleted:{it}?uid=1" if it == member else it for it in binding["members"]]
        return {}
